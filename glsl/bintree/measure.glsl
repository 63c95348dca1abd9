// A new diamond's height, bounds and errors. They come from one tile, which it then needs no longer.
#include "../common/ground_set.glsl"
#include "../lib/octave.glsl"
#include "diamond.glsl"
#include "../lib/ranges.glsl"

// The ground's north-east corner, from the root's south-west one.
ivec2 ground_end() {
    return terrain.lattice_max - bintree.root_corner;
}

// The tile's slot in the atlases; or -1, and the CPU is asked for it.
int find_tile(ivec2 index, int level) {
    uint start = hash(uvec2(index), level);
    uint mask = bintree.directory_size - 1;
    for (uint place = start & mask; directory[place].level != 0; place = (place + 1) & mask) {
        if (directory[place].level == level && directory[place].index == index) return directory[place].slot;
    }
    // The first to claim a place among the requests fills it in.
    uint request = start % TILE_REQUESTS;
    if (atomicCompSwap(requests[request].level, 0, level) == 0) requests[request].index = index;
    return -1;
}

float unbounded_height(ivec2 point) {
    if (terrain.flow_height == 0.0) return ranges_at(point, vec2(0.0)).x;
    float sum = 0.0;
    for (int index = 0; index < terrain.noise_octaves; index++) {
        vec3 noise = octave_on_lattice(terrain.octaves[index], point, octave_seed(terrain.seed, index));
        sum += terrain.octaves[index].amplitude * ridged(noise, index, terrain.flow_ridges).x;
    }
    return terrain.flow_height * damp(sum).x;
}

struct TileView {
    ivec2 corner;
    ivec2 slot;
    int level;
};

float tile_height(TileView tile, ivec2 point) {
    // Rounded up, since the last cell may be cut short.
    ivec2 units = min(point, ground_end()) - tile.corner;
    ivec2 cell = (units + (1 << tile.level) - 1) >> tile.level;
    return uintBitsToFloat(texelFetch(height_atlas, tile.slot * TILE_HEIGHTS + cell, 0).x);
}

// Of the cell between the middle and a point diagonally off it.
float cell_error(TileView tile, ivec2 middle, ivec2 toward) {
    ivec2 cell = min((min(middle, toward) - tile.corner) >> tile.level, TILE_CELLS);
    return texelFetch(error_atlas, tile.slot * APRON_CELLS + cell + 1, 0).x;
}

bool touches(ivec4 box, ivec2 middle, int reach) {
    return all(greaterThanEqual(middle + reach, box.xy)) && all(lessThan(middle - reach, box.zw));
}

// False if the tile is not there yet.
bool measure(inout Diamond diamond) {
    ivec2 middle = diamond.point;
    ivec2 points[4];
    vec4 heights;
    for (int k = 0; k < 4; k++) {
        uint corner = diamond.corners[k];
        points[k] = corner == NO_DIAMOND ? middle : diamonds[corner].point;
        heights[k] = diamonds[corner == NO_DIAMOND ? diamond.corners.x : corner].height;
    }

    // Tiles know nothing of cells larger than the top level's, so those are always split.
    int level = diamond_level(middle);
    bool too_large = level > terrain.top_level;
    diamond.errors = vec4(1e20);
    diamond.range = terrain.height_range - terrain.datum;
    TileView tile;
    if (too_large && terrain.noise_octaves > 0 && !touches(bintree.edited_box, middle, 0)) {
        diamond.height = unbounded_height(bintree.root_corner + middle);
    } else {
        tile.level = min(level, terrain.top_level);
        int shift = tile.level + findLSB(TILE_CELLS);
        ivec2 index = min(middle, min(ground_end(), 2 << bintree.root_level) - 1) >> shift;
        int slot = find_tile(index, tile.level);
        if (slot < 0) return false;
        tile.corner = index << shift;
        tile.slot = ivec2(slot & 0xffff, slot >> 16);
        diamond.height = tile_height(tile, middle);
    }

    float worst = 0.0;
    for (int k = 0; k < 4; k++) {
        int next = (k + 1) & 3;
        ivec2 from = points[k];
        ivec2 to = points[next];
        bool outside = diamond.corners[k] == NO_DIAMOND || diamond.corners[next] == NO_DIAMOND
            || any(greaterThanEqual(min(middle, min(from, to)), ground_end()));
        if (outside) {
            diamond.errors[k] = -1.0;
        } else if (!too_large) {
            float error = cell_error(tile, middle, from + to - middle);
            if (is_square(middle)) {
                // The triangle lies on two cells, and misses the sample between them by `gap`.
                ivec2 halfway = (from + to) / 2;
                vec2 start = vec2(min(from, ground_end()) - middle);
                vec2 end = vec2(min(to, ground_end()) - middle);
                vec2 between = vec2(min(halfway, ground_end()) - middle);
                float along = distance(between, start) / max(distance(start, end), 1.0);
                float gap = abs(tile_height(tile, halfway) - mix(heights[k], heights[next], along));
                error = max(gap, 0.5 * gap + max(cell_error(tile, middle, from), cell_error(tile, middle, to)));
            }
            diamond.errors[k] = error;
            worst = max(worst, error);
        }
    }
    if (!too_large) {
        vec2 low = min(heights.xy, heights.zw);
        vec2 high = max(heights.xy, heights.zw);
        float lowest = min(min(low.x, low.y), diamond.height);
        float highest = max(max(high.x, high.y), diamond.height);
        diamond.range = vec2(lowest - worst, highest + worst);
    }
    return true;
}
