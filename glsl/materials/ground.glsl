// What the ground is made of, seen from above. Pages are baked from this; --materials direct runs it per pixel.
#include "../lib/blend.glsl"
#include "../shading/cached_surface.glsl"
#include "layers.glsl"

const int GRASS = 0, HEATH = 1, FOREST = 2, SOIL = 3, SAND = 4, SCREE = 5, ROCK = 6, SNOW = 7, LAYERS = 8;
// How strongly each takes the relief.
const float RUGGEDNESS[LAYERS] = float[](0.22, 0.34, 0.2, 0.4, 0.1, 0.5, 1.0, 0.3);

struct Ground {
    vec3 color;
    float roughness;
    vec2 slope;
    // Of the textures, from 0 to 1.
    float height;
    // 1 where a view from above stretches too much to be used.
    float steep;
};

// Positive in hollows: how the slope changes across some tens of metres.
float hollowness(Spot spot, int level) {
    Place place = find_tile(spot, clamp(frame.natural.curvature_level, level, frame.top_level), 0);
    vec2 low = max(place.within - 1.5 / TILE_TEXELS, 0.0), high = min(place.within + 1.5 / TILE_TEXELS, 1.0);
    vec2 rising = surface_at(Place(place.slot, high, 0)).xy - surface_at(Place(place.slot, low, 0)).xy;
    vec2 falling = surface_at(Place(place.slot, vec2(high.x, low.y), 0)).xy - surface_at(Place(place.slot, vec2(low.x, high.y), 0)).xy;
    return dot(vec2(rising.x + falling.x, rising.y - falling.y) / (high - low), vec2(1.5 / TILE_TEXELS));
}

void cover(inout float weights[LAYERS], int layer, float share) {
    for (int other = 0; other < LAYERS; other++) weights[other] *= 1.0 - share;
    weights[layer] += share;
}

// Each layer is laid over those before it. Heights count as fractions of the terrain's own range.
float[LAYERS] layer_weights(float height, vec4 surface, float hollow, float crags, float footprint) {
    float tint = surface.z, blotch = surface.w, slope = length(surface.xy);
    float altitude = (height - frame.zone_range.x) / (frame.zone_range.y - frame.zone_range.x) * frame.natural.alpine;
    float above_water = height - frame.natural.water_level;
    // Slopes that face north are colder, and so are hollows.
    float cold = altitude + 0.035 * tint + 0.012 * blotch - 0.07 * clamp(surface.y, -1.0, 1.0) + 0.04 * hollow;
    float bare = slope + 0.05 * blotch + 0.35 * crags - 0.25 * hollow + 0.55 * (altitude - 0.5);

    float weights[LAYERS] = float[](1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0);
    cover(weights, HEATH, smoothstep(-0.1, 1.0, 1.3 * altitude - 0.42 * tint + 0.1 * blotch - 0.7 * hollow + 0.5 * crags));
    cover(weights, SOIL, 0.62 * smoothstep(0.75, 1.5, 0.5 * blotch - 0.3 * tint + 0.9 * slope + 1.2 * crags));
    float wooded = smoothstep(0.22, 0.42, 0.36 * tint + 0.07 * blotch + min(2.0 * slope, 0.62) + 0.5 * hollow);
    wooded *= smoothstep(0.5, 0.42, altitude - 0.03 * tint + 0.02 * blotch - 0.08 * hollow) * smoothstep(2.0, 9.0, above_water);
    // A canopy is a picture of trees from afar. Close up it is their floor.
    float afar = smoothstep(0.06, 0.35, footprint);
    cover(weights, SOIL, 0.45 * wooded * (1.0 - afar));
    cover(weights, FOREST, wooded * afar);
    cover(weights, SCREE, smoothstep(0.58, 0.8, bare + 0.4 * hollow) * smoothstep(0.25, 0.5, altitude));
    cover(weights, SAND, smoothstep(2.2, 0.6, above_water + 0.35 * blotch + 2.0 * slope));
    cover(weights, ROCK, smoothstep(0.72, 0.92, bare));
    cover(weights, SNOW, smoothstep(0.66, 0.76, cold - 0.1 * crags) * smoothstep(1.0, 0.7, slope + 0.5 * crags - 0.4 * hollow + 0.04 * blotch));
    return weights;
}

// So that no two hillsides are quite the same colour.
vec3 weathering(vec4 surface, float crags) {
    return (1.0 + surface.z * vec3(0.02, 0.06, 0.05) + surface.w * vec3(0.07, 0.055, 0.04)) * (1.0 + 0.5 * crags);
}

// `metres` repeat with MATERIAL_PERIOD, and one sample stands for `footprint` of them.
Ground ground_at(Spot spot, int tile_level, vec2 metres, float footprint) {
    Place place = find_tile(spot, tile_level, 0);
    vec4 surface = surface_at(place);
    vec3 relief = relief_at(metres, footprint);
    float weights[LAYERS] = layer_weights(height_at(place), surface, hollowness(spot, place.level), relief.z, footprint);

    // The three heaviest, less the fourth, so that none comes or goes with a jump.
    vec4 heaviest = vec4(0.0);
    ivec4 layers = ivec4(0);
    float rugged = 0.0;
    for (int layer = 0; layer < LAYERS; layer++) {
        rugged += weights[layer] * RUGGEDNESS[layer];
        bvec4 beaten = greaterThan(vec4(weights[layer]), heaviest), after = bvec4(false, beaten.xyz);
        heaviest = mix(heaviest, mix(vec4(weights[layer]), heaviest.xxyz, after), beaten);
        layers = mix(layers, mix(ivec4(layer), layers.xxyz, after), beaten);
    }
    vec3 kept = heaviest.xyz - heaviest.w + vec3(1e-5, 0.0, 0.0);
    kept /= kept.x + kept.y + kept.z;

    Material materials[3] = Material[](Material(vec3(0.0), 0.0, vec2(0.0), 0.0), Material(vec3(0.0), 0.0, vec2(0.0), 0.0), Material(vec3(0.0), 0.0, vec2(0.0), 0.0));
    for (int index = 0; index < 3 && kept[index] > 0.0; index++) materials[index] = layer_at(layers[index], metres, footprint);
    // From afar the heights have averaged out, and a wider blend stands in for their fine mixture.
    float depth = frame.natural.blend_depth + 0.6 * smoothstep(0.01, 0.3, footprint);
    vec3 shares = blend_layers(frame.natural.blend, kept, vec3(materials[0].height, materials[1].height, materials[2].height), depth);
    Material top = mixed(mixed(materials[0], materials[1], shares.y / max(shares.x + shares.y, 1e-6)), materials[2], shares.z);

    float slope = length(surface.xy);
    rugged *= 0.35 + min(1.5 * slope, 1.0);
    vec2 detail = (top.gradient + rugged * relief.xy) * sqrt(1.0 + slope * slope);
    return Ground(top.color * weathering(surface, rugged * relief.z), top.roughness, surface.xy + detail, top.height, smoothstep(1.0, 1.7, slope));
}
