// The terrain `ranges`. src/sources/ranges.rs is the f64 reference, and explains each step. The includer declares
// `terrain`. A vec3 here is a value, and its slopes east and north.
#include "stripes.glsl"

vec3 sloped_ramp(float from, float to, vec3 of) {
    float t = clamp((of.x - from) / (to - from), 0.0, 1.0);
    return vec3(t * t * (3.0 - 2.0 * t), of.yz * (6.0 * t * (1.0 - t) / (to - from)));
}

vec3 sloped_product(vec3 a, vec3 b) {
    return vec3(a.x * b.x, a.x * b.yz + b.x * a.yz);
}

vec3 rounded_abs(vec3 of, float rounding) {
    float rounded = length(vec2(of.x, rounding));
    return vec3(rounded, of.yz * (of.x / rounded));
}

// So many `metres` from a lattice point: the height, and how deep the gullies are against the deepest.
vec2 ranges_at(ivec2 point, vec2 metres) {
    const vec3 ONE = vec3(1.0, 0.0, 0.0);
    vec3 n[RANGES_NOISES];
    for (int index = 0; index < RANGES_NOISES; index++) {
        NoisePoint at = point_in_octave(terrain.octaves[index], point, metres);
        n[index] = octave_noise(terrain.octaves[index], at.cell, at.fraction, octave_seed(terrain.ranges_seed, index));
    }
    vec3 inland = 0.5 * ONE + n[0] + 0.3 * n[2] + 0.12 * n[3] + 0.05 * n[4];
    vec3 belt = sloped_ramp(0.95, 0.08, rounded_abs(0.65 * n[0] + 0.6 * n[1] + 0.17 * n[2] + 0.05 * n[3], 0.13));
    vec3 uplift = sloped_product(sloped_product(belt, belt), sloped_ramp(-0.35, 0.45, inland));
    uplift = sloped_product(uplift, 0.86 * ONE + 0.17 * n[2]);
    vec3 lowland = 420.0 * (sloped_ramp(-0.9, 0.9, inland) - 0.5 * ONE) + 70.0 * n[3] + 16.0 * n[4];
    vec3 massifs = 0.42 * n[3] + 0.72 * n[8];
    vec3 crests = 170.0 * ONE - 380.0 * rounded_abs(n[5], 0.05) - 70.0 * rounded_abs(n[6], 0.08);
    vec3 summits = smoothstep(0.1, 0.7, massifs.x) * crests;
    massifs += 0.22 * sloped_product(massifs, massifs);
    vec3 knolls = 14.0 * n[5] + 7.0 * n[6] + 2.0 * n[7] + uplift.x * (summits + 70.0 * n[5] + 25.0 * n[6] + 6.0 * n[7]);
    vec3 base = lowland + sloped_product(uplift, 1600.0 * ONE + 1550.0 * massifs);
    float rugged = 0.06 + uplift.x;

    float height = base.x + knolls.x;
    vec2 slope = base.yz;
    float last = 0.8 * massifs.x;
    float carved = 0.6 * massifs.x;
    float share = 1.0;
    for (int index = 0; index < RANGES_GULLIES; index++) {
        Octave octave = terrain.octaves[RANGES_NOISES + index];
        float steep = dot(slope, slope);
        float level = rugged * (index == 0 ? 0.06 : 0.13);
        level *= level;
        Stripe stripe = stripe_at(
            octave, point_in_octave(octave, point, metres), octave_seed(terrain.ranges_seed, RANGES_NOISES + index),
            slope * inversesqrt(steep + level), vec2(0.04, 0.001));
        float own = share * steep / (steep + level);
        last = mix(last, stripe.value, own);
        float depth = RANGES_DEPTH * octave.amplitude * rugged * (0.4 + 0.6 * smoothstep(-1.1, -0.1, carved));
        height += depth * last;
        slope += depth * own * stripe.slope + (index == 1 ? knolls.yz : vec2(0.0));
        carved += octave.amplitude * last;
        share = (0.6 + 0.4 * share) * (0.3 + 0.7 * smoothstep(0.0, 0.7, stripe.flank));
    }

    float valley_floor = lowland.x + 350.0 * uplift.x * uplift.x;
    float fan = 10.0 + 380.0 * uplift.x;
    float over = height - valley_floor;
    return vec2(valley_floor - 0.4 * fan + 0.5 * (over + length(vec2(over, fan))), rugged);
}
