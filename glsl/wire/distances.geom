// Gives each corner its distances to the triangle's edges and to the patch's.
// variants: FORWARD
#version 460
#include "../common/frame.glsl"
#include "../lib/wire.glsl"

layout(triangles) in;
layout(triangle_strip, max_vertices = 3) out;

#ifdef FORWARD
layout(location = 0) in vec3 world_in[];
layout(location = 0) out vec3 world_position;
#endif
layout(location = 1) in vec2 patch_uv[];
layout(location = 1) out vec3 to_triangle;
layout(location = 2) out vec4 to_patch;

void main() {
    WireDistances corners[3];
    vec4 clip[3] = vec4[](gl_in[0].gl_Position, gl_in[1].gl_Position, gl_in[2].gl_Position);
    wire_distances(clip, vec2[](patch_uv[0], patch_uv[1], patch_uv[2]), frame.viewport, corners);
    for (int corner = 0; corner < 3; corner++) {
        gl_Position = clip[corner];
#ifdef FORWARD
        world_position = world_in[corner];
#endif
        to_triangle = corners[corner].to_triangle;
        to_patch = corners[corner].to_patch;
        EmitVertex();
    }
}
