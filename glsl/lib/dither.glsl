// Jimenez's interleaved gradient noise, from 0 to 1. A `phase` that changes from frame to frame lets it average out.
float dither(vec2 pixel, float phase) {
    return fract(52.9829189 * fract(dot(pixel, vec2(0.06711056, 0.00583715))) + phase);
}

// Half a step of noise for an 8-bit sRGB image, which hides the bands in a smooth sky.
vec3 band_noise(vec3 light, vec2 pixel, float phase) {
    return sqrt(max(light, 0.0)) * ((dither(pixel, phase) - 0.5) / 128.0);
}
