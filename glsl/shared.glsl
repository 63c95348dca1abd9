// Every constant and struct that Rust and GLSL share, declared once. The build script turns this
// file into the Rust module `layout`, so keep to one declaration a line and pad by hand.
//
// Positions on the GPU are metres from the camera ("world" in names) or whole lattice units from
// the frame's origin, the lattice point under the camera. A cell of level L is 2^L units wide.

const uint BINDING_FRAME = 0;
const uint BINDING_PATCHES = 1;
const uint BINDING_PAGES = 2;
const uint BINDING_TILE_JOBS = 3;
const uint BINDING_TILE_SAMPLES = 4;
const uint BINDING_TILE_CELLS = 5;
const uint BINDING_HEIGHTS = 6;
const uint BINDING_SURFACE = 7;
const uint BINDING_HEIGHTS_OUT = 8;
const uint BINDING_SURFACE_OUT = 9;
const uint BINDING_DEPTH = 10;
const uint BINDING_WIRE = 11;
const uint BINDING_CLOUDS = 12;
const uint BINDING_GRID = 13;
const uint BINDING_CAPTURE = 14;
const uint BINDING_ERRORS = 15;
const uint BINDING_ERRORS_OUT = 16;
const uint BINDING_INDICES = 17;
const uint BINDING_DIAMONDS = 18;
const uint BINDING_BISECTION = 19;
const uint BINDING_BOXES = 20;
const uint BINDING_AIR = 21;
const uint BINDING_AIR_OUT = 22;
const uint BINDING_LAYER_COLORS = 23;
const uint BINDING_LAYER_SHAPES = 24;
const uint BINDING_PAGE_COLORS = 25;
const uint BINDING_PAGE_COLORS_OUT = 26;
const uint BINDING_PAGE_SHAPES = 27;
const uint BINDING_PAGE_SHAPES_OUT = 28;
const uint BINDING_HORIZONS = 29;
const uint BINDING_HORIZONS_OUT = 30;
const uint BINDING_ALIASED = 31;
const uint BINDING_BAKES = 32;
const uint BINDING_MATERIAL_TABLE = 33;
const uint BINDING_PAGE_REQUESTS = 34;
const uint BINDING_LAYER_FACTS = 35;
const uint BINDING_RULES = 36;
const uint BINDING_SPLATS = 37;
const uint BINDING_DRAPE = 38;
const uint BINDING_OVERLAYS = 39;
const uint BINDING_PLANT_SHADOWS = 40;
const uint BINDING_MODEL_TEXTURES = 41;
const uint BINDING_IMPOSTORS = 42;
const uint BINDING_PLANTS = 43;
const uint BINDING_PLOTS = 44;
const uint BINDING_SPECIES = 45;
const uint BINDING_MODEL_VERTICES = 46;
const uint BINDING_SIGHTINGS = 47;
const uint BINDING_PLANT_DRAWS = 48;
const uint BINDING_TUFTS = 49;
const uint BINDING_PLACEMENT_JOBS = 50;
const uint BINDING_PLACEMENT_STEPS = 51;
const uint BINDING_PLACEMENT_WORDS = 52;
const uint BINDING_PATTERN = 53;
const uint BINDING_FIELDS = 54;
const uint BINDING_BINS = 55;
const uint BINDING_PLACED = 56;
const uint BINDING_PLANT_COUNTS = 57;
const uint BINDING_TILE_EDITS = 58;
const uint BINDING_OPENINGS = 59;
const uint BINDING_SPRINGS = 60;
const uint BINDING_VOXEL_VERTICES = 61;
const uint BINDING_OBJECTS = 62;
const uint BINDING_OBJECT_VERTICES = 63;
const uint BINDING_OBJECT_TEXTURES = 64;

// Metres. Depth is NEAR / distance along the view axis: reversed, with no far plane.
const float NEAR = 0.001;

// Along one side of a tile: its cells, their corners, and its lighting texels (two to a cell).
const int TILE_CELLS = 64;
const int TILE_HEIGHTS = 65;
const int TILE_TEXELS = 129;
// The same with an apron of one cell all round: the cells, and their samples at every half cell.
const int APRON_CELLS = 66;
const int APRON_SAMPLES = 133;

