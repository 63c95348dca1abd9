// Every constant and struct that Rust and GLSL share, declared once. The build script turns this
// file and its parts into the Rust module `layout`, so keep to one declaration a line and pad by hand.
//
// Positions on the GPU are metres from the camera ("world" in names) or whole lattice units from
// the frame's origin, the lattice point under the camera. A cell of level L is 2^L units wide.

#include "shared/bindings.glsl"
#include "shared/geometry.glsl"
#include "shared/look.glsl"
#include "shared/plants.glsl"
#include "shared/edits.glsl"

struct Frame {
    mat4 clip_from_world;
    // The ray through pixel p is ray_corner + p.x * ray_right + p.y * ray_down.
    vec3 ray_corner;
    float eye_height;
    vec3 ray_right;
    float focal;
    vec3 ray_down;
    // Where the ground ends in haze; 0 if it has an edge of its own.
    float view_distance;

    vec2 viewport;
    // Metres per lattice unit.
    vec2 unit;
    // Metres from the camera to the origin.
    vec2 origin_offset;
    // The low 32 bits of the origin's lattice coordinates.
    uvec2 origin_bits;
    // The ground's extent on the lattice.
    ivec2 lattice_min;
    ivec2 lattice_max;

    int patch_cells;
    uint patch_count;
    int finest_page_level;
    int top_level;
    // Lighting reads the tiles of level log2(distance * page_scale).
    float page_scale;
    float haze_distance;
    vec2 surface_texel;

    // The heights that the colour zones span.
    vec2 zone_range;
    // The heights that hold the whole terrain.
    vec2 height_range;

    int flow_octaves;
    float flow_height;
    uint seed;
    uint numeric_normals;

    // Classic's grid: metres per patch, and the corner nearest the camera in metres and by index.
    vec2 classic_patch_size;
    vec2 classic_anchor;
    ivec2 classic_anchor_index;
    int classic_patches;
    // The file's samples are cells of this level.
    int source_level;
    // The frozen view's eye, from the camera.
    vec3 lod_eye;
    uint cubic;

    // 0 to stop the pipeline once the levels are set, else 1.
    int amplify;
    int show;
    // For the inspection views.
    uint wireframe;
    uint has_tiles;
    float error_bound;
    float contour_interval;
    // Per unit of clip space, the steps that vertices are rounded to; 0 leaves that to the driver.
    vec2 subpixels;

    // Bintree's root: its south-west corner, and log2 of half its side.
    ivec2 root_corner;
    int root_level;
    uint pool_size;
    uvec2 padding;
    uint directory_size;
    float flow_ridges;

    // From bintree's root: around all edited heights, and around those that its diamonds must measure again.
    ivec4 edited_box;
    ivec4 stale_box;
    // The south-west corner of the field of springs, from the camera, and whether they move.
    vec2 spring_corner;
    uint springy;
    uint openings;

    LodView lod;
    Light light;
    Natural natural;
    Octave octaves[ALL_OCTAVES];
};
