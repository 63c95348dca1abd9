// Finds things in the tile cache by position alone.
#include "../lib/fade.glsl"
#include "../lib/whole.glsl"
#include "ground_set.glsl"
#include "view.glsl"

// A position on the lattice: the low 32 bits of a lattice point, and how far beyond it.
struct LatticeCoord {
    uvec2 point;
    vec2 fraction;
};

// Where a position lies in a square of an atlas: the square's column and row, and 0 to 1 across it.
struct AtlasPlace {
    vec2 slot;
    vec2 within;
    int level;
};

// `units` count from `start`, and that from the view's origin. Beyond a grid, the nearest position on it.
LatticeCoord coord_from(ivec2 start, vec2 units) {
    units = clamp(units, vec2(terrain.lattice_min - start), vec2(terrain.lattice_max - start));
    ivec2 whole = clamp(start + floor_to_large_int(units), terrain.lattice_min, terrain.lattice_max - 1);
    return LatticeCoord(terrain.origin_bits + uvec2(whole), units - vec2(whole - start));
}

LatticeCoord coord_under(vec2 world) {
    return coord_from(ivec2(0), (world - view.origin_offset) * (1.0 / terrain.unit));
}

// An entry of a table has a slot's column and row in its low 14 bits, then a tag of 8 + 8 bits, then the flags.
const int TAG_SHIFT = 14;

// The index (x) at which a table that wraps around keeps the square of 2^shift units, and the tag and flag (y) that
// mark the entry as that square's own.
uvec2 table_entry(LatticeCoord coord, int shift, int level) {
    uvec2 square = coord.point >> shift;
    uvec2 wrapped = square % TABLE_SIDE;
    uvec2 tag = (square / TABLE_SIDE) & 0xffu;
    uint index = (level * TABLE_SIDE + wrapped.y) * TABLE_SIDE + wrapped.x;
    return uvec2(index, (tag.x << TAG_SHIFT) | (tag.y << (TAG_SHIFT + 8)) | ENTRY_IN_USE);
}

AtlasPlace place_in(uint page, LatticeCoord coord, int shift, int level) {
    vec2 units = vec2(ivec2(coord.point & ((1u << shift) - 1u))) + coord.fraction;
    // Exactly 2^-shift, built from a float's exponent bits.
    float per_unit = intBitsToFloat((127 - shift) << 23);
    vec2 slot = vec2(ivec2(page, page >> 7) & 0x7f);
    return AtlasPlace(slot, units * per_unit, level);
}

// In the tile of this level, or failing that the nearest one above it. `flags` may ask for ENTRY_LIT.
AtlasPlace find_tile(LatticeCoord coord, int level, uint flags) {
    const uint TAG_AND_IN_USE = ENTRY_LIT - (1u << TAG_SHIFT);
    uvec2 entry = table_entry(coord, level + findLSB(TILE_CELLS), level);
    uint page = tile_table[entry.x];
    // Not a loop with a `break`: SwiftShader and Debian 12's lavapipe would lose `page` in the lanes that leave first.
    while ((page & (TAG_AND_IN_USE | flags)) != (entry.y | flags) && level < terrain.top_level) {
        level++;
        entry = table_entry(coord, level + findLSB(TILE_CELLS), level);
        page = tile_table[entry.x];
    }
    return place_in(page, coord, level + findLSB(TILE_CELLS), level);
}

struct Level {
    int index;
    // How far the next has faded in.
    float fade;
};

// For something at this distance. A float's exponent is its logarithm, and the rest says how far it is to the next.
Level level_and_fade(float scaled_distance, int finest, int top) {
    int level = clamp(floatBitsToInt(scaled_distance) - (127 << 23), finest << 23, top << 23);
    // Only the far end of each level's range pays for a second lookup.
    float fraction = float(level & 0x7fffff) * (1.0 / 0x800000);
    return Level(level >> 23, fade_in(0.7, 1.0, fraction));
}

Level tile_level(float distance) {
    return level_and_fade(distance * tiles.lighting_scale, tiles.finest_lighting_level, terrain.top_level);
}
