// The tessellator's job, by hand: a bisected patch's vertices and triangles. It is no stage, but functions for the mesh
// shaders. Any lane can work out any vertex or triangle from the masks alone, so none waits for another.
#include "payload.glsl"

struct Meshlet {
    int vertices;
    int triangles;
    // Its place among the patch's triangles.
    int first_triangle;
    Triangulation triangulation;
    PatchPlace place;
    // As in its Patch.
    ivec4 edges;
    uint cached;
    Tolerance tolerance;
};

// Unpacks this workgroup's entry of the payload.
Meshlet find_meshlet() {
    uint entry = payload.meshlets[gl_WorkGroupID.x];
    uint lane = entry % PATCHES_PER_TASK;
    Meshlet meshlet;
    meshlet.triangulation = payload.triangulations[lane];
    meshlet.vertices = size_of(meshlet.triangulation.vertices);
    meshlet.first_triangle = int(entry / PATCHES_PER_TASK) * MOST_TRIANGLES;
    meshlet.triangles = min(triangle_total(meshlet.triangulation) - meshlet.first_triangle, MOST_TRIANGLES);

    uint listed = listed_patch(payload.first_patch + lane);
    meshlet.place = patch_place(listed);
    meshlet.edges = patches[listed].edges;
    meshlet.cached = patches[listed].cached;
    meshlet.tolerance = patches[listed].tolerance;
    return meshlet;
}

// From 0 on its hypotenuse to 1 on the ground. On an edge it is what the neighbour has agreed to.
float vertex_weight(Meshlet meshlet, ivec2 cell) {
    bvec2 on_edge = equal(cell & (MESHLET_CELLS - 1), ivec2(0));
    if (all(on_edge)) return 1.0;
    if (any(on_edge)) {
        ivec2 nearer_edges = mix(meshlet.edges.zw, meshlet.edges.xy, equal(cell, ivec2(0)));
        int weight = on_edge.x ? side_weight(nearer_edges.x, cell.y) : side_weight(nearer_edges.y, cell.x);
        return weight == FULL_WEIGHT ? 1.0 : float(weight) * (1.0 / FULL_WEIGHT);
    }
    uint word = cached_errors[meshlet.cached].words[vertex_number(cell) / 4];
    return morph_weight(view.lod, excess_error(meshlet.tolerance, word, cell));
}

// `uv` is the vertex's place in the patch: what gl_TessCoord would be. The patches that share a vertex get the same
// bits: they have the same points and the same weight, and `precise` keeps the arithmetic as it is written.
vec3 meshlet_vertex(Meshlet meshlet, int vertex, out vec2 uv) {
    PatchPlace place = meshlet.place;
    ivec2 cell = vertex_cell(number_at(meshlet.triangulation.vertices, vertex));
    uv = vec2(cell) / MESHLET_CELLS;
    precise vec3 world = ground_point(place, cell);
    float weight = vertex_weight(meshlet, cell);
    if (weight < 1.0) {
        ivec2 on_lattice = ivec2(terrain.origin_bits + uvec2(place.corner)) >> place.level;
        ivec2 to_end = half_hypotenuse(cell, (on_lattice.x ^ on_lattice.y) & MESHLET_CELLS);
        precise vec3 middle = 0.5 * (ground_point(place, cell - to_end) + ground_point(place, cell + to_end));
        world = middle + weight * (world - middle);
    }
    return displaced(world);
}

// When a vertex splits a triangle, one half keeps that triangle's place in the list and the other half gets a new
// place, which belongs to the vertex. So the triangle in a place is found by starting from the half that first got it,
// and going on into the keeping half for as long as there is a vertex to split it.
ivec3 meshlet_triangle(Meshlet meshlet, int triangle) {
    Triangulation masks = meshlet.triangulation;
    // The first two places are those of the whole patch's halves.
    int place = meshlet.first_triangle + triangle - 2;
    int on_left = size_of(masks.with_left);
    bool is_left = place == -2 || (place >= 0 && place < on_left);
    int number = number_at(is_left ? masks.with_left : masks.with_right, is_left ? place : place - on_left);
    if (place < 0) number = MESHLET_VERTICES / 2;

    ivec2 cell = vertex_cell(number);
    ivec2 to_end = half_hypotenuse(cell, 0) * (is_left ? 1 : -1);
    ivec2 facing = cell + ivec2(-to_end.y, to_end.x);
    int start = number - vertex_number(to_end);
    int end = number + vertex_number(to_end);
    // Anticlockwise from the right angle.
    ivec3 corners = place < 0 ? ivec3(number, vertex_number(facing), start) : ivec3(number, end, vertex_number(facing));
    int splits_left = 2 * reach_shift(cell) + int(to_end.x != 0 && to_end.y != 0);

    // The neighbour there lacks this vertex, which therefore stays on its hypotenuse. Rounding would still open
    // pinholes along that line, so a triangle with next to no area seals it.
    if (clamp(facing, 0, MESHLET_CELLS) != facing) {
        corners.z = start;
        splits_left = 0;
    }
    for (; splits_left > 0 && contains(masks.vertices, (corners.y + corners.z) >> 1); splits_left--) {
        corners = ivec3((corners.y + corners.z) >> 1, corners.xy);
    }
    uvec3 drawn = masks.vertices;
    return ivec3(rank_of(drawn, corners.x), rank_of(drawn, corners.y), rank_of(drawn, corners.z));
}
