// Filling the atmosphere's tables.
#include "../shared.glsl"

layout(set = PASS_SET, binding = 0, rgba16f) writeonly uniform image2D air_out;
layout(set = PASS_SET, binding = 1) writeonly buffer DaylightOut { Daylight daylight_out; };
