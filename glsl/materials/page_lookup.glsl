// The virtual texture. A page of level L covers 2^L lattice units with 128 texels, and has one more row and
// column as a border, which its neighbours hold too.
#include "../common/tile_lookup.glsl"
#include "../natural/look.glsl"

int top_page_level() {
    return terrain.top_level + findLSB(TILE_CELLS);
}

Level page_level(float footprint) {
    return level_and_fade(footprint * materials.pages_per_metre, materials.finest_page, top_page_level());
}

// Metres between its texels.
float page_footprint(int level) {
    return max(terrain.unit.x, terrain.unit.y) * float(1 << level) / (TILE_TEXELS - 1);
}

// The tile that a page is baked from is twice as wide as the page.
int tile_for_page(int level) {
    return clamp(level - findLSB(TILE_CELLS) + 1, tiles.finest_lighting_level, terrain.top_level);
}

// In the atlases: on the page of this level, or failing that the nearest one above it. Negative if there is none.
vec2 find_page(LatticeCoord coord, int level) {
    uvec2 entry = table_entry(coord, level, level);
    uint page = material_pages[entry.x];
    // In the shape of `find_tile`'s loop, for the same reason.
    while ((page >> TAG_SHIFT) != (entry.y >> TAG_SHIFT)) {
        if (level >= top_page_level()) return vec2(-1.0);
        level++;
        entry = table_entry(coord, level, level);
        page = material_pages[entry.x];
    }
    AtlasPlace place = place_in(page, coord, level, level);
    return (place.slot * TILE_TEXELS + place.within * (TILE_TEXELS - 1) + 0.5) * materials.page_texel;
}
