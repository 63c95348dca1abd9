//! Task and mesh shaders, which bisect the quadtree's patches, or else draw the same grids as tess.

use std::sync::Arc;

use anyhow::Result;

use super::patches::{Launch, Patches};
use super::{GeometryPath, PathKind, Selection, Stages};
use crate::gpu::{Adapter, GraphicsDesc, Pipeline, Set, Shader};
use crate::layout::MESHLET_CELLS;
use crate::render::frame::Context;
use crate::render::geometry::Variant;
#[cfg(feature = "cli")]
use crate::render::geometry::{self};
use crate::render::view::ActiveView;
use crate::scene::{Meshlet, Settings, Triangulation};

pub const KIND: PathKind = PathKind {
    stages: Stages { selection: Some("selection"), amplification: Some("task"), vertices: "mesh", wire: None },
    missing_feature: |features, _| (!features.mesh_shader).then_some("task and mesh shaders (VK_EXT_mesh_shader)"),
    new: |commands, _, settings| {
        let task_groups = Launch { arguments: [0, 1, 1, 0], word: 0, patches: patches_per_task(settings) };
        Ok(Box::new(Mesh(Patches::new(commands, settings, task_groups)?)))
    },
};

struct Mesh(Patches);

/// Of a whole meshlet.
const TRIANGLES: u32 = 2 * MESHLET_CELLS.pow(2) as u32;

/// See `glsl/mesh/grid/payload.glsl`.
fn patches_per_task(settings: &Settings) -> u32 {
    if settings.patch_cells > 32 { 16 } else { 32 }
}

/// The shape in force.
pub fn meshlet(settings: &Settings, adapter: &Adapter) -> Meshlet {
    settings.meshlet.unwrap_or(if adapter.prefers_small_meshlets { Meshlet::Half } else { Meshlet::Whole })
}

/// A mesh workgroup is as wide as the device likes, while each lane has one of its `triangles`.
fn pipeline(context: &Context, shaders: Vec<Shader>, triangles: u32) -> GraphicsDesc {
    let (settings, adapter) = (&context.frame.settings, &context.commands.gpu.adapter);
    let preferred = adapter.preferred_mesh_invocations.min(triangles).max(1);
    let invocations = settings.mesh_invocations.unwrap_or(preferred);
    let subpixel_bits = adapter.limits.sub_pixel_precision_bits;
    let constants = vec![settings.patch_cells.into(), invocations, subpixel_bits, patches_per_task(settings)];
    GraphicsDesc { shaders, constants, ..Default::default() }
}

fn draws_grids(context: &Context) -> bool {
    context.frame.settings.triangulation() == Triangulation::Grid
}

fn task_shader(context: &Context) -> Shader {
    Shader::new(if draws_grids(context) { "mesh/grid/patch.task" } else { "mesh/patch.task" })
}

impl GeometryPath for Mesh {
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
        let shape = meshlet(&context.frame.settings, &context.commands.gpu.adapter);
        let half = variant.has_wire_stage() || shape == Meshlet::Half;
        let mesh = if variant.has_wire_stage() {
            variant.wire_stage("mesh/wire.mesh")
        } else {
            Shader::new("mesh/patch.mesh")
                .with("FORWARD", variant.forward)
                .with("HALF", half)
                .with("EDITS", variant.edits)
                .with("CULL", variant.culls_triangles)
        };
        let mesh = mesh.with("AS_GRID", draws_grids(context)).with("DISPLACE", variant.displaces);
        let mut shaders = vec![task_shader(context).with("HALF", half), mesh];
        shaders.extend(variant.fragment_shader());
        pipeline(context, shaders, if half { TRIANGLES / 2 } else { TRIANGLES })
    }

    fn draw(&self, context: &Context, view: &ActiveView, pipeline: &Arc<Pipeline>, shared: &[&Set]) -> Result<()> {
        self.0.bind(context.commands, view, pipeline, shared)?;
        context.commands.draw_mesh_tasks_indirect(&self.0.buffers.counts, Patches::launch_offset(view));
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
            task_shader(context).with("CAPTURE", true),
            Shader::new("capture/triangles.mesh").with("AS_GRID", draws_grids(context)),
        ];
        geometry::without_attachments(context, pipeline(context, shaders, TRIANGLES), |pipeline| {
            self.draw(context, view, pipeline, &[shared, &[&store(0)?]].concat())
        })?;
        Ok(true)
    }
}
