// What a task workgroup tells its mesh workgroups: two words for each of its patches, because small
// payloads stay on chip.
#extension GL_EXT_mesh_shader : require
#include "../common/patch.glsl"

struct Payload {
    uint first_patch;
    uvec2 patches[PATCHES_PER_TASK];
};
taskPayloadSharedEXT Payload payload;

#ifdef WIRE
// Wireframe triangles share no vertices, and a whole meshlet's 384 would not fit one workgroup.
const uint GROUPS_PER_MESHLET = 2;
#else
const uint GROUPS_PER_MESHLET = 1;
#endif

uvec2 pack_patch(PatchLevels levels, uint first_meshlet) {
    return uvec2(levels.edges.xy) | uvec2(levels.edges.zw) << 11 | uvec2(levels.inner, first_meshlet) << 22;
}

PatchLevels unpack_levels(uvec2 words) {
    return PatchLevels(ivec4(uvec4(words, words >> 11) & 0x7ffu), int(words.x >> 22));
}

uint unpack_first_meshlet(uvec2 words) {
    return words.y >> 22;
}

int meshlets_across(PatchLevels levels) {
    return max(segments(levels.inner) / MESHLET_CELLS, 1);
}
