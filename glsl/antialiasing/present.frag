// The history as the finished picture, with the sharpness that its filter took given back.
#version 460
#include "../lib/noise.glsl"
#include "present_set.glsl"

layout(location = 0) out vec4 color;

void main() {
    vec3 own = texelFetch(history, ivec2(gl_FragCoord.xy), 0).rgb;
    // Each of two bilinear reads is the mean of four pixels, and together they surround this one.
    vec2 texel = 1.0 / textureSize(history, 0);
    vec3 around = 0.5 * textureLod(history, (gl_FragCoord.xy - 0.5) * texel, 0.0).rgb
        + 0.5 * textureLod(history, (gl_FragCoord.xy + 0.5) * texel, 0.0).rgb;
    vec3 light = own + clamp(2.0 * present.sharpening * (own - around), -0.25 * own, 0.25 * own);
    // Averaging has taken out the noise that hides the bands in a smooth sky.
    float noise = float(hash(uvec2(gl_FragCoord.xy), 1u) >> 24) / 255.0 - 0.5;
    color = vec4(light + sqrt(light) * noise * present.dither, 1.0);
}
