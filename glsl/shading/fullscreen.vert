// One triangle over the screen at depth zero, the sky's, so that the depth test sorts sky from ground.
#version 460

void main() {
    gl_Position = vec4(gl_VertexIndex == 2 ? 3.0 : -1.0, gl_VertexIndex == 1 ? 3.0 : -1.0, 0.0, 1.0);
}
