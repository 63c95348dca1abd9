// The virtual texture. A page of level L covers 2^L lattice units with 128 texels, and has one more row and
// column as a border, which its neighbours hold too.
#include "ground.glsl"

layout(binding = BINDING_MATERIAL_TABLE) readonly buffer MaterialTable { uint material_pages[]; };
// The colour's square root and the roughness; then the normal's x and y, the height and the steepness.
layout(binding = BINDING_PAGE_COLORS) uniform sampler2D page_colors;
layout(binding = BINDING_PAGE_SHAPES) uniform sampler2D page_shapes;

int top_page_level() {
    return frame.top_level + findLSB(TILE_CELLS);
}

vec2 page_level(float footprint) {
    return level_and_fade(footprint * frame.natural.pages_per_metre, frame.natural.finest_page, top_page_level());
}

// Metres between its texels.
float page_footprint(int level) {
    return max(frame.unit.x, frame.unit.y) * float(1 << level) / (TILE_TEXELS - 1);
}

// The tile that a page is baked from is twice as wide as the page.
int tile_for_page(int level) {
    return clamp(level - findLSB(TILE_CELLS) + 1, frame.finest_page_level, frame.top_level);
}

// From the page of this level, or failing that the nearest one above it.
Ground paged_ground(Spot spot, int level) {
    uint page;
    for (;; level++) {
        uvec2 entry = table_entry(spot, level, level);
        page = material_pages[entry.x];
        if (page >> 14 == entry.y >> 14) break;
        if (level >= top_page_level()) return Ground(frame.natural.layers[HEATH].rgb, 0.85, vec2(0.0), 0.5, 0.0);
    }
    Place place = place_in(page, spot, level, level);
    vec2 uv = (place.slot * TILE_TEXELS + place.within * (TILE_TEXELS - 1) + 0.5) * frame.natural.page_texel;
    vec4 color = textureLod(page_colors, uv, 0.0), shape = textureLod(page_shapes, uv, 0.0);
    vec2 lean = (shape.xy - 128.0 / 255.0) * 2.0;
    return Ground(color.rgb * color.rgb, color.a, lean * inversesqrt(max(1.0 - dot(lean, lean), 0.02)), shape.z, shape.w);
}
