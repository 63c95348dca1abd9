//! The geometry paths. Each describes a pipeline and records its draws, and that is all.

pub mod classic;
mod mesh;
mod tess;

use anyhow::{Result, bail};

use super::{Probe, Shot};
use crate::gpu::{Adapter, Commands, Features, GraphicsDesc, Shader};
use crate::scene::{Path, Settings, Show};
use crate::terrain::Terrain;

pub trait GeometryPath {
    /// The feature that the device lacks for this path, if any.
    fn missing(&self, features: &Features, wireframe: bool) -> Option<&'static str>;

    fn describe(&self, shot: &Shot, terrain: &Terrain, adapter: &Adapter) -> GraphicsDesc;

    /// `patches` is the number that the quadtree selected.
    fn draw(&self, commands: &Commands, shot: &Shot, patches: u32);
}

pub fn of(path: Path) -> &'static dyn GeometryPath {
    match path {
        Path::Tess => &tess::Tess,
        Path::Mesh => &mesh::Mesh,
        Path::Classic => &classic::Classic,
    }
}

pub fn missing_feature(features: &Features, path: Path, wireframe: bool) -> Option<&'static str> {
    if features.vulkan_1_3 { of(path).missing(features, wireframe) } else { Some("Vulkan 1.3") }
}

pub fn require(adapter: &Adapter, settings: &Settings) -> Result<()> {
    if let Some(feature) = missing_feature(&adapter.features, settings.path, settings.has_wire_stage()) {
        bail!(
            "{} lacks {feature}, which --path {} needs. `orogen devices` lists what each device can run",
            adapter.name,
            settings.path
        );
    }
    Ok(())
}

/// Whether its shaders evaluate the height source itself, and not only the tiles.
pub fn reads_source(settings: &Settings) -> bool {
    settings.path == Path::Classic || settings.show == Show::Error
}

/// A shader that gives whole triangles their wireframe distances.
fn wire_stage(file: &'static str, settings: &Settings) -> Shader {
    Shader::new(file).with("FORWARD", settings.shades_forward()).with("INSPECT", settings.inspects())
}

/// Only the wireframe, the inspection views and the capture need one.
fn geometry_shader(Shot { settings, probe, .. }: &Shot) -> Option<Shader> {
    if *probe == Probe::Capture {
        Some(Shader::new("capture/triangles.geom"))
    } else {
        settings.has_wire_stage().then(|| wire_stage("wire/distances.geom", settings))
    }
}

/// Depth alone needs none.
fn fragment_shader(Shot { settings, probe, .. }: &Shot, terrain: &Terrain) -> Option<Shader> {
    let grid = terrain.half_extent().is_some() && reads_source(settings);
    if *probe == Probe::Capture {
        None
    } else if settings.inspects() {
        Some(Shader::new("inspect/view.frag").with("GRID", grid))
    } else if settings.shades_forward() {
        let file = if settings.path == Path::Classic { "classic/forward.frag" } else { "shading/forward.frag" };
        Some(Shader::new(file).with("GRID", grid).with("WIRE", settings.wireframe))
    } else {
        settings.wireframe.then(|| Shader::new("wire/coverage.frag"))
    }
}
