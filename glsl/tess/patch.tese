// The tessellation evaluation shader (Direct3D's domain shader): puts one of the tessellator's vertices on the ground.
//
// Runs:      at least once for each vertex that the tessellator makes. A driver may run it again for a vertex that
//            several triangles share, and a vertex on an edge is evaluated by the patches on both sides.
// Receives:  gl_TessCoord from the tessellator, and the `patch in` variables from patch.tesc. It sees neither the
//            other vertices nor the triangles.
// Hands on:  gl_Position and any varyings, as a vertex shader does without tessellation. They go to the rasteriser,
//            or with WIRE to wire/distances.geom.
// In mesh/:  the loop over vertices in patch.mesh.
//
// variants: AS_GRID WIRE FORWARD DISPLACE EDITS
#version 460
#include "../common/patch.glsl"
#include "../common/evaluation.glsl"

// This line sets up the tessellator, although that runs before this stage.
//   quads          It divides a square. What comes out is still triangles.
//   equal_spacing  A level of n gives n equal segments. Ours are powers of two, so every vertex lands on the tile's
//                  lattice. The fractional spacings change smoothly, but slide vertices off it; we geomorph instead.
//   cw             Clockwise in Vulkan's picture of the square, where v points down. Our v points north, so the
//                  triangles are anticlockwise from above, which is the pipeline's front face.
layout(quads, equal_spacing, cw) in;

// What patch.tesc wrote: the same for every vertex of the patch.
layout(location = 0) patch in ivec4 corner_and_texel;
layout(location = 1) patch in ivec4 edge_levels;
layout(location = 2) patch in ivec4 packed_scalars;

// `precise`, because the patch across an edge must get the same bits.
vec3 slide(vec3 from, vec3 onto, float share) {
    precise vec3 slid = from + share * (onto - from);
    return slid;
}

// Where columns and rows come and go apart, no height would put a new vertex on the coarser surface: a coarse cell's
// diagonal crosses the new edges. So a column that is about to go slides onto the next one toward the middle, and a row
// likewise. The cells between them close up, and the rest keep their diagonals.
vec3 sliding_vertex(PatchPlace place, ivec2 cell, ivec2 levels, ivec2 middle, out vec2 uv) {
    ivec2 line_levels = findLSB(cell | PATCH_CELLS);
    vec2 slid = vec2(clamp(levels - line_levels * LEVEL_ONE, 0, LEVEL_ONE)) / LEVEL_ONE;
    ivec2 onto = cell + (sign(middle - cell) << line_levels);
    uv = mix(vec2(cell), vec2(onto), slid) / PATCH_CELLS;

    vec3 world = ground_point(place, cell);
    if (slid.x > 0.0) world = slide(world, ground_point(place, ivec2(onto.x, cell.y)), slid.x);
    if (slid.y > 0.0) {
        vec3 next_row = ground_point(place, ivec2(cell.x, onto.y));
        if (slid.x > 0.0) next_row = slide(next_row, ground_point(place, onto), slid.x);
        world = slide(world, next_row, slid.y);
    }
    return world;
}

vec3 oblong_vertex(PatchPlace place, PatchLevels levels, int morphing, ivec2 cell, inout vec2 uv) {
    ivec2 sliding_levels = levels.inner;
    ivec2 middle = ivec2(PATCH_CELLS / 2);
    bvec2 on_edge = equal(cell & (PATCH_CELLS - 1), ivec2(0));
    if (any(on_edge)) {
        // It slides along the edge, by the level and toward the middle that both patches have agreed on.
        int side = on_edge.x ? (cell.x == 0 ? 0 : 2) : (cell.y == 0 ? 1 : 3);
        sliding_levels = ivec2(level_at(levels, cell, PATCH_CELLS));
        middle *= (morphing >> (2 * side)) & 3;
    } else if (place.just_split) {
        return patch_vertex(place, cell, levels.inner.x);
    }
    return sliding_vertex(place, cell, sliding_levels, middle, uv);
}

void main() {
    ivec2 inner_levels = packed_scalars.xy;
    int own_level = packed_scalars.z;
    int morphing = packed_scalars.w;
    bool just_split = (morphing & JUST_SPLIT) != 0;
    PatchPlace place = PatchPlace(corner_and_texel.xy, corner_and_texel.zw, own_level, just_split);
    PatchLevels levels = PatchLevels(edge_levels, inner_levels);

    // gl_TessCoord.xy is the vertex's (u, v) in the unit square, and all that tells one invocation from another.
    // Rounding it to whole cells removes any error in it, so two patches agree on a shared vertex to the bit.
    vec2 uv = gl_TessCoord.xy;
    ivec2 cell = ivec2(uv * PATCH_CELLS + 0.5);
#ifdef AS_GRID
    vec3 world = patch_vertex(place, cell, level_at(levels, cell, PATCH_CELLS));
#else
    vec3 world = oblong_vertex(place, levels, morphing, cell, uv);
#endif
    emit_vertex(displaced(world), uv);
}
