//! Reads back the very triangles that a path generates.

use anyhow::{Result, ensure};
use glam::Vec3;

use super::{Probe, Renderer, Shot};
use crate::gpu::{Buffer, Memory};
use crate::layout::BINDING_CAPTURE;
use crate::scene::Settings;

/// In metres from the camera.
pub type Triangle = [Vec3; 3];

/// What fits the smallest storage buffer that Vulkan allows.
const MAX_TRIANGLES: usize = ((1 << 27) - 4) / size_of::<Triangle>();

impl Renderer {
    /// The triangles of a settled shot, in no order, leaving nothing drawn. `None` if there are too
    /// many to hold.
    pub fn capture(&mut self, shot: &Shot) -> Result<Option<Vec<Triangle>>> {
        let adapter = &self.gpu.adapter;
        ensure!(
            adapter.features.can_capture(),
            "{} cannot store from geometry shaders, so its triangles cannot be read",
            adapter.name
        );
        self.settle(shot)?;
        self.wait()?;
        let buffer = match &mut self.capture_buffer {
            Some(buffer) => buffer,
            empty => empty.insert(Buffer::storage::<u32>(
                &self.gpu,
                "captured triangles",
                1 + 9 * MAX_TRIANGLES,
                Memory::GpuToCpu,
            )?),
        };
        buffer.write(0, &[0u32]);
        self.frames[0].bindings.buffer(BINDING_CAPTURE, buffer);
        self.draw_and_wait(&Shot {
            probe: Probe::Capture,
            settings: Settings { wireframe: false, ..shot.settings },
            ..*shot
        })?;
        Ok(self.capture_buffer.as_ref().and_then(|buffer| {
            let (&count, words) = buffer.read::<u32>().split_first()?;
            Some(bytemuck::cast_slice(words.get(..9 * count as usize)?).to_vec())
        }))
    }
}
