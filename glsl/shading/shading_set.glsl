// What the geometry pass has left, for either style to shade.
#include "../shared.glsl"

layout(set = PASS_SET, binding = 0) uniform sampler2D depth_image;
// Coverage by the edges of triangles and of patches. Read with WIRE only.
layout(set = PASS_SET, binding = 1) uniform sampler2D wire_image;
// What clouds/march.comp has found. Read WITH_CLOUD_VOLUME only.
layout(set = PASS_SET, binding = 2) uniform sampler2D cloud_image;
