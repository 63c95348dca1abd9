//! Draws egui's output over an image.

use std::sync::Arc;

use anyhow::Result;
use ash::vk;
use egui_ash_renderer::allocator::GpuAllocator;
use egui_ash_renderer::{DynamicRendering, Options, RenderMode, Renderer};

use super::image::ImageRef;
use super::{Attachments, Commands, Gpu};

pub struct Overlay {
    // Declared first, to be dropped while the device lives.
    renderer: Renderer<GpuAllocator>,
    uploads: Commands,
}

impl Overlay {
    pub fn new(gpu: &Arc<Gpu>, format: vk::Format, frames_in_flight: usize) -> Result<Self> {
        let target = DynamicRendering {
            color_attachment_format: format,
            depth_attachment_format: None,
            stencil_attachment_format: None,
        };
        let options = Options { in_flight_frames: frames_in_flight, srgb_framebuffer: true, ..Options::default() };
        let renderer = Renderer::with_gpu_allocator(
            Arc::clone(&gpu.allocator),
            gpu.raw.clone(),
            RenderMode::DynamicRendering(target),
            options,
        )?;
        Ok(Self { renderer, uploads: Commands::new(gpu)? })
    }

    /// Textures change only when new glyphs appear, so this may wait for the device.
    pub fn update_textures(&mut self, mut delta: egui::TexturesDelta) -> Result<()> {
        let (set, free) = (std::mem::take(&mut delta.set), std::mem::take(&mut delta.free));
        let gpu = &self.uploads.gpu;
        if !set.is_empty() || !free.is_empty() {
            gpu.wait_idle()?;
        }
        for (id, changes) in set {
            for change in changes {
                self.renderer.set_texture(*gpu.queue(), self.uploads.pool, id, &change)?;
            }
        }
        Ok(free.into_iter().try_for_each(|id| self.renderer.free_texture(id))?)
    }

    pub fn draw(
        &mut self,
        commands: &Commands,
        target: &ImageRef,
        scale: f32,
        shapes: &[egui::ClippedPrimitive],
    ) -> Result<()> {
        let extent = vk::Extent2D { width: target.size.x, height: target.size.y };
        let mut drawn = Ok(());
        commands.render(Attachments { color: Some((target, vk::AttachmentLoadOp::LOAD)), depth: None }, || {
            drawn = self.renderer.cmd_draw(commands.raw, extent, scale, shapes);
        });
        Ok(drawn?)
    }
}

impl Drop for Overlay {
    fn drop(&mut self) {
        let _ = self.uploads.gpu.wait_idle();
    }
}
