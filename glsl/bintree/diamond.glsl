// Longest-edge bisection, kept as the diamonds of ROAM (Duchaineau and others, 1997).
//
// Two triangles that share a hypotenuse are a diamond, and splitting it adds one vertex and makes four
// triangles. Only split diamonds are stored, so each is also a vertex of the mesh. Triangle k has the
// corners k and k + 1, and its hypotenuse is the middle of child k. A child has two parents, one on
// either side, and can be split only after both: that is all it takes to have no T-junction.
//
// As in the concurrent binary trees of Benyoub and Dupuy (2024), the tree lives in a pool whose places
// are marked in a bit field, so its depth does not depend on its memory.
#include "../common/view.glsl"
#include "refine_set.glsl"

// In `forced`, shifted by the child's number: both its parents were there before this step's splits.
const uint HAS_MATE = 16;

#define LIVE(index) lists[index]
#define VACANT(index) lists[bintree.pool_size + (index)]
#define OCCUPIED(word) lists[2 * bintree.pool_size + (word)]

// The live diamonds are dispatched in rows of so many workgroups, since one row may have only 65,535.
const uint ROW_GROUPS = 256;

// This invocation's place in their list.
#define LIVE_RANK (gl_GlobalInvocationID.y * ROW_GROUPS * BISECTION_GROUP + gl_GlobalInvocationID.x)

// Of all that there are, only so many are listed.
uint listed_vacancies() {
    return min(state.vacant, state.vacancies_wanted);
}

// Its corners are 2^this lattice units from its middle, along one axis or both.
int diamond_level(ivec2 point) {
    return findLSB(point.x | point.y);
}

bool is_square(ivec2 point) {
    return findLSB(point.x) == findLSB(point.y);
}

// Which child of which diamond is the other parent of child `k`: a sibling of this diamond, under the
// parent that lies on that side.
uvec2 place_of_mate(uvec4 corners, uint slots, uint k) {
    bool first_parent = k == 0 || k == 3;
    uint own_slot = first_parent ? slots : slots >> 2;
    uint parent = first_parent ? corners.x : corners.z;
    uint slot_offset = (k & 1) == 0 ? 3 : 1;
    return uvec2(parent, (own_slot + slot_offset) & 3);
}

// The same child's number under that other parent.
uint slot_in_mate(uint mate, uint common_parent, uint k) {
    int first_slot = diamonds[mate].corners.x == common_parent ? 3 : 1;
    return (first_slot + (k & 1)) & 3;
}

// Whether it is the root, or either parent asks for it.
bool is_wanted(uint index) {
    uint slots = diamonds[index].slots;
    uvec2 parents = diamonds[index].corners.xz;
    return slots == NO_DIAMOND
        || ((diamonds[parents.x].wanted >> (slots & 3)) & 1) != 0
        || (parents.y != NO_DIAMOND && ((diamonds[parents.y].wanted >> (slots >> 2)) & 1) != 0);
}

// On the root's border, a child has one parent only.
bool is_on_border(uvec4 corners, uint k) {
    ivec2 from = diamonds[corners[k]].point;
    ivec2 to = diamonds[corners[(k + 1) & 3]].point;
    ivec2 inside = (from | to) & ((2 << bintree.root_level) - 1);
    return (inside.x == 0 && from.x == to.x) || (inside.y == 0 && from.y == to.y);
}
