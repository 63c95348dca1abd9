// Which vertices a bisected patch has, and how far they have morphed in. Selection, the task shader and the mesh shader
// all decide with these functions.
//
// The patch starts as two right triangles. Each further vertex lies in the middle of a hypotenuse, and splits the
// triangles on both sides of it. Its `reach` is the number of cells to either end of that hypotenuse.
//
//     o---1---2---1---4- ...      Reach 4, 2 or 1. Vertices are numbered row by row, so the one in the
//     |   |   |   |   |           middle of two others has the mean of their numbers.
//     1---1---1---1---1- ...
//     |   |   |   |   |           A vertex's parents are the two corners that face its hypotenuse.
//     2---1---2---1---2- ...
//
// src/lod/bisection.rs gives each vertex the error that the ground has without it, and each parent a greater one than
// its children. So one threshold picks a whole mesh: no vertex comes without those that it needs.
#include "../shared.glsl"

// A weight is 0 for a vertex that lies on its hypotenuse, and this for one that lies on the ground.
const int FULL_WEIGHT = 15;

int vertex_number(ivec2 cell) {
    return cell.x + MESHLET_SIDE * cell.y;
}

ivec2 vertex_cell(int number) {
    // Divided by 9 in fixed point, because GPUs have no integer divider.
    int row = (number * 57) >> 9;
    return ivec2(number - MESHLET_SIDE * row, row);
}

// Log2 of its reach. It is 3 for a corner.
int reach_shift(ivec2 cell) {
    return findLSB(cell.x | cell.y | MESHLET_CELLS);
}

// From a vertex to one end of its hypotenuse. Diagonals alternate like a chessboard's colours, so the patch's own
// depends on where it lies: `turn` is 0, or MESHLET_CELLS if that one falls to the east.
ivec2 half_hypotenuse(ivec2 cell, int turn) {
    int reach = 1 << reach_shift(cell);
    ivec2 to_end = cell & reach;
    bool falls = to_end.x == to_end.y && ((cell.x ^ cell.y ^ turn) & (2 * reach)) != 0;
    return falls ? ivec2(reach, -reach) : to_end;
}

// The vertex that lies so many cells along the west, south, east or north side.
ivec2 side_cell(int side, int along) {
    int across = side < 2 ? 0 : MESHLET_CELLS;
    return (side & 1) == 0 ? ivec2(across, along) : ivec2(along, across);
}

// A side's word has four bits for each of its vertices.
int side_weight(int word, int along) {
    return (word >> (4 * along)) & FULL_WEIGHT;
}

// Takes the code from the word of VertexErrors that has it. Above zero, the vertex is drawn.
int excess_error(Tolerance tolerance, uint word, ivec2 cell) {
    int code = int(word >> (8 * (vertex_number(cell) & 3))) & 0xff;
    ivec3 excess = max(ivec3(code * LEVEL_ONE), tolerance.least) - tolerance.allowed;
    int shift = reach_shift(cell);
    return shift == 0 ? excess.x : shift == 1 ? excess.y : excess.z;
}

// From 0 to 1. It takes two codes, by which the ends of a hypotenuse are ahead of its middle: they have arrived by the
// time that it sets out.
float morph_weight(LodView lod, int excess) {
    return clamp(float(excess) * (lod.morph_rate < NO_MORPH ? 0.5 / LEVEL_ONE : 1.0), 0.0, 1.0);
}
