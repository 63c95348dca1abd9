// Catmull-Rom weights of four samples at fraction t between the middle two.

vec4 cubic_weights(float t) {
    return 0.5 * vec4(
        t * (-1.0 + t * (2.0 - t)), 2.0 + t * t * (-5.0 + 3.0 * t),
        t * (1.0 + t * (4.0 - 3.0 * t)), t * t * (t - 1.0));
}

vec4 cubic_slope_weights(float t) {
    return 0.5 * vec4(
        -1.0 + t * (4.0 - 3.0 * t), t * (-10.0 + 9.0 * t),
        1.0 + t * (8.0 - 9.0 * t), t * (3.0 * t - 2.0));
}