// The page table holds PAGE_SIDE x PAGE_SIDE tiles per level, wrapping around.
const int PAGE_SIDE = 32;
const int PAGE_LEVELS = 25;
const uint PAGE_IN_USE = 0x40000000;
// The tile's horizons are baked.
const uint PAGE_LIT = 0x80000000;

// Levels of detail are fixed-point numbers, so that neighbours agree on them exactly.
const int LEVEL_ONE = 256;
// A patch may be drawn up to this many levels coarser than its own cells.
const int COARSER_LEVELS = 3;

const int LOD_ERROR = 0;
const int LOD_EDGE = 1;
const int LOD_DISTANCE = 2;

const int SHOW_LEVEL = 1;
const int SHOW_PATCH = 2;
const int SHOW_TRIANGLE_SIZE = 3;
const int SHOW_ERROR = 4;
const int SHOW_NORMALS = 5;
const int SHOW_HEIGHT = 6;
const int SHOW_CONTOURS = 7;

const int MESHLET_CELLS = 8;
const int PATCHES_PER_TASK = 32;

const uint NO_DIAMOND = 0xffffffff;
const uint BISECTION_GROUP = 64;
const uint TILE_REQUESTS = 128;

const uint WITH_SHADOWS = 1;
const uint WITH_CLOUDS = 2;
const uint WITH_DETAIL = 4;
const uint WITH_PARALLAX = 8;
const uint WITH_TONE_MAP = 16;
const uint WITH_PAGES_SHOWN = 32;
const uint WITH_DISPLACEMENT = 64;
const uint WITH_WATER = 128;
const uint WITH_DRAPE = 256;

const int BLEND_HEIGHT = 0;
const int BLEND_LINEAR = 1;
const int BLEND_HIGHEST = 2;

const int AIR_TABLE_SIDE = 256;
// Users' images may double it.
const int LAYER_SIDE = 512;
// After the built-in materials come two layers of shape alone, and then the users' own.
const int RELIEF_LAYER = 8;
const int SWELL_LAYER = 9;
// The steepest gradient that a layer's texture can hold.
const float STEEPEST_TEXEL = 2.5;
// Metres from the lowest to the highest that the layers can displace the ground.
const float BUMP_METRES = 0.3;
const int MOST_SPLATS = 8;
// Metres. Every layer's repeat divides the first.
const float MATERIAL_PERIOD = 4096.0;
const float CLOUD_REPEAT = 42000.0;
// Pages, and tiles' horizons, in one frame.
const uint MOST_BAKES = 48;
// One pixel in a square of this side asks for its page.
const uint REQUEST_STRIDE = 4;

// What a rule's curves run over, in the order of Rules.curves.
const int BY_SLOPE = 0;
const int BY_HEIGHT = 1;
const int BY_ALTITUDE = 2;
const int BY_ABOVE_WATER = 3;
const int BY_WATER_DISTANCE = 4;
const int BY_CURVATURE = 5;
const int BY_NOISE = 6;
const int CURVES = 7;
// A rule's noise is laid over points this many to a metre.
const float NOISE_POINTS = 16.0;

// Where each fractal sum lies in Frame.octaves.
const int MAX_FLOW_OCTAVES = 16;
const int FIRST_TINT_OCTAVE = 16;
const int TINT_OCTAVES = 6;
const int FIRST_ROCK_OCTAVE = 22;
const int ROCK_OCTAVES = 7;
const int ALL_OCTAVES = 29;

// Flow's damping: the sum is raised by the bias, then scaled by a smoothstep that climbs from
// FLOW_PLAINS at zero to one at FLOW_MOUNTAINS.
const float FLOW_BIAS = 0.4;
const float FLOW_PLAINS = 0.0625;
const float FLOW_MOUNTAINS = 1.75;
// A ridged octave is LIFT - FOLD * sqrt(noise^2 + ROUNDING^2), which stays within -1 to 1. It bends up to
// BEND times as sharply as a plain one.
const float RIDGE_LIFT = 0.75;
const float RIDGE_FOLD = 1.7;
const float RIDGE_ROUNDING = 0.1;
const float RIDGE_BEND = 3.5;

