// The levels of a leaf that is drawn as a grid, and of its edges.
#include "node.glsl"

#ifdef CDLOD
// Its cells are always its own. The fraction is the most that distance may morph them, and falls to nothing once the
// parent's error would show.
void set_levels(int node, Patch leaf, float parent_demand) {
    float refinement = clamp((parent_demand - 1.0) * view.lod.morph_rate, 0.0, 1.0);
    int coarsest = (leaf.level + 1) * LEVEL_ONE - 1;
    nodes[node].coarsest = coarsest;
    nodes[node].level = ivec2(coarsest - int(ceil(refinement * (LEVEL_ONE - 1))));
}
#else
// A new child takes over its parent's surface as it is, and only then eases toward what it needs itself. Half its
// diagonals run the other way than the parent's did, so for a moment it is drawn one level finer, flat on the
// bilinear surface between the two: that halves the jump.
void set_levels(int node, Patch leaf, float parent_demand) {
    // More than a demand grows in one frame, or the moment could be missed.
    const float HOLD = 0.012;
    float eased = clamp((parent_demand - 1.0 - HOLD) / (1.0 / view.lod.morph_rate - HOLD), 0.0, 1.0);
    if (view.lod.morph_rate >= NO_MORPH) eased = 1.0;
    int freedom = LEVEL_ONE - 1 + int(ceil(eased * ((COARSER_LEVELS - 1) * LEVEL_ONE + 1)));
    // Never a single quad, whose diagonal could run either way.
    leaf.coarsest = min(leaf.level * LEVEL_ONE + freedom, (size_level(leaf.level) - 1) * LEVEL_ONE);
    set_errors(node, leaf);
    nodes[node].coarsest = leaf.coarsest;
    nodes[node].level = patch_level(view.lod, leaf, selection.unit, selection.patch_cells);
}
#endif

// A patch's corners must be vertices of its larger neighbours, so those may not drop them.
void keep_corners(ivec4 beside, int level) {
    for (int side = 0; side < 4; side++) {
        if (beside[side] != NO_NODE && level_of(beside[side]) + COARSER_LEVELS > size_level(level)) {
            atomicMin(nodes[beside[side]].edges[side ^ 2], size_level(level) * LEVEL_ONE);
        }
    }
}

// For every leaf, before any edge is settled.
void prepare_leaf(int node, Patch leaf, ivec4 beside) {
    int parent = parent_of(node);
    set_levels(node, leaf, parent == NO_NODE ? 1e9 : nodes[parent].demand);
    keep_corners(beside, leaf.level);
}

// The finer of its two levels. Whenever an edge changes, the tessellator joins it anew to the smaller patches, and
// along a coarser edge that would make a visible jump.
int level_for_smaller(int node, int side) {
    return min(min(nodes[node].level.x, nodes[node].level.y), nodes[node].edges[side]);
}

// The two sides of an edge must draw the same vertices on it, or the ground cracks. So both apply one rule to the
// same stored numbers: the coarser side decides. That side's errors cover an apron, and so hold across the edge too.
int edge_level(int node, int side) {
    int other = nodes[node].beside[side];
    // Smaller neighbours take this one's level, in their own turn.
    if (other == NO_NODE || !is_leaf(other)) return level_for_smaller(node, side);
    if (level_of(other) > level_of(node)) return level_for_smaller(other, side ^ 2);
    // The west and east edges have a vertex for each row.
    int axis = 1 - (side & 1);
    int coarser = max(nodes[node].level[axis], nodes[other].level[axis]);
    return min(coarser, min(nodes[node].coarsest, nodes[other].coarsest));
}

// The middle of the side that decides the edge, in halves of this leaf's side. That of a larger neighbour is at one of
// its ends, or beyond.
uint middle_of_edge(int node, int side) {
    int other = nodes[node].beside[side];
    if (other == NO_NODE || level_of(other) <= level_of(node)) return 1;
    int axis = 1 - (side & 1);
    int half_its_span = (selection.patch_cells / 2) << level_of(other);
    return corner_of(node)[axis] < corner_of(other)[axis] + half_its_span ? 2 : 0;
}

// For a leaf that is drawn.
void complete_patch(int node, inout Patch leaf) {
    set_errors(node, leaf);
    leaf.coarsest = nodes[node].coarsest;
    leaf.morphing = leaf.coarsest < (leaf.level + 1) * LEVEL_ONE ? JUST_SPLIT : 0;
#ifdef CDLOD
    // It has no stage that could work its level out.
    leaf.coarsest = nodes[node].level.x;
#endif
    for (int side = 0; side < 4; side++) {
        leaf.edges[side] = edge_level(node, side) - leaf.level * LEVEL_ONE;
        leaf.morphing |= middle_of_edge(node, side) << (2 * side);
    }
}
