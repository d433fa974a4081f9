// GLES 3.0 has no border colour. The texture is clamped to its edge instead, and the part of the
// filter's footprint that lies outside is given to the border by hand, for each mip level in use.

// The mip level, by section 3.8.8 of the OpenGL 2.1 specification. `texel` is the coordinate in texels.
float level_of_detail(vec3 texel) {
    return log2(max(max(length(dFdx(texel)), length(dFdy(texel))), 1e-20));
}

// The share of the footprint that lies inside, on the axes where `bordered` is 1.
float inside(vec3 at, vec3 full_size, float level, vec3 bordered, bool is_linear) {
    vec3 size = max(floor(full_size / exp2(floor(level))), 1.0);
    vec3 share = is_linear
        ? clamp(at * size + 0.5, 0.0, 1.0) + clamp((1.0 - at) * size + 0.5, 0.0, 1.0) - 1.0
        : step(0.0, at) - step(1.0, at);
    share = mix(vec3(1.0), share, bordered);
    return share.x * share.y * share.z;
}
