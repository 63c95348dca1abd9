// The clouds as a volume: the weather says where they stand and how tall, and billows carve them
// (after Schneider, 2015).
#include "weather.glsl"

// Per metre, well inside.
const float CLOUD_EXTINCTION = 0.016;
// The most that the billows add to `cloud_envelope`, and the most that the wisps do.
const float BILLOW_REACH = 0.55;
const float WISP_REACH = 0.16;

// From 0 at the clouds' base to 1 at the tallest's top.
float height_in_clouds(vec3 world) {
    return (world.z + view.eye_height - look.cloud_height) / CLOUD_DEPTH;
}

// Positive inside: heaps with flat bases.
float cloud_envelope(vec3 world, float threshold, float lod) {
    float up = height_in_clouds(world);
    float excess = min(3.6 * cloud_excess(world.xy, threshold, max(lod, 2.0)), 0.85);
    return excess + 0.12 - up * (0.5 + 1.05 * up) - max(1.0 - up / 0.16, 0.0) * (max(excess, 0.0) + 0.6);
}

// From -1 to 1. `frequency` is whole, so that the wrapped origin does not show.
float billows_at(vec3 world, float frequency) {
    vec3 place = vec3(look.billow_origin, view.eye_height / BILLOW_REPEAT) + world / BILLOW_REPEAT;
    return 2.0 * textureLod(cloud_billows, place * frequency, 0.0).x - 1.0;
}

// The same with its billows.
float cloud_field(vec3 world, float threshold, float lod) {
    float envelope = cloud_envelope(world, threshold, lod);
    return envelope > -BILLOW_REACH ? envelope + BILLOW_REACH * billows_at(world, 1.0) : envelope;
}

float cloud_extinction(float field) {
    return CLOUD_EXTINCTION * clamp(5.0 * field, 0.0, 1.0);
}

// From where to where a ray from the eye is first among the clouds. Empty if it never is.
vec2 stretch_in_clouds(vec3 direction, float behind) {
    float base = look.cloud_height - view.eye_height;
    float to_base = ray_to_height(direction, base);
    float to_top = ray_to_height(direction, base + CLOUD_DEPTH);
    vec2 stretch;
    if (base > 0.0) stretch = vec2(to_base, to_top);
    else if (base + CLOUD_DEPTH < 0.0) stretch = vec2(to_top, to_base < 0.0 ? behind : to_base);
    else if (to_base > 0.0) stretch = vec2(0.0, to_base);
    else stretch = vec2(0.0, to_top < 0.0 ? behind : to_top);
    return stretch.x < 0.0 ? vec2(0.0) : vec2(stretch.x, min(stretch.y, behind));
}

// For what stands on the ground: adds the cloud between it and the eye to the `air` in front, from a few samples.
void add_cloud_in_front(vec3 world, float distance, inout vec3 air, inout vec3 clear) {
    const int SAMPLES = 8;
    if (!has(WITH_CLOUD_VOLUME)) return;
    vec2 stretch = stretch_in_clouds(world / distance, distance);
    if (stretch.y <= stretch.x) return;
    float depth = 0.0;
    for (int index = 0; index < SAMPLES; index++) {
        vec3 point = world / distance * mix(stretch.x, stretch.y, (index + 0.5) / SAMPLES);
        depth += cloud_extinction(cloud_field(point, look.cloud_threshold, 0.0)) * (stretch.y - stretch.x) / SAMPLES;
    }
    vec3 cloud = 0.12 * daylight.key_on_clouds + 0.25 * daylight.ambient;
    air = mix(cloud, air, exp(-depth));
    clear *= exp(-depth);
}
