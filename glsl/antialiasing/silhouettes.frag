// Smooths the steps of silhouettes, which it finds in the depth, and leaves textures sharp. As in
// morphological anti-aliasing (Reshetov, 2009), a step's length tells where the true edge runs.
#version 460
#include "../common/view.glsl"
#include "../lib/whole.glsl"
#include "antialiasing_set.glsl"

layout(location = 0) out vec4 color;

float depth_at(ivec2 pixel) {
    return texelFetch(depth_image, clamp(pixel, ivec2(0), ivec2(view.viewport) - 1), 0).x;
}

// Pixels to the end of the edge; negative if it ends by moving away from this row.
float run_length(ivec2 pixel, ivec2 along, ivec2 across, float own, float other) {
    const int LONGEST = 10;
    for (int step = 1; step <= LONGEST; step++) {
        vec2 depths = vec2(depth_at(pixel + step * along), depth_at(pixel + step * along + across));
        if (abs(depths.x - other) < abs(depths.x - own)) return step - 0.5;
        if (abs(depths.y - own) < abs(depths.y - other)) return 0.5 - step;
    }
    return -float(LONGEST);
}

void main() {
    ivec2 pixel = floor_to_int(gl_FragCoord.xy);
    color = texelFetch(scene, pixel, 0);
    float own = depth_at(pixel);
    // Above, below, left and right.
    vec4 around = vec4(
        depth_at(pixel - ivec2(0, 1)), depth_at(pixel + ivec2(0, 1)),
        depth_at(pixel - ivec2(1, 0)), depth_at(pixel + ivec2(1, 0)));
    // Reversed depth is linear across a plane, however steeply it recedes.
    vec2 bend = abs(around.xz + around.yw - 2.0 * own);
    if (max(bend.x, bend.y) <= 0.04 * own) return;

    bool is_horizontal = bend.x >= 0.7 * bend.y;
    vec2 sides = is_horizontal ? around.xy : around.zw;
    int side = abs(sides.x - own) > abs(sides.y - own) ? 0 : 1;
    ivec2 along = is_horizontal ? ivec2(1, 0) : ivec2(0, 1);
    ivec2 across = along.yx * (2 * side - 1);
    vec2 runs = vec2(
        run_length(pixel, -along, across, own, sides[side]),
        run_length(pixel, along, across, own, sides[side]));
    vec2 shares = mix(vec2(0.0), 0.5 - runs / (abs(runs.x) + abs(runs.y)), greaterThan(runs, vec2(0.0)));
    ivec2 neighbour = clamp(pixel + across, ivec2(0), ivec2(view.viewport) - 1);
    color = mix(color, texelFetch(scene, neighbour, 0), max(max(shares.x, shares.y), 0.12));
}
