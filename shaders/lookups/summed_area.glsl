// A summed-area table holds, for each corner between texels, the sum of all texels above and to the
// left. Four of them give the mean of any rectangle. A sum takes a whole texel, low byte first, so
// red, green and blue are three tables side by side.

ivec3 summed_area_sums(highp sampler2D table, ivec2 corner) {
    ivec3 sums;
    for (int channel = 0; channel < 3; channel++) {
        ivec2 place = corner + ivec2(channel * (textureSize(table, 0).x / 3), 0);
        ivec4 bytes = ivec4(texelFetch(table, place, 0) * 255.0 + 0.5);
        sums[channel] = bytes.r | bytes.g << 8 | bytes.b << 16 | bytes.a << 24;
    }
    return sums;
}

// The mean of the box around the pixel's footprint; or, if values.xy is set, of so many texels.
vec4 summed_area(highp sampler2D table, vec3 at, vec4 values) {
    vec2 size = vec2(textureSize(table, 0) / ivec2(3, 1) - 1);
    vec2 extent = values.x > 0.0 ? values.xy : max(max(abs(dFdx(at.xy)), abs(dFdy(at.xy))) * size, 1.0);
    vec2 centre = clamp(at.xy * size, vec2(0.5), size - 0.5);
    vec2 low = max(centre - extent / 2.0, 0.0), high = min(centre + extent / 2.0, size - 0.001);
    // Each edge falls between two entries. Sums are taken from a near one, to keep a float's digits.
    ivec3 near = summed_area_sums(table, ivec2(low));
    vec3 sum = vec3(0.0);
    // The count is not a constant, so that a driver compiles the body once and not 16 times.
    for (int entry = 0; entry < (size.x > 0.0 ? 16 : 0); entry++) {
        vec2 is_high = vec2(entry & 1, entry >> 1 & 1), is_next = vec2(entry >> 2 & 1, entry >> 3);
        vec2 edge = mix(low, high, is_high);
        vec2 weight = (2.0 * is_high - 1.0) * mix(1.0 - fract(edge), fract(edge), is_next);
        sum += weight.x * weight.y * vec3(summed_area_sums(table, ivec2(floor(edge) + is_next)) - near);
    }
    return vec4(sum / (255.0 * (high.x - low.x) * (high.y - low.y)), 1.0);
}
