// Shades the ground once per pixel from its depth, whichever path drew it.
// variants: WIRE EDITS
#version 460
#include "../common/edits.glsl"
#include "../lib/wire.glsl"
#include "cached_surface.glsl"
#include "classic_style.glsl"
#include "shading_set.glsl"

layout(early_fragment_tests) in;

layout(location = 0) out vec4 color;

void main() {
    // Helper invocations may lie in the sky, at depth zero.
    float depth = view.near / max(texelFetch(depth_image, floor_to_int(gl_FragCoord.xy), 0).x, 1e-14);
    vec3 world = along_ray(pixel_ray(gl_FragCoord.xy), depth);
    // The same as its length on a flat world, and known sooner.
    float distance = length(pixel_ray(gl_FragCoord.xy)) * depth;
    vec4 surface = cached_surface(world, distance) + vec4(spring_offset(world.xy).xy, 0.0, 0.0);
    color = vec4(shade_ground(world, distance, surface), 1.0);
#ifdef WIRE
    vec2 coverage = texelFetch(wire_image, floor_to_int(gl_FragCoord.xy), 0).xy;
    color.rgb = with_wire(color.rgb, within_view_distance(world) ? coverage : vec2(0.0));
#endif
}
