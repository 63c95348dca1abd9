// Showing a view's history.
#include "../shared.glsl"

struct PresentUniforms {
    float sharpening;
    // Zero for linear light.
    float dither;
    vec2 padding;
};

layout(set = PASS_SET, binding = 0) uniform PresentBlock { PresentUniforms present; };
layout(set = PASS_SET, binding = 1) uniform sampler2D history;
