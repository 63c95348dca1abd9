// The clear sky's colour, which distant ground fades into.
#include "../common/view.glsl"
#include "../lib/fade.glsl"

vec3 horizon_color(vec3 direction) {
    const vec3 DAY = vec3(0.66, 0.76, 0.88);
    const vec3 NIGHT = vec3(0.006, 0.009, 0.02);
    const vec3 DUSK_AWAY = vec3(0.26, 0.2, 0.3);
    const vec3 DUSK_SUNWARD = vec3(1.1, 0.42, 0.12);
    vec3 usual = mix(NIGHT, DAY, lights.daylight);
    if (lights.twilight == 0.0) return usual;
    float sunward = 0.5 + 0.5 * dot(direction, lights.sun_direction);
    vec3 dusk = mix(DUSK_AWAY, DUSK_SUNWARD, sunward * sunward * sunward);
    return mix(usual, dusk, lights.twilight);
}

// White at the horizon, then blue, then pale again overhead. The blue is deepest to the north.
vec3 sky_gradient(vec3 direction) {
    const vec3 NORTH_BLUE = vec3(0.09, 0.25, 0.68);
    const vec3 SOUTH_BLUE = vec3(0.2, 0.43, 0.82);
    const vec3 ZENITH = vec3(0.68, 0.78, 0.93);
    const vec3 NIGHT = vec3(0.001, 0.002, 0.008);
    vec3 horizon = horizon_color(direction);
    if (direction.z <= 0.0) return horizon;
    vec3 blue = mix(SOUTH_BLUE, NORTH_BLUE, 0.5 + 0.5 * direction.y);
    vec3 high = mix(blue, ZENITH, fade_in(0.6, 1.05, direction.z));
    high = mix(NIGHT, high, lights.daylight * (1.0 - 0.55 * lights.twilight));
    float low = 1.0 - clamp(direction.z * 1.9, 0.0, 1.0);
    return mix(high, horizon, low * low * low);
}

vec3 with_haze(vec3 color, vec3 world, float distance) {
    vec3 air = sky_gradient(world * (1.0 / distance));
    // Blue light scatters most, so ranges turn blue before they turn white.
    // The air thins with height, so a view from far above crosses little of it.
    vec3 depth = distance / (view.haze_distance + 9.0 * max(-world.z, 0.0)) * vec3(0.6, 0.85, 1.4);
    vec3 clear = 1.0 / (1.0 + depth * (1.0 + 0.5 * depth));
    if (view.view_distance > 0.0 && distance > 0.7 * view.view_distance) {
        clear *= fade_out(0.7, 1.0, length(world.xy) / view.view_distance);
    }
    return mix(air, color, clear);
}
