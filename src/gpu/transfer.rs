//! Uploads that run beside the frames, on the device's transfer queue if it has one.

use std::sync::Arc;

use anyhow::Result;
use ash::vk::{self, BufferUsageFlags as Use};

use super::{Buffer, Commands, Gpu, Memory};

/// One place in the staging ring: each frame in flight has its own.
pub struct Upload {
    commands: Commands,
    copied: vk::Semaphore,
    pub staging: Buffer,
}

impl Upload {
    pub fn new(gpu: &Arc<Gpu>, bytes: usize) -> Result<Self> {
        Ok(Self {
            commands: Commands::on(gpu, gpu.transfer_queue)?,
            staging: Buffer::new(gpu, "staging ring", bytes, Use::TRANSFER_SRC, Memory::CpuToGpu)?,
            // SAFETY: plain creation.
            copied: unsafe { gpu.raw.create_semaphore(&Default::default(), None) }?,
        })
    }

    /// Copies the staging buffer's first `bytes` to `target`, and has the compute shaders in the next
    /// submission of `reader` wait for them. That of the last upload must have finished.
    pub fn send(&mut self, bytes: usize, target: &Buffer, reader: &mut Commands) -> Result<()> {
        self.commands.begin()?;
        self.commands.copy(&self.staging, target, [(0, 0..bytes)]);
        self.commands.submit(Some(super::PresentSync { acquired: None, rendered: Some(self.copied) }))?;
        reader.uploaded = Some(self.copied);
        Ok(())
    }
}

impl Drop for Upload {
    fn drop(&mut self) {
        let _ = self.commands.wait();
        // SAFETY: the copy has finished, and so has its reader (the module's rule).
        unsafe { self.commands.gpu.raw.destroy_semaphore(self.copied, None) };
    }
}
