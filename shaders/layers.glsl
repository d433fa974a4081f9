// Lays a run of layers on the result so far, by W3C's Compositing and Blending. The program puts its
// version and these in front:
//   a constant for each mode, and USES(mode), so that a driver compiles only those that occur;
//   IS_FIRST and IS_LAST; and LAY_ALL, which calls lay() with each layer's texel.

// Each layer's opacity and mode, two layers to an entry.
layout(std140) uniform Weights { vec4 weights[1024]; };
uniform int count;
uniform bool over_black;

// The result so far is kept as the bits of floats, since GLES need not draw into float textures.
#if !IS_FIRST
uniform highp usampler2DArray below;
#endif
#if IS_LAST
out vec4 picture;
#else
layout(location = 0) out uvec4 colour_bits;
layout(location = 1) out uvec4 total_bits;
#endif

vec4 result = vec4(0.0); // Not multiplied by its alpha.
float total = 0.0;       // The sum of all alphas, for the average.

vec3 screen(vec3 b, vec3 s) {
    return b + s - b * s;
}

vec3 hard_light(vec3 b, vec3 s) {
    return mix(screen(b, 2.0 * s - 1.0), b * 2.0 * s, lessThanEqual(s, vec3(0.5)));
}

vec3 soft_light(vec3 b, vec3 s) {
    vec3 lifted = mix(sqrt(max(b, 0.0)), ((16.0 * b - 12.0) * b + 4.0) * b, lessThanEqual(b, vec3(0.25)));
    return mix(b + (2.0 * s - 1.0) * (lifted - b), b - (1.0 - 2.0 * s) * b * (1.0 - b), lessThanEqual(s, vec3(0.5)));
}

vec3 blend(int mode, vec3 b, vec3 s) {
    if (USES(Add) && mode == Add) return min(b + s, 1.0);
    if (USES(Multiply) && mode == Multiply) return b * s;
    if (USES(Screen) && mode == Screen) return screen(b, s);
    if (USES(Overlay) && mode == Overlay) return hard_light(s, b);
    if (USES(Darken) && mode == Darken) return min(b, s);
    if (USES(Lighten) && mode == Lighten) return max(b, s);
    if (USES(ColorDodge) && mode == ColorDodge) return min(max(b, 0.0) / max(1.0 - s, 1e-30), 1.0);
    if (USES(ColorBurn) && mode == ColorBurn) return 1.0 - min(max(1.0 - b, 0.0) / max(s, 1e-30), 1.0);
    if (USES(HardLight) && mode == HardLight) return hard_light(b, s);
    if (USES(SoftLight) && mode == SoftLight) return soft_light(b, s);
    if (USES(Difference) && mode == Difference) return abs(b - s);
    if (USES(Exclusion) && mode == Exclusion) return b + s - 2.0 * b * s;
    return s;
}

void lay(int layer, vec4 texel) {
    vec2 weight = (layer & 1) == 0 ? weights[layer >> 1].xy : weights[layer >> 1].zw;
    float alpha = texel.a * weight.x, under = result.a;
    result.a += alpha * (1.0 - under);
    total += alpha;
    float share = alpha / max(USES(Average) && int(weight.y) == Average ? total : result.a, 1e-20);
    vec3 blended = blend(int(weight.y), result.rgb, texel.rgb);
    result.rgb = (1.0 - share) * result.rgb + share * (1.0 - under) * texel.rgb + share * under * blended;
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
#if !IS_FIRST
    result = uintBitsToFloat(texelFetch(below, ivec3(pixel, 0), 0));
    total = uintBitsToFloat(texelFetch(below, ivec3(pixel, 1), 0).x);
#endif
    // A photo's first row is its top, and a framebuffer's its bottom.
    ivec2 at = ivec2(pixel.x, textureSize(FIRST_PHOTO, 0).y - 1 - pixel.y);
    LAY_ALL
#if IS_LAST
    picture = over_black ? vec4(result.rgb * result.a, 1.0) : result;
#else
    colour_bits = floatBitsToUint(result);
    total_bits = uvec4(floatBitsToUint(total));
#endif
}
