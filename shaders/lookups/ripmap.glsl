// A ripmap holds the texture halved along s and along t independently: a grid of copies, with the
// full size at the top left. It is looked up with one level for each axis.

vec4 ripmap_copy(sampler2D atlas, vec2 at, vec2 level) {
    vec2 whole = vec2(textureSize(atlas, 0));
    vec2 size = whole / exp2(level + 1.0), corner = whole - 2.0 * size;
    // Half a texel inside, so that the filter does not reach the next copy.
    return textureLod(atlas, (corner + clamp(at * size, vec2(0.5), size - 0.5)) / whole, 0.0);
}

vec4 ripmap(sampler2D atlas, vec3 at, vec4 values) {
    vec2 size = vec2(textureSize(atlas, 0)) / 2.0;
    vec2 extent = max(abs(dFdx(at.xy)), abs(dFdy(at.xy))) * size;
    vec2 level = clamp(log2(max(extent, 1e-6)), vec2(0.0), log2(size));
    vec2 low = floor(level), high = ceil(level), share = level - low;
    return mix(
        mix(ripmap_copy(atlas, at.xy, low), ripmap_copy(atlas, at.xy, vec2(high.x, low.y)), share.x),
        mix(ripmap_copy(atlas, at.xy, vec2(low.x, high.y)), ripmap_copy(atlas, at.xy, high), share.x),
        share.y);
}
