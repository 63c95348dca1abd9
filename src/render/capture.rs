//! Reads back the very triangles that a path generates.

use anyhow::Result;
use glam::Vec3;

use super::sets::CaptureSet;
use super::{FrameSpec, Offscreen, Recorder};
use crate::gpu::{Buffer, Commands, Gpu, Memory, Queue, Usage};
use crate::layout::CaptureUniforms;

/// The words before the triangles: see `glsl/capture/capture_set.glsl`.
const COUNTS: usize = 3;

/// In metres from the camera.
pub type Triangle = [Vec3; 3];

pub struct Capture {
    /// In no order.
    pub triangles: Vec<Triangle>,
    /// Culled by the control or task shader.
    pub patches_outside_frustum: usize,
    pub patches_too_far: usize,
}

impl Capture {
    /// The largest storage buffer that every device allows.
    pub(super) fn buffer(gpu: &std::sync::Arc<Gpu>) -> Result<Buffer> {
        Buffer::new::<u32>(gpu, "captured triangles", 1 << 25, Memory::GpuOnly)
    }

    /// `None` if there were too many to hold.
    pub(super) fn read(queue: &mut Queue, buffer: &Buffer) -> Result<Option<Self>> {
        let mut download =
            |words: usize| queue.run(|commands| commands.read_back::<u32>(buffer, words, Usage::NOTHING));
        let counts: [u32; COUNTS] = download(COUNTS)?.get().expect("the queue has waited").try_into()?;
        let [triangles, patches_outside_frustum, patches_too_far] = counts.map(|count| count as usize);
        let words = COUNTS + 9 * triangles;
        if words * size_of::<u32>() > buffer.size() {
            return Ok(None);
        }
        let triangles = bytemuck::cast_slice(&download(words)?.get().expect("the queue has waited")[COUNTS..]).to_vec();
        Ok(Some(Self { triangles, patches_outside_frustum, patches_too_far }))
    }
}

impl Offscreen {
    /// How many triangles [`Self::capture`] would give, with no limit. `None` if the device cannot store them.
    pub fn count_triangles(&mut self, spec: &FrameSpec) -> Result<Option<u64>> {
        let spec = &FrameSpec { settings: spec.settings.without_wire_stage(), ..*spec }.ground_only();
        self.settle(spec)?;
        // The shaders go on counting when the buffer is full.
        let buffer = Buffer::new::<u32>(&self.gpu, "counted triangles", COUNTS + 9, Memory::GpuOnly)?;
        let mut is_stored = false;
        let commands = self.compose(spec, |renderer, commands, _| {
            renderer.store_triangles(commands, 0, &buffer).map(|stored| is_stored = stored)
        })?;
        self.finish(commands)?;
        let count = self.queue.run(|commands| commands.read_back::<u32>(&buffer, 1, Usage::NOTHING))?;
        Ok(is_stored.then(|| count.get().expect("the queue has waited")[0].into()))
    }
}

impl Recorder {
    /// In place of drawing a view, stores its triangles. Returns whether the device can.
    pub(super) fn store_triangles(&mut self, commands: &Commands, view: usize, captured: &Buffer) -> Result<bool> {
        commands.barrier(Usage::NOTHING, Usage::COPY_TO);
        commands.zero(captured, 0..COUNTS * size_of::<u32>());
        commands.barrier(Usage::COPY_TO, Usage::STORED);
        let store = |instances| commands.set(&CaptureSet { capture: &CaptureUniforms { instances }, captured });
        self.with_view(commands, view, |kind, context, view, _, report| kind.capture(context, view, &store, report))
    }
}
