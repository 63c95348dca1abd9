// A step about one pixel wide at any distance (Gustavson's aastep), and `blur` wider still. `per_pixel` holds the
// value's two derivatives.
float aastep(float threshold, float value, vec2 per_pixel, float blur) {
    float width = 0.7071 * length(per_pixel) + blur + 1e-5;
    return smoothstep(threshold - width, threshold + width, value);
}
