// Under the heightfield there is nothing to draw, so a hole is black where the sky would show through it.
#include "../common/edits.glsl"
#ifdef EDITS
#include "cached_surface.glsl"
#endif

// For a ray that has met nothing: whether it leaves a hole's cylinder under the rim.
bool goes_down_a_hole(vec3 direction) {
#ifdef EDITS
    float horizontal = max(length(direction.xy), 1e-6);
    for (uint index = 0; index < edits.opening_count; index++) {
        Opening hole = openings[index];
        // On the map: how far along the ray it passes the axis, and how far to the side.
        float nearest = dot(hole.start.xy, direction.xy) / horizontal;
        float aside = distance(hole.start.xy, direction.xy / horizontal * nearest);
        if (hole.members > 0) {
            float reach = hole.radius + hole.widest;
            if (aside >= reach || nearest < -reach) index += hole.members;
            continue;
        }
        if (hole.daylight >= 0.0 || aside >= hole.radius) continue;
        float leaves = (nearest + sqrt(hole.radius * hole.radius - aside * aside)) / horizontal;
        vec3 point = direction * leaves;
        float to_rim = length(vec3(point.xy, hole.start.z));
        if (leaves > 0.0 && point.z + view.eye_height < cached_height(point, to_rim)) return true;
    }
#endif
    return false;
}
