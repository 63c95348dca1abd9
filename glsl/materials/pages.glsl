// The ground as the virtual texture holds it.
#include "ground.glsl"
#include "page_lookup.glsl"

Ground paged_ground(Spot spot, int level) {
    vec2 uv = find_page(spot, level);
    if (uv.x < 0.0) return Ground(vec3(0.11, 0.12, 0.04), 0.85, vec2(0.0), 0.5, 0.0);
    vec4 color = textureLod(page_colors, uv, 0.0), shape = textureLod(page_shapes, uv, 0.0);
    vec2 lean = (shape.xy - 128.0 / 255.0) * 2.0;
    return Ground(color.rgb * color.rgb, color.a, lean * inversesqrt(max(1.0 - dot(lean, lean), 0.02)), shape.z, 2.0 * shape.w - 1.0);
}
