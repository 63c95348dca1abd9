//! Hardware tessellation: a patch is one control point, which the control shader turns into levels.

use std::sync::Arc;

use anyhow::Result;

use super::patches::{Launch, Patches};
use super::{GeometryPath, PathKind, Selection, Stages};
use crate::gpu::{Features, GraphicsDesc, Pipeline, Set, Shader, Topology};
use crate::render::frame::Context;
use crate::render::geometry::Variant;
#[cfg(feature = "cli")]
use crate::render::geometry::{self};
use crate::render::view::ActiveView;
use crate::scene::Triangulation;

pub const KIND: PathKind = PathKind {
    stages: Stages {
        selection: Some("selection"),
        amplification: Some("control"),
        vertices: "evaluation",
        wire: Some("geometry_shader"),
    },
    missing_feature,
    new: |commands, _, settings| {
        let launch = match commands.gpu.adapter.patches_per_batch(settings.patch_cells.into()) {
            // A vertex for each patch.
            None => Launch { arguments: [0, 1, 0, 0], word: 0, patches: 1 },
            // An instance for each batch.
            Some(batch) => Launch { arguments: [batch, 0, 0, 0], word: 1, patches: batch },
        };
        Ok(Box::new(Tess(Patches::new(commands, settings, launch)?)))
    },
};

fn missing_feature(features: &Features, wire_stage: bool) -> Option<&'static str> {
    if !features.tessellation {
        Some("tessellation shaders")
    } else if wire_stage && !features.geometry_shader {
        Some("geometry shaders (for the wireframe and the inspection views)")
    } else {
        None
    }
}

struct Tess(Patches);

fn pipeline(context: &Context, shaders: Vec<Shader>) -> GraphicsDesc {
    let constants = vec![context.frame.settings.patch_cells.into()];
    GraphicsDesc { shaders, constants, topology: Topology::Patches(1), ..Default::default() }
}

/// The control or the evaluation shader.
fn stage(context: &Context, file: &'static str) -> Shader {
    Shader::new(file).with("AS_GRID", context.frame.settings.triangulation() == Triangulation::Grid)
}

impl GeometryPath for Tess {
    fn select(&mut self, context: &Context, selection: Selection) -> Result<()> {
        self.0.list_tiles(&context.commands.gpu, selection, None)
    }

    fn patches(&self) -> Option<&Patches> {
        Some(&self.0)
    }

    fn patches_mut(&mut self) -> Option<&mut Patches> {
        Some(&mut self.0)
    }

    fn describe(&self, context: &Context, variant: &Variant) -> GraphicsDesc {
        let evaluation = stage(context, "tess/patch.tese")
            .with("WIRE", variant.has_wire_stage())
            .with("FORWARD", variant.forward)
            .with("DISPLACE", variant.displaces)
            .with("EDITS", variant.edits);
        let mut shaders = vec![Shader::new("tess/patch.vert"), stage(context, "tess/patch.tesc"), evaluation];
        shaders.extend(variant.geometry_shader());
        shaders.extend(variant.fragment_shader());
        pipeline(context, shaders)
    }

    fn draw(&self, context: &Context, view: &ActiveView, pipeline: &Arc<Pipeline>, shared: &[&Set]) -> Result<()> {
        self.0.bind(context.commands, view, pipeline, shared)?;
        context.commands.draw_indirect(&self.0.buffers.counts, Patches::launch_offset(view));
        Ok(())
    }

    #[cfg(feature = "cli")]
    fn capture(
        &self,
        context: &Context,
        view: &ActiveView,
        shared: &[&Set],
        store: &dyn Fn(u32) -> Result<Set>,
    ) -> Result<bool> {
        if !context.commands.gpu.adapter.features.can_capture() {
            return Ok(false);
        }
        let shaders = vec![
            Shader::new("tess/patch.vert"),
            stage(context, "tess/patch.tesc").with("CAPTURE", true),
            stage(context, "tess/patch.tese").with("FORWARD", true),
            Shader::new("capture/triangles.geom"),
        ];
        geometry::without_attachments(context, pipeline(context, shaders), |pipeline| {
            self.draw(context, view, pipeline, &[shared, &[&store(0)?]].concat())
        })?;
        Ok(true)
    }
}
