//! Hands a finished view over to the caller: its depth in the caller's own convention, and its colour if that could
//! not be drawn in place.

use anyhow::Result;

use super::frame::{Context, Plan};
use super::sets::CompositeSet;
use super::targets::Canvas;
use super::view::ActiveView;
use crate::gpu::{Attachments, Color, Depth, DepthTest, GraphicsDesc, Shader, Usage};
use crate::layout::CompositeUniforms;

pub fn pipeline(plan: &Plan) -> GraphicsDesc {
    let (color, depth_format) = (plan.output.composited_color, plan.output.depth);
    let fragment =
        Shader::new("composite/composite.frag").with("COLOR", color.is_some()).with("DEPTH", depth_format.is_some());
    let shaders = vec![Shader::new("shading/fullscreen.vert"), fragment];
    GraphicsDesc { shaders, color, depth_format, depth: DepthTest::Replace, ..Default::default() }
}

fn uniforms(view: &ActiveView) -> CompositeUniforms {
    let given = &view.given;
    let mut uniforms = CompositeUniforms {
        corner: given.area.corner.as_vec2(),
        flipped: given.camera.is_mirrored().into(),
        encodes_srgb: given.color.is_some_and(|color| color.needs_encoding()).into(),
        ..Default::default()
    };
    if let Some(depth) = given.depth {
        // A point is its pixel's ray times its distance, so its z / w is linear in the pixel and in one over the distance.
        let z = depth.clip_from_world.row(2) / depth.clip_from_world.row(3).truncate().length();
        uniforms.depth_plane = (view.camera.ray_from_pixel().transpose() * z.truncate()).as_vec3();
        uniforms.depth_scale = (z.w / f64::from(view.uniforms.near)) as f32;
        uniforms.far_depth = depth.far();
    }
    uniforms
}

pub fn draw(context: &Context, view: &ActiveView, canvas: &Canvas) -> Result<()> {
    let (commands, images, target) = (context.commands, canvas.images(), canvas.target);
    let pipeline = context.pipelines.graphics(pipeline(&view.plan))?;
    let color = if view.plan.output.composited_color.is_some() { target.color } else { None };
    let picture = if color.is_some() { images.picture } else { &context.textures.unused };
    let own = commands.set(&CompositeSet { composite: &uniforms(view), picture, depth_image: images.depth })?;
    commands.pass("composite", || {
        if color.is_some() {
            commands.transition(picture, Usage::COLOR_TARGET, Usage::SHADED_FROM);
            commands.barrier(Usage::COLOR_TARGET, Usage::COLOR_TARGET);
        }
        commands.barrier(Usage::DEPTH_TARGET, Usage::DEPTH_TARGET);
        let depth = target.depth.map(|image| Depth::Cleared(image, 0.0));
        commands.render(Attachments { color: color.map(Color::Replaced), depth, area: view.given.area }, || {
            commands.bind(&pipeline, &[&view.set, &own]);
            commands.draw(0..3);
        });
        Ok(())
    })
}
