// The patches that glsl/selection has listed for a view.
#include "../shared.glsl"

struct PatchListUniforms {
    // For cdlod, by level: the metres at which vertices start to morph (x), and how much each further metre brings (y).
    vec4 morphs[TABLE_LEVELS];
    int patch_cells;
    // Those that one instance of the draw takes.
    uint patches_per_instance;
    // The view's part of `patches`, and its place in `counts`.
    uint first_patch;
    uint end_patch;
    uint view_index;
    uint padding;
    uvec2 more_padding;
};

layout(set = PASS_SET, binding = 0) uniform PatchListBlock { PatchListUniforms patch_list; };
layout(set = PASS_SET, binding = 1) readonly buffer Patches { Patch patches[]; };
layout(set = PASS_SET, binding = 2) readonly buffer Counts { Selected counts[]; };
// Of cdlod's grid.
layout(set = PASS_SET, binding = 3) readonly buffer Indices { uint indices[]; };
layout(set = PASS_SET, binding = 4) readonly buffer CachedBounds { PatchBounds cached_bounds[]; };
layout(set = PASS_SET, binding = 5) readonly buffer CachedErrors { VertexErrors cached_errors[]; };
