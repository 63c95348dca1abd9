// The payload of `--triangulation grid`. ../payload.glsl explains what one is.
#extension GL_EXT_mesh_shader : require
#include "../../common/patch.glsl"

// A specialization constant: 32, or 16 where a patch has 64 meshlets. The payload then fits in the 16 KiB that every
// device has.
layout(constant_id = 3) const int PATCHES_PER_TASK = 32;

struct Payload {
    // The number of the task workgroup's first patch.
    uint first_patch;
    // One entry for each meshlet, with room for every patch at its finest. An entry is packed into two words, because
    // small payloads stay on chip.
    uvec2 meshlets[PATCHES_PER_TASK * (PATCH_CELLS / MESHLET_CELLS) * (PATCH_CELLS / MESHLET_CELLS)];
};

taskPayloadSharedEXT Payload payload;

// With HALF, two mesh workgroups draw a meshlet: one its southern half, and one its northern.
#ifdef HALF
const int GROUPS_PER_MESHLET = 2;
#else
const int GROUPS_PER_MESHLET = 1;
#endif

// `lane` says which of the task workgroup's patches, and `part` which of that patch's meshlets, row by row.
//
//     bits     0 to 10        11 to 21       22 to 31
//     word x   west level     east level     inner level
//     word y   south level    north level    lane + PATCHES_PER_TASK * part
//
// An edge keeps at least one segment, so its level is under 7 * LEVEL_ONE, and the inner one is at most 3 * LEVEL_ONE.
uvec2 pack_meshlet(PatchLevels levels, uint lane, uint part) {
    uvec2 low = uvec2(levels.edges.xy);
    uvec2 middle = uvec2(levels.edges.zw);
    uvec2 high = uvec2(levels.inner.x, lane + PATCHES_PER_TASK * part);
    return low | (middle << 11) | (high << 22);
}

PatchLevels unpack_levels(uvec2 words) {
    uvec2 west_and_south = words & 0x7ffu;
    uvec2 east_and_north = (words >> 11) & 0x7ffu;
    int inner = int(words.x >> 22);
    return PatchLevels(ivec4(west_and_south, east_and_north), ivec2(inner));
}

uint unpack_lane(uvec2 words) {
    return (words.y >> 22) % PATCHES_PER_TASK;
}

int unpack_part(uvec2 words) {
    return int((words.y >> 22) / PATCHES_PER_TASK);
}

// The meshlets along one side of a patch: 1, 2, 4 or 8.
int meshlets_across(PatchLevels levels) {
    return max(segments(levels.inner.x) / MESHLET_CELLS, 1);
}
