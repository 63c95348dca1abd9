// All that tess and mesh know about terrain: which patches to draw, at what levels, and where a
// vertex goes. They share it so that the pipeline is their only difference.
#include "../lib/lod.glsl"
#include "frame.glsl"

layout(binding = BINDING_PATCHES) readonly buffer PatchBlock { Patch patches[]; };
// x: the height. y: how far that is above the next coarser lattice's surface.
layout(binding = BINDING_HEIGHTS) uniform sampler2D height_atlas;

// Fixed-point levels, counted from the patch's own.
struct PatchLevels {
    // West, south, east, north: the order of gl_TessLevelOuter.
    ivec4 edges;
    // Never coarser than an edge.
    int inner;
};

struct PatchPlace {
    ivec2 corner;
    ivec2 texel;
    int level;
};

PatchPlace patch_place(uint index) {
    return PatchPlace(patches[index].corner, patches[index].texel, patches[index].level);
}

bool patch_culled(Patch leaf) {
    vec3 apron = vec3(frame.unit * float(1 << leaf.level), 0.0);
    return box_outside(frame.lod, leaf.centre, leaf.half_size - apron);
}

// The two sides of an edge reach the same level for it, so they draw the same vertices. That is
// the coarser side's level: its errors cover an apron, and so hold across the edge too.
PatchLevels patch_levels(Patch leaf) {
    int own = patch_level(frame.lod, leaf, frame.unit, frame.patch_cells);
    PatchLevels levels = PatchLevels(ivec4(own), own);
    for (int side = 0; side < 4; side++) {
        if (leaf.neighbours[side] < 0) continue;
        Patch other = patches[leaf.neighbours[side]];
        int edge = patch_level(frame.lod, other, frame.unit, frame.patch_cells);
        if (other.level == leaf.level) edge = min(max(edge, own), min(leaf.coarsest, other.coarsest));
        levels.edges[side] = edge;
        levels.inner = min(levels.inner, edge);
    }
    levels.edges -= leaf.level * LEVEL_ONE;
    levels.inner -= leaf.level * LEVEL_ONE;
    return levels;
}

int segments(int level) {
    return frame.patch_cells >> (level / LEVEL_ONE);
}

// The level that rules the vertex at `cell`.
int level_at(PatchLevels levels, ivec2 cell) {
    return cell.x == 0 ? levels.edges[0]
        : cell.x == frame.patch_cells ? levels.edges[2]
        : cell.y == 0 ? levels.edges[1]
        : cell.y == frame.patch_cells ? levels.edges[3]
        : levels.inner;
}

// Built from the lattice point and the level alone, never from the patch's own offset, so that all
// patches that share a vertex get the same bits.
vec3 patch_vertex(PatchPlace place, ivec2 cell, int level) {
    ivec2 point = min(place.corner + (cell << place.level), frame.lattice_max);
    vec2 height = texelFetch(height_atlas, place.texel + cell, 0).xy;
    int vertex_level = findLSB(cell.x | cell.y | frame.patch_cells);
    float sunk = float(clamp(level - vertex_level * LEVEL_ONE, 0, LEVEL_ONE)) / LEVEL_ONE;
    precise vec3 world = vec3(
        vec2(point) * frame.unit + frame.origin_offset, (height.x - frame.eye_height) - sunk * height.y);
    return world;
}
