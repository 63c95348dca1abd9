// Places a vertex of the one grid mesh, for one of its instances.
#include "../common/ground_set.glsl"
#include "../common/patch_list.glsl"
#include "../common/view.glsl"
#include "../lib/noise.glsl"

// `cell` counts from the patch's corner, and may lie outside it, though not outside its tile.
vec3 grid_point(Patch leaf, ivec2 cell) {
    float height = uintBitsToFloat(texelFetch(height_atlas, leaf.texel + cell, 0).x);
    return lattice_position(leaf.corner + cell * (1 << leaf.level), height);
}

vec3 place_vertex(uint instance, uint index, out vec2 uv) {
    Patch leaf = patches[listed_patch(instance)];
    int cells = patch_list.patch_cells;
    // Divided as floats, because GPUs have no integer divider.
    int row = int((index + 0.5) / (cells + 1));
    ivec2 cell = ivec2(int(index) - row * (cells + 1), row);

    // Along a larger neighbour, the vertex is one of that neighbour's, and moves as it does there.
    int level = level_at(PatchLevels(leaf.edges, ivec2(leaf.coarsest - leaf.level * LEVEL_ONE)), cell, cells);
    int coarser_by = level / LEVEL_ONE;
    cell &= -(1 << coarser_by);

    // An odd vertex slides south-west, along an edge or a diagonal, onto its even neighbour. By the end
    // of the level's range the mesh is the next coarser one.
    ivec2 on_lattice = cell + (ivec2(terrain.origin_bits + uvec2(leaf.corner)) >> leaf.level);
    ivec2 slide = on_lattice & (1 << coarser_by);
    vec3 own = grid_point(leaf, cell);
    vec3 even = grid_point(leaf, cell - slide);
    vec2 range = patch_list.morphs[leaf.level + coarser_by].xy;
    precise float distance = length(own - view.lod_eye);
    // It stops short where the coarser mesh would break the bound.
    precise float most = float(level % LEVEL_ONE) / (LEVEL_ONE - 1);
    precise float morph = clamp((distance - range.x) * range.y, 0.0, most);
    // The last of the way would leave slivers, whose depth a rasteriser cannot interpolate.
    if (morph > 0.9) morph = 1.0;

    uv = (vec2(cell) - morph * vec2(slide)) / cells;
    // At either end, it must have the very bits that the next level gives it.
    precise vec3 world = even + (own - even) * (1.0 - morph);
    return morph == 0.0 ? own : world;
}

float patch_hash(uint instance, uint index) {
    Patch leaf = patches[listed_patch(instance)];
    return float(hash(terrain.origin_bits + uvec2(leaf.corner), leaf.level) >> 24) / 256.0;
}

uvec2 index_range(uint instance) {
    return uvec2(0, instance < patch_count() ? indices.length() : 0);
}
