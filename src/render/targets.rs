//! The images that a frame draws into, and the barriers around its render passes.

use std::sync::Arc;

use anyhow::Result;
use ash::vk::{self, AttachmentLoadOp as Load, ImageUsageFlags as Use};
use glam::UVec2;

use crate::gpu::{Attachments, Bindings, Commands, Depth, Filter, Gpu, Image, Sampler, Usage};
use crate::layout::{BINDING_DEPTH, BINDING_WIRE};
use crate::scene::Settings;

pub const SRGB: vk::Format = vk::Format::R8G8B8A8_SRGB;
pub const HDR: vk::Format = vk::Format::R32G32B32A32_SFLOAT;

pub struct Targets {
    pub color: Image,
    pub depth: Image,
    /// Coverage by triangle edges and by patch edges.
    wire: Image,
    pub nearest: Sampler,
}

impl Targets {
    pub fn new(gpu: &Arc<Gpu>, size: UVec2, format: vk::Format) -> Result<Self> {
        let depth_usage = Use::DEPTH_STENCIL_ATTACHMENT | Use::SAMPLED | Use::TRANSFER_SRC;
        Ok(Self {
            color: Image::new(gpu, "picture", size, format, Use::COLOR_ATTACHMENT | Use::TRANSFER_SRC)?,
            depth: Image::new(gpu, "depth buffer", size, vk::Format::D32_SFLOAT, depth_usage)?,
            wire: Image::new(
                gpu,
                "wireframe coverage",
                size,
                vk::Format::R8G8_UNORM,
                Use::COLOR_ATTACHMENT | Use::SAMPLED,
            )?,
            nearest: Sampler::new(gpu, Filter::Nearest)?,
        })
    }

    pub fn bind(&self, bindings: &Bindings) {
        bindings.image(BINDING_DEPTH, &self.depth, Usage::DEPTH_READ, Some(&self.nearest));
        bindings.image(BINDING_WIRE, &self.wire, Usage::SAMPLED, Some(&self.nearest));
    }

    /// What a path writes besides depth, and how that is used next.
    fn geometry_output(&self, settings: &Settings) -> Option<(&Image, Usage)> {
        if settings.shades_forward() {
            Some((&self.color, Usage::COLOR_TARGET))
        } else {
            settings.wireframe.then_some((&self.wire, Usage::SAMPLED))
        }
    }

    pub fn geometry_format(&self, settings: &Settings) -> Option<vk::Format> {
        self.geometry_output(settings).map(|(image, _)| image.format)
    }

    pub fn geometry_pass(&self, commands: &Commands, settings: &Settings, draw: impl FnOnce()) {
        let output = self.geometry_output(settings);
        commands.transition(&self.depth, Usage::NOTHING, Usage::DEPTH_TARGET);
        if let Some((image, _)) = output {
            commands.transition(image, Usage::NOTHING, Usage::COLOR_TARGET);
        }
        let color = output.map(|(image, _)| (&**image, Load::DONT_CARE));
        commands.render(Attachments { color, depth: Some(Depth::Fresh(&self.depth)) }, draw);
        commands.transition(&self.depth, Usage::DEPTH_TARGET, Usage::DEPTH_READ);
        if let Some((image, next)) = output {
            commands.transition(image, Usage::COLOR_TARGET, next);
        }
    }

    /// Over a `canvas` that is already a colour target if it is `kept`, and is left as one.
    pub fn shading_pass(
        &self,
        commands: &Commands,
        canvas: &Image,
        kept: bool,
        draw: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        commands.transition(canvas, if kept { Usage::COLOR_TARGET } else { Usage::NOTHING }, Usage::COLOR_TARGET);
        let load = if kept { Load::LOAD } else { Load::DONT_CARE };
        commands.render(Attachments { color: Some((canvas, load)), depth: Some(Depth::ReadOnly(&self.depth)) }, draw)
    }

    /// Adds to the geometry pass's depth.
    pub fn depth_pass(&self, commands: &Commands, draw: impl FnOnce()) {
        self.over_depth(commands, None, draw);
    }

    fn over_depth(&self, commands: &Commands, canvas: Option<&Image>, draw: impl FnOnce()) {
        commands.transition(&self.depth, Usage::DEPTH_READ, Usage::DEPTH_TARGET);
        let color = canvas.map(|canvas| (&**canvas, Load::LOAD));
        commands.render(Attachments { color, depth: Some(Depth::Kept(&self.depth)) }, draw);
        commands.transition(&self.depth, Usage::DEPTH_TARGET, Usage::DEPTH_READ);
    }

    /// For what stands on the shaded ground, and has a depth of its own.
    pub fn solid_pass(&self, commands: &Commands, canvas: &Image, draw: impl FnOnce()) {
        commands.transition(canvas, Usage::COLOR_TARGET, Usage::COLOR_TARGET);
        self.over_depth(commands, Some(canvas), draw);
    }
}
