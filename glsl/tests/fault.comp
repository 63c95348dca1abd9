// Spoils the list of patches, for the tests that show that the audit catches mistakes.
#version 460
#include "../selection/selection_set.glsl"

layout(local_size_x = SELECTION_GROUP) in;

layout(push_constant) uniform Pushed { uint pushed; uint pushed_bisects; };

void main() {
    uint fault = pushed;
    uint index = gl_GlobalInvocationID.x;
    if (index >= counts[0].inside) return;
    // In the order of `Fault`: cracks, patches culled in error, and levels that are too coarse.
    bool is_bisected = pushed_bisects != 0;
    if (fault == 0) patches[index].edges = ivec4(is_bisected && index % 2 == 0 ? -16 : 0);
    if (fault == 1 && index % 16 == 5) patches[index].centre.z += 1e7;
    if (fault == 2) {
        patches[index].column_errors = vec3(0.0);
        patches[index].row_errors = vec3(0.0);
        patches[index].tolerance.allowed += 3 * CODES_PER_DOUBLING * LEVEL_ONE;
        if (!is_bisected) patches[index].edges = ivec4(patches[index].coarsest - patches[index].level * LEVEL_ONE);
    }
}
