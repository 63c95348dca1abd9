// Runs one shader function on many inputs, for src/render/tests/functions.rs to hold against f64.
// variants: GRID RANGES
#version 460
#include "calls_set.glsl"
#include "../common/source_height.glsl"
#include "../lib/atmosphere.glsl"
#include "../lib/blend.glsl"
#include "../lib/lod.glsl"
#include "../lib/wire.glsl"

layout(local_size_x = 1) in;

vec4 call(int function, vec4 a, vec4 b, vec4 c, vec4 d) {
    switch (function) {
    case 0:
        int octave = int(a.z);
        return vec4(octave_on_lattice(terrain.octaves[octave], ivec2(a.xy), octave_seed(terrain.seed, octave)), 0.0);
    case 1:
        return vec4(source_height(a.xy, 0.0), 0.0);
    case 2:
        return vec4(box_scale(view.lod, a.xyz, b.xyz), box_outside(view.lod, a.xyz, b.xyz), 0.0, 0.0);
    case 4:
        return vec4(flat_transmittance(a.x, a.y, a.z), 0.0);
    case 5:
        bool meets_ground;
        return vec4(air_phase(a.y), altitude_along(a.x, a.y, air_path(a.x, a.y, meets_ground)), meets_ground);
    case 6:
        return vec4(blend_layers(int(a.w), a.xyz, b.xyz, b.w), 0.0);
    default:
        WireDistances corners[3];
        wire_distances(vec4[](a, b, c), vec2[](vec2(0.0), vec2(0.5, 0.0), vec2(0.0, 0.5)), view.viewport, corners);
        vec3 to_triangle = mat3(corners[0].to_triangle, corners[1].to_triangle, corners[2].to_triangle) * d.xyz;
        float to_patch = dot(vec3(corners[0].to_patch.x, corners[1].to_patch.x, corners[2].to_patch.x), d.xyz);
        return vec4(to_triangle, to_patch) / dot(vec3(a.w, b.w, c.w), d.xyz);
    }
}

void main() {
    uint first = 5 * gl_WorkGroupID.x;
    calls[first] = call(int(calls[first].x), calls[first + 1], calls[first + 2], calls[first + 3], calls[first + 4]);
}
