// Mist that lies in the valleys. It thins out upward, and so has a closed form along a ray.
#include "../natural/look.glsl"

// At two heights: its density against that at its own height (xy), and the integral of that from above (zw). A little
// further down it grows no denser.
vec4 mist_densities(vec2 heights) {
    vec2 under = (look.mist_height - heights) / look.mist_depth;
    vec2 densities = exp(min(under, 0.6));
    return vec4(densities, densities * (1.0 + max(under - 0.6, 0.0)));
}

// It lies in banks, around a mean of one. From afar only the largest show, or their repeat would.
float mist_banks(vec2 world, float distance) {
    vec2 skewed_world = world + (world.x + world.y) * 0.3660254;
    float far = smoothstep(8e3, 40e3, distance);
    float small = textureLod(cloud_noise, 3.0 * (look.cloud_origin + skewed_world / CLOUD_REPEAT), 2.0).x;
    float large = 0.5;
    if (far > 0.0) large = textureLod(cloud_noise, 2.0 * (look.front_origin + skewed_world / FRONT_REPEAT), 0.0).x;
    return 2.2 * smoothstep(0.35, 0.72, mix(small, large, far));
}

// The share of the light from `world` that it stops.
float mist_cover(vec3 world, float distance) {
    vec4 ends = mist_densities(view.eye_height + vec2(0.0, world.z));
    float climb = world.z / look.mist_depth;
    float mean = abs(climb) < 0.05 ? ends.x : (ends.z - ends.w) / climb;
    // Banks show only to an eye that is over them.
    float banks = mix(1.0, mist_banks(world.xy, distance), max(ends.y - ends.x, 0.0) / (ends.y + 1e-20));
    return 1.0 - exp(-look.mist * banks * mean * distance);
}
