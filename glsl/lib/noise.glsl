// Flow noise (Perlin and Neyret, 2001): simplex noise whose gradients rotate, with its analytic
// derivative. src/sources/noise.rs is the f64 reference.

const float UNSKEW = 0.21132486540518713; // (3 - sqrt 3) / 6
// Brings the largest possible value to just under one.
const float NOISE_SCALE = 99.2;

// The last steps of MurmurHash3 over a weighted sum of the coordinates.
uint hash(uvec2 cell, uint seed) {
    uint bits = cell.x * 0x9e3779b1u + cell.y * 0x632be5abu + seed;
    bits = (bits ^ (bits >> 16)) * 0x85ebca6bu;
    bits = (bits ^ (bits >> 13)) * 0xc2b2ae35u;
    return bits ^ (bits >> 16);
}

// One corner's share of the value (x) and of its derivative (yz). `rotation` is a cosine and a sine.
vec3 corner_wavelet(uint bits, vec2 offset, vec2 rotation) {
    // No sine or cosine: Vulkan allows them an error that would move a mountain by a metre.
    vec2 gradient = normalize(vec2(int(bits) >> 16, int(bits << 16) >> 16) + 0.5);
    float spin = (bits & 1u) == 0u ? rotation.y : -rotation.y;
    gradient = rotation.x * gradient + spin * vec2(-gradient.y, gradient.x);

    float falloff = max(0.5 - dot(offset, offset), 0.0);
    float cubed = falloff * falloff * falloff;
    float ramp = dot(gradient, offset);
    return cubed * vec3(falloff * ramp, falloff * gradient - 8.0 * ramp * offset);
}

// The value, and its derivative by the skewed coordinates `cell + fraction`. The cell comes as an
// integer, so the noise is as exact far from the origin as near it.
vec3 flow_noise(uvec2 cell, vec2 fraction, vec2 rotation, uint seed) {
    vec2 offset = fraction - (fraction.x + fraction.y) * UNSKEW;
    uvec2 middle = fraction.x > fraction.y ? uvec2(1, 0) : uvec2(0, 1);
    vec3 sum = corner_wavelet(hash(cell, seed), offset, rotation)
        + corner_wavelet(hash(cell + middle, seed), offset - vec2(middle) + UNSKEW, rotation)
        + corner_wavelet(hash(cell + 1u, seed), offset - 1.0 + 2.0 * UNSKEW, rotation);
    return NOISE_SCALE * vec3(sum.x, sum.yz - (sum.y + sum.z) * UNSKEW);
}
