// Between two steps: notes what the last one did, and has the lists made again if it did anything.
#version 460
#include "diamond.glsl"

layout(local_size_x = 1) in;

void main() {
    uint made = min(state.splits, listed_vacancies());
    state.changes = made + state.merges + state.wishes_changed;
    state.refused = state.splits - made;
    state.size = state.live + made - state.merges;
    bool outdated = made + state.merges > 0 || state.live == 0;
    state.list_groups = uvec3(outdated ? bintree.pool_size / 32 / BISECTION_GROUP : 0, 1, 1);
    if (outdated) {
        // The tree may double in a step, but seldom does, and listing every vacant place would be slow.
        state.vacancies_wanted = 4096 + 4 * state.splits;
        state.live_groups = uvec3(0, 1, 1);
        state.vacant = 0;
        state.live = 0;
    }
    state.wishes_changed = 0;
    state.merges = 0;
    state.splits = 0;
}
