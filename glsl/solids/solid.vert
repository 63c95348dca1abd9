// A vertex of the voxels' mesh, or of an OBJECT: for the picture, or for a SHADOW map.
// variants: OBJECT SHADOW
#version 460
#define EDITS
#include "../lib/fade.glsl"
#include "../common/edits.glsl"
#include "../shading/cached_surface.glsl"
#ifdef SHADOW
#include "../natural/look.glsl"
#endif
#ifdef OBJECT
#include "object_set.glsl"
#else
#include "cave_set.glsl"
#endif

layout(location = 0) out vec3 world;
layout(location = 1) out vec4 normal_and_daylight;
// The voxels' depth is drawn once more, with the ground.
invariant gl_Position;

#ifdef OBJECT
layout(location = 2) out vec4 tint_and_stony;
layout(location = 3) out vec3 uv_and_layer;
#endif
layout(push_constant) uniform Pushed {
    uvec3 eye;
    uint cascade;
};

// The share of the sky's light that gets there. Under the ground, that is what the nearest mouth lets in.
float daylight_at(vec3 normal) {
    float distance = length(world);
    float depth = cached_height(world, distance) - view.eye_height - world.z;
    float daylight = fade_out(0.2, 1.6, depth - 4.0 * distance / view.focal);
    // In radii. From further away, a mouth gives under a five-hundredth of the light.
    const float REACH = 16.0;
    for (uint index = 0; daylight < 1.0; index++) {
        index = next_opening(index, world.xy, 0.0, REACH);
        if (index >= edits.opening_count) break;
        vec3 offset = from_axis(openings[index], world) / openings[index].radius;
        float facing = 0.7 - 0.3 * dot(normal, normalize(offset + 1e-6));
        daylight = max(daylight, openings[index].daylight * facing * pow(1.0 + 0.3 * dot(offset, offset), -1.5));
    }
    return daylight;
}

void main() {
#ifdef OBJECT
    ObjectInstance object = objects[gl_InstanceIndex];
    ModelVertex vertex = vertices[gl_VertexIndex];
    mat3 rotation = mat3(object.rotation, 0.0, -object.rotation.y, object.rotation.x, 0.0, 0.0, 0.0, 1.0);
    world = object.position + rotation * vertex.position * object.scale;
    vec3 normal = rotation * unpackSnorm4x8(vertex.normal).xyz;
    tint_and_stony = vec4(pow(unpackUnorm4x8(vertex.color).rgb, vec3(2.2)), object.stony);
    uv_and_layer = vec3(vertex.uv, vertex.layer);
#else
    world = vec3(ivec3(vertices[gl_VertexIndex].xyz - eye)) / 256.0;
    vec3 normal = unpackSnorm4x8(vertices[gl_VertexIndex].w).xyz;
#endif
#ifdef SHADOW
    // Drawn in by some texels, so that it does not shade its own lit side.
    Cascade map = shadow_maps.cascades[cascade];
    vec3 inset = (normal + lights.key_direction) * 3.0 / (length(map.rows[0].xyz) * PLANT_SHADOW_SIDE);
    vec4 caster = vec4(world - inset, 1.0);
    gl_Position = vec4(dot(map.rows[0], caster), dot(map.rows[1], caster), dot(map.rows[2], caster), 1.0);
#else
    normal_and_daylight = vec4(normal, daylight_at(normal));
    gl_Position = clip_position(world);
#endif
}
