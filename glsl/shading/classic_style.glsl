// The classic style's ground: four zones by height, under diffuse light.
#include "../lib/aastep.glsl"
#include "air.glsl"

// Where meadow gives way to forest, forest to rock and rock to snow, as fractions of the relief.
const vec3 ZONE_BORDERS = vec3(0.1, 0.36, 0.68);
const vec3 ZONE_BLENDS = vec3(0.07, 0.05, 0.02);

// How far each of the upper three zones has taken over. Noise frays the borders, and steep ground
// is pushed toward the rock from either side.
vec3 zone_weights(float height, vec2 slope, float tint) {
    float altitude = (height - frame.zone_range.x) / (frame.zone_range.y - frame.zone_range.x);
    float steep = min(dot(slope, slope), 2.0);
    vec3 shifted = altitude + tint * vec3(0.09, 0.07, 0.06) + steep * vec3(0.15, 0.1, -0.13);
    return smoothstep(ZONE_BORDERS - ZONE_BLENDS, ZONE_BORDERS + ZONE_BLENDS, shifted);
}

// `surface` holds the slope east and north, the tint noise and the rock noise.
vec3 shade_ground(vec3 world, float distance, vec4 surface) {
    float tint = surface.z;
    vec3 meadow = mix(vec3(0.1, 0.19, 0.04), vec3(0.25, 0.26, 0.075), smoothstep(-0.9, 1.1, tint));
    vec3 forest = mix(vec3(0.085, 0.125, 0.035), vec3(0.03, 0.075, 0.025), smoothstep(-0.8, 0.6, tint));
    // Once even the largest blotches are too small to see, the step widens to their average.
    float blur = smoothstep(0.02, 0.3, distance / frame.focal * frame.octaves[FIRST_ROCK_OCTAVE].cells_per_metre);
    vec3 rock = mix(vec3(0.29, 0.275, 0.26), vec3(0.175, 0.165, 0.16), aastep(0.15, surface.w, blur));
    rock *= 1.0 + tint * vec3(0.2, 0.15, 0.1);
    const vec3 SNOW = vec3(0.82, 0.85, 0.9);

    vec3 zones = zone_weights(world.z + frame.eye_height, surface.xy, tint);
    vec3 albedo = mix(mix(mix(meadow, forest, zones.x), rock, zones.y), SNOW, zones.z);

    vec3 normal = normalize(vec3(-surface.xy, 1.0));
    vec3 light = frame.light.key_color * max(dot(normal, frame.light.key_direction), 0.0)
        + frame.light.ambient * (0.35 + 0.65 * normal.z);
    return with_haze(albedo * light, world, distance);
}
