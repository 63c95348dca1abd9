// The tessellation control shader (Direct3D's hull shader): culls a patch, or says how finely to divide it.
//
// Runs:      once for each control point that it outputs. That is once a patch here.
// Receives:  all of the patch's control points from patch.vert, as an array. Ours has one: the patch's number.
// Hands on:  six tessellation levels to the tessellator, and the `patch out` variables to patch.tese.
// In mesh/:  patch.task. With AS_GRID, grid/patch.task makes the same decisions with the same functions.
//
// The tessellator comes next, and cannot be programmed. It knows nothing of terrain: it cuts the unit square into
// triangles by the six levels, and has patch.tese run for their corners. Each edge has its own level, so that it can
// match the neighbouring patch, and the tessellator fills the ring between the edges and the inner grid.
//
//                        Outer[3]: north, v = 1
//                       +----------------------+
//       Outer[0]: west, |  Inner[0] along u    | Outer[2]: east,
//                 u = 0 |  Inner[1] along v    |           u = 1
//                       +----------------------+
//                        Outer[1]: south, v = 0
//
// Mind the word: a tessellation level is a number of segments, and more is finer. Our own levels are levels of
// detail, and more is coarser. `segments` turns the second kind into the first.
//
// variants: AS_GRID CAPTURE
#version 460
#include "../common/patch.glsl"

// The control points to output, and so the invocations to a patch. With one, no barrier() is needed.
// classic/grid.tesc has four, which share their work.
layout(vertices = 1) out;

layout(location = 0) in uint patch_number[];

// A `patch out` variable has one value for the whole patch, and every evaluation of that patch can read it. Between
// them, these spare patch.tese any read of `patches`. Small values share a vector, to take fewer locations.
layout(location = 0) patch out ivec4 corner_and_texel;
layout(location = 1) patch out ivec4 edge_levels;
// xy: PatchLevels.inner. z: Patch.level. w: Patch.morphing.
layout(location = 2) patch out ivec4 packed_scalars;

void main() {
    // A draw that goes in batches fills the last one up with patches that are not there.
    Patch leaf = patches[listed_patch(min(patch_number[0], patch_count() - 1))];
    if (patch_number[0] >= patch_count() || patch_culled(leaf)) {
        // An outer level of zero discards the patch: it has no triangles, and patch.tese does not run for it.
        gl_TessLevelOuter = float[](0.0, 0.0, 0.0, 0.0);
        return;
    }

    PatchLevels levels = patch_levels(leaf);
    // The segments along each edge. The patch across it must reach the same number, or a crack opens between them.
    for (int side = 0; side < 4; side++) {
        // `amplify` is 1, unless this stage is being timed alone.
        gl_TessLevelOuter[side] = segments(levels.edges[side]) * view.amplify;
    }
    // The columns and rows of the grid inside. Along a ridge or a valley, half as many of one kind will do.
    gl_TessLevelInner[0] = segments(levels.inner.x);
    gl_TessLevelInner[1] = segments(levels.inner.y);

    corner_and_texel = ivec4(leaf.corner, leaf.texel);
    edge_levels = levels.edges;
    packed_scalars = ivec4(levels.inner, leaf.level, leaf.morphing);
}
