// Wood (values.x = 0) and marble (1), computed for each pixel. The pattern gives a number from 0 to
// 1, and the texture is a row of colours for those numbers.

// Waves in ever new directions, each finer and weaker than the last.
float solid_turbulence(vec3 at) {
    float sum = 0.0, weight = 1.0;
    for (int octave = 0; octave < 4; octave++) {
        sum += weight * sin(at.x + 1.7 * sin(at.y + 0.6 * at.z));
        at = 2.1 * at.yzx + 1.3;
        weight *= 0.45;
    }
    return sum;
}

vec4 solid(sampler2D ramp, vec3 at, vec4 values) {
    float rings = 9.0 * length(at.xz - vec2(0.3, 0.35) + 0.12 * at.y) + 0.22 * solid_turbulence(at * vec3(7.0, 2.0, 7.0));
    float veins = 2.0 * (at.x + at.y + 0.6 * at.z) + 0.45 * solid_turbulence(at * 5.0);
    float value = 0.5 - 0.5 * cos(6.2831853 * (values.x < 0.5 ? rings : veins));
    return textureLod(ramp, vec2(value, 0.5), 0.0);
}
