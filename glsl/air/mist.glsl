// Mist that lies in the valleys. It thins out upward, and so has a closed form along a ray.
#include "../natural/look.glsl"

// Against its density at its own height, and no more than a little denser below that.
float mist_density(float height) {
    return exp(min((look.mist_height - height) / look.mist_depth, 1.5));
}

// The share of the light from `world` that it stops.
float mist_cover(vec3 world, float distance) {
    vec2 heights = view.eye_height + vec2(0.0, world.z);
    vec2 densities = vec2(mist_density(heights.x), mist_density(heights.y));
    float climb = world.z / look.mist_depth;
    float mean = abs(climb) < 0.05 ? densities.x : (densities.x - densities.y) / climb;
    // It lies in banks, which show where a ray ends in them.
    vec2 place = world.xy / CLOUD_REPEAT;
    place = 3.0 * (look.cloud_origin + place + (place.x + place.y) * 0.3660254);
    float bank = textureLod(cloud_noise, place, max(log2(distance / view.focal / 8.0), 1.0)).x;
    float banks = mix(1.0, 2.4 * smoothstep(0.3, 0.75, bank), densities.y / (densities.x + densities.y + 1e-20));
    return 1.0 - exp(-look.mist * banks * mean * distance);
}
