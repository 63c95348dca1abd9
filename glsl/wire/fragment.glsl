// The wireframe's coverage of this fragment; none in a pipeline without one.
#include "../lib/wire.glsl"

#ifdef WIRE
layout(location = 1) in vec3 to_triangle;
layout(location = 2) in vec4 to_patch;

vec2 fragment_wire() {
    return wire_coverage(WireDistances(to_triangle, to_patch), gl_FragCoord.w);
}
#else
vec2 fragment_wire() {
    return vec2(0.0);
}
#endif
