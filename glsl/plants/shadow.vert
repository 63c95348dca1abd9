// A plant casts the shadow of its impostor, which faces the light. An instance is a plot.
#version 460
#include "plant_shadow_set.glsl"
#include "impostor.glsl"

// A plant has gone from the picture where its extent is `least_angle` times its distance.
layout(push_constant) uniform Pushed { uint cascade; float least_angle; };

layout(location = 0) out vec2 within;
layout(location = 1) flat out vec4 picture_lod_layer;

void main() {
    PlotDraw plot = plots[gl_InstanceIndex];
    Plant plant = plants[plot.first + gl_VertexIndex / 6];
    Species kind = species[species_of(plant.attributes)];
    Cascade map = shadow_maps.cascades[cascade];
    vec3 rough = rough_position(plot, plant);
    float scale = scale_of(plant.attributes);
    // It shrinks as cull.comp shrinks the plant. Otherwise a whole plot's shadows would come at once.
    scale *= smoothstep(1.0, 1.4, kind.extent * scale / max(least_angle * length(rough), 1e-9));
    float texels = kind.extent * scale * length(map.rows[0].xyz) * (PLANT_SHADOW_SIDE / 2);
    CardCorner corner = card_corner(plant.attributes, texels > 2.0 ? scale : 0.0, map.rows[2].xyz, gl_VertexIndex % 6);
    vec4 world = vec4(on_ground(rough) + corner.offset, 1.0);
    gl_Position = vec4(dot(map.rows[0], world), dot(map.rows[1], world), dot(map.rows[2], world), 1.0);
    within = corner.within;
    picture_lod_layer = vec4(corner.picture + 0.5, clamp(log2(IMPOSTOR_SIDE / texels), 0.0, 4.0), 2 * kind.model);
}
