// Takes the tessellator's own triangles, diagonals and all, and draws nothing.
#version 460
#include "append.glsl"

layout(triangles) in;
layout(triangle_strip, max_vertices = 1) out;

layout(location = 0) in vec3 world_position[];

void main() {
    append_triangle(vec3[](world_position[0], world_position[1], world_position[2]));
}
