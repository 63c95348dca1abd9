// The natural style, once per pixel from its depth, whichever path drew it.
// With ALBEDO it gives the ground's own colour, without light or air.
// variants: DIRECT WIRE EDITS ALBEDO
#version 460
// The WITH_ bits that this pipeline never has.
layout(constant_id = 0) const uint NEVER_WITH = 0;
#define RULED_OUT NEVER_WITH
#include "../clouds/upsample.glsl"
#include "../common/edits.glsl"
#include "../lib/wire.glsl"
#include "../shading/holes.glsl"
#include "../shading/shading_set.glsl"
#include "canopy.glsl"
#include "plant_shadows.glsl"
#include "sky.glsl"
#include "surface.glsl"
#include "water.glsl"

layout(location = 0) out vec4 color;

// Pages are seen from above, so cliffs take their rock from the two sides instead.
void add_cliff(inout Ground ground, inout vec3 normal, vec3 world, float distance) {
    vec4 surface = cached_surface(world, distance);
    vec3 metres = look.material_origin + world;
    vec3 facing = normalize(vec3(-surface.xy, 1.0));
    vec3 rock = vec3(0.0);
    vec3 gradient = vec3(0.0);
    float footprint = 1.2 * distance / view.focal;
    float eastward = smoothstep(0.35, 0.65, facing.x * facing.x / max(dot(facing.xy, facing.xy), 1e-12));
    for (int side = 0; side < 2; side++) {
        float share = side == 0 ? eastward : 1.0 - eastward;
        if (!(share > 0.0)) continue;
        vec2 plane = side == 0 ? metres.yz : metres.xz;
        Material wall = layer_at(ROCK, plane, footprint);
        vec3 relief = 1.35 * relief_at(plane, footprint);
        vec2 rise = wall.gradient + relief.xy;
        rock += share * wall.color * weathering(surface, relief.z);
        gradient += share * (side == 0 ? vec3(0.0, rise) : vec3(rise.x, 0.0, rise.y));
    }
    // Soft beds lean back as ledges between the hard ones.
    Strata strata = strata_at(world.z + view.eye_height, surface, footprint);
    gradient.z += 0.5 * strata.hardness;
    ground.color = mix(ground.color, rock * strata.tint, ground.steep);
    vec3 along_wall = gradient - facing * dot(gradient, facing);
    // The page has the gullies.
    normal = normalize(mix(normal, normalize(facing - along_wall), 0.6 * ground.steep));
}

vec3 shade_land(vec3 world, float distance, float footprint) {
    Ground ground = filtered_ground(world, distance, footprint);
    vec3 normal = normalize(vec3(-ground.slope - spring_offset(world.xy).xy, 1.0));
    if (ground.steep > 0.01) add_cliff(ground, normal, world, distance);
    Lighting lighting = lighting_at(world, distance);
    lighting.key *= plant_shadow(world);
    add_canopy(ground, normal, lighting, world, distance);
    return reflected(lighting, ground.color, normal, ground.roughness, -world / distance);
}

// The shore is where the cached heights cross the level, so it stays put whatever is drawn.
vec3 land_or_water(vec3 world, vec3 direction, float distance, float footprint) {
    vec3 light = shade_land(world, distance, footprint);
    float level = look.water_level - view.eye_height;
    float pixel = distance / view.focal;
    if (has(WITH_WATER) && level < 0.0 && world.z < min(level + BUMP_METRES + 3.0 * view.error_bound * pixel, 0.0)) {
        // At the horizon of a round world, the ray may just miss the water that it has met the bed of.
        float reach = ray_to_height(direction, level);
        if (reach < 0.0) reach = distance;
        vec3 surface = along_ray(direction, reach);
        vec2 units = (surface.xy - view.origin_offset) / terrain.unit;
        float depth = look.water_level - cached_height(surface, reach);
        // A little ground that rises through the surface further on is in the way of nothing.
        if (depth > 0.0 && clamp(units, vec2(terrain.lattice_min), vec2(terrain.lattice_max)) == units) {
            vec3 water = shade_water(surface, reach, depth * look.water_deepening, light, has(WITH_MIRRORED_LAND));
            return through_air(mix(light, water, smoothstep(0.0, 0.08, depth)), surface, reach);
        }
    }
    return through_air(light, world, distance);
}

// For an exported texture.
vec3 albedo(vec3 world, float distance, float footprint) {
    const vec3 DEEP_WATER = vec3(0.01, 0.045, 0.08);
    vec3 land = filtered_ground(world, distance, footprint).color;
    float depth = has(WITH_WATER) ? max(look.water_level - cached_height(world, distance), 0.0) : 0.0;
    return mix(DEEP_WATER, land, exp(-depth * look.water_deepening * vec3(0.55, 0.16, 0.13)));
}

