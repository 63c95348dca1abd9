//! Binding a pipeline, and the draws and dispatches that run it.

use std::ops::Range;
use std::sync::Arc;

use ash::vk;
use glam::UVec3;

use super::pipeline::Launch;
use super::sets::PushConstants;
use super::{Buffer, Commands, Pipeline, Set};

/// Of workgroups, on every device.
const MAX_GROUPS: u32 = 65_535;

impl Commands {
    /// With those of the `sets` that its shaders include, which must all be there.
    pub fn bind(&self, pipeline: &Arc<Pipeline>, sets: &[&Set]) {
        assert_eq!(pipeline.formats, self.rendering.get(), "{} does not suit these attachments", pipeline.name);
        let point = match pipeline.launch {
            Launch::Dispatch => vk::PipelineBindPoint::COMPUTE,
            Launch::Draw | Launch::DrawMeshTasks => vk::PipelineBindPoint::GRAPHICS,
        };
        self.keep(pipeline.clone());
        // SAFETY: the commands are being recorded, and keep the pipeline.
        unsafe { self.gpu.raw.cmd_bind_pipeline(self.raw(), point, pipeline.raw) };
        for needed in &pipeline.sets {
            let Some(set) = sets.iter().find(|set| set.layout.name == needed.name) else {
                panic!("{} needs the {}", pipeline.name, needed.name);
            };
            self.keep(set.kept.clone());
            // SAFETY: the set has the layout that the pipeline has at this number, and is kept.
            unsafe {
                self.gpu.raw.cmd_bind_descriptor_sets(
                    self.raw(),
                    point,
                    pipeline.layout,
                    needed.number,
                    &[set.raw],
                    &[],
                )
            };
        }
        self.bound.set(Some((pipeline.launch, pipeline.layout, pipeline.stages)));
    }

    /// For the pipeline that is bound.
    pub fn push(&self, words: PushConstants) {
        let (_, layout, stages) = self.bound.get().expect("a pipeline is bound");
        // SAFETY: the layout is that of a pipeline which is kept, and has this range.
        unsafe { self.gpu.raw.cmd_push_constants(self.raw(), layout, stages, 0, bytemuck::bytes_of(&words)) };
    }

    /// The handle, for a command that needs this kind of pipeline.
    fn launching(&self, launch: Launch) -> vk::CommandBuffer {
        assert_eq!(self.bound.get().map(|(bound, ..)| bound), Some(launch), "no such pipeline is bound");
        if launch == Launch::Dispatch {
            self.tally.add_dispatch();
            return self.after_barriers();
        }
        self.tally.add_draw();
        self.raw()
    }

    pub fn draw(&self, vertices: Range<u32>) {
        self.draw_instances(vertices, 0..1);
    }

    pub fn draw_instances(&self, vertices: Range<u32>, instances: Range<u32>) {
        let (raw, count, copies) = (self.launching(Launch::Draw), vertices.len() as u32, instances.len() as u32);
        // SAFETY: a graphics pipeline is bound, and none reads a vertex buffer.
        unsafe { self.gpu.raw.cmd_draw(raw, count, copies, vertices.start, instances.start) };
    }

    pub fn bind_indices(&self, indices: &Buffer) {
        let (buffer, offset) = self.range(indices, 0, indices.size());
        self.index_count.set(indices.size() / size_of::<u32>());
        // SAFETY: the commands are being recorded, and keep the buffer.
        unsafe { self.gpu.raw.cmd_bind_index_buffer(self.raw(), buffer, offset, vk::IndexType::UINT32) };
    }

    pub fn draw_indexed(&self, indices: Range<u32>, instances: Range<u32>) {
        let bound = self.index_count.get();
        assert!(bound > 0 && indices.end as usize <= bound, "{indices:?} are not among the {bound} indices");
        let (raw, count, copies) = (self.launching(Launch::Draw), indices.len() as u32, instances.len() as u32);
        // SAFETY: a graphics pipeline is bound, and an index buffer that holds the range.
        unsafe { self.gpu.raw.cmd_draw_indexed(raw, count, copies, indices.start, 0, instances.start) };
    }

    /// `offset` is in bytes, here and for the other indirect commands.
    pub fn draw_indirect(&self, arguments: &Buffer, offset: usize) {
        let (buffer, offset) = self.range(arguments, offset, size_of::<vk::DrawIndirectCommand>());
        // SAFETY: a graphics pipeline is bound, and the buffer holds one draw's arguments there.
        unsafe { self.gpu.raw.cmd_draw_indirect(self.launching(Launch::Draw), buffer, offset, 1, 0) };
    }

    pub fn draw_indexed_indirect(&self, arguments: &Buffer, offset: usize) {
        assert!(self.index_count.get() > 0, "no indices are bound");
        let (buffer, offset) = self.range(arguments, offset, size_of::<vk::DrawIndexedIndirectCommand>());
        // SAFETY: a graphics pipeline and indices are bound, and the buffer holds one draw's arguments there.
        unsafe { self.gpu.raw.cmd_draw_indexed_indirect(self.launching(Launch::Draw), buffer, offset, 1, 0) };
    }

    /// Draws `patches` of `points` control points, none tessellated past `max_level`: in one draw, unless the driver
    /// needs several.
    pub fn draw_patches(&self, patches: u32, points: u32, max_level: u32) {
        let batch = self.gpu.adapter.patches_per_batch(max_level).unwrap_or(patches.max(1));
        for first in (0..patches).step_by(batch as usize) {
            self.draw(first * points..(first + batch).min(patches) * points);
        }
    }

    /// The same in one command on every driver, as shaders that store need: between several they would need barriers.
    /// A patch may then be an instance, which the vertex shader must add in.
    #[cfg(feature = "cli")]
    pub fn draw_patches_at_once(&self, patches: u32, points: u32) {
        if self.gpu.adapter.max_tessellated_vertices_per_draw.is_some() {
            self.draw_instances(0..points, 0..patches);
        } else {
            self.draw(0..patches * points);
        }
    }

    pub fn draw_mesh_tasks_indirect(&self, arguments: &Buffer, offset: usize) {
        let (buffer, offset) = self.range(arguments, offset, size_of::<vk::DrawMeshTasksIndirectCommandEXT>());
        // SAFETY: a mesh pipeline is bound, and the buffer holds three group counts there.
        unsafe {
            self.gpu.mesh.cmd_draw_mesh_tasks_indirect(self.launching(Launch::DrawMeshTasks), buffer, offset, 1, 0)
        };
    }

    pub fn dispatch(&self, groups: UVec3) {
        assert!(groups.max_element() <= MAX_GROUPS);
        // SAFETY: a compute pipeline is bound.
        unsafe { self.gpu.raw.cmd_dispatch(self.launching(Launch::Dispatch), groups.x, groups.y, groups.z) };
    }

    /// One invocation to each texel of `count` images of this `size`, for a shader whose workgroups are 8 x 8.
    pub fn dispatch_over(&self, size: glam::UVec2, count: usize) {
        self.dispatch(UVec3::new(size.x.div_ceil(8), size.y.div_ceil(8), count as u32));
    }

    pub fn dispatch_indirect(&self, arguments: &Buffer, offset: usize) {
        let (buffer, offset) = self.range(arguments, offset, size_of::<vk::DispatchIndirectCommand>());
        // SAFETY: a compute pipeline is bound, and the buffer holds three group counts there.
        unsafe { self.gpu.raw.cmd_dispatch_indirect(self.launching(Launch::Dispatch), buffer, offset) };
    }
}
