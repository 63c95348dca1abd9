// The tessellator's job, by hand: which vertices and triangles a meshlet of `--triangulation grid` has. It has the same
// interface as ../meshlet.glsl.
//
// A patch is cut into a regular grid of quads at its inner level, and a meshlet is a square of those, at most
// MESHLET_CELLS to a side. Where an edge of the patch is coarser, a tessellator makes a ring of special triangles.
// Here the grid stays regular, and its outermost vertices snap to those that the edge has.
#include "payload.glsl"

const int MOST_ROWS = MESHLET_CELLS / GROUPS_PER_MESHLET;
const int MOST_VERTICES = MESHLET_SIDE * (MOST_ROWS + 1);
const int MOST_TRIANGLES = 2 * MESHLET_CELLS * MOST_ROWS;

struct Meshlet {
    int vertices;
    int triangles;
    PatchPlace place;
    PatchLevels levels;
    // Its south-west corner, in the patch's cells.
    ivec2 first_cell;
    // A quad is 2^quad_shift cells wide.
    int quad_shift;
    // Along one side. A power of two, so masks and shifts can stand in for % and /.
    int quads;
};

// Unpacks this workgroup's entry of the payload.
Meshlet find_meshlet() {
    uvec2 words = payload.meshlets[gl_WorkGroupID.x];
    Meshlet meshlet;
    meshlet.place = patch_place(listed_patch(payload.first_patch + unpack_lane(words)));
    meshlet.levels = unpack_levels(words);
    meshlet.quad_shift = meshlet.levels.inner.x / LEVEL_ONE;
    meshlet.quads = min(segments(meshlet.levels.inner.x), MESHLET_CELLS);

    int part = unpack_part(words);
    int across = meshlets_across(meshlet.levels);
    ivec2 column_and_row = ivec2(part & (across - 1), part >> findLSB(across));
    meshlet.first_cell = (column_and_row * MESHLET_CELLS) << meshlet.quad_shift;
    int rows = meshlet.quads / GROUPS_PER_MESHLET;
    // gl_WorkGroupID.y is 1 for a northern half, and otherwise 0.
    meshlet.first_cell.y += (int(gl_WorkGroupID.y) * rows) << meshlet.quad_shift;
    meshlet.vertices = (meshlet.quads + 1) * (rows + 1);
    meshlet.triangles = 2 * meshlet.quads * rows;
    return meshlet;
}

// Vertices are numbered row by row. `uv` is the place in the patch: what gl_TessCoord would be.
vec3 meshlet_vertex(Meshlet meshlet, int vertex, out vec2 uv) {
    // Divided as floats, because GPUs have no integer divider.
    int row = int((vertex + 0.5) / (meshlet.quads + 1));
    ivec2 corner = ivec2(vertex - row * (meshlet.quads + 1), row);
    ivec2 cell = meshlet.first_cell + (corner << meshlet.quad_shift);
    int level = level_at(meshlet.levels, cell, PATCH_CELLS);
    // Rounds to a multiple of the stride, which moves only vertices on a coarser edge. Some triangles then collapse,
    // and cover no pixel. With a stride of 4, the cells 0 and 1 go to 0, and the cells 2 to 5 go to 4.
    int stride = 1 << (level / LEVEL_ONE);
    cell = (cell + stride / 2) & -stride;
    uv = vec2(cell) / PATCH_CELLS;
    return displaced(patch_vertex(meshlet.place, cell, level));
}

// Triangles 2n and 2n + 1 make up quad n, and quads are numbered row by row. Diagonals point at the patch's middle, as
// tessellators' do in practice. No triangle then folds over when the edges snap.
ivec3 meshlet_triangle(Meshlet meshlet, int triangle) {
    int quad = triangle >> 1;
    ivec2 low = ivec2(quad & (meshlet.quads - 1), quad >> findLSB(meshlet.quads));
    ivec2 cell = meshlet.first_cell + (low << meshlet.quad_shift);
    // In the patch's south-west and north-east quarters, the diagonal rises from south-west to north-east.
    int rising = int(((cell.x ^ cell.y) & (PATCH_CELLS / 2)) == 0);
    // The second triangle is the first, turned half way round.
    int second = triangle & 1;
    ivec3 columns = ivec3(1 - rising, 1, rising) ^ second;
    ivec3 rows = ivec3(0, 1 - rising, 1) ^ second;
    return low.x + columns + (meshlet.quads + 1) * (low.y + rows);
}
