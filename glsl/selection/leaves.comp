// Gives each leaf what its neighbours need to know of it. Those in the frustum are listed, and raise the horizon. An
// invocation takes one patch of one listed tile.
//
// variants: CDLOD BISECT
#version 460
#ifdef BISECT
#include "tolerance.glsl"
#else
#include "levels.glsl"
#endif
#include "horizon.glsl"

layout(local_size_x = NODES_PER_TILE) in;

// See Node.beside.
int node_beside(int node, int side) {
    ivec2 place = place_of(node) + SIDES[side];
    if (place >> selection.patch_shift == ivec2(0)) return drawn_over(node_at(tile_of(node), place));
    int tile = listed_tiles[tile_of(node)].beside[side];
    if (tile == NO_TILE) return NO_NODE;
    int other = drawn_over(node_holding(tile, point_beside(corner_of(node), 1 << size_level(level_of(node)), side)));
    // If a larger node has split and the child there is not listed, that child is out of view.
    return other != NO_NODE && level_of(other) > level_of(node) && is_split(other) ? NO_NODE : other;
}

void add_leaf(int node) {
    uint place = atomicAdd(selected.leaves, 1);
    leaves[view.first_tile * NODES_PER_TILE + place] = node;
    if (place % SELECTION_GROUP == 0) atomicMax(counts[0].leaf_groups.x, place / SELECTION_GROUP + 1);
}

// In the leaf's own ring, and in the columns that it fills.
void raise_horizon(int node) {
    Footprint square = footprint_of(node);
    int ring = rings_of(node).y;
    if (!square.is_ahead || ring >= HORIZON_RINGS) return;

    Skyline skyline = skyline_of(square.columns, square.below, -1.0);
    int row = (view.horizon * HORIZON_RINGS + ring) * HORIZON_COLUMNS;
    int first = int(ceil(clamp(square.left, 0.0, HORIZON_COLUMNS)));
    int end = int(clamp(square.right, 0.0, HORIZON_COLUMNS));
    for (int column = first; column < end; column++) {
        atomicMax(horizon[row + column], sortable(elevation_at(skyline, column)));
    }
}

void main() {
    int node = view.first_tile * NODES_PER_TILE + int(gl_GlobalInvocationID.x);
    if (tile_of(node) >= view.end_tile || !is_on_map(node)) return;
    int parent = parent_of(node);
    if (parent != NO_NODE && !is_split(parent)) return;

    Patch leaf = patch_of(node);
    if (!is_leaf(node) && !is_split(node) && is_too_far(leaf)) {
        atomicAdd(selected.beyond_view_distance, 1);
        return;
    }
    atomicAdd(selected.visited, 1);
    if (is_split(node)) return;

    // A leaf outside the frustum is not drawn, but still has a say in its neighbours' edges.
    if (is_leaf(node)) {
        ivec4 beside;
        for (int side = 0; side < 4; side++) {
            beside[side] = node_beside(node, side);
        }
        nodes[node].beside = beside;
        prepare_leaf(node, leaf, beside);
    }
    if (!is_leaf(node) || box_outside(view.lod, leaf.centre, leaf.half_size)) {
        atomicAdd(selected.outside_frustum, 1);
        return;
    }
    add_leaf(node);
    if (view.horizon >= 0) raise_horizon(node);
}
