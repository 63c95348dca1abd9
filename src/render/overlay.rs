//! Draws tracks, outlines and points onto the shaded ground, each pixel from its depth.

use std::sync::Arc;

use anyhow::Result;
use glam::Vec3Swizzles;

use super::frame::{Context, Plan};
use super::sets::OverlaySet;
use super::shading::full_screen;
use super::targets::Canvas;
use super::view::ActiveView;
use crate::gpu::{Buffer, Color, Commands, DepthTest, GraphicsDesc, Shader};
use crate::layout::OverlayUniforms;
use crate::scene::Overlay;

pub fn pipeline(plan: &Plan) -> GraphicsDesc {
    GraphicsDesc { blends: true, ..full_screen(Shader::new("overlay/overlay.frag"), DepthTest::WhereDrawn, plan) }
}

/// An overlay in the device's memory.
#[derive(Clone)]
pub struct OverlayBuffers {
    overlay: Arc<Overlay>,
    nodes: Buffer,
    segments: Buffer,
}

impl OverlayBuffers {
    pub fn new(commands: &Commands, overlay: &Arc<Overlay>) -> Result<Self> {
        Ok(Self {
            overlay: overlay.clone(),
            nodes: Buffer::holding(commands, "overlay nodes", &overlay.nodes)?,
            segments: Buffer::holding(commands, "overlay segments", &overlay.segments)?,
        })
    }

    pub fn draw(&self, context: &Context, view: &ActiveView, canvas: &Canvas) -> Result<()> {
        let (commands, images, overlay) = (context.commands, canvas.images(), &self.overlay);
        let from_corner = view.camera.eye.xy() - overlay.corner;
        let whole_metres = from_corner.as_vec2().round();
        let uniforms = OverlayUniforms {
            eye_metres: whole_metres,
            eye_fraction: (from_corner - whole_metres.as_dvec2()).as_vec2(),
            side: overlay.side as f32,
            widest: overlay.widest,
            stroke_scale: context.frame.settings.supersampling as f32 * view.render_scale(),
            padding: 0.0,
        };
        let own = commands.set(&OverlaySet {
            overlay: &uniforms,
            depth_image: images.depth,
            nodes: &self.nodes,
            segments: &self.segments,
        })?;
        let pipeline = context.pipelines.graphics(pipeline(&view.plan))?;
        commands.pass("overlay", || {
            canvas.overlay_pass(Color::Kept(images.scene), || {
                commands.bind(&pipeline, &[&view.set, &own]);
                commands.draw(0..3);
                Ok(())
            })
        })
    }
}
