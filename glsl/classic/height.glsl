// The height function, which the classic design evaluates afresh in three stages of every frame.
// Points are in metres from the camera; results are (height, slope east, slope north).
#include "../common/frame.glsl"
#include "../lib/cubic.glsl"
#include "../lib/octave.glsl"

#ifdef GRID
// The whole grid, south row first.
layout(binding = BINDING_GRID) uniform sampler2D grid;

vec3 terrain(vec2 point, float footprint) {
    // The origin's whole samples stay integers, to keep the fraction exact on a large grid.
    int sample_units = 1 << frame.source_level;
    vec2 spacing = frame.unit * sample_units;
    vec2 from_origin = (point - frame.origin_offset) / spacing + vec2(frame.origin_bits & sample_units - 1) / sample_units;
    vec2 t = fract(from_origin);
    vec2 texel = 1.0 / textureSize(grid, 0);
    vec2 middle = (vec2(frame.origin_bits >> frame.source_level) + floor(from_origin) + 1.0) * texel;

    // Filtering is by hand: hardware may keep only four bits of the fraction.
    if (frame.cubic == 0) {
        vec4 h = textureGather(grid, middle).wzxy;
        vec2 columns = mix(h.xy, h.zw, t.y), rows = mix(h.xz, h.yw, t.x);
        return vec3(mix(rows.x, rows.y, t.y), vec2(columns.y - columns.x, rows.y - rows.x) / spacing);
    }
    vec4 sw = textureGather(grid, middle - texel), se = textureGather(grid, middle + vec2(texel.x, -texel.y));
    vec4 nw = textureGather(grid, middle + vec2(-texel.x, texel.y)), ne = textureGather(grid, middle + texel);
    mat4 rows = mat4(sw.wz, se.wz, sw.xy, se.xy, nw.wz, ne.wz, nw.xy, ne.xy) - sw.y;
    vec4 along = cubic_weights(t.x) * rows, up = cubic_weights(t.y);
    vec2 slope = vec2(dot(cubic_slope_weights(t.x) * rows, up), dot(along, cubic_slope_weights(t.y)));
    return vec3(sw.y + dot(along, up), slope / spacing);
}
#else
// Slopes leave out the octaves that are finer than `footprint` metres.
vec3 terrain(vec2 point, float footprint) {
    vec3 sum = vec3(0.0);
    for (int index = 0; index < frame.flow_octaves; index++) {
        Octave octave = frame.octaves[index];
        vec3 noise = octave.amplitude * ridged(octave_in_metres(octave, point - frame.origin_offset, octave_seed(index)), index, frame.flow_ridges);
        sum += vec3(noise.x, noise.yz * octave_visibility(octave, footprint));
    }
    vec2 damped = frame.flow_height * damp(sum.x);
    return vec3(damped.x, damped.y * sum.yz);
}
#endif

// `place` counts patches from the anchor.
vec3 ground_point(vec2 place) {
    precise vec2 point = place * frame.classic_patch_size + frame.classic_anchor;
    return vec3(point, terrain(point, 0.0).x - frame.eye_height);
}
