// Which pixels have water over their ground. The shore is where the cached heights cross the level, so it stays put
// whatever is drawn. The drawn ground only tells where there can be no doubt.
#include "look.glsl"

// Metres by which the drawn ground may be off the cached heights.
float ground_tolerance(float distance) {
    return BUMP_METRES + 3.0 * view.error_bound * distance / view.focal;
}

// Over the eye. Water shows only if this is negative.
float water_height() {
    return has(WITH_WATER) ? look.water_level - view.eye_height : 0.0;
}

// To the surface, along a ray that meets the ground at `distance`.
float distance_to_water(vec3 direction, float distance) {
    float reach = ray_to_height(direction, water_height());
    // At the horizon of a round world, the ray may just miss the water that it has met the bed of.
    return reach < 0.0 ? distance : reach;
}

// Whether a point is at least `margin` lattice units inside the terrain's edges.
bool is_over_terrain(vec3 world, float margin) {
    vec2 units = (world.xy - view.origin_offset) / terrain.unit;
    return all(greaterThanEqual(units, vec2(terrain.lattice_min) + margin))
        && all(lessThanEqual(units, vec2(terrain.lattice_max) - margin));
}

// Whether ground lies under the water by more than so many tolerances.
bool is_submerged(vec3 world, float distance, float tolerances) {
    return water_height() < 0.0 && world.z < water_height() - tolerances * ground_tolerance(distance);
}
