// The index buffer, for the shaders that read or write it themselves.
#include "../shared.glsl"

#ifdef EMIT
layout(binding = BINDING_INDICES) writeonly buffer IndexBlock { uint indices[]; };
#else
layout(binding = BINDING_INDICES) readonly buffer IndexBlock { uint indices[]; };
#endif
