// Looks the ground up in the tile cache by position alone.
#include "../common/frame.glsl"

// Per entry: the tile's slot (7 + 7 bits), its tag (8 + 8 bits), and a bit to say it is in use.
layout(binding = BINDING_PAGES) readonly buffer PageBlock { uint pages[]; };
// Slope east and north, tint noise, rock noise.
layout(binding = BINDING_SURFACE) uniform sampler2D surface_atlas;

// From the tile of this level, or failing that the nearest one above it.
vec4 surface_at_level(uvec2 point, vec2 fraction, int level) {
    uint page;
    int tile_shift;
    for (;; level++) {
        tile_shift = level + findLSB(TILE_CELLS);
        uvec2 tile = point >> tile_shift;
        uvec2 wrapped = tile % PAGE_SIDE, tag = tile / PAGE_SIDE & 0xffu;
        page = pages[(level * PAGE_SIDE + wrapped.y) * PAGE_SIDE + wrapped.x];
        if (page >> 14 == (tag.x | tag.y << 8 | 1u << 16) || level >= frame.top_level) break;
    }
    vec2 within = (vec2(ivec2(point & (1u << tile_shift) - 1u)) + fraction) * intBitsToFloat(128 - level << 23);
    vec2 slot = vec2(ivec2(page, page >> 7) & 0x7f);
    return textureLod(surface_atlas, (slot * TILE_TEXELS + within + 0.5) * frame.surface_texel, 0.0);
}

vec4 cached_surface(vec3 world, float distance) {
    vec2 units = clamp((world.xy - frame.origin_offset) / frame.unit, vec2(frame.lattice_min), vec2(frame.lattice_max));
    vec2 whole = floor(units);
    uvec2 point = frame.origin_bits + uvec2(clamp(ivec2(whole), frame.lattice_min, frame.lattice_max - 1));

    // A float's exponent is its logarithm, and the rest says how far it is to the next.
    int level = clamp(floatBitsToInt(distance * frame.page_scale) - (127 << 23), frame.finest_page_level << 23, frame.top_level << 23);
    vec4 surface = surface_at_level(point, units - whole, level >> 23);
    // Only the far end of each level's range pays for a second lookup.
    float fade = smoothstep(0.7, 1.0, float(level & 0x7fffff) / 0x800000);
    if (fade > 0.0) surface = mix(surface, surface_at_level(point, units - whole, (level >> 23) + 1), fade);
    return surface;
}
