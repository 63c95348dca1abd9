// The classic style's ground: four zones by height, under diffuse light.
#include "../lib/aastep.glsl"
#include "air.glsl"

// Where meadow gives way to forest, forest to rock and rock to snow, as fractions of the relief.
const vec3 ZONE_BORDERS = vec3(0.13, 0.48, 0.72);
const vec3 ZONE_BLENDS = vec3(0.09, 0.06, 0.025);

// How far each of the upper three zones has taken over. Noise frays the borders, and steep ground
// is pushed toward the rock from either side.
vec3 zone_weights(float height, vec2 slope, float tint) {
    float altitude = (height - terrain.zone_range.x) * (1.0 / (terrain.zone_range.y - terrain.zone_range.x));
    float steep = min(dot(slope, slope), 2.0);
    vec3 shifted = altitude + tint * vec3(0.05, 0.07, 0.07) + steep * vec3(0.2, 0.1, -0.1);
    vec3 t = clamp((shifted - ZONE_BORDERS) * (0.5 / ZONE_BLENDS) + 0.5, 0.0, 1.0);
    return t * t * (3.0 - 2.0 * t);
}

// `crags` changes by `per_pixel` from one pixel to the next.
vec3 rock_color(float crags, vec2 per_pixel, float tint, float distance) {
    // Once even the largest blotches are too small to see, the step widens to their average.
    float blur = fade_in(0.0, 0.2, distance * (terrain.octaves[FIRST_ROCK_OCTAVE].cells_per_metre / view.focal));
    vec3 rock = mix(vec3(0.235, 0.23, 0.215), vec3(0.16, 0.155, 0.15), aastep(1.0, crags, per_pixel, blur));
    return rock * (1.0 + tint * vec3(0.16, 0.13, 0.09));
}

// `surface` holds the slope east and north, the tint noise and the rock noise.
vec3 shade_ground(vec3 world, float distance, vec4 surface) {
    const vec3 SNOW = vec3(0.66, 0.69, 0.74);
    float tint = surface.z;
    vec3 meadow = mix(vec3(0.25, 0.25, 0.065), vec3(0.11, 0.19, 0.035), fade_in(-1.2, 0.9, tint));
    vec3 forest = mix(vec3(0.095, 0.135, 0.03), vec3(0.04, 0.085, 0.022), fade_in(-0.8, 0.6, tint));
    vec3 zones = zone_weights(world.z + view.eye_height, surface.xy, tint);
    vec3 albedo = mix(meadow, forest, zones.x);

    // Derivatives are undefined within the branch.
    float crags = surface.w + 1.2 * min(length(surface.xy), 0.9);
    vec2 per_pixel = vec2(dFdx(crags), dFdy(crags));
    if (zones.y > 0.0) albedo = mix(albedo, rock_color(crags, per_pixel, tint, distance), zones.y);
    albedo = mix(albedo, SNOW, zones.z);

    vec3 normal = normalize(vec3(-surface.xy, 1.0));
    vec3 light = lights.key_color * max(dot(normal, lights.key_direction), 0.0)
        + lights.ambient * (0.35 + 0.65 * normal.z);
    return with_haze(albedo * light, world, distance);
}
