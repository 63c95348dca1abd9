// Spreads what march.comp found for blocks of pixels over the pixels.
#include "../lib/whole.glsl"
#include "../natural/look.glsl"
#include "../shading/shading_set.glsl"

// `place` counts in blocks. The cover is negative near an edge in the depth.
vec4 filtered_clouds(vec2 place) {
    vec2 blocks = textureSize(cloud_image, 0);
    if (!has(WITH_SOFT_CLOUDS)) return textureLod(cloud_image, place / blocks, 0.0);
    // One bilinear read would show the blocks as steps in the clouds' outlines.
    vec4 sum = vec4(0.0);
    for (int corner = 0; corner < 4; corner++) {
        vec2 offset = 0.7 * (vec2(corner & 1, corner >> 1) - 0.5);
        vec4 clouds = textureLod(cloud_image, (place + offset) / blocks, 0.0);
        if (clouds.a < 0.0) return clouds;
        sum += clouds;
    }
    return 0.25 * sum;
}

// A block whose ray ended at another depth counts for little, or the sky's clouds would spill over a ridge.
vec4 marched_clouds(ivec2 pixel, float depth) {
    vec2 blocks = textureSize(cloud_image, 0);
    vec2 among = vec2(pixel - look.cloud_offset) / look.cloud_stride;
    vec4 smooth_clouds = filtered_clouds(among + 0.5);
    if (smooth_clouds.a >= 0.0) return smooth_clouds;
    vec2 t = fract(among);
    vec4 sum = vec4(0.0);
    float weights = 0.0;
    for (int corner = 0; corner < 4; corner++) {
        ivec2 step = ivec2(corner & 1, corner >> 1);
        ivec2 block = clamp(floor_to_int(among) + step, ivec2(0), ivec2(blocks) - 1);
        float other = texelFetch(depth_image, cloud_pixel(block), 0).x;
        float unlike = abs(other - depth) / (max(other, depth) + 1e-20);
        vec2 nearness = mix(1.0 - t, t, vec2(step)) + 0.01;
        float weight = nearness.x * nearness.y / (0.003 + unlike * unlike);
        vec4 clouds = texelFetch(cloud_image, block, 0);
        if (clouds.a < 0.0) clouds.a = -clouds.a / EDGE_MARK - 1.0;
        sum += weight * clouds;
        weights += weight;
    }
    return sum / weights;
}
