// The payload: what a task workgroup tells the mesh workgroups that it launches. Both stages include this file, so
// that they declare it alike. In tess/, the `patch out` variables do this job.
#extension GL_EXT_mesh_shader : require
#include "../common/patch.glsl"
#include "vertex_mask.glsl"

layout(constant_id = 3) const int PATCHES_PER_TASK = 32;

// What one mesh workgroup draws at most. A patch with more triangles takes several, which each place all its vertices.
const int MOST_VERTICES = MESHLET_VERTICES;
#ifdef HALF
const int MOST_TRIANGLES = MESHLET_CELLS * MESHLET_CELLS;
#else
const int MOST_TRIANGLES = 2 * MESHLET_CELLS * MESHLET_CELLS;
#endif
// Two for each vertex but the corners, and the first two.
const int MOST_IN_A_PATCH = 2 * (MESHLET_VERTICES - 4) + 2;
const int MOST_PARTS = (MOST_IN_A_PATCH + MOST_TRIANGLES - 1) / MOST_TRIANGLES;

// A patch's triangulation, in three masks. A vertex adds a triangle on the left of its hypotenuse and one on the right,
// unless that side is a neighbour's, which has the vertex too.
struct Triangulation {
    uvec3 vertices;
    uvec3 with_left;
    uvec3 with_right;
};

// It is small, because small payloads stay on chip.
struct Payload {
    // The number of the task workgroup's first patch.
    uint first_patch;
    // For each mesh workgroup: which of the task workgroup's patches, plus PATCHES_PER_TASK times which part of it.
    uint meshlets[PATCHES_PER_TASK * MOST_PARTS];
    Triangulation triangulations[PATCHES_PER_TASK];
};

// The task shader writes it like shared memory. Every mesh workgroup that it launches then sees all of it, read-only,
// and finds its own entry by gl_WorkGroupID.
taskPayloadSharedEXT Payload payload;

int triangle_total(Triangulation triangulation) {
    return 2 + size_of(triangulation.with_left) + size_of(triangulation.with_right);
}
