// The terrain's height function itself, with no tiles. The includer declares `grid`: all its samples, south row first.
// Points are in metres from the camera; results are (height, slope east, slope north).
#include "../lib/cubic.glsl"
#include "../lib/octave.glsl"
#include "view.glsl"
#include "../lib/ranges.glsl"

#ifdef GRID
vec3 source_height(vec2 point, float footprint) {
    // The origin's whole samples stay integers, to keep the fraction exact on a large grid.
    int sample_units = 1 << terrain.source_level;
    vec2 spacing = terrain.unit * sample_units;
    vec2 origin_fraction = vec2(terrain.origin_bits & (sample_units - 1)) / sample_units;
    vec2 from_origin = (point - view.origin_offset) / spacing + origin_fraction;
    vec2 t = fract(from_origin);
    vec2 texel = 1.0 / textureSize(grid, 0);
    vec2 middle = (vec2(terrain.origin_bits >> terrain.source_level) + floor(from_origin) + 1.0) * texel;

    // Filtering is by hand: hardware may keep only four bits of the fraction.
    if (terrain.cubic == 0) {
        vec4 h = textureGather(grid, middle).wzxy;
        vec2 columns = mix(h.xy, h.zw, t.y);
        vec2 rows = mix(h.xz, h.yw, t.x);
        return vec3(mix(rows.x, rows.y, t.y), vec2(columns.y - columns.x, rows.y - rows.x) / spacing);
    }
    vec4 sw = textureGather(grid, middle - texel);
    vec4 se = textureGather(grid, middle + vec2(texel.x, -texel.y));
    vec4 nw = textureGather(grid, middle + vec2(-texel.x, texel.y));
    vec4 ne = textureGather(grid, middle + texel);
    // Counted from one of the samples, so that high ground keeps its digits.
    mat4 rows = mat4(sw.wz, se.wz, sw.xy, se.xy, nw.wz, ne.wz, nw.xy, ne.xy) - sw.y;
    vec4 along = cubic_weights(t.x) * rows;
    vec4 up = cubic_weights(t.y);
    vec2 slope = vec2(dot(cubic_slope_weights(t.x) * rows, up), dot(along, cubic_slope_weights(t.y)));
    return vec3(sw.y + dot(along, up), slope / spacing);
}
#elif defined(RANGES)
// It has no analytic slope, so that is taken across the footprint.
vec3 source_height(vec2 point, float footprint) {
    float step = max(footprint, 0.25);
    vec3 heights;
    for (int corner = 0; corner < 3; corner++) {
        heights[corner] = ranges_at(ivec2(0), point - view.origin_offset + step * vec2(corner == 1, corner == 2)).x;
    }
    return vec3(heights.x, (heights.yz - heights.x) / step);
}
#else
// Slopes leave out the octaves that are finer than `footprint` metres.
vec3 source_height(vec2 point, float footprint) {
    vec3 sum = vec3(0.0);
    for (int index = 0; index < terrain.noise_octaves; index++) {
        Octave octave = terrain.octaves[index];
        vec3 plain = octave_in_metres(octave, point - view.origin_offset, octave_seed(terrain.seed, index));
        vec3 noise = octave.amplitude * ridged(plain, index, terrain.flow_ridges);
        sum += vec3(noise.x, noise.yz * octave_visibility(octave, footprint));
    }
    vec2 damped = terrain.flow_height * damp(sum.x);
    return vec3(damped.x, damped.y * sum.yz);
}
#endif
