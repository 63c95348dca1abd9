// Lifts each vertex to the height function. tess/patch.tese explains the stage.
// variants: GRID RANGES WIRE EQUAL
#version 460
#define FORWARD
#include "../common/evaluation.glsl"
#include "height.glsl"

#ifdef EQUAL
layout(quads, equal_spacing, cw) in;
#else
layout(quads, fractional_even_spacing, cw) in;
#endif

layout(location = 1) patch in vec2 south_west;

void main() {
    precise vec2 place = south_west + gl_TessCoord.xy;
    emit_vertex(ground_point(place), gl_TessCoord.xy);
}
