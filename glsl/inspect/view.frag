// False-colour views of the geometry and the ground.
// With TILES, slopes come from the tile cache.
// variants: GRID RANGES TILES
#version 460
#define WIRE
#include "inspect_set.glsl"
#include "../common/source_height.glsl"
#include "../shading/air.glsl"
#include "../wire/fragment.glsl"
#ifdef TILES
#include "../shading/cached_surface.glsl"
#endif

layout(early_fragment_tests) in;

layout(location = 0) in vec3 world_position;
// See facts.glsl.
layout(location = 3) flat in vec3 triangle_info;
layout(location = 0) out vec4 color;

// The colours repeat with every whole number.
vec3 hue(float phase) {
    return 0.42 + 0.38 * cos(6.2832 * (phase + vec3(0.0, 0.667, 0.333)));
}

// Blue, green, yellow, red.
vec3 heat(float t) {
    vec3 ramp = mix(vec3(0.02, 0.08, 0.45), vec3(0.05, 0.55, 0.2), clamp(3.0 * t, 0.0, 1.0));
    ramp = mix(ramp, vec3(0.9, 0.8, 0.03), clamp(3.0 * t - 1.0, 0.0, 1.0));
    return mix(ramp, vec3(0.85, 0.02, 0.02), clamp(3.0 * t - 2.0, 0.0, 1.0));
}

float error_in_pixels() {
    vec4 drawn = clip_position(world_position);
    float true_height = source_height(world_position.xy, 0.0).x;
    vec4 truth = clip_position(vec3(world_position.xy, true_height - view.eye_height));
    return length(0.5 * view.viewport * (truth.xy / truth.w - drawn.xy / drawn.w));
}

// A line one pixel wide at every multiple of the interval, fading where they crowd.
float contour(float height, float interval) {
    float value = height / interval;
    float per_pixel = fwidth(height) / interval + 1e-6;
    return clamp(1.0 - abs(value - round(value)) / per_pixel, 0.0, 1.0) * (1.0 - smoothstep(0.2, 0.5, per_pixel));
}

void main() {
    float distance = length(world_position);
    float height = world_position.z + view.eye_height;
#ifdef TILES
    vec2 slope = cached_surface(world_position, distance).xy;
#else
    vec2 slope = source_height(world_position.xy, 2.0 * distance / view.focal).yz;
#endif
    vec3 normal = normalize(vec3(-slope, 1.0));
    float relief = 0.55 + 0.55 * dot(normal, vec3(-0.6, -0.3, 0.74));

    vec3 shown;
    switch (inspection.show) {
    case SHOW_LEVEL:
        shown = hue(triangle_info.y * 0.19) * relief;
        break;
    case SHOW_PATCH:
        shown = hue(triangle_info.z) * relief;
        break;
    case SHOW_TRIANGLE_SIZE:
        shown = heat(1.0 - triangle_info.x / 6.0) * relief;
        break;
    case SHOW_ERROR:
        shown = heat(error_in_pixels() / view.error_bound * 0.667) * relief;
        break;
    case SHOW_NORMALS:
        shown = pow(max(0.5 + 0.5 * normal, 0.0), vec3(2.2));
        break;
    case SHOW_HEIGHT:
        shown = heat((height - terrain.zone_range.x) / (terrain.zone_range.y - terrain.zone_range.x));
        break;
    default:
        float minor = 0.6 * contour(height, inspection.contour_interval);
        float major = contour(height, 5.0 * inspection.contour_interval);
        float lines = max(minor, major);
        shown = mix(vec3(0.8, 0.76, 0.62) * relief, vec3(0.1, 0.025, 0.0), lines);
    }
    if (inspection.wireframe != 0) shown = with_wire(shown, fragment_wire());
    color = vec4(within_view_distance(world_position) ? shown : sky_gradient(world_position / distance), 1.0);
}
