// What a view asks of a leaf that is bisected, and which vertices it shares with its neighbours.
#extension GL_EXT_control_flow_attributes : require
#include "../lib/bisection.glsl"
#include "node.glsl"

// The demand that one metre of error makes, in each kind of cell.
vec4 scales_of(Patch leaf) {
    return weights_of(leaf) * (box_scale(view.lod, leaf.centre, leaf.half_size) / view.lod.threshold);
}

ivec3 codes_of(vec3 metres) {
    return ivec3((log2(clamp(metres, 1e-9, 1e9)) * CODES_PER_DOUBLING + CODE_OF_A_METRE) * LEVEL_ONE);
}

Tolerance tolerance_of(int node, Patch leaf) {
    vec3 scales = scales_of(leaf).yzw;
    // A new child has its parent's vertices, with the same errors. It takes over the parent's scales too, and so its
    // very surface, and then eases toward its own.
    int parent = parent_of(node);
    float eased = parent == NO_NODE ? 1.0 : (nodes[parent].demand - 1.0) * view.lod.morph_rate;
    if (eased < 1.0) scales = mix(scales_of(patch_of(parent)).xyz, scales, max(eased, 0.0));

    // The sag uses up some of what is allowed. Once it nears all of that, it calls for the vertex by itself.
    vec3 sags = sags_of(leaf).yzw;
    vec3 allowed = max(1.0 / scales - sags, 0.2 / scales);
    vec3 least = max(listed_tiles[tile_of(node)].least_errors.yzw, 0.2 * sags);
    Tolerance tolerance = Tolerance(codes_of(allowed), 0, codes_of(least), 0);
    // No vertex may come before its parents, however the numbers were rounded.
    for (int shift = 1; shift < 3; shift++) {
        tolerance.allowed[shift] = min(tolerance.allowed[shift], tolerance.allowed[shift - 1]);
        tolerance.least[shift] = max(tolerance.least[shift], tolerance.least[shift - 1]);
    }
    return tolerance;
}

// For every leaf, before any edge is settled.
void prepare_leaf(int node, Patch leaf, ivec4 beside) {
    Tolerance tolerance = tolerance_of(node, leaf);
    [[unroll]] for (int side = 0; side < 4; side++) {
        int weights = 0;
        [[unroll]] for (int along = 1; along < MESHLET_CELLS; along++) {
            ivec2 cell = side_cell(side, along);
            int excess = excess_error(tolerance, cached_errors[leaf.cached].words[vertex_number(cell) / 4], cell);
            weights |= int(ceil(morph_weight(view.lod, excess) * FULL_WEIGHT)) << (4 * along);
        }
        nodes[node].edges[side] = weights;
    }
}

// What lies across one cell of a leaf's side.
struct Neighbour {
    // A leaf, or NO_NODE if nothing is drawn there.
    int node;
    // Along the side and in the leaf's own cells: where it starts, and log2 of its length.
    int start;
    int length_shift;
};

Neighbour neighbour_at(int node, int side, int along) {
    int axis = 1 - (side & 1);
    Neighbour other = Neighbour(nodes[node].beside[side], 0, findLSB(MESHLET_CELLS));
    if (other.node != NO_NODE) {
        other.start = (corner_of(other.node)[axis] - corner_of(node)[axis]) >> level_of(node);
        other.length_shift += level_of(other.node) - level_of(node);
    }
    while (other.node != NO_NODE && !is_leaf(other.node)) {
        if (!is_split(other.node)) return Neighbour(NO_NODE, other.start, other.length_shift);
        other.length_shift--;
        int half_along = (along >> other.length_shift) & 1;
        int half_across = side < 2 ? 1 : 0;
        other.start += half_along << other.length_shift;
        other.node = child_of(other.node, axis == 0 ? ivec2(half_along, half_across) : ivec2(half_across, half_along));
    }
    return other;
}

// The two sides of an edge must draw the same line, or the ground cracks. So both apply one rule to the same stored
// numbers: a vertex gets the lesser of their weights, and a smaller neighbour's corner gets the full one.
int shared_weights(int node, int side) {
    int own = nodes[node].edges[side];
    int weights = 0;
    for (int along = 0; along < MESHLET_CELLS;) {
        Neighbour other = neighbour_at(node, side, along);
        int theirs = other.node == NO_NODE ? 0 : nodes[other.node].edges[side ^ 2];
        if (along > 0) weights |= FULL_WEIGHT << (4 * along);
        int end = min(other.start + (1 << other.length_shift), MESHLET_CELLS);
        for (along++; along < end; along++) {
            int eighths = (along - other.start) * MESHLET_CELLS;
            bool is_theirs = (eighths & ((1 << other.length_shift) - 1)) == 0;
            int limit = is_theirs ? side_weight(theirs, eighths >> other.length_shift) : 0;
            if (other.node == NO_NODE) limit = FULL_WEIGHT;
            weights |= min(side_weight(own, along), limit) << (4 * along);
        }
    }
    return weights;
}

// For a leaf that is drawn.
void complete_patch(int node, inout Patch leaf) {
    leaf.tolerance = tolerance_of(node, leaf);
    for (int side = 0; side < 4; side++) {
        leaf.edges[side] = shared_weights(node, side);
    }
}
