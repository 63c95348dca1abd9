// What the passes that select patches read and write, for all views at once. weigh.comp explains them.
#include "../shared.glsl"

// A tile has room for this many nodes to a side. Where patches are larger than the smallest, only the first are used.
const int NODES_ACROSS = 8;
const int NODES_PER_TILE = 64;

// A tile that a view may need. The list goes view by view, and then level by level from the coarsest.
struct ListedTile {
    // Row by row from the south-west: a place in the list, NO_TILE or TILE_OUT_OF_VIEW.
    ivec4 children;
    // To the west, south, east and north: the finest listed tile that is no finer than this one, or NO_TILE.
    ivec4 beside;
    // What displacement adds: the least errors that its patches have, in the order of PatchBounds.errors.
    vec4 least_errors;
    // The south-west corner: on the lattice, from the point under the eye; and in the height atlas.
    ivec2 corner;
    ivec2 texel;
    int level;
    int slot;
    // Its place in the list, or NO_TILE; and which of its children this one is.
    int parent;
    int quadrant;
    // For cdlod, the metres within which its patches split whatever their error.
    float finer_range;
    uint padding[3];
};

// The fates of a listed tile's nodes, with a bit for each. weigh.comp writes their wishes, and descend.comp what comes
// of those.
struct Fates {
    uvec2 split;
    uvec2 leaves;
    // On each side, the node whose cells are as large as this tile's patches, or a larger one, or NO_NODE.
    int coarse_beside[4];
};

// One of a listed tile's patches. Only a leaf has more than its demand.
struct Node {
    // West, south, east, north: the node of this size there, or the larger leaf, or NO_NODE.
    ivec4 beside;
    // On each side, the coarsest fixed-point level that keeps the corners of the smaller leaves there. If patches are
    // bisected, the weights that it would itself give the vertices there.
    int edges[4];
    // Fixed-point levels: those that suit its columns and its rows, and the coarsest that its parent allows.
    ivec2 level;
    int coarsest;
    // Above 1, its own cells are too coarse.
    float demand;
};

struct SelectingView {
    LodView lod;
    // A bit for each column of the horizon in which a ray may get under the ground.
    uvec4 open_columns[4];
    // Of the eye that sets the levels: its offset in metres from the lattice point under it, and its height.
    vec3 eye;
    // Zero if the ground has an edge of its own.
    float view_distance;
    // That lattice point, from the view's origin; and from that point, the ground's north-east corner.
    ivec2 origin;
    ivec2 ground_end;
    // Its part of the list of tiles, and where each level ends in that list. Its leaves and its patches have the places
    // of those tiles' nodes.
    int first_tile;
    int end_tile;
    int level_ends[TABLE_LEVELS];
    // Which table of horizons is its own, or -1 if it culls by none.
    int horizon;
    // The first of that table's rings starts here: see `ring_of`.
    int first_ring;
    uint padding[3];
};

struct SelectionUniforms {
    // Selected.launch with no patch, but for its last word, which is zero.
    uvec4 empty_launch;
    // Metres per lattice unit.
    vec2 unit;
    int patch_cells;
    // Log2 of the patches along a tile's side.
    int patch_shift;
    // Which word of Selected.launch follows the number of patches, and how many patches each step of it stands for.
    uint launch_word;
    uint patches_per_launch;
    // Whether columns and rows have levels of their own.
    uint separates_axes;
    uint padding;
};

layout(set = PASS_SET, binding = 0) uniform SelectionBlock { SelectionUniforms selection; };
layout(set = PASS_SET, binding = 1) readonly buffer Views { SelectingView views[]; };
layout(set = PASS_SET, binding = 2) readonly buffer ListedTiles { ListedTile listed_tiles[]; };
// Both by slot of the tile cache, then row by row.
layout(set = PASS_SET, binding = 3) readonly buffer CachedBounds { PatchBounds cached_bounds[]; };
layout(set = PASS_SET, binding = 4) readonly buffer CachedErrors { VertexErrors cached_errors[]; };
// Both by listed tile, and the nodes then row by row.
layout(set = PASS_SET, binding = 5) buffer TileFates { Fates fates[]; };
layout(set = PASS_SET, binding = 6) buffer Nodes { Node nodes[]; };
// By view.
layout(set = PASS_SET, binding = 7) buffer Counts { Selected counts[]; };
// Those in the frustum.
layout(set = PASS_SET, binding = 8) buffer Leaves { int leaves[]; };
layout(set = PASS_SET, binding = 9) buffer Patches { Patch patches[]; };
// By table, then by ring, then by column. The second name is for the same buffer, four columns at a time.
layout(set = PASS_SET, binding = 10) buffer Horizon { uint horizon[]; };
layout(set = PASS_SET, binding = 11) buffer HorizonFours { uvec4 horizon_fours[]; };
