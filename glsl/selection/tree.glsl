// Finds a node's place and its relatives from its number.
#include "selection_set.glsl"

// Every pass has a row of workgroups for each view.
#define view views[gl_WorkGroupID.y]
#define selected counts[gl_WorkGroupID.y]

const int NO_NODE = -1;
const int NO_LIMIT = 0x7fffffff;
const ivec2 SIDES[4] = ivec2[](ivec2(-1, 0), ivec2(0, -1), ivec2(1, 0), ivec2(0, 1));

int tile_of(int node) {
    return node >> findLSB(NODES_PER_TILE);
}

// Its column and row among its tile's patches.
ivec2 place_of(int node) {
    return ivec2(node, node >> findLSB(NODES_ACROSS)) & (NODES_ACROSS - 1);
}

int node_at(int tile, ivec2 place) {
    return tile * NODES_PER_TILE + place.y * NODES_ACROSS + place.x;
}

int level_of(int node) {
    return listed_tiles[tile_of(node)].level;
}

// The level of the cells that are as large as a patch of this level.
int size_level(int level) {
    return level + findLSB(selection.patch_cells);
}

// The south-west corner, in lattice units from the point under the eye.
ivec2 corner_of(int node) {
    return listed_tiles[tile_of(node)].corner + (place_of(node) << size_level(level_of(node)));
}

int node_holding(int tile, ivec2 point) {
    return node_at(tile, (point - listed_tiles[tile].corner) >> size_level(listed_tiles[tile].level));
}

// Of a tile in its parent: 0 or 1 along each axis.
ivec2 quadrant_of(int tile) {
    return ivec2(listed_tiles[tile].quadrant & 1, listed_tiles[tile].quadrant >> 1);
}

int parent_of(int node) {
    int above = listed_tiles[tile_of(node)].parent;
    ivec2 place = ((quadrant_of(tile_of(node)) << selection.patch_shift) + place_of(node)) >> 1;
    return above == NO_TILE ? NO_NODE : node_at(above, place);
}

// The tile that holds one of a node's children, as ListedTile.children has it. `quadrant` is 0 or 1 along each axis.
// It is the same tile for all four, unless a patch is as large as a tile.
int finer_tile(int node, ivec2 quadrant) {
    ivec2 of_tile = (2 * place_of(node) + quadrant) >> selection.patch_shift;
    return listed_tiles[tile_of(node)].children[of_tile.x + 2 * of_tile.y];
}

// Of a node that has split. NO_NODE if that child's tile is out of view.
int child_of(int node, ivec2 quadrant) {
    int tile = finer_tile(node, quadrant);
    return tile < 0 ? NO_NODE : node_at(tile, (2 * place_of(node) + quadrant) & ((1 << selection.patch_shift) - 1));
}

// A lattice point just outside one side of a square.
ivec2 point_beside(ivec2 corner, int span, int side) {
    return corner + SIDES[side] * (side < 2 ? 1 : span);
}

bool is_split(int node) {
    return ((fates[tile_of(node)].split[(node >> 5) & 1] >> (node & 31)) & 1) != 0;
}

bool is_leaf(int node) {
    return ((fates[tile_of(node)].leaves[(node >> 5) & 1] >> (node & 31)) & 1) != 0;
}

// The node itself if it has split or is a leaf, or else the leaf that covers it. NO_NODE if nothing is drawn there.
int drawn_over(int node) {
    if (node == NO_NODE || is_split(node)) return node;
    while (node != NO_NODE && !is_leaf(node)) {
        node = is_split(node) ? NO_NODE : parent_of(node);
    }
    return node;
}
