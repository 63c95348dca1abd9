// Lays the samples that the CPU has edited over the source's.
#version 460
#include "job.glsl"

layout(binding = BINDING_TILE_SAMPLES) buffer SampleBlock { TileSample samples[]; };
layout(binding = BINDING_TILE_EDITS) readonly buffer EditBlock { TileSample edits[]; };

void main() {
    if (jobs[gl_WorkGroupID.z].edited == 0 || any(greaterThanEqual(gl_GlobalInvocationID.xy, uvec2(APRON_SAMPLES)))) return;
    uint index = sample_index(ivec2(gl_GlobalInvocationID.xy) - 2);
    TileSample edit = edits[index], source = samples[index];
    if (edit.slope != NOT_EDITED) source = TileSample(edit.height, edit.slope, source.measure);
    source.measure += edit.measure;
    samples[index] = source;
}
