// Turns the leaves that no horizon hides into the list of patches to draw.
//
// variants: CDLOD BISECT
#version 460
#ifdef BISECT
#include "tolerance.glsl"
#else
#include "levels.glsl"
#endif
#include "horizon.glsl"

layout(local_size_x = SELECTION_GROUP) in;

// To be hidden, it must be so in every column that it touches.
bool is_hidden(int node) {
    Footprint square = footprint_of(node);
    bool spans_screen = view.lod.widest_bearing <= WIDEST_BEARING;
    bool is_within = square.left >= 0.0 && square.right < HORIZON_COLUMNS;
    if (!square.is_ahead || !(spans_screen || is_within)) return false;

    Skyline skyline = skyline_of(square.columns, square.above, 1.0);
    int row = (view.horizon * HORIZON_RINGS + min(rings_of(node).x, HORIZON_RINGS - 1)) * (HORIZON_COLUMNS / 4);
    int first = int(clamp(square.left, 0.0, HORIZON_COLUMNS));
    int last = int(floor(clamp(square.right, -1.0, HORIZON_COLUMNS - 1)));
    for (int four = first / 4; 4 * four <= last; four++) {
        uvec4 stopped = horizon_fours[row + four];
        bool shows = false;
        for (int lane = 0; lane < 4; lane++) {
            int column = clamp(4 * four + lane, first, last);
            bool is_touched = column == 4 * four + lane;
            if (is_touched && sortable(elevation_at(skyline, column)) >= stopped[lane]) shows = true;
        }
        if (shows) return false;
    }
    return true;
}

void main() {
    if (gl_GlobalInvocationID.x >= selected.leaves) return;
    // The finest were found last, and are mostly the nearest. Drawn first, they let the depth test reject the most.
    int node = leaves[view.first_tile * NODES_PER_TILE + selected.leaves - 1 - gl_GlobalInvocationID.x];
    if (view.horizon >= 0 && is_hidden(node)) return;

    Patch leaf = patch_of(node);
    complete_patch(node, leaf);

    // See `listed_patch` for why the list fills from both ends.
    uint place = view.first_tile * NODES_PER_TILE;
    if (box_inside(view.lod, leaf.centre, leaf.half_size)) place += atomicAdd(selected.inside, 1);
    else place = view.end_tile * NODES_PER_TILE - 1 - atomicAdd(selected.straddling, 1);
    patches[place] = leaf;
    if (atomicAdd(selected.outlines.instances, 1) % selection.patches_per_launch == 0) {
        atomicAdd(selected.launch[selection.launch_word], 1);
    }
}
