// Runs one shader function on many inputs, for src/render/tests/functions.rs to hold against f64.
// variants: GRID
#version 460
#include "../classic/height.glsl"
#include "../lib/atmosphere.glsl"
#include "../lib/blend.glsl"
#include "../lib/lod.glsl"
#include "../lib/wire.glsl"

layout(local_size_x = 1) in;

// The function's number, then its arguments. The result takes the first vector's place.
struct Call {
    vec4 vectors[5];
};
layout(binding = BINDING_CAPTURE) buffer CallBlock { Call calls[]; };

vec4 call(int function, vec4 a, vec4 b, vec4 c, vec4 d) {
    switch (function) {
    case 0:
        return vec4(octave_on_lattice(frame.octaves[int(a.z)], ivec2(a.xy), octave_seed(int(a.z))), 0.0);
    case 1:
        return vec4(terrain(a.xy, 0.0), 0.0);
    case 2:
        return vec4(box_scale(frame.lod, a.xyz, b.xyz), box_outside(frame.lod, a.xyz, b.xyz), 0.0, 0.0);
    case 4:
        return vec4(flat_transmittance(a.x, a.y, a.z), 0.0);
    case 5:
        bool meets_ground;
        return vec4(air_phase(a.y), altitude_along(a.x, a.y, air_path(a.x, a.y, meets_ground)), meets_ground);
    case 6:
        return vec4(blend_layers(int(a.w), a.xyz, b.xyz, b.w), 0.0);
    default:
        WireDistances corners[3];
        wire_distances(vec4[](a, b, c), vec2[](vec2(0.0), vec2(0.5, 0.0), vec2(0.0, 0.5)), frame.viewport, corners);
        vec3 to_triangle = mat3(corners[0].to_triangle, corners[1].to_triangle, corners[2].to_triangle) * d.xyz;
        float to_patch = dot(vec3(corners[0].to_patch.x, corners[1].to_patch.x, corners[2].to_patch.x), d.xyz);
        return vec4(to_triangle, to_patch) / dot(vec3(a.w, b.w, c.w), d.xyz);
    }
}

void main() {
    vec4 v[5] = calls[gl_WorkGroupID.x].vectors;
    calls[gl_WorkGroupID.x].vectors[0] = call(int(v[0].x), v[1], v[2], v[3], v[4]);
}
