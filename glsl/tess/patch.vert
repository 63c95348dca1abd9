// One control point per patch: its index.
#version 460

layout(location = 0) out uint patch_index;

void main() {
    patch_index = gl_VertexIndex + gl_InstanceIndex;
}
