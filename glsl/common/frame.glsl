#include "../shared.glsl"

layout(binding = BINDING_FRAME) uniform FrameBlock { Frame frame; };

vec4 clip_position(vec3 world) {
    precise vec4 clip = frame.clip_from_world * vec4(world, 1.0);
    if (frame.subpixels.x != 0.0 && clip.w > NEAR) clip.xy = round(clip.xy / clip.w * frame.subpixels) / frame.subpixels * clip.w;
    return clip;
}

// Cells are cut short at a grid's edge. Built from the lattice point alone, never from a patch's own
// offset, so that all who share a vertex get the same bits.
vec3 lattice_position(ivec2 point, float height) {
    precise vec3 world = vec3(vec2(min(point, frame.lattice_max)) * frame.unit + frame.origin_offset, height - frame.eye_height);
    return world;
}

// Reaches depth 1 along the view axis.
vec3 pixel_ray(vec2 pixel) {
    return frame.ray_corner + pixel.x * frame.ray_right + pixel.y * frame.ray_down;
}

uint octave_seed(int octave) {
    return frame.seed + uint(octave) * 0x68e31da5u;
}

bool within_view_distance(vec3 world) {
    return frame.view_distance == 0.0 || length(world.xy) <= frame.view_distance;
}

// Of the natural style.
bool has(uint feature) {
    return (frame.natural.features & feature) != 0;
}
