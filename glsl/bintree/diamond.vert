// variants: WIRE FORWARD INSPECT
#version 460
#include "vertex.glsl"
#include "../common/pulled.glsl"
