// Replaces each ring's horizon with the highest of all the nearer ones. An invocation takes four columns.
#version 460
#include "tree.glsl"

layout(local_size_x = SELECTION_GROUP) in;

// Read together, so that their waits for memory overlap.
const int RINGS_AT_ONCE = 16;

void main() {
    if (view.horizon < 0) return;
    uint four = gl_GlobalInvocationID.x;
    uint open_bits = view.open_columns[four / 32][four / 8 % 4] >> (four % 8 * 4);
    // Where a ray may get under the ground, no ground is sure to hide any other.
    uvec4 closed = ((uvec4(open_bits) >> uvec4(0, 1, 2, 3)) & 1) - 1;

    uvec4 highest = uvec4(0);
    int table = view.horizon * HORIZON_RINGS;
    for (int first = table; first < table + HORIZON_RINGS; first += RINGS_AT_ONCE) {
        uvec4 rings[RINGS_AT_ONCE];
        for (int ring = 0; ring < RINGS_AT_ONCE; ring++) {
            rings[ring] = horizon_fours[(first + ring) * (HORIZON_COLUMNS / 4) + four];
        }
        for (int ring = 0; ring < RINGS_AT_ONCE; ring++) {
            horizon_fours[(first + ring) * (HORIZON_COLUMNS / 4) + four] = highest;
            highest = max(highest, rings[ring] & closed);
        }
    }
}
