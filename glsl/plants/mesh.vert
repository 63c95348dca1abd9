// A vertex of a model, lit here: foliage covers each pixel many times over.
#version 460
#include "foliage.glsl"
#include "sighting.glsl"

layout(push_constant) uniform Pushed { uint list; };
layout(binding = BINDING_MODEL_VERTICES) readonly buffer VertexBlock { ModelVertex vertices[]; };

layout(location = 0) out vec3 light;
layout(location = 1) out vec2 uv;
layout(location = 2) flat out vec4 air_and_layer;
layout(location = 3) flat out vec2 share;
layout(location = 4) flat out vec3 untint;

void main() {
    Sighting sighting = sightings[first_of_list(list) + gl_InstanceIndex];
    ModelVertex vertex = vertices[gl_VertexIndex];
    Species own = species[species_of(sighting.facts)];
    vec2 turn = turn_of(sighting.facts);
    vec4 normal = unpackSnorm4x8(vertex.normal), color = unpackUnorm4x8(vertex.color);
    vec3 offset = turned(vertex.position * own.scale.xxy * sighting.scale, turn);
    offset.xy += lean_in_wind(sighting.position, sighting.facts) * offset.z * vertex.position.z / own.model_size.y;
    offset.z += color.a * own.sway * 1.5 * sin(3.1 * frame.natural.seconds + dot(vertex.position, vec3(2.0)) + float(sighting.facts >> 22));
    vec3 world = sighting.position + offset;
    gl_Position = frame.clip_from_world * vec4(world, 1.0);

    Glow glow = glow_of(sighting);
    glow.key *= shade_from_others(world, own, sighting.scale);
    light = linear(color.rgb) * foliage_light(glow.key, glow.sky, glow.bounce, turned(normal.xyz, turn), normal.w, own.leafy, frame.light.key_direction, backlight(world));
    untint = own.untint;
    uv = vertex.uv;
    air_and_layer = vec4(glow.air, vertex.layer);
    share = unpackUnorm2x16(sighting.share);
}
