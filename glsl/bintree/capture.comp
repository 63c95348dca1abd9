#version 460
#include "vertex.glsl"
#include "../capture/pulled.glsl"
