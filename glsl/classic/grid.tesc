// One invocation per corner finds its height, then the level of the side that starts there.
// tess/patch.tesc explains the stage.
// variants: GRID RANGES CAPTURE
#version 460
#include "../lib/lod.glsl"
#include "height.glsl"
#ifdef CAPTURE
#include "../capture/append.glsl"
#endif

layout(vertices = 4) out;

layout(location = 0) in vec2 place[];
layout(location = 0) out vec3 corners[];
layout(location = 1) patch out vec2 south_west;

// The design keeps no bounds per patch, so the box is as tall as the whole terrain.
bool culled() {
    vec3 half_size = 0.5 * vec3(classic.patch_size, terrain.height_range.y - terrain.height_range.x);
    vec3 low = vec3(place[1] * classic.patch_size + classic.anchor, terrain.height_range.x - view.eye_height);
    vec3 centre = low + half_size - view.lod_eye;
    bool too_far = !within_view_distance(max(abs(centre) - half_size, 0.0));
    bool outside = !too_far && box_outside(view.lod, centre, half_size);
#ifdef CAPTURE
    if (gl_InvocationID == 0 && too_far) atomicAdd(patches_too_far, 1);
    if (gl_InvocationID == 0 && outside) atomicAdd(patches_outside_frustum, 1);
#endif
    return too_far || outside;
}

// The projected size of the sphere around the side (Cantlay, 2011), which unlike the side's own
// projection does not vanish end on. Symmetric in a and b, so that neighbours agree.
float side_level(vec3 a, vec3 b) {
    precise float distance = max(length(0.5 * (a + b) - view.lod_eye), NEAR);
    precise float size = view.lod.mode == LOD_DISTANCE ? length(a.xy - b.xy) : length(a - b) * view.lod.focal;
    return clamp(size / (distance * view.lod.threshold), 1.0, 64.0);
}

void main() {
    bool skip = culled();
    corners[gl_InvocationID] = skip ? vec3(0.0) : ground_point(place[gl_InvocationID]);
    // Each side needs the next invocation's corner.
    barrier();

    gl_TessLevelOuter[gl_InvocationID] =
        skip ? 0.0 : side_level(corners[gl_InvocationID], corners[(gl_InvocationID + 1) & 3]) * view.amplify;
    // The inner levels need all four outer ones.
    barrier();

    if (gl_InvocationID == 0) {
        gl_TessLevelInner[0] = max(gl_TessLevelOuter[1], gl_TessLevelOuter[3]);
        gl_TessLevelInner[1] = max(gl_TessLevelOuter[0], gl_TessLevelOuter[2]);
        south_west = place[1];
    }
}
