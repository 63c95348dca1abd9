//! Smooths the scene's silhouettes into the finished picture.

use anyhow::Result;

use super::frame::{Context, Plan};
use super::sets::AntialiasingSet;
use super::shading::full_screen;
use super::targets::Canvas;
use super::view::ActiveView;
use crate::gpu::{Color, DepthTest, GraphicsDesc, Shader, Usage};

pub fn pipeline(plan: &Plan) -> GraphicsDesc {
    full_screen(Shader::new("antialiasing/silhouettes.frag"), DepthTest::Everywhere, plan)
}

pub fn draw(context: &Context, view: &ActiveView, canvas: &Canvas) -> Result<()> {
    let (commands, images) = (context.commands, canvas.images());
    let pipeline = context.pipelines.graphics(pipeline(&view.plan))?;
    let own = commands.set(&AntialiasingSet { scene: images.scene, depth_image: images.depth })?;
    commands.transition(images.scene, Usage::COLOR_TARGET, Usage::SHADED_FROM);
    commands.pass("antialiasing", || {
        canvas.overlay_pass(Color::Replaced(images.picture), || {
            commands.bind(&pipeline, &[&view.set, &own]);
            commands.draw(0..3);
            Ok(())
        })
    })
}