// One octave of noise, laid over the lattice.
struct Octave {
    // Skewed noise coordinates of the frame's origin in 32.32 fixed point: fractions, then cells.
    uvec4 origin;
    // What one lattice unit east (xy) and north (zw) adds to them, in units of 2^-32.
    ivec4 steps;
    // The same per metre, in cells.
    vec4 skew;
    // Cosine and sine of the angle through which the gradients have turned.
    vec2 turn;
    float amplitude;
    float cells_per_metre;
};

// The view that sets levels and culls. It differs from the camera while frozen.
struct LodView {
    // Inward normals of the frustum's planes, all through the eye. Zero when culling is off.
    vec4 sides[5];
    vec3 forward;
    float focal;
    vec2 heading;
    // Cosine of the angle from the view axis to a corner of the screen.
    float corner_cosine;
    // The most that any pixel's direction magnifies a vertical metre.
    float most_lean;
    int mode;
    // Pixels of error, pixels of edge, or cell size over distance, by mode.
    float threshold;
    // Past the threshold, the next level fades in at this rate. Vast without geomorphing.
    float morph_rate;
    // The tangent of the furthest that any pixel looks to the side of the heading, on the map.
    float widest_bearing;
    vec2 padding;
    // Metres by which a vertex may be displaced, up or down.
    float bump_height;
    // The least that a vertical metre is taken to be magnified, even straight below.
    float least_lean;
};

// A leaf of the quadtree.
struct Patch {
    // The box around the patch and its apron, from the LOD view's eye.
    vec3 centre;
    int level;
    vec3 half_size;
    // The coarsest fixed-point level at which it may be drawn.
    int coarsest;
    // Metres of vertical error when only every second, fourth or eighth vertex is drawn.
    vec3 errors;
    // Set just after its parent has split.
    uint newborn;
    // West, south, east, north: the patch of this size or larger there, or -1.
    ivec4 neighbours;
    // The south-west corner, on the lattice and in the height atlas.
    ivec2 corner;
    ivec2 texel;
};

// An instance of cdlod's grid: a node, or one quadrant of it.
struct GridPiece {
    // The south-west corner, on the lattice and in the height atlas.
    ivec2 corner;
    ivec2 texel;
    int level;
    int cells;
    // Metres from the LOD view's eye, and how much of the morph each further metre brings.
    float morph_start;
    float morph_rate;
    // Without morphing, a bit for each of west, south, east and north that must snap.
    uint coarser_sides;
    uint padding;
};

// A draw of tin's: a chunk, or the seam around one.
struct ChunkDraw {
    ivec2 corner;
    vec2 span;
    uvec2 indices;
};

// A vertex of bintree, and the four triangles around it.
struct Diamond {
    // From the root's south-west corner.
    ivec2 point;
    // The lowest and highest ground under the triangles.
    vec2 range;
    // In metres. Negative for a triangle that lies off the ground.
    vec4 errors;
    // Anticlockwise. The first and the third are its parents.
    uvec4 corners;
    uvec4 children;
    float height;
    // Which child it is of either parent: two bits each.
    uint slots;
    // A bit for each child that this diamond's error asks for, and for each that a neighbour needs.
    uint wanted;
    uint forced;
};

struct DrawArguments {
    uint count;
    uint instances;
    uint first;
    // Indexed or not, the rest is zero.
    uint zeros[2];
};

// The counters of bintree's passes, which double as their indirect arguments.
struct Bisection {
    uvec3 live_groups;
    uint live;
    uvec3 list_groups;
    uint vacant;
    // The triangles inside the frustum, from the start of the indices, and those at its sides, from the end.
    DrawArguments draws[2];
    uint vacancies_wanted;
    // In the current step.
    uint splits;
    uint merges;
    uint wishes_changed;
    // For the CPU, after a step: the diamonds, those made or merged, and those that found no place.
    uint size;
    uint changes;
    uint refused;
    uint padding[3];
};

// A tile, counted from bintree's root. Level 0 marks an empty entry.
struct TileEntry {
    ivec2 index;
    int level;
    // Column and row in the atlases, 16 bits each.
    int slot;
};

