//! Binding a pipeline, and the draws and dispatches that run it.

use std::ops::Range;

use ash::vk;
use glam::UVec3;

use super::bindings::Pushed;
use super::{Bindings, Buffer, Commands, Pipeline};

impl Commands {
    pub fn bind(&self, pipeline: &Pipeline, bindings: &Bindings) {
        let layout = bindings.layout.pipeline_layout;
        // SAFETY: the commands are being recorded, and both objects outlive them.
        unsafe {
            self.gpu.raw.cmd_bind_pipeline(self.raw, pipeline.bind_point, pipeline.raw);
            self.gpu.raw.cmd_bind_descriptor_sets(self.raw, pipeline.bind_point, layout, 0, &[bindings.set], &[]);
        }
    }

    pub fn push(&self, bindings: &Bindings, words: Pushed) {
        let (layout, stages) = (bindings.layout.pipeline_layout, vk::ShaderStageFlags::ALL);
        // SAFETY: the commands are being recorded, and the layout has this range.
        unsafe { self.gpu.raw.cmd_push_constants(self.raw, layout, stages, 0, bytemuck::bytes_of(&words)) };
    }

    pub fn draw(&self, vertices: Range<u32>) {
        self.draw_instances(vertices, 0..1);
    }

    pub fn draw_instances(&self, vertices: Range<u32>, instances: Range<u32>) {
        // SAFETY: a graphics pipeline is bound, and it reads no vertex buffer.
        unsafe {
            self.gpu.raw.cmd_draw(
                self.raw,
                vertices.len() as u32,
                instances.len() as u32,
                vertices.start,
                instances.start,
            )
        };
    }

    pub fn bind_indices(&self, indices: &Buffer) {
        // SAFETY: the commands are being recorded, and the buffer outlives them.
        unsafe { self.gpu.raw.cmd_bind_index_buffer(self.raw, indices.raw, 0, vk::IndexType::UINT32) };
    }

    pub fn draw_indexed(&self, indices: Range<u32>, instances: Range<u32>) {
        // SAFETY: a graphics pipeline is bound, and an index buffer that holds the range.
        unsafe {
            self.gpu.raw.cmd_draw_indexed(
                self.raw,
                indices.len() as u32,
                instances.len() as u32,
                indices.start,
                0,
                instances.start,
            )
        };
    }

    pub fn draw_indirect(&self, arguments: &Buffer, offset: usize, indexed: bool) {
        let draw = if indexed { ash::Device::cmd_draw_indexed_indirect } else { ash::Device::cmd_draw_indirect };
        // SAFETY: a graphics pipeline is bound, and the buffer holds one draw's arguments there.
        unsafe { draw(&self.gpu.raw, self.raw, arguments.raw, offset as u64, 1, 0) };
    }

    /// Draws `patches` of `points` control points, none tessellated past `max_level`: in one draw,
    /// unless the driver needs several. Shaders that store must stay in `one_command`, or they would need
    /// barriers between them: there a patch may be an instance, which the vertex shader must add in.
    pub fn draw_patches(&self, patches: u32, points: u32, max_level: u32, one_command: bool) {
        if one_command && self.gpu.adapter.max_tessellated_vertices_per_draw.is_some() {
            return self.draw_instances(0..points, 0..patches);
        }
        let batch =
            self.gpu.adapter.max_tessellated_vertices_per_draw.map_or(patches, |most| most / (max_level + 1).pow(2));
        for first in (0..patches).step_by(batch.max(1) as usize) {
            self.draw(first * points..(first + batch).min(patches) * points);
        }
    }

    pub fn draw_mesh_tasks(&self, groups: u32) {
        // SAFETY: a mesh pipeline is bound, so the extension is enabled.
        unsafe { self.gpu.mesh.cmd_draw_mesh_tasks(self.raw, groups, 1, 1) };
    }

    pub fn draw_mesh_tasks_indirect(&self, arguments: &Buffer, offset: usize) {
        // SAFETY: a mesh pipeline is bound, and the buffer holds three group counts there.
        unsafe { self.gpu.mesh.cmd_draw_mesh_tasks_indirect(self.raw, arguments.raw, offset as u64, 1, 0) };
    }

    pub fn dispatch(&self, groups: UVec3) {
        // SAFETY: a compute pipeline is bound.
        unsafe { self.gpu.raw.cmd_dispatch(self.raw, groups.x, groups.y, groups.z) };
    }

    pub fn dispatch_indirect(&self, arguments: &Buffer, offset: usize) {
        // SAFETY: a compute pipeline is bound, and the buffer holds three group counts there.
        unsafe { self.gpu.raw.cmd_dispatch_indirect(self.raw, arguments.raw, offset as u64) };
    }
}
