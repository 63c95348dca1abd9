// Turns the bit field into a list of the live diamonds, and one of places for the next splits.
#version 460
#include "diamond.glsl"

layout(local_size_x = BISECTION_GROUP) in;

void main() {
    uint word = gl_GlobalInvocationID.x;
    uint live = OCCUPIED(word);
    uint vacant = ~live;
    // The root's corners are vertices, and nothing more.
    if (word == 0) live &= ~15u;
    if (live != 0) {
        uint next = atomicAdd(state.live, bitCount(live));
        for (; live != 0; live &= live - 1) {
            LIVE(next++) = 32 * word + findLSB(live);
        }
        uint groups = (next + BISECTION_GROUP - 1) / BISECTION_GROUP;
        atomicMax(state.live_groups.x, min(groups, ROW_GROUPS));
        atomicMax(state.live_groups.y, (groups + ROW_GROUPS - 1) / ROW_GROUPS);
    }
    if (vacant != 0) {
        // Only the atomic's own result tells how full the list is: thousands of invocations add to it at once.
        uint next = atomicAdd(state.vacant, bitCount(vacant));
        for (; vacant != 0 && next < state.vacancies_wanted; vacant &= vacant - 1) {
            VACANT(next++) = 32 * word + findLSB(vacant);
        }
    }
}
