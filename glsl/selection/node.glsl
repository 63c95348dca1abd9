// Finds a node's place, bounds and relatives from its number.
#include "../common/view_set.glsl"
#include "../lib/lod.glsl"
#include "selection_set.glsl"

const int NO_NODE = -1;

// A node's states. One that is not drawn has no parent that split, or no ground, or lies out of view.
const uint NOT_DRAWN = 0;
const uint LEAF = 1;
const uint SPLIT = 2;

int tile_of(int node) {
    return node >> (2 * selection.patch_shift);
}

// Its column and row among its tile's patches.
ivec2 place_of(int node) {
    return ivec2(node, node >> selection.patch_shift) & ((1 << selection.patch_shift) - 1);
}

int node_at(int tile, ivec2 place) {
    return (((tile << selection.patch_shift) + place.y) << selection.patch_shift) + place.x;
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

int level_of(int node) {
    return listed_tiles[tile_of(node)].level;
}

// The south-west corner, in lattice units from the point under the eye.
ivec2 corner_of(int node) {
    return listed_tiles[tile_of(node)].corner + ((place_of(node) * selection.patch_cells) << level_of(node));
}

uint bounds_index(int node) {
    return node_at(listed_tiles[tile_of(node)].slot, place_of(node));
}

// The node as a patch to draw, but for its errors and what its relatives decide: `coarsest`, `just_split` and `edges`.
Patch patch_of(int node) {
    int tile = tile_of(node);
    vec2 range = cached_bounds[bounds_index(node)].range;
    Patch leaf;
    leaf.level = level_of(node);
    leaf.corner = selection.origin + corner_of(node);
    leaf.texel = listed_tiles[tile].texel + place_of(node) * selection.patch_cells;

    int half_cells = selection.patch_cells / 2;
    vec2 middle = vec2(corner_of(node) + (half_cells << leaf.level)) * terrain.unit;
    leaf.centre = vec3(middle, 0.5 * (range.x + range.y)) - selection.eye;
    vec2 half_width = terrain.unit * float((half_cells + 1) << leaf.level);
    leaf.half_size = vec3(half_width, 0.5 * (range.y - range.x) + view.lod.bump_height);
    // Covers rounding to f32, here and in the vertices.
    vec3 furthest = abs(leaf.centre) + leaf.half_size;
    leaf.half_size += ROUNDING * (max(furthest.x, furthest.y) + furthest.z + abs(selection.eye.z));
    return leaf;
}

// In the order of PatchBounds.errors, and weighted for this view.
vec4 errors_of(int node, Patch leaf) {
    Slab slab = cached_bounds[bounds_index(node)].slab;
    vec2 cell = terrain.unit * float(1 << leaf.level);
    vec2 span = cell * selection.patch_cells;
    float distance = max(length(leaf.centre), NEAR);
    float facing = max(dot(vec3(slab.rise / span, -1.0), leaf.centre) / distance, 0.0);
    facing += cached_bounds[bounds_index(node)].bumps / min(span.x, span.y);
    float per_metre = view.lod.focal / distance;
    float cell_pixels = cell.x * cell.y * facing * per_metre * per_metre;

    vec4 errors = max(cached_bounds[bounds_index(node)].errors, listed_tiles[tile_of(node)].least_errors);
    const vec4 AREAS = vec4(1.0, 4.0, 16.0, 64.0);
    errors += sag(view.lod, cell) * AREAS;
    vec4 weights = coverage_weight(view.lod, cell_pixels * AREAS, facing);
    return errors * weights * steepness_penalty(view.lod, leaf.half_size);
}

// Half the size of its box without the apron, which is not drawn.
vec3 drawn_half_size(Patch leaf) {
    return leaf.half_size - vec3(terrain.unit * float(1 << leaf.level), 0.0);
}
