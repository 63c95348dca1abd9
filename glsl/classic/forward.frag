// Forward shading: the height function once more for the normal, and the style's noise.
// variants: GRID RANGES WIRE
#version 460
#include "../shading/classic_style.glsl"
#include "../wire/fragment.glsl"
#include "height.glsl"

layout(early_fragment_tests) in;

layout(location = 0) in vec3 world_position;
layout(location = 0) out vec4 color;

vec2 slope_at(vec2 point, float footprint) {
    if (terrain.numeric_normals == 0) return source_height(point, footprint).yz;
    vec2 east = vec2(max(footprint, 0.25), 0.0);
    vec2 north = east.yx;
    float rise_east = source_height(point + east, 0.0).x - source_height(point - east, 0.0).x;
    float rise_north = source_height(point + north, 0.0).x - source_height(point - north, 0.0).x;
    return vec2(rise_east, rise_north) / (2.0 * east.x);
}

float style_sum(vec2 point, float footprint, int first, int count) {
    float sum = 0.0;
    for (int index = first; index < first + count; index++) {
        Octave octave = terrain.octaves[index];
        float weight = octave.amplitude * octave_visibility(octave, footprint);
        if (weight == 0.0) break;
        sum += weight * octave_in_metres(octave, point - view.origin_offset, octave_seed(terrain.seed, index)).x;
    }
    return sum;
}

void main() {
    vec2 point = world_position.xy;
    float distance = length(world_position);
    float footprint = 2.0 * distance / view.focal;

    // As in the surface atlas: the slope east and north, the tint noise and the rock noise.
    vec2 slope = slope_at(point, footprint);
    float tint = style_sum(point, footprint, FIRST_TINT_OCTAVE, TINT_OCTAVES);
    vec4 surface = vec4(slope, tint, 0.0);
    vec3 zones = zone_weights(world_position.z + view.eye_height, surface.xy, surface.z);
    if (zones.y > 0.0 && zones.z < 1.0) surface.w = style_sum(point, footprint, FIRST_ROCK_OCTAVE, ROCK_OCTAVES);

    vec2 wire = within_view_distance(world_position) ? fragment_wire() : vec2(0.0);
    color = vec4(with_wire(shade_ground(world_position, distance, surface), wire), 1.0);
}
