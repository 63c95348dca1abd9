// Reads the list of patches, and their levels.
#include "patch_set.glsl"

uint patch_count() {
    return counts[patch_list.view_index].outlines.instances;
}

// Where the patch with this number is in `patches`. Those that cross the frustum's sides are kept at the far end, and
// drawn last: some drivers clip a whole batch if one triangle needs it.
uint listed_patch(uint number) {
    uint inside = counts[patch_list.view_index].inside;
    return number < inside ? patch_list.first_patch + number : patch_list.end_patch - 1 - (number - inside);
}

// Fixed-point levels, counted from the patch's own.
struct PatchLevels {
    // West, south, east, north: the order of gl_TessLevelOuter.
    ivec4 edges;
    // Of the columns and of the rows. In a square grid they are the same, and no coarser than any edge.
    ivec2 inner;
};

// The level that rules a square grid's vertex at `cell`, which counts from 0 to `cells`: its edge's, if it is on one.
int level_at(PatchLevels levels, ivec2 cell, int cells) {
    int level;
    if (cell.x == 0) level = levels.edges[0];
    else if (cell.x == cells) level = levels.edges[2];
    else if (cell.y == 0) level = levels.edges[1];
    else if (cell.y == cells) level = levels.edges[3];
    else level = levels.inner.x;
    return level;
}
