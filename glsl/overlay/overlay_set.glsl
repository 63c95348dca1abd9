// The overlay's quadtree, and the ground that it lies on.
#include "../shared.glsl"

struct OverlayUniforms {
    // The eye, from the root's south-west corner. In two parts, so that the offset to a node near it is exact.
    vec2 eye_metres;
    vec2 eye_fraction;
    // Of the root, in metres.
    float side;
    // Of all strokes, in pixels.
    float widest;
    // The samples across one such pixel.
    float stroke_scale;
    float padding;
};

layout(set = PASS_SET, binding = 0) uniform OverlayBlock { OverlayUniforms overlay; };
layout(set = PASS_SET, binding = 1) uniform sampler2D depth_image;
layout(set = PASS_SET, binding = 2) readonly buffer Nodes { OverlayNode nodes[]; };
layout(set = PASS_SET, binding = 3) readonly buffer Segments { OverlaySegment segments[]; };
