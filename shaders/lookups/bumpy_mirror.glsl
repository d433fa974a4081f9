// Environment-mapped bump: a texel of layer 1, a normal map, moves the place where layer 0, a sphere
// map made for a view along -z, is looked up. values.x is the size of that move.
vec4 bumpy_mirror(sampler2DArray layers, vec3 at, vec4 values) {
    vec3 mirrored = reflect(normalize(scene_position - scene_eye), normalize(scene_normal));
    vec2 place = mirrored.xy / (2.0 * length(mirrored + vec3(0.0, 0.0, 1.0)));
    vec2 slope = 2.0 * texture(layers, vec3(at.xy, 1.0)).xy - 1.0;
    return texture(layers, vec3(0.5 + (place + values.x * slope) * vec2(1.0, -1.0), 0.0));
}
