// Marching through the clouds.
#include "../shared.glsl"

layout(set = PASS_SET, binding = 0) uniform sampler2D depth_image;
// The exposed light that the clouds add along a ray, and how much of what lies behind they hide.
layout(set = PASS_SET, binding = 1, rgba16f) writeonly uniform image2D clouds_out;
