// Turns the nodes' wishes into a tree. One workgroup takes a view level by level, and an invocation a whole tile. There
// is so little to do that a barrier within the workgroup costs far less than a dispatch for each level would.
#version 460
#include "tree.glsl"

layout(local_size_x = SELECTION_GROUP) in;

// The nodes of a tile whose parents have split.
uvec2 children_in(int tile) {
    int above = listed_tiles[tile].parent;
    if (above == NO_TILE) return uvec2(~0u);
    uvec2 split = fates[above].split;
    ivec2 first = (quadrant_of(tile) << selection.patch_shift) >> 1;
    uvec2 children = uvec2(0);
    for (int row = 0; row < NODES_ACROSS / 2; row++) {
        int from = first.y + row;
        uint four = ((from < 4 ? split.x : split.y) >> (NODES_ACROSS * (from & 3) + first.x)) & 0xfu;
        // Spreads the four bits apart, and then makes each a square of two by two.
        uint pairs = (four | (four << 2)) & 0x33u;
        uint spread = (pairs | (pairs << 1)) & 0x55u;
        children[row / 2] |= (spread * 0x303u) << (16 * (row & 1));
    }
    return children;
}

// The nodes along one side of a tile.
uvec2 border(int side) {
    int line = side < 2 ? 0 : (1 << selection.patch_shift) - 1;
    if ((side & 1) == 0) return uvec2(0x01010101u << line);
    uint row = 0xffu << (NODES_ACROSS * (line & 3));
    return line < 4 ? uvec2(row, 0) : uvec2(0, row);
}

void grant(int tile) {
    uvec2 present = children_in(tile);
    uvec2 split = fates[tile].split & present;
    // A patch's corners must be vertices of its larger neighbours, so it cannot get smaller than their cells.
    for (int side = 0; side < 4; side++) {
        int other = drawn_over(fates[tile].coarse_beside[side]);
        if (other != NO_NODE && is_leaf(other)) split &= ~border(side);
    }
    fates[tile].split = split;
    fates[tile].leaves &= present & ~split;
}

void main() {
    int first = view.first_tile;
    for (int depth = 0; first < view.end_tile; depth++) {
        int end = view.level_ends[depth];
        for (int tile = first + int(gl_LocalInvocationIndex); tile < end; tile += int(SELECTION_GROUP)) {
            grant(tile);
        }
        first = end;
        // The next level reads what other invocations have written of this one.
        groupMemoryBarrier();
        barrier();
    }
}
