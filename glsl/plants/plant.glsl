// A placed plant: where it stands, and how its model is rotated and scaled. The includer declares `species`.
#include "../natural/look.glsl"
#include "../shading/cached_surface.glsl"

uint species_of(uint attributes) {
    return (attributes >> 16) & 0x3fu;
}

float scale_of(uint attributes) {
    return float(attributes & 0xffffu) / species[species_of(attributes)].radius;
}

// The cosine and sine of its angle about the vertical.
vec2 rotation_of(uint attributes) {
    float angle = float(attributes >> 22) * (6.2831853 / 1024.0);
    return vec2(cos(angle), sin(angle));
}

vec3 rotate(vec3 vector, vec2 rotation) {
    return vec3(rotation.x * vector.xy + rotation.y * vec2(-vector.y, vector.x), vector.z);
}

// By the heights that it was placed on, which are some metres apart.
vec3 rough_position(PlotDraw plot, Plant plant) {
    vec2 units = vec2(ivec2(plant.place & 0xffffu, plant.place >> 16));
    return vec3(plot.corner + units / PLANT_UNITS, plant.height - view.eye_height);
}

// On the tiles that are drawn and lit, where those are fine enough to know better.
vec3 on_ground(vec3 rough) {
    float distance = length(rough);
    AtlasPlace place = find_tile(coord_under(rough.xy), tile_level(distance).index, 0);
    bool is_fine = terrain.unit.x * float(1 << place.level) <= 8.0;
    return vec3(rough.xy, is_fine ? height_at(place) - view.eye_height : rough.z);
}

// How far the top moves sideways, over its height: gusts that roll across the land, and a rocking of its own.
vec2 wind_bend(vec3 world, uint attributes) {
    vec2 metres = look.material_origin.xy + world.xy;
    float gust = 0.6 + 0.4 * sin(dot(metres, vec2(37.0, 23.0) * (6.2831853 / MATERIAL_PERIOD)) - 0.9 * look.seconds);
    vec2 rocking = sin(vec2(1.3, 1.7) * look.seconds + float(attributes >> 22));
    return species[species_of(attributes)].sway * gust * (vec2(0.85, 0.5) + 0.6 * rocking);
}
