// Octaves of noise over the ground. Results are (value, derivative per metre), before amplitude.
#include "../shared.glsl"
#include "noise.glsl"

const float FIXED_POINT = 1.0 / 4294967296.0;

uint octave_seed(uint seed, int octave) {
    return seed + uint(octave) * 0x68e31da5u;
}

vec3 octave_noise(Octave octave, uvec2 cell, vec2 fraction, uint seed) {
    vec3 noise = flow_noise(cell, fraction, octave.rotation, seed);
    return vec3(noise.x, dot(noise.yz, octave.skew.xy), dot(noise.yz, octave.skew.zw));
}

void add_product(inout uvec2 cell, inout uvec2 fraction, ivec2 steps, int count) {
    ivec2 high;
    ivec2 low;
    imulExtended(steps, ivec2(count), high, low);
    uvec2 carry;
    fraction = uaddCarry(fraction, uvec2(low), carry);
    cell += uvec2(high) + carry;
}

// The coordinates are exact integers, so a lattice point gets the same bits in every tile.
vec3 octave_on_lattice(Octave octave, ivec2 point, uint seed) {
    uvec2 cell = octave.origin.zw;
    uvec2 fraction = octave.origin.xy;
    add_product(cell, fraction, octave.steps.xy, point.x);
    add_product(cell, fraction, octave.steps.zw, point.y);
    return octave_noise(octave, cell, vec2(fraction) * FIXED_POINT, seed);
}

struct NoisePoint {
    uvec2 cell;
    vec2 fraction;
};

// The skewed coordinates so many `metres` from a lattice point.
NoisePoint point_in_octave(Octave octave, ivec2 point, vec2 metres) {
    uvec2 cell = octave.origin.zw;
    uvec2 fraction = octave.origin.xy;
    add_product(cell, fraction, octave.steps.xy, point.x);
    add_product(cell, fraction, octave.steps.zw, point.y);
    vec2 skewed = vec2(fraction) * FIXED_POINT + mat2(octave.skew) * metres;
    vec2 whole = floor(skewed);
    return NoisePoint(cell + uvec2(ivec2(whole)), skewed - whole);
}

// Noise anywhere, in metres from the origin.
vec3 octave_in_metres(Octave octave, vec2 point, uint seed) {
    vec2 skewed = vec2(octave.origin.xy) * FIXED_POINT + mat2(octave.skew) * point;
    vec2 whole = floor(skewed);
    return octave_noise(octave, octave.origin.zw + uvec2(ivec2(whole)), skewed - whole, seed);
}

// Folds the noise at zero, into sharp crests between rounded valleys. The first octave stays as it is, and
// with it the places of the mountains.
vec3 ridged(vec3 noise, int index, float share) {
    if (share == 0.0 || index == 0) return noise;
    float rounded = length(vec2(noise.x, RIDGE_ROUNDING));
    vec3 folded = vec3(RIDGE_LIFT - RIDGE_FOLD * rounded, -RIDGE_FOLD * noise.x / rounded * noise.yz);
    return mix(noise, folded, share);
}

// How much of an octave survives sampling every `footprint` metres without aliasing.
float octave_visibility(Octave octave, float footprint) {
    return 1.0 - smoothstep(0.2, 0.5, footprint * octave.cells_per_metre);
}

// Flow's height per unit of relief for a fractal sum, and its derivative by that sum. It never
// falls, so bounds on the sum give bounds on the height.
vec2 damp(float sum) {
    float raised = sum + FLOW_BIAS;
    float t = clamp(raised / FLOW_MOUNTAINS, 0.0, 1.0);
    float gain = mix(FLOW_PLAINS, 1.0, t * t * (3.0 - 2.0 * t));
    float gain_slope = (1.0 - FLOW_PLAINS) * 6.0 * t * (1.0 - t) / FLOW_MOUNTAINS;
    return vec2(raised * gain, gain + raised * gain_slope);
}
