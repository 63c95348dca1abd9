// `smoothstep`, with its division done by the compiler where the ends are constants.
float fade_in(float start, float end, float value) {
    float t = clamp((value - start) * (1.0 / (end - start)), 0.0, 1.0);
    return t * t * (3.0 - 2.0 * t);
}

// Falls smoothly from 1 at `start` to 0 at `end`. `smoothstep` is undefined with its edges the other way round.
float fade_out(float start, float end, float value) {
    return 1.0 - fade_in(start, end, value);
}
