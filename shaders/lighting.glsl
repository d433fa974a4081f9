// One directional light's share of the diffuse (x) and the specular (y) colour, for a local viewer.
vec2 light(vec3 towards, vec3 normal, vec3 eye, float shininess) {
    float facing = dot(normal, towards);
    if (facing <= 0.0) return vec2(0.0);
    float glint = max(dot(normal, normalize(towards - normalize(eye))), 1e-20);
    return vec2(facing, pow(glint, shininess));
}