struct NodeBox {
    // From the LOD view's eye.
    vec3 centre;
    int level;
    vec3 half_size;
    int padding;
};

struct TileJob {
    ivec2 corner;
    // Column and row in the atlases.
    ivec2 slot;
    int level;
    uint edited;
};

// In place of a slope.
const uint NOT_EDITED = 0xffffffff;

struct TileSample {
    float height;
    // Two half floats, filtered to the sample spacing.
    uint slope;
    // Flow's fractal sum before damping. At a cell's middle, that cell's error then takes its place.
    float measure;
};

struct CellBounds {
    // At its south-west corner.
    float height;
    float low;
    float high;
    // The furthest that the true surface lies above or below the cell's two triangles.
    float error;
    // The vertical gap between its two diagonals, at the middle.
    float twist;
};

struct Light {
    vec3 sun_direction;
    // 0 at night, 1 by day.
    float daylight;
    // The sun or, at night, the moon.
    vec3 key_direction;
    // 1 while the sun is on the horizon.
    float twilight;
    vec3 key_color;
    float star_turn;
    vec3 ambient;
    float cloud_drift;
};

// A page of the virtual texture, or a tile's horizons.
struct Bake {
    ivec2 corner;
    ivec2 slot;
    // The corner, wrapped to MATERIAL_PERIOD.
    vec2 metres;
    int level;
    // Whether a page has an overlay.
    uint overlaid;
};

// Up to eight straight pieces: where each starts, one over its length, and how far it rises.
struct Curve {
    vec4 starts[2];
    vec4 rates[2];
    vec4 rises[2];
    vec3 padding;
    float first;
};

// How much of a layer or of a plant there is: the product of the curves that are used, and the density.
struct Rules {
    Curve curves[CURVES];
    uint used;
    float density;
    // Log2 of the largest noise cell, in points.
    int noise_shift;
    uint seed;
    uvec3 padding;
    // The layer that it lays.
    int layer;
};

struct LayerFacts {
    vec3 mean_color;
    // Metres.
    float repeat;
    // The share of BUMP_METRES that its heights span.
    float bumps;
    // How strongly it takes the relief, and how thickly blades of grass grow on it.
    float ruggedness;
    float grass;
    float mean_roughness;
};

// A shadow map of the plants. The rows take a position to clip space.
struct Cascade {
    vec4 rows[3];
};

const int CASCADES = 3;
const int PLANT_SHADOW_SIDE = 1024;

struct Natural {
    // The camera's place, wrapped to MATERIAL_PERIOD.
    vec3 material_origin;
    uint features;
    // The same in the clouds' texture.
    vec2 cloud_origin;
    float cloud_height;
    float cloud_threshold;

    float water_level;
    float water_deepening;
    float exposure;
    // How much of the way from lowland to summit the terrain's own range counts for.
    float alpine;

    int blend;
    float blend_depth;
    // Levels of tiles.
    int curvature_level;
    int finest_shadow;

    vec2 page_texel;
    int finest_page;
    // A footprint of f metres reads the pages of level log2(f * pages_per_metre).
    float pages_per_metre;
    vec2 shadow_bearing;
    // Where the wrapped places start, in the rules' noise.
    uvec2 noise_origin;

    // Log2 of the layers' side over LAYER_SIDE.
    float layer_lod;
    int layer_rules;
    int splats;
    // Of animation, wrapped to a whole number of turns of every wind.
    float seconds;
    // For each of two forests: its rules' index, and how many trees' rules follow that.
    ivec4 forests;
    // A plant this many pixels large has gone, turns into a mesh, and into the finer mesh.
    vec3 plant_pixels;
    float plant_focal;
    // Metres from the eye out to which each cascade holds.
    vec3 cascade_reaches;
    // Metres out to which every tuft grows.
    float grass_thickness;
    Cascade cascades[CASCADES];
    // For each splat map and then the drape: its south-west corner from the camera, and one over its size.
    vec4 map_places[9];
    // The layer that each channel weighs, or -1.
    ivec4 splat_layers[MOST_SPLATS];
};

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

#include "shared_plants.glsl"
#include "shared_edits.glsl"
