// A cube map of the surroundings, seen through one surface of glass. values.x is the index of
// refraction. The face's share that is mirrored instead follows Schlick's approximation.
vec4 refraction(samplerCube surroundings, vec3 at, vec4 values) {
    vec3 ray = normalize(scene_position - scene_eye), normal = normalize(scene_normal);
    float head_on = pow((values.x - 1.0) / (values.x + 1.0), 2.0);
    float mirrored = head_on + (1.0 - head_on) * pow(1.0 - abs(dot(ray, normal)), 5.0);
    vec3 to_cube = vec3(1.0, 1.0, -1.0); // A cube map is left-handed.
    vec4 through = texture(surroundings, refract(ray, normal, 1.0 / values.x) * to_cube);
    return mix(through, texture(surroundings, reflect(ray, normal) * to_cube), mirrored);
}
