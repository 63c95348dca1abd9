// Light, materials and their rules.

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
