// Spreads what march.comp found for blocks of pixels over the pixels.
#include "../natural/look.glsl"
#include "../shading/shading_set.glsl"

// A block whose ray ended at another depth counts for little, or the sky's clouds would spill over a ridge.
vec4 marched_clouds(ivec2 pixel, float depth) {
    vec2 blocks = textureSize(cloud_image, 0);
    vec2 among = vec2(pixel - look.cloud_offset) / look.cloud_stride;
    vec4 smooth_clouds = textureLod(cloud_image, (among + 0.5) / blocks, 0.0);
    if (smooth_clouds.a >= 0.0) return smooth_clouds;
    vec2 t = fract(among);
    vec4 sum = vec4(0.0);
    float weights = 0.0;
    for (int corner = 0; corner < 4; corner++) {
        ivec2 step = ivec2(corner & 1, corner >> 1);
        ivec2 block = clamp(ivec2(floor(among)) + step, ivec2(0), ivec2(blocks) - 1);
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
