//! The geometry paths that draw from the tile cache. Each selects what to draw, describes a pipeline and records its
//! draws.
//!
//! A path is a file here with a `KIND`, its shaders, and a line in [`kind`]. Its name comes from `scene::Path`.

mod bintree;
mod cdlod;
mod mesh;
mod patches;
mod pulled;
mod tess;
mod tin;

use std::sync::Arc;

use anyhow::{Result, bail};

#[cfg(feature = "cli")]
pub use self::mesh::meshlet;
pub use self::patches::Patches;
#[cfg(test)]
pub use self::patches::{Fault, PLANTED_FAULT};
use super::FrameReport;
use super::frame::Context;
use super::geometry::Variant;
use super::report::{PendingReport, SELECTION};
use super::tiles::Tiles;
use super::view::ActiveView;
use crate::gpu::{Adapter, Commands, Features, GraphicsDesc, Pipeline, Set, Shader, Unsupported};
use crate::layout::NodeBox;
use crate::lod::LodQuery;
use crate::scene::{Grass, Path, Settings};
use crate::terrain::Terrain;

fn kind(path: Path) -> PathKind {
    match path {
        // Classic is a frame of its own, and never made here. It has the same shader stages, and needs the same features.
        Path::Tess | Path::Classic => tess::KIND,
        Path::Mesh => mesh::KIND,
        Path::Cdlod => cdlod::KIND,
        Path::Bintree => bintree::KIND,
        Path::Tin => tin::KIND,
    }
}

type Constructor = fn(&Commands, &Terrain, &Settings) -> Result<Box<dyn GeometryPath>>;

/// What is known of a path before it is made.
struct PathKind {
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    stages: Stages,
    /// What a device lacks for it, if anything: with a wire stage, or without.
    missing_feature: fn(&Features, bool) -> Option<&'static str>,
    new: Constructor,
}

/// The names of a path's programmable stages, in their order.
#[derive(Clone, Copy)]
pub struct Stages {
    /// What the GPU does before the draw: compute shaders, or a copy.
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    pub selection: Option<&'static str>,
    /// The one that sets the levels, and launches the next.
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    pub amplification: Option<&'static str>,
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    pub vertices: &'static str,
    /// The one that the wireframe adds.
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    pub wire: Option<&'static str>,
}

/// What a path selects from, and for whom.
pub struct Selection<'a> {
    pub views: &'a [ActiveView],
    /// One for each view.
    pub queries: &'a [LodQuery<'a>],
    pub tiles: &'a mut Tiles,
    pub report: &'a mut FrameReport,
}

/// The methods that a frame calls come first, in its order. `shared` are the sets of the view, the ground and the style.
pub trait GeometryPath: Send {
    /// Once a frame, on the CPU. It asks for the tiles that it needs.
    fn select(&mut self, context: &Context, selection: Selection) -> Result<()>;

    /// If it draws the quadtree's patches. It then needs no selection, shaders or boxes of its own.
    fn patches(&self) -> Option<&Patches> {
        None
    }

    fn patches_mut(&mut self) -> Option<&mut Patches> {
        None
    }

    /// Before each view is drawn, in compute shaders.
    fn select_on_gpu(
        &mut self,
        context: &Context,
        view: &ActiveView,
        _shared: &[&Set],
        _tiles: &Tiles,
        report: &mut PendingReport,
    ) -> Result<()> {
        let Some(patches) = self.patches_mut() else { return Ok(()) };
        if !patches.is_due(view) {
            return Ok(());
        }
        context.commands.pass(SELECTION, || patches.select(context, view, report))
    }

    fn describe(&self, context: &Context, variant: &Variant) -> GraphicsDesc;

    /// Within a render pass: binds the pipeline that it has described, and draws.
    fn draw(&self, context: &Context, view: &ActiveView, pipeline: &Arc<Pipeline>, shared: &[&Set]) -> Result<()>;

    /// Stores the triangles that it would draw, in the set that `store` makes for its number of instances. Returns
    /// whether the device can.
    #[cfg(feature = "cli")]
    fn capture(
        &self,
        context: &Context,
        view: &ActiveView,
        shared: &[&Set],
        store: &dyn Fn(u32) -> Result<Set>,
    ) -> Result<bool>;

    /// Those that [`Self::select_on_gpu`] runs.
    fn compute_shaders(&self) -> Vec<Shader> {
        self.patches().map_or_else(Vec::new, |patches| patches.shaders().into())
    }

    /// Of the nodes that it draws, if it selects them on the CPU.
    fn boxes(&self, _: &ActiveView) -> Vec<NodeBox> {
        Vec::new()
    }

    /// Takes in what finished frames have sent back.
    fn collect(&mut self) {}

    /// Whether what it holds is right for these settings.
    fn suits(&self, settings: &Settings) -> bool {
        self.patches().is_none_or(|patches| patches.suit(settings))
    }

    /// Whether the last frame had all that it wanted, apart from tiles.
    fn is_settled(&self) -> bool {
        true
    }

    fn wait_for_workers(&mut self) {}
}

pub fn new(commands: &Commands, terrain: &Terrain, settings: &Settings) -> Result<Box<dyn GeometryPath>> {
    (kind(settings.path).new)(commands, terrain, settings)
}

#[cfg(feature = "cli")]
pub fn stages(path: Path) -> Stages {
    let stages = kind(path).stages;
    // Classic draws its whole grid.
    if path == Path::Classic { Stages { selection: None, ..stages } } else { stages }
}

/// What the device lacks for a path, if anything.
pub fn missing_feature(features: &Features, path: Path, wire_stage: bool) -> Option<&'static str> {
    if features.vulkan_1_3 { (kind(path).missing_feature)(features, wire_stage) } else { Some("Vulkan 1.3") }
}

/// For a user who names none.
pub fn default_path(features: &Features, wire_stage: bool) -> Path {
    let runs = |&path: &Path| missing_feature(features, path, wire_stage).is_none();
    [Path::Tess, Path::Mesh].into_iter().find(runs).unwrap_or(Path::Cdlod)
}

pub fn require(adapter: &Adapter, settings: &Settings) -> Result<()> {
    let (device, path) = (&adapter.name, settings.path);
    if let Some(feature) = missing_feature(&adapter.features, path, settings.has_wire_stage()) {
        bail!(Unsupported(format!("{device} lacks {feature}, which the path {path} needs")));
    }
    if settings.has_grass() && settings.look.grass == Grass::Mesh && !adapter.features.mesh_shader {
        bail!(Unsupported(format!("{device} lacks mesh shaders, which the grass `mesh` needs")));
    }
    Ok(())
}
