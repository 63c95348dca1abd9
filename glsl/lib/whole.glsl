// From floats to integers, for shaders that run in every pixel. A conversion is one instruction on a GPU, if often a
// slow one, but lavapipe takes each lane apart for it. An addition and a subtraction are quick on both.

// Its last bit is worth one, so a whole number that is added to it shows in its bits.
const float ONES_PLACE = 12582912.0;

// For values within 2^22 of zero.
int floor_to_int(float value) {
    precise float shifted = floor(value) + ONES_PLACE;
    return floatBitsToInt(shifted) - floatBitsToInt(ONES_PLACE);
}

ivec2 floor_to_int(vec2 value) {
    return ivec2(floor_to_int(value.x), floor_to_int(value.y));
}

// For all that an int can hold.
ivec2 floor_to_large_int(vec2 value) {
    precise vec2 blocks = floor(floor(value) * (1.0 / 4096.0));
    precise vec2 rest = floor(value) - 4096.0 * blocks;
    return (floor_to_int(blocks) << 12) + floor_to_int(rest);
}
