// The history as the finished picture. THOROUGH gives back the sharpness that its filter took.
// variants: THOROUGH
#version 460
#include "../lib/noise.glsl"
#include "present_set.glsl"

layout(location = 0) out vec4 color;

void main() {
    vec3 light = texelFetch(history, ivec2(gl_FragCoord.xy), 0).rgb;
#ifdef THOROUGH
    // Each of two bilinear reads is the mean of four pixels, and together they surround this one.
    vec2 texel = 1.0 / textureSize(history, 0);
    vec3 around = 0.5 * textureLod(history, (gl_FragCoord.xy - 0.5) * texel, 0.0).rgb
        + 0.5 * textureLod(history, (gl_FragCoord.xy + 0.5) * texel, 0.0).rgb;
    light += clamp(2.0 * present.sharpening * (light - around), -0.25 * light, 0.25 * light);
#endif
    // Averaging has taken out the noise that hides the bands in a smooth sky.
    float noise = float(hash(uvec2(gl_FragCoord.xy), 1u) >> 24) / 255.0 - 0.5;
    color = vec4(light + sqrt(light) * noise * present.dither, 1.0);
}
