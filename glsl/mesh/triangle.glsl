// The meshlets of either triangulation.
#ifdef AS_GRID
#include "grid/meshlet.glsl"
#else
#include "meshlet.glsl"
#endif

// For the shaders whose triangles share no vertices.
void place_triangle(Meshlet meshlet, int triangle, out vec3 world[3], out vec2 uv[3]) {
    ivec3 corners = meshlet_triangle(meshlet, triangle);
    for (int corner = 0; corner < 3; corner++) {
        world[corner] = meshlet_vertex(meshlet, corners[corner], uv[corner]);
    }
}
