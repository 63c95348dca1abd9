#include "../shared.glsl"

// Two layers for each model: colour and cover, then normal and openness.
layout(binding = BINDING_IMPOSTORS) uniform sampler2DArray impostors;

vec2 picture_place(vec2 view, vec2 within) {
    return (vec2(int(view.x) % IMPOSTOR_TURNS, min(int(view.y), IMPOSTOR_RISES - 1)) + within) / vec2(IMPOSTOR_TURNS, IMPOSTOR_RISES);
}
