// Turns a tile's samples, from any source, into its place in the two atlases.
#version 460
#include "job.glsl"

layout(binding = BINDING_TILE_SAMPLES) readonly buffer SampleBlock { TileSample samples[]; };
layout(binding = BINDING_HEIGHTS_OUT, rg32f) writeonly uniform image2D height_atlas;
layout(binding = BINDING_SURFACE_OUT, rgba16f) writeonly uniform image2D surface_atlas;

float height_at(ivec2 texel) {
    return samples[sample_index(texel)].height;
}

// The surface of the next lattice up from the coarsest that holds this vertex: where it morphs to.
float coarser_height(TileJob job, ivec2 texel) {
    ivec2 odd = texel & (1 << findLSB(texel.x | texel.y | 2 * TILE_CELLS)) & (2 * TILE_CELLS - 1);
    ivec2 low = texel - odd, high = texel + odd;
    // Cells are cut short at the edge of a grid.
    ivec2 start = min(sample_point(job, low), frame.lattice_max);
    ivec2 span = min(sample_point(job, high), frame.lattice_max) - start;
    precise vec2 t = vec2(min(sample_point(job, texel), frame.lattice_max) - start) / vec2(max(span, 1));
    precise vec2 rows = vec2(height_at(low), height_at(ivec2(low.x, high.y))) * (1.0 - t.x)
        + vec2(height_at(ivec2(high.x, low.y)), height_at(high)) * t.x;
    precise float height = rows.x * (1.0 - t.y) + rows.y * t.y;
    return height;
}

float style_sum(TileJob job, ivec2 texel, int first, int count) {
    vec2 spacing = sample_spacing(job);
    float sum = 0.0;
    for (int index = first; index < first + count; index++) {
        Octave octave = frame.octaves[index];
        float weight = octave.amplitude * octave_visibility(octave, max(spacing.x, spacing.y));
        if (weight == 0.0) break;
        sum += weight * octave_on_lattice(octave, sample_point(job, texel), octave_seed(index)).x;
    }
    return sum;
}

void main() {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(texel, ivec2(TILE_TEXELS)))) return;
    TileJob job = jobs[gl_WorkGroupID.z];

    vec2 slope = unpackHalf2x16(samples[sample_index(texel)].slope);
    if (frame.numeric_normals != 0) {
        const ivec2 EAST = ivec2(1, 0), NORTH = ivec2(0, 1);
        slope = vec2(height_at(texel + EAST) - height_at(texel - EAST), height_at(texel + NORTH) - height_at(texel - NORTH))
            / (2.0 * sample_spacing(job));
    }
    imageStore(surface_atlas, job.slot * TILE_TEXELS + texel, vec4(slope,
        style_sum(job, texel, FIRST_TINT_OCTAVE, TINT_OCTAVES), style_sum(job, texel, FIRST_ROCK_OCTAVE, ROCK_OCTAVES)));

    if (((texel.x | texel.y) & 1) == 0) {
        float height = height_at(texel);
        imageStore(height_atlas, job.slot * TILE_HEIGHTS + texel / 2, vec4(height, height - coarser_height(job, texel), 0, 0));
    }
}
