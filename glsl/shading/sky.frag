// The classic style's sky: gradient, stars, sun and clouds.
// variants: EDITS
#version 460
#include "air.glsl"
#include "holes.glsl"
#include "stars.glsl"

layout(early_fragment_tests) in;

layout(location = 0) out vec4 color;

// Two layers drift apart, so that the clouds change shape as they go.
vec3 with_clouds(vec3 sky, vec3 direction, float most_cover) {
    float nearness = 1.0 / (direction.z + 0.12);
    vec2 ceiling = skewed(direction.xy * nearness);
    float drift = lights.cloud_drift;
    float density = 0.72 * textureLod(cloud_noise, ceiling * 0.075 + drift * vec2(2.0, 1.0), 0.0).x;
    // The finer layer is hardly ever more than 0.9.
    if (density + 0.28 * 0.9 < 0.53) return sky;
    float lod = log2(0.19 * 512.0 * nearness * nearness / view.focal);
    density += 0.28 * min(textureLod(cloud_noise, ceiling.yx * 0.19 + drift * vec2(1.0, 7.0), lod).x, 0.9);
    vec3 lit = 0.5 * lights.key_color + 0.6 * lights.ambient + 0.25 * horizon_color(direction);
    vec3 cloud = lit * mix(vec3(0.95), vec3(0.66, 0.69, 0.76), fade_in(0.64, 0.86, density));
    return mix(sky, cloud, fade_in(0.53, 0.72, density) * most_cover);
}

void main() {
    vec3 direction = normalize(pixel_ray(gl_FragCoord.xy));
    vec3 sky = sky_gradient(direction);
    // Nothing is drawn in the haze, where ground beyond the view distance would hide it.
    float above_haze = fade_in(0.03, 0.2, direction.z);

    if (lights.daylight < 0.5) sky += stars(direction) * above_haze * (1.0 - 2.0 * lights.daylight);

    vec3 to_key = direction - lights.key_direction;
    float angle_squared = dot(to_key, to_key);
    float disc = fade_out(0.00013, 0.00019, angle_squared);
    float glow = 0.0012 / (angle_squared + 0.0025);
    sky += lights.key_color * (8.0 * disc + glow) * fade_in(0.0, 0.04, direction.z);

    color = vec4(above_haze > 0.0 ? with_clouds(sky, direction, 0.95 * above_haze) : sky, 1.0);
    if (goes_down_a_hole(direction)) color.rgb = vec3(0.0);
}
