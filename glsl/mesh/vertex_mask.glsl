// Some of a patch's 81 vertices, as a bit for each number.
#include "../lib/bisection.glsl"

const uvec3 CORNERS = uvec3(1u | (1u << 8), 0, (1u << 8) | (1u << 16));

uvec3 only(int number) {
    return uvec3(equal(ivec3(number >> 5), ivec3(0, 1, 2))) << (number & 31);
}

uint word_with(uvec3 mask, int number) {
    return mix(mix(mask.z, mask.y, number < 64), mask.x, number < 32);
}

bool contains(uvec3 mask, int number) {
    return ((word_with(mask, number) >> (number & 31)) & 1) != 0;
}

int size_of(uvec3 mask) {
    ivec3 counts = bitCount(mask);
    return counts.x + counts.y + counts.z;
}

// How many of them have a lower number.
int rank_of(uvec3 mask, int number) {
    ivec2 in_earlier_words = mix(ivec2(0), bitCount(mask.xy), greaterThanEqual(ivec2(number), ivec2(32, 64)));
    return in_earlier_words.x + in_earlier_words.y + bitCount(word_with(mask, number) & ((1u << (number & 31)) - 1));
}

// The reverse: the number of the one with this rank.
int number_at(uvec3 mask, int rank) {
    ivec2 counts = bitCount(mask.xy);
    ivec2 is_past = ivec2(greaterThanEqual(ivec2(rank), ivec2(counts.x, counts.x + counts.y)));
    int number = 32 * (is_past.x + is_past.y);
    uint word = word_with(mask, number);
    rank -= is_past.x * counts.x + is_past.y * counts.y;
    // Halves the part of the word in which it lies.
    for (int width = 16; width > 0; width /= 2) {
        int in_lower = bitCount(word & ((1u << width) - 1));
        if (rank >= in_lower) {
            word >>= width;
            number += width;
            rank -= in_lower;
        }
    }
    return number;
}
