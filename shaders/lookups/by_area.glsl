// Trilinear filtering, with the level whose texels are as large as the pixel's footprint.
// GL takes the footprint's longer axis instead. values.x is a bias.
vec4 by_area(sampler2D image, vec3 at, vec4 values) {
    vec2 texel = at.xy * vec2(textureSize(image, 0));
    vec2 across = dFdx(texel), down = dFdy(texel);
    float area = abs(across.x * down.y - across.y * down.x);
    return textureLod(image, at.xy, 0.5 * log2(max(area, 1e-12)) + values.x);
}
