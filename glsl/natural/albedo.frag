// The ground's own colour, without light or air, for an exported texture.
// variants: DIRECT
#version 460
#include "pixel.glsl"
#include "../shading/cached_surface.glsl"
#include "surface.glsl"

const vec3 DEEP_WATER = vec3(0.01, 0.045, 0.08);

void main() {
    Pixel pixel = own_pixel();
    float footprint = footprint_of(pixel);
    color = vec4(0.0);
    if (pixel.depth == 0.0) return;
    vec3 land = filtered_ground(pixel.world, pixel.distance, footprint).color;
    float depth = has(WITH_WATER) ? max(look.water_level - cached_height(pixel.world, pixel.distance), 0.0) : 0.0;
    color = vec4(mix(DEEP_WATER, land, exp(-depth * look.water_deepening * vec3(0.55, 0.16, 0.13))), 1.0);
}