vec3 behind_mist(vec3 sky, vec3 direction) {
    // Metres: as far as any valley runs.
    const float REACH = 12e3;
    if (!has(WITH_MIST)) return sky;
    return mix(sky, mist_light(direction), mist_cover(along_ray(direction, REACH), REACH));
}

// Where the terrain ends, a plain goes on to the horizon: or the sea, around a map that is mostly that.
vec3 background(vec3 direction) {
    bool is_sea = has(WITH_SEA_AROUND) && look.water_level < view.eye_height;
    float level = is_sea ? look.water_level : terrain.zone_range.x;
    float distance = min(ray_to_height(direction, min(level - view.eye_height, -1.0)), 1e6);
    if (distance < 0.0) return behind_mist(open_sky(direction), direction);
    vec3 world = along_ray(direction, distance);
    vec3 lit = texelFetch(air_tables, KEY_LOW, 0).rgb * max(lights.key_direction.z, 0.0) + ambient_and_exposure().rgb;
    vec3 plain = mix(layer_properties[GRASS].mean_color, layer_properties[HEATH].mean_color, 0.5);
    vec3 light = 0.7 * plain / PI * lit;
    if (is_sea) light = shade_water(world, distance, 0.5 * look.water_deepening, vec3(0.0), false);
    // A flat world has no horizon, and must fade into the sky.
    float faded = view.lod.fall > 0.0 || is_sea ? 0.0 : smoothstep(-0.1, 0.0, direction.z);
    return mix(through_air(light, world, distance), behind_mist(sky_light(direction), direction), faded);
}

// Also exposes the light.
vec3 with_clouds(vec3 light, vec3 world, vec3 direction, float distance, float depth) {
    if (!has(WITH_CLOUD_VOLUME)) {
        return with_flat_clouds(light, vec3(0.0), direction, distance, 0.0) * ambient_and_exposure().w;
    }
    bool is_under_them = depth > 0.0 && max(world.z, 0.0) + view.eye_height < look.cloud_height;
    vec4 clouds = is_under_them ? vec4(0.0) : marched_clouds(ivec2(gl_FragCoord.xy), depth);
    return light * ambient_and_exposure().w * (1.0 - clouds.a) + clouds.rgb;
}

void main() {
    float depth = texelFetch(depth_image, ivec2(gl_FragCoord.xy), 0).x;
    vec3 ray = pixel_ray(gl_FragCoord.xy);
    vec3 direction = normalize(ray);
    vec3 world = along_ray(ray, view.near / max(depth, 1e-14));
    float distance = length(ray) * (view.near / max(depth, 1e-14));
    // A pixel covers a strip of ground. Textures are filtered for a square between its width and its length.
    float stretch = max(length(dFdx(world.xy)), length(dFdy(world.xy))) * view.focal / distance;
    float footprint = distance / view.focal * clamp(sqrt(0.5 * stretch), 1.0, has(WITH_JITTER) ? 1.5 : 2.5);

#ifdef ALBEDO
    color = depth > 0.0 ? vec4(albedo(world, distance, footprint), 1.0) : vec4(0.0);
    return;
#endif

    // How far the land has faded into what lies behind it.
    float gone;
    if (depth == 0.0) gone = 1.0;
    else if (view.view_distance > 0.0) gone = smoothstep(0.75, 1.0, length(world.xy) / view.view_distance);
    else gone = 0.0;

    vec3 light = vec3(0.0);
    if (gone < 1.0) light = land_or_water(world, direction, distance, footprint);
    if (gone > 0.0) {
        // Fading land must not let the sun or the stars through.
        bool hides_sky = gone < 1.0 && direction.z >= view.lowest_sky;
        vec3 behind = hides_sky ? behind_mist(sky_light(direction), direction) : background(direction);
        light = mix(light, behind, gone);
    }
    if (depth == 0.0 && goes_down_a_hole(direction)) light = vec3(0.0);
    light = displayed(with_clouds(light, world, direction, distance, depth));

    if (has(WITH_TONE_MAP)) {
        // Half a step of noise hides the bands in a smooth sky.
        float noise = float(hash(uvec2(gl_FragCoord.xy), 1u) >> 24) / 255.0 - 0.5;
        light += sqrt(max(light, 0.0)) * noise / 128.0;
    }
    if (has(WITH_PAGES_SHOWN) && gone < 1.0) {
        int level = int(page_level(footprint).x);
        vec2 within = place_in(0, coord_under(world.xy), level, level).within;
        vec3 hue = 0.42 + 0.38 * cos(6.2832 * (0.19 * level + vec3(0.0, 0.667, 0.333)));
        light = mix(light, hue, 0.5) * (min(within.x, within.y) < 0.02 ? 0.1 : 1.0);
    }
#ifdef WIRE
    if (gone < 1.0) light = with_wire(light, texelFetch(wire_image, ivec2(gl_FragCoord.xy), 0).xy);
#endif
    color = vec4(light, 1.0);
}
