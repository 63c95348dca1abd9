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
    uvec2 words = payload.meshlets[index];
    Meshlet meshlet;
    meshlet.place = patch_place(payload.first_patch + unpack_lane(words));
    meshlet.levels = unpack_levels(words);
    meshlet.quad_shift = meshlet.levels.inner / LEVEL_ONE;
    meshlet.quads = min(segments(meshlet.levels.inner), MESHLET_CELLS);
    int part = unpack_part(words), across = meshlets_across(meshlet.levels);
    meshlet.first_cell = ivec2(part & (across - 1), part >> findLSB(across)) * MESHLET_CELLS << meshlet.quad_shift;
    return meshlet;
}

// A vertex on a coarser edge moves to the nearest one that the edge has. Triangles that collapse
// cost the rasteriser nothing.
vec3 meshlet_vertex(Meshlet meshlet, ivec2 corner, out vec2 uv) {
    ivec2 cell = meshlet.first_cell + (corner << meshlet.quad_shift);
    int level = level_at(meshlet.levels, cell);
    int stride = 1 << (level / LEVEL_ONE);
    cell = (cell + stride / 2) & -stride;
    uv = vec2(cell) / PATCH_CELLS;
    return patch_vertex(meshlet.place, cell, level);
}

// Four corners anticlockwise, with the diagonal from the first to the third.
struct Quad {
    ivec4 x;
    ivec4 y;
};

// Diagonals point at the patch's middle, as a tessellator's do. No triangle then folds over when the
// edges snap.
Quad meshlet_quad(Meshlet meshlet, int quad) {
    ivec2 low = ivec2(quad & (meshlet.quads - 1), quad >> findLSB(meshlet.quads));
    ivec2 cell = meshlet.first_cell + (low << meshlet.quad_shift);
    bool rising = ((cell.x ^ cell.y) & PATCH_CELLS / 2) == 0;
    return Quad(low.x + (rising ? ivec4(0, 1, 1, 0) : ivec4(1, 1, 0, 0)), low.y + (rising ? ivec4(0, 0, 1, 1) : ivec4(0, 1, 1, 0)));
}

// For the shaders whose triangles share no vertices.
void meshlet_triangle(Meshlet meshlet, int triangle, out vec3 world[3], out vec2 uv[3]) {
    Quad quad = meshlet_quad(meshlet, triangle >> 1);
    if ((triangle & 1) == 1) quad = Quad(quad.x.zwxy, quad.y.zwxy);
    for (int corner = 0; corner < 3; corner++) world[corner] = meshlet_vertex(meshlet, ivec2(quad.x[corner], quad.y[corner]), uv[corner]);
}
