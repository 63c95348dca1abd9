// Adding a frame to a view's history.
#include "../shared.glsl"

struct TemporalUniforms {
    // For metres from this frame's eye, and without jitter.
    mat4 last_clip_from_world;
    // How far from their middles the scene's pixels look.
    vec2 jitter;
    // The scene's pixels to one of the picture's.
    vec2 scale;
    // Nothing moves, so all of the history holds.
    uint is_still;
    uint starts_anew;
    // Pixels to a side of the blocks that share a ray through the clouds, or zero without such clouds.
    int cloud_stride;
    uint padding;
};

layout(set = PASS_SET, binding = 0) uniform TemporalBlock { TemporalUniforms temporal; };
layout(set = PASS_SET, binding = 1) uniform sampler2D scene;
layout(set = PASS_SET, binding = 2) uniform sampler2D depth_image;
// Colour, and the weight of the samples in it.
layout(set = PASS_SET, binding = 3) uniform sampler2D history;
layout(set = PASS_SET, binding = 4, rgba16f) writeonly uniform image2D history_out;
