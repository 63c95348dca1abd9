// Stripes of noise that run down a slope, as gullies do. src/sources/stripes.rs is the f64 reference.
#include "octave.glsl"

// Close to the cosine and sine of so many turns. Vulkan allows its own an error that would move a crest.
vec2 wave(float turns) {
    vec2 sawtooth = 1.0 - 2.0 * fract(turns + vec2(0.25, 0.0));
    vec2 parabola = 4.0 * sawtooth * (1.0 - abs(sawtooth));
    return parabola * (0.775 + 0.225 * abs(parabola));
}

// One corner's wave times its weight (xy), and that weight (z).
vec3 corner_wave(uint bits, vec2 offset, vec2 across) {
    float falloff = max(0.5 - dot(offset, offset), 0.0);
    vec2 jitter = vec2(bits >> 16, bits & 0xffffu) / 65536.0 - 0.5;
    return falloff * falloff * vec3(wave(dot(across, offset + jitter)), 1.0);
}

struct Stripe {
    // From a gully's floor at about -1 to a crest at about 1.
    float value;
    // As if it had no creases.
    vec2 slope;
    // Zero on floors and crests, and nearly one halfway between.
    float flank;
};

// `uphill` is at most a unit long. `rounding` blunts the floors (x) and the crests (y).
Stripe stripe_at(Octave octave, NoisePoint at, uint seed, vec2 uphill, vec2 rounding) {
    vec2 across = vec2(-uphill.y, uphill.x) * STRIPES_PER_CELL;
    vec2 in_cells = mat2(octave.skew) * across / octave.cells_per_metre;
    in_cells -= (in_cells.x + in_cells.y) * UNSKEW;
    vec2 offset = at.fraction - (at.fraction.x + at.fraction.y) * UNSKEW;
    uvec2 middle = at.fraction.x > at.fraction.y ? uvec2(1, 0) : uvec2(0, 1);
    vec3 sum = corner_wave(hash(at.cell, seed), offset, in_cells)
        + corner_wave(hash(at.cell + middle, seed), offset - vec2(middle) + UNSKEW, in_cells)
        + corner_wave(hash(at.cell + 1u, seed), offset - 1.0 + 2.0 * UNSKEW, in_cells);

    vec2 phasor = sum.xy * inversesqrt(dot(sum.xy, sum.xy) + 0.015 * sum.z * sum.z);
    vec2 halves = sqrt(0.5 + vec2(0.5, -0.5) * phasor.x + rounding);
    vec2 slope = -0.8 * phasor.y * 6.2831853 * octave.cells_per_metre * across;
    return Stripe(halves.x - halves.y, slope, phasor.y * phasor.y);
}
