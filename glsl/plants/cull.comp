// Sorts the plants in view into the lists of an indirect draw each: every model's two meshes, and all impostors.
#version 460
#include "../lib/fade.glsl"
#include "plant_cull_set.glsl"
#include "../clouds/volume.glsl"
#include "../lib/lod.glsl"
#include "../natural/light.glsl"
#include "visible.glsl"

layout(local_size_x = 64) in;

// Ground has no overhangs, so what hides a small plant's top corners hides the rest.
bool is_behind_ground(vec3 top, float radius) {
    vec4 clip = project(top);
    vec2 pixel = (0.5 * clip.xy / clip.w + 0.5) * view.viewport;
    float reach = radius * view.focal / clip.w;
    float nearest = view.near / max(clip.w - 3.0 * radius, view.near);
    for (int side = -1; side <= 1; side++) {
        ivec2 at = clamp(ivec2(pixel + vec2(side * reach, -1.0 - reach)), ivec2(0), ivec2(view.viewport) - 1);
        if (texelFetch(depth_image, at, 0).x < nearest) return false;
    }
    return true;
}

// It takes the pixels whose dither lies in `share`. False if the list is full.
bool add_mesh(VisiblePlant visible, uint list, vec2 share) {
    if (share.x >= share.y) return true;
    uint index = atomicAdd(draws[list].instances, 1);
    visible.share = packUnorm2x16(share);
    if (index < MESHES_PER_LIST) visible_plants[first_of_list(list) + index] = visible;
    else atomicMin(draws[list].instances, MESHES_PER_LIST);
    return index < MESHES_PER_LIST;
}

void add_impostor(VisiblePlant visible, vec2 share) {
    if (share.x >= share.y) return;
    uint index = atomicAdd(draws[culling.impostor_list].count, 6) / 6;
    visible.share = packUnorm2x16(share);
    if (index < MOST_IMPOSTORS) visible_plants[first_of_list(culling.impostor_list) + index] = visible;
    else atomicMin(draws[culling.impostor_list].count, 6 * MOST_IMPOSTORS);
}

void main() {
    PlotDraw plot = plots[gl_WorkGroupID.y];
    if (gl_GlobalInvocationID.x >= plot.count) return;
    Plant plant = plants[plot.first + gl_GlobalInvocationID.x];
    Species kind = species[species_of(plant.attributes)];
    vec3 world = rough_position(plot, plant);
    float scale = scale_of(plant.attributes);
    float distance = length(world);
    float pixels = kind.extent * scale * culling.focal / distance;
    // At the end of its range it shrinks into the ground's tint.
    float large_enough = smoothstep(1.0, 1.4, pixels / culling.pixels.x);
    float near_enough = fade_out(0.75, 1.0, distance / kind.farthest);
    float grown = plot.grown * large_enough * near_enough;
    vec2 size = kind.model_size * kind.scale * scale;
    vec3 centre = world - view.lod_eye + vec3(0.0, 0.0, 0.5 * size.y);
    vec3 half_size = vec3(1.2 * size.xx, 0.5 * size.y + 2.0);
    if (grown == 0.0 || box_outside(view.lod, centre, half_size)) return;
    world = on_ground(world);
    if (pixels < 40.0 && is_behind_ground(world + vec3(0.0, 0.0, size.y), size.x)) return;

    vec2 variety = unpackSnorm4x8(hash(uvec2(plant.place, plant.attributes), 3u)).xy;
    vec3 clear;
    vec3 air = air_in_front(world, distance, clear);
    add_cloud_in_front(world, distance, air, clear);
    float exposure = ambient_and_exposure().w;
    vec3 color = kind.color * (1.0 + 0.22 * variety.x) * (1.0 + kind.leafy * variety.y * vec3(0.25, 0.08, -0.1));
    vec3 tint = color * clear * (exposure / PI);
    Lighting lighting = lighting_at(world, distance);
    vec3 key = lighting.key * tint;
    vec3 sky = lighting.sky * tint;
    vec3 bounce = lighting.bounce * tint;
    air *= exposure;
    // As visible.glsl unpacks it.
    uvec4 light = uvec4(
        packHalf2x16(key.xy), packHalf2x16(vec2(key.z, air.x)),
        packHalf2x16(sky.xy), packHalf2x16(vec2(sky.z, air.y)));
    uvec2 more_light = uvec2(packHalf2x16(bounce.xy), packHalf2x16(vec2(bounce.z, air.z)));
    // The drawn ground may lie lower by the bound.
    world.z -= 0.5 * min(view.error_bound * distance / view.focal, 0.2 * size.y);
    VisiblePlant visible = VisiblePlant(world, scale * grown, light, more_light, plant.attributes, 0);

    // The finer mesh takes the dither up to x, the coarser up to y, and the impostor the rest. What a full list cannot
    // take goes to the next.
    vec2 meshes = smoothstep(0.9, 1.1, pixels / culling.pixels.zy);
    if (!add_mesh(visible, 2 * kind.model, vec2(0.0, meshes.x))) meshes.x = 0.0;
    if (!add_mesh(visible, 2 * kind.model + 1, meshes)) meshes.y = meshes.x;
    add_impostor(visible, vec2(meshes.y, 1.0));
}
