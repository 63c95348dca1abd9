//! Reads back the very triangles that a path generates.

use anyhow::Result;
use glam::{UVec3, Vec3};

use super::{Probe, Renderer, Shot};
use crate::gpu::{Buffer, Memory};
use crate::layout::BINDING_CAPTURE;

/// In metres from the camera.
pub type Triangle = [Vec3; 3];

/// The largest storage buffer that every device allows.
const WORDS: usize = 1 << 25;

/// For the paths that capture in a compute shader, which strides over triangles and instances.
pub const GROUPS: UVec3 = UVec3::new(8, 256, 1);

pub struct Capture {
    /// In no order.
    pub triangles: Vec<Triangle>,
    /// Culled by the control or task shader.
    pub patches_outside_frustum: usize,
    pub patches_too_far: usize,
}

impl Renderer {
    /// Settles the shot, and leaves nothing drawn. `None` if the device cannot store triangles, or if
    /// there are too many to hold.
    pub fn capture(&mut self, shot: &Shot) -> Result<Option<Capture>> {
        self.settle(shot)?;
        if self.paths[&shot.settings.path].capture_shader().is_none() && !self.gpu.adapter.features.can_capture() {
            return Ok(None);
        }
        let buffer = match &mut self.capture_buffer {
            Some(buffer) => buffer,
            empty => empty.insert(Buffer::storage::<u32>(&self.gpu, "captured triangles", WORDS, Memory::GpuToCpu)?),
        };
        buffer.write(0, &[0u32; 3]);
        self.frames[0].bindings.buffer(BINDING_CAPTURE, buffer);
        self.record(&Shot {
            probe: Probe::Capture,
            settings: shot.settings.without_wire_stage(),
            count: false,
            ..*shot
        })?;
        self.submit_and_wait()?;
        Ok(self.capture_buffer.as_ref().and_then(|buffer| {
            let (counts, words) = buffer.read::<u32>().split_first_chunk()?;
            let [triangles, patches_outside_frustum, patches_too_far] = counts.map(|count| count as usize);
            let triangles = bytemuck::cast_slice(words.get(..9 * triangles)?).to_vec();
            Some(Capture { triangles, patches_outside_frustum, patches_too_far })
        }))
    }
}
