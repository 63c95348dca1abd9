// What a task workgroup tells its mesh workgroups: two words for each meshlet, because small
// payloads stay on chip.
#extension GL_EXT_mesh_shader : require
#include "../common/patch.glsl"

struct Payload {
    uint first_patch;
    uvec2 meshlets[PATCHES_PER_TASK * (PATCH_CELLS / MESHLET_CELLS) * (PATCH_CELLS / MESHLET_CELLS)];
};
taskPayloadSharedEXT Payload payload;

#ifdef HALF
const int GROUPS_PER_MESHLET = 2;
#else
const int GROUPS_PER_MESHLET = 1;
#endif

// `lane` says which of the workgroup's patches, and `part` which of that patch's meshlets.
uvec2 pack_meshlet(PatchLevels levels, uint lane, uint part) {
    return uvec2(levels.edges.xy) | uvec2(levels.edges.zw) << 11 | uvec2(levels.inner, lane | part << 5) << 22;
}

PatchLevels unpack_levels(uvec2 words) {
    return PatchLevels(ivec4(uvec4(words, words >> 11) & 0x7ffu), int(words.x >> 22));
}

uint unpack_lane(uvec2 words) {
    return words.y >> 22 & 31u;
}

int unpack_part(uvec2 words) {
    return int(words.y >> 27);
}

int meshlets_across(PatchLevels levels) {
    return max(segments(levels.inner) / MESHLET_CELLS, 1);
}
