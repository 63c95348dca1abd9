// Has each node of the quadtree say whether it wants to split. It asks no other node, so all levels go at once.
//
//     CPU             lists the tiles that each view may need: src/lod/tile_tree.rs
//     weigh.comp      a workgroup takes a listed tile, and an invocation one of its patches
//     descend.comp    grants the wishes from the roots down, with a few bit operations for each tile
//     leaves.comp     gives each leaf its levels, finds its neighbours, and raises the horizon by it
//     sweep.comp      carries the horizon outward
//     list.comp       culls the leaves behind it, settles the edges of the rest, and sets the draw's size
//
// Each is one dispatch, however deep the trees and however many the views. A node splits only if its finest
// triangles would not do. Coarser ones are left to the control or task shader.
//
// variants: CDLOD BISECT
#version 460
#include "node.glsl"

layout(local_size_x = NODES_PER_TILE) in;

shared uint split_bits[2];
shared uint leaf_bits[2];

float demand_of(int node, Patch leaf) {
#ifdef BISECT
    float error = cached_bounds[leaf.cached].worst_cell;
#else
    float error = cached_bounds[leaf.cached].errors.x;
#endif
    float metres = as_they_count(node, leaf, vec4(error)).x;
    if (view.lod.mode != LOD_ERROR) {
#ifdef CDLOD
        return 0.0;
#else
        metres = cell_length(view.lod, leaf, selection.unit, selection.patch_cells);
#endif
    }
    return metres * box_scale(view.lod, leaf.centre, leaf.half_size) / view.lod.threshold;
}

void weigh(int node) {
    Patch leaf = patch_of(node);
    if (is_too_far(leaf)) return;
    float demand = demand_of(node, leaf);
    nodes[node].demand = demand;
#ifndef BISECT
    nodes[node].edges = int[](NO_LIMIT, NO_LIMIT, NO_LIMIT, NO_LIMIT);
#endif

    uint word = gl_LocalInvocationIndex / 32;
    uint bit = 1u << (gl_LocalInvocationIndex % 32);
    if (demand > 1.0 || length(gap_to(leaf)) < listed_tiles[tile_of(node)].finer_range) {
        ivec4 finer;
        for (int child = 0; child < 4; child++) {
            finer[child] = finer_tile(node, ivec2(child & 1, child >> 1));
        }
        if (finer == ivec4(TILE_OUT_OF_VIEW)) return;
        // While a tile of its children is missing, a node stays a leaf.
        if (!any(equal(finer, ivec4(NO_TILE)))) atomicOr(split_bits[word], bit);
    }
    atomicOr(leaf_bits[word], bit);
}

// See Fates.coarse_beside.
int coarse_node_beside(int tile, int side) {
    int level = listed_tiles[tile].level;
    int other = listed_tiles[tile].beside[side];
    while (other != NO_TILE && listed_tiles[other].level < size_level(level)) {
        other = listed_tiles[other].parent;
    }
    ivec2 point = point_beside(listed_tiles[tile].corner, TILE_CELLS << level, side);
    return other == NO_TILE ? NO_NODE : node_holding(other, point);
}

// Clearing what the later passes add to here spares a transfer and its barrier.
void reset_view() {
    if (gl_GlobalInvocationID.x == 0) {
        uvec4 launch = selection.empty_launch;
        DrawArguments outlines = DrawArguments(24, 0, 0, uint[](0, 0));
        uvec3 leaf_groups = uvec3(0, gl_NumWorkGroups.y, 1);
        selected = Selected(leaf_groups, 0, uint[](launch.x, launch.y, launch.z, launch.w, 0), outlines, 0, 0, 0, 0, 0, 0);
    }
    if (view.horizon < 0) return;
    const uint FOURS = HORIZON_RINGS * HORIZON_COLUMNS / 4;
    for (uint four = gl_GlobalInvocationID.x; four < FOURS; four += gl_NumWorkGroups.x * NODES_PER_TILE) {
        horizon_fours[view.horizon * FOURS + four] = uvec4(0);
    }
}

void main() {
    reset_view();
    int lane = int(gl_LocalInvocationIndex);
    int tile = view.first_tile + int(gl_WorkGroupID.x);
    if (tile >= view.end_tile) return;

    if (lane < 2) {
        split_bits[lane] = 0;
        leaf_bits[lane] = 0;
    }
    barrier();
    int node = tile * NODES_PER_TILE + lane;
    if (is_on_map(node)) weigh(node);
    if (lane < 4) fates[tile].coarse_beside[lane] = coarse_node_beside(tile, lane);
    barrier();
    if (lane == 0) {
        fates[tile].split = uvec2(split_bits[0], split_bits[1]);
        fates[tile].leaves = uvec2(leaf_bits[0], leaf_bits[1]);
    }
}
