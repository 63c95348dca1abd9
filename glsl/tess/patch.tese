// Places one vertex. Levels are powers of two, so each lands on the tile's lattice.
// variants: WIRE FORWARD DISPLACE EDITS
#version 460
#include "../common/patch.glsl"
#include "../common/evaluation.glsl"

// Vulkan's domain has its origin at the upper left, so ground seen from above winds clockwise.
layout(quads, equal_spacing, cw) in;

layout(location = 0) patch in ivec4 corner_and_texel;
layout(location = 1) patch in ivec4 edge_levels;
layout(location = 2) patch in ivec3 inner_own_newborn;

void main() {
    PatchPlace place = PatchPlace(corner_and_texel.xy, corner_and_texel.zw, inner_own_newborn.y, inner_own_newborn.z != 0);
    PatchLevels levels = PatchLevels(edge_levels, inner_own_newborn.x);
    ivec2 cell = ivec2(gl_TessCoord.xy * PATCH_CELLS + 0.5);
    emit_vertex(patch_vertex(place, cell, level_at(levels, cell)), gl_TessCoord.xy);
}
