//! What cdlod, bintree and tin share: a vertex shader that fetches its own data, and no other stage.

use std::ops::Range;

#[cfg(feature = "cli")]
use anyhow::Result;
#[cfg(feature = "cli")]
use glam::UVec3;

use super::Stages;
use crate::gpu::{Buffer, Commands, GraphicsDesc};
#[cfg(feature = "cli")]
use crate::gpu::{Set, Shader};
#[cfg(feature = "cli")]
use crate::render::frame::Context;
use crate::render::geometry::Variant;
use crate::render::view::ActiveView;

pub const STAGES: Stages = Stages { selection: None, amplification: None, vertices: "vertex", wire: None };

pub fn describe(vertex_shader: &'static str, variant: &Variant) -> GraphicsDesc {
    let mut shaders = vec![variant.wire_stage(vertex_shader).with("WIRE", variant.has_wire_stage())];
    shaders.extend(variant.fragment_shader());
    GraphicsDesc { shaders, ..Default::default() }
}

/// For the wireframe, the shader reads the indices itself: see `glsl/common/pulled.glsl`.
pub fn draw(commands: &Commands, view: &ActiveView, indices: Range<u32>, instances: Range<u32>) {
    if view.plan.variant.has_wire_stage() {
        commands.draw_instances(indices, instances);
    } else {
        commands.draw_indexed(indices, instances);
    }
}

/// The same with `DrawArguments` from a buffer.
pub fn draw_indirect(commands: &Commands, view: &ActiveView, arguments: &Buffer, offset: usize) {
    if view.plan.variant.has_wire_stage() {
        commands.draw_indirect(arguments, offset);
    } else {
        commands.draw_indexed_indirect(arguments, offset);
    }
}

/// Runs a compute shader that strides over the triangles and the instances: see `glsl/capture/pulled.glsl`.
#[cfg(feature = "cli")]
pub fn capture(context: &Context, shader: &'static str, sets: &[&Set]) -> Result<bool> {
    context.commands.bind(&context.pipelines.compute(Shader::new(shader))?, sets);
    context.commands.dispatch(UVec3::new(8, 256, 1));
    Ok(true)
}
