// Adds the scene's samples around a pixel to what earlier frames saw of the same point (after Karis, 2014). History
// that no longer resembles those samples is pulled toward them (Salvi, 2016), so nothing leaves a ghost.
// THOROUGH reads fifteen texels where seven will nearly do.
// variants: THOROUGH
#version 460
#include "../common/view.glsl"
#include "accumulate_set.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

// The middle, its four sides, and then the corners.
const ivec2 AROUND[] = ivec2[](
    ivec2(0), ivec2(-1, 0), ivec2(1, 0), ivec2(0, -1), ivec2(0, 1), ivec2(-1), ivec2(1), ivec2(-1, 1), ivec2(1, -1));

#ifdef THOROUGH
const int SAMPLES = 9;

// Catmull and Rom's filter, less its corners, in five bilinear reads. One such read would blur a slow pan.
vec4 sharp_history(vec2 pixel, vec2 size, vec3 colors[SAMPLES]) {
    vec2 middle = floor(pixel - 0.5) + 0.5;
    vec2 t = pixel - middle;
    vec2 before = -0.5 * t * (1.0 - t) * (1.0 - t);
    vec2 after = -0.5 * t * t * (1.0 - t);
    vec2 inner = 1.0 - before - after;
    vec2 at = (middle + t * (0.5 + t * (2.0 - 1.5 * t)) / inner) / size;
    vec2 low = (middle - 1.0) / size;
    vec2 high = (middle + 2.0) / size;
    vec4 arms = vec4(before.x, after.x, before.y, after.y) * inner.yyxx;
    vec4 sum = inner.x * inner.y * textureLod(history, at, 0.0)
        + arms.x * textureLod(history, vec2(low.x, at.y), 0.0)
        + arms.y * textureLod(history, vec2(high.x, at.y), 0.0)
        + arms.z * textureLod(history, vec2(at.x, low.y), 0.0)
        + arms.w * textureLod(history, vec2(at.x, high.y), 0.0);
    return max(sum / (inner.x * inner.y + dot(arms, vec4(1.0))), 0.0);
}
#else
const int SAMPLES = 5;

// One bilinear read, with some of what that blurs away taken from the scene's own `colors` (after Jimenez, 2016).
vec4 sharp_history(vec2 pixel, vec2 size, vec3 colors[SAMPLES]) {
    vec2 t = fract(pixel - 0.5);
    vec2 blur = 0.08 * t * (1.0 - t);
    vec3 lost = blur.x * (2.0 * colors[0] - colors[1] - colors[2]) + blur.y * (2.0 * colors[0] - colors[3] - colors[4]);
    return max(textureLod(history, pixel / size, 0.0) + vec4(lost, 0.0), 0.0);
}
#endif

// An edge moves with the nearer of its two sides.
float nearest_depth(vec2 in_scene) {
    vec4 depths = textureGather(depth_image, in_scene / view.viewport);
    return max(max(depths.x, depths.y), max(depths.z, depths.w));
}

// Where a point of the scene was in the last picture.
vec2 last_pixel(vec2 in_scene, float depth, vec2 size) {
    vec4 clip = temporal.last_clip_from_world * vec4(pixel_ray(in_scene), depth / view.near);
    return clip.w > 0.0 ? (0.5 * clip.xy / clip.w + 0.5) * size : vec2(-1.0);
}

vec3 scene_at(ivec2 texel) {
    return min(texelFetch(scene, clamp(texel, ivec2(0), ivec2(view.viewport) - 1), 0).rgb, 6e4);
}

// A whole block of pixels shares one ray through the clouds, and its noise. Only the blocks around it show what else
// the pixel may be. Without them no history would last there, and the noise would never average out.
void allow_for_clouds(ivec2 texel, inout vec3 low, inout vec3 high) {
    for (int index = 1; index < AROUND.length(); index++) {
        vec3 color = scene_at(texel + temporal.cloud_stride * AROUND[index]);
        low = min(low, color);
        high = max(high, color);
    }
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    vec2 size = textureSize(history, 0);
    if (any(greaterThanEqual(pixel, ivec2(size)))) return;
    vec2 middle = vec2(pixel) + 0.5;
    vec2 in_scene = middle * temporal.scale - temporal.jitter;

    // The samples by their nearness to this pixel's middle, and their plain mean and spread.
    vec4 added = vec4(0.0);
    vec3 mean = vec3(0.0);
    vec3 mean_square = vec3(0.0);
    vec3 colors[SAMPLES];
    for (int index = 0; index < SAMPLES; index++) {
        ivec2 texel = ivec2(floor(in_scene)) + AROUND[index];
        vec3 color = scene_at(texel);
        vec2 offset = (vec2(texel) + 0.5 - in_scene) / temporal.scale;
        added += vec4(color, 1.0) * (exp2(-4.5 * dot(offset, offset)) + 1e-4);
        mean += color / SAMPLES;
        mean_square += color * color / SAMPLES;
        colors[index] = color;
    }

    vec4 before = vec4(0.0);
    if (temporal.is_still != 0) {
        if (temporal.starts_anew == 0) before = texelFetch(history, pixel, 0);
    } else {
        float depth = nearest_depth(in_scene);
        vec2 last = last_pixel(in_scene, depth, size);
        if (clamp(last, vec2(0.0), size) == last) before = sharp_history(last, size, colors);
        // The faster it moves, the more the history is blurred, and the likelier it is of something else.
        float speed = clamp(distance(last, middle) / 6.0, 0.0, 1.0);
        vec3 spread = mix(1.6, 1.0, speed) * sqrt(max(mean_square - mean * mean, 0.0));
        vec3 low = mean - spread;
        vec3 high = mean + spread;
        if (depth == 0.0 && temporal.cloud_stride > 0) allow_for_clouds(ivec2(in_scene), low, high);
        vec3 allowed = clamp(before.rgb, low, high);
        float strayed = distance(allowed, before.rgb) / (0.5 * distance(low, high) + 0.02 * length(mean) + 1e-6);
        // Foliage strays a little all the time. What strays far is of something that has gone.
        float trusted = 1.0 - smoothstep(0.15, 0.6, strayed);
        before = vec4(allowed, min(before.a, mix(15.0, 3.0, speed)) * trusted);
    }
    float weight = before.a + added.a;
    imageStore(history_out, pixel, vec4((before.rgb * before.a + added.rgb) / weight, weight));
}
