//! Outlines the nodes that a quadtree path has selected.

use std::sync::Arc;

use anyhow::Result;

use super::frame::Context;
use super::paths::Patches;
use super::sets::BoxSet;
use super::targets::Canvas;
use super::view::ActiveView;
use crate::gpu::{Color, DepthTest, GraphicsDesc, Pipeline, Shader, Topology};
use crate::layout::NodeBox;
use crate::lod::Bounds;

impl NodeBox {
    pub fn new(Bounds { centre, half_size }: Bounds, level: i32) -> Self {
        Self { centre, level, half_size, padding: 0 }
    }
}

/// Those of a path that selects on the CPU.
pub fn draw(context: &Context, view: &ActiveView, canvas: &Canvas, boxes: &[NodeBox]) -> Result<()> {
    let (commands, pipeline) = (context.commands, pipeline(context, view, false)?);
    let own = commands.set(&BoxSet { boxes: &commands.upload(boxes)? })?;
    canvas.overlay_pass(Color::Kept(canvas.images().picture), || {
        commands.bind(&pipeline, &[&view.set, &own]);
        commands.draw_instances(0..24, 0..boxes.len() as u32);
        Ok(())
    })
}

pub fn draw_patches(context: &Context, view: &ActiveView, canvas: &Canvas, patches: &Patches) -> Result<()> {
    let (commands, pipeline) = (context.commands, pipeline(context, view, true)?);
    canvas.overlay_pass(Color::Kept(canvas.images().picture), || {
        patches.bind(commands, view, &pipeline, &[&view.set])?;
        commands.draw_indirect(&patches.buffers.counts, Patches::outlines_offset(view));
        Ok(())
    })
}

fn pipeline(context: &Context, view: &ActiveView, of_patches: bool) -> Result<Arc<Pipeline>> {
    context.pipelines.graphics(GraphicsDesc {
        shaders: vec![Shader::new("boxes/box.vert").with("PATCHES", of_patches), Shader::new("boxes/box.frag")],
        topology: Topology::Lines,
        depth: DepthTest::InFront,
        color: view.plan.color,
        ..Default::default()
    })
}
