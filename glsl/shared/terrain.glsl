// The terrain's constants, counted from an origin on the lattice.

struct TerrainUniforms {
    // Metres per lattice unit.
    vec2 unit;
    // The low 32 bits of the origin's lattice coordinates.
    uvec2 origin_bits;
    // The ground's extent on the lattice.
    ivec2 lattice_min;
    ivec2 lattice_max;
    // The heights that the colour zones span.
    vec2 zone_range;
    // The heights that hold the whole terrain.
    vec2 height_range;

    // The level of the coarsest tiles.
    int top_level;
    // A grid's samples are cells of this level.
    int source_level;
    uint cubic;
    uint numeric_normals;

    // Zero for a grid.
    int noise_octaves;
    // Zero for any other terrain.
    float flow_height;
    float flow_ridges;
    uint seed;

    // Tiles count their heights from here.
    float datum;
    uint ranges_seed;
    vec2 more_padding;
    Octave octaves[ALL_OCTAVES];
};
