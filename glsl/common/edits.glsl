// The edits that are not in the tiles: the springs, and the openings. Only a shader's EDITS variant has them, so
// ground without any pays nothing.
#include "view.glsl"

#ifdef EDITS
#include "ground_set.glsl"

// The slope, then the height. It depends on the place alone, so shared vertices stay together.
vec3 spring_offset(vec2 world) {
    precise vec2 place = (world - edits.spring_corner) / SPRING_SPACING;
    precise vec2 t = fract(place);
    if (edits.springy == 0 || min(place.x, place.y) < 0.0 || max(place.x, place.y) >= SPRING_SIDE - 1) return vec3(0.0);

    // Bilinear between the four springs around it: south-west, south-east, north-west, north-east.
    int first = int(place.y) * SPRING_SIDE + int(place.x);
    vec4 h = vec4(
        springs[first].offset, springs[first + 1].offset,
        springs[first + SPRING_SIDE].offset, springs[first + SPRING_SIDE + 1].offset);
    precise float twist = (h.x - h.y) + (h.w - h.z);
    precise float height = h.x + t.x * (h.y - h.x) + t.y * (h.z - h.x + t.x * twist);
    vec2 slope = (h.yz - h.x + t.yx * twist) / SPRING_SPACING;
    return vec3(slope, height);
}

// To the point, from the nearest point of the opening's axis.
vec3 from_axis(Opening opening, vec3 world) {
    vec3 offset = world - opening.start;
    float along = dot(offset, opening.step) / max(dot(opening.step, opening.step), 1e-9);
    return offset - opening.step * clamp(along, 0.0, 1.0);
}

// From `index` on, the first opening that is no group and may be near a place: within `metres` and so many of its
// `radii` of it. Past the last, it returns their count.
uint next_opening(uint index, vec2 place, float metres, float radii) {
    while (index < edits.opening_count && openings[index].members > 0) {
        Opening group = openings[index];
        bool is_near = distance(place, group.start.xy) < group.radius + metres + radii * group.widest;
        index += is_near ? 1 : 1 + group.members;
    }
    return index;
}

// Metres; negative where the ground is cut away. As a clip distance, it drops those triangles before the
// rasteriser, and no fragment is ever discarded.
float outside_openings(vec3 world) {
    bool are_grouped = edits.opening_count > 0 && openings[0].members > 0;
    // No triangle that a rim cuts is this large, so a group that is further away can be passed over.
    float least = are_grouped ? 2.0 * openings[0].widest + 0.1 * length(world) : 1e9;
    for (uint index = 0; (index = next_opening(index, world.xy, least, CAVE_CUT)) < edits.opening_count; index++) {
        Opening opening = openings[index];
        vec3 offset = from_axis(opening, world);
        // A hole is an upright cylinder, and a piece of a cave is a capsule.
        bool is_hole = opening.daylight < 0.0;
        float outside = is_hole ? length(offset.xy) - opening.radius : length(offset) - CAVE_CUT * opening.radius;
        least = min(least, outside);
    }
    return least;
}
#else
vec3 spring_offset(vec2 world) {
    return vec3(0.0);
}
#endif
