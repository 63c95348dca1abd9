// The same tuft as an instance, for devices without mesh shaders.
#version 460
#include "blade.glsl"

layout(location = 0) out vec3 blade_color;

void main() {
    gl_Position = blade_vertex(tufts[gl_InstanceIndex], gl_VertexIndex, blade_color);
}
