// The tessellator's job, by hand: a meshlet is a square of up to MESHLET_CELLS of a patch's quads.
#include "payload.glsl"

struct Meshlet {
    PatchPlace place;
    PatchLevels levels;
    // The first quad's corner in the patch's cells; log2 of the cells to a quad; quads to a side.
    ivec2 first_cell;
    int quad_shift;
    int quads;
};

Meshlet find_meshlet(uint index) {
    // The last patch that starts at or before the index; culled ones start where the next does.
    uint lane = 0;
    for (uint stride = PATCHES_PER_TASK / 2; stride > 0; stride /= 2) {
        if (unpack_first_meshlet(payload.patches[lane + stride]) <= index) lane += stride;
    }
    Meshlet meshlet;
    meshlet.place = patch_place(payload.first_patch + lane);
    meshlet.levels = unpack_levels(payload.patches[lane]);
    meshlet.quad_shift = meshlet.levels.inner / LEVEL_ONE;
    meshlet.quads = min(segments(meshlet.levels.inner), MESHLET_CELLS);
    int within = int(index - unpack_first_meshlet(payload.patches[lane]));
    int across = meshlets_across(meshlet.levels);
    meshlet.first_cell = ivec2(within & (across - 1), within >> findLSB(across)) * MESHLET_CELLS << meshlet.quad_shift;
    return meshlet;
}

// A vertex on a coarser edge moves to the nearest one that the edge has. Triangles that collapse
// cost the rasteriser nothing.
vec3 meshlet_vertex(Meshlet meshlet, ivec2 corner, out vec2 uv) {
    ivec2 cell = meshlet.first_cell + (corner << meshlet.quad_shift);
    int level = level_at(meshlet.levels, cell);
    int stride = 1 << (level / LEVEL_ONE);
    cell = (cell + stride / 2) & -stride;
    uv = vec2(cell) / frame.patch_cells;
    return patch_vertex(meshlet.place, cell, level);
}

// Diagonals point at the patch's middle, so no triangle folds over when the edges snap.
void meshlet_triangle(Meshlet meshlet, int triangle, out ivec2 corners[3]) {
    int quad = triangle >> 1;
    ivec2 low = ivec2(quad & (meshlet.quads - 1), quad >> findLSB(meshlet.quads));
    bvec2 near_half = lessThan(meshlet.first_cell + (low << meshlet.quad_shift), ivec2(frame.patch_cells / 2));
    bool rising = near_half.x == near_half.y;
    corners[0] = rising ? ivec2(0, 0) : ivec2(1, 0);
    corners[1] = rising ? ivec2(1, 0) : ivec2(1, 1);
    corners[2] = rising ? ivec2(1, 1) : ivec2(0, 1);
    for (int corner = 0; corner < 3; corner++) {
        corners[corner] = low + ((triangle & 1) == 0 ? corners[corner] : 1 - corners[corner]);
    }
}
