// Where an impostor's pictures lie in its layer.
#include "../shared.glsl"

vec2 picture_place(vec2 picture, vec2 within) {
    vec2 cell = vec2(mod(floor(picture.x), IMPOSTOR_AZIMUTHS), min(floor(picture.y), IMPOSTOR_ELEVATIONS - 1));
    return (cell + within) / vec2(IMPOSTOR_AZIMUTHS, IMPOSTOR_ELEVATIONS);
}
