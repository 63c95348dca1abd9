// A step about one pixel wide at any distance (Gustavson's aastep), and `blur` wider still.
float aastep(float threshold, float value, float blur) {
    float width = 0.7071 * length(vec2(dFdx(value), dFdy(value))) + blur + 1e-5;
    return smoothstep(threshold - width, threshold + width, value);
}
