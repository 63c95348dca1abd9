#version 460
#include "foliage.glsl"
#include "impostor.glsl"
#include "sighting.glsl"

layout(push_constant) uniform Pushed { uint list; };

layout(location = 0) out vec3 within_and_shade;
layout(location = 1) flat out vec4 view_lod_layer;
layout(location = 2) flat out vec4 key_and_leafy;
layout(location = 3) flat out vec4 sky_and_backlit;
layout(location = 4) flat out vec4 air_and_share;
layout(location = 5) flat out vec3 bounce;
layout(location = 6) flat out vec3 to_key;
layout(location = 7) flat out vec3 untint;

void main() {
    Sighting sighting = sightings[first_of_list(list) + gl_VertexIndex / 6];
    Species own = species[species_of(sighting.facts)];
    float height = own.model_size.y * own.scale.y * sighting.scale;
    vec3 middle = sighting.position + vec3(0.0, 0.0, 0.5 * height);
    CardCorner corner = card_corner(sighting.facts, sighting.scale, -middle, gl_VertexIndex % 6);
    corner.offset.xy += lean_in_wind(sighting.position, sighting.facts) * corner.offset.z;
    vec3 world = sighting.position + corner.offset;
    gl_Position = frame.clip_from_world * vec4(world, 1.0);

    Glow glow = glow_of(sighting);
    vec2 turn = turn_of(sighting.facts);
    float pixels = own.extent * sighting.scale * frame.focal / length(middle);
    within_and_shade = vec3(corner.within, shade_from_others(vec3(sighting.position.xy, max(world.z, middle.z - 0.3 * height)), own, sighting.scale));
    view_lod_layer = vec4(corner.view, clamp(log2(IMPOSTOR_SIDE / pixels), 0.0, 4.0), 2 * own.model);
    key_and_leafy = vec4(glow.key, own.leafy);
    sky_and_backlit = vec4(glow.sky, backlight(middle));
    air_and_share = vec4(glow.air, unpackUnorm2x16(sighting.share).x);
    bounce = glow.bounce;
    untint = own.untint;
    to_key = turned(frame.light.key_direction, vec2(turn.x, -turn.y));
}
