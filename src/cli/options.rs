//! The options that several commands share.

use std::ffi::OsString;

use anyhow::Result;
use clap::Args;
use glam::{DVec3, UVec2};

use super::flights::FlightOptions;
use super::look::LookOptions;
use super::scenery::SceneryOptions;
use super::values::{Switch, number};
use crate::formats::{ByteOrder, Encoding, Voids};
use crate::scene::{
    Curvature, Date, Lod, Meshlet, Normals, Path, Placement, Scene, Shading, Show, Spacing, Style, Triangulation,
    parse, ranges,
};
use crate::terrain::{LatLon, Resample};

/// Copies each option that was given over the setting of the same name, or its opposite over `setting = !option`.
macro_rules! overlay {
    ($settings:expr, $options:ident: $($field:ident),*) => {
        $(if let Some(value) = &$options.$field { $settings.$field = value.to_owned().into(); })*
    };
    ($settings:expr, $options:ident: $($field:ident = !$option:ident),*) => {
        $(if let Some(value) = $options.$option { $settings.$field = !value; })*
    };
}

pub(super) use overlay;

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Terrain")]
pub struct TerrainOptions {
    /// An elevation file (.tif, .hgt, .asc, .png, .exr, .r16, .raw, .r32, and more with GDAL), a folder or .zip of
    /// tiles, a scene (.toml), `perlin`, `ranges` or `flow` [default: flow; a window with no camera opens ranges]
    #[arg(help_heading = "Arguments")]
    terrain: Option<OsString>,
    /// A scene's terrain
    #[arg(long, hide = true)]
    source: Option<OsString>,
    /// Seeds flow, ranges, perlin and the style's noise [default: 0]
    #[arg(long, value_name = "N", value_parser = number(ranges::SEED))]
    seed: Option<u32>,
    /// Octaves in flow's sum, up to 16 [default: 10]
    #[arg(long, value_name = "N", value_parser = number(ranges::OCTAVES))]
    octaves: Option<u8>,
    /// Turns flow's gradients, which reshapes the land smoothly [default: 0]
    #[arg(long, value_name = "DEG", value_parser = number(ranges::FLOW_ANGLE))]
    flow_angle: Option<f64>,
    /// Folds flow into sharp crests and worn valleys, from 0 to 1 [default: 0]
    #[arg(long, value_name = "SHARE", value_parser = number(ranges::RIDGES))]
    ridges: Option<f64>,
    /// Samples to a side of perlin, up to 4097 [default: 1025]
    #[arg(long, value_name = "N", value_parser = number(ranges::PERLIN_SIZE))]
    perlin_size: Option<u32>,
    /// The surface between samples [default: cubic]
    #[arg(long)]
    resample: Option<Resample>,
    /// Metres between samples, in place of the file's
    #[arg(long, value_name = "DX[,DY]", value_parser = parse::spacing)]
    spacing: Option<[f64; 2]>,
    /// Height = stored value x S + M
    #[arg(long, value_name = "S", allow_hyphen_values = true, value_parser = number(ranges::HEIGHT_SCALE))]
    height_scale: Option<f64>,
    /// Metres added to every height
    #[arg(long, value_name = "M", allow_hyphen_values = true, value_parser = number(ranges::HEIGHT_OFFSET))]
    height_offset: Option<f64>,
    /// Multiplies a grid's heights once they are in metres [default: 1]
    #[arg(long, value_name = "F", value_parser = number(ranges::EXAGGERATE))]
    exaggerate: Option<f64>,
    /// The size of a raw file that is not square
    #[arg(long, value_name = "WxH", value_parser = parse::grid_size)]
    raw_size: Option<[u32; 2]>,
    /// Of a raw file [default: little]
    #[arg(long, value_name = "ORDER")]
    byte_order: Option<ByteOrder>,
    /// How a colour image holds its heights
    #[arg(long)]
    encoding: Option<Encoding>,
    /// The channel of an EXR image, or the variable of a netCDF file, that holds the heights
    #[arg(long, value_name = "NAME")]
    channel: Option<String>,
    /// A stored value that marks a void, besides the file's own
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true)]
    no_data: Option<f64>,
    /// Which samples are voids, and what becomes of them [default: auto]
    #[arg(long)]
    voids: Option<Voids>,
    /// Read the samples alone: no .prj, world file, .aux.xml or mask, nor a system that takes GDAL
    #[arg(long, switch())]
    no_sidecars: Option<bool>,
    /// Of a folder or .zip, use only this file. May be repeated; the first wins where they overlap
    #[arg(long, value_name = "NAME")]
    tile: Vec<String>,
    /// Smooth away the steps of an 8-bit or whole-metre map
    #[arg(long, switch())]
    deterrace: Option<bool>,
    /// Stream even a small file from the cache folder
    #[arg(long, switch())]
    stream: Option<bool>,
}

impl TerrainOptions {
    /// What was named, with these options over it.
    pub fn scene(&self) -> Result<Scene> {
        let mut scene = match &self.terrain {
            Some(name) => super::scene::named(name.as_ref())?,
            None => Scene::default(),
        };
        overlay!(scene.terrain, self: source, seed, octaves, flow_angle, ridges, perlin_size, resample, spacing);
        overlay!(scene.terrain, self: height_scale, height_offset, raw_size, byte_order, encoding, channel, no_data);
        overlay!(scene.terrain, self: exaggerate, voids, deterrace, stream);
        overlay!(scene.terrain, self: sidecars = !no_sidecars);
        if !self.tile.is_empty() {
            scene.terrain.tiles = self.tile.clone();
        }
        Ok(scene)
    }
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Camera")]
pub struct CameraOptions {
    /// Metres: x east, y north, z up [default: a good view]
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = parse::point)]
    eye: Option<DVec3>,
    /// The point in the middle of the picture
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = parse::point)]
    target: Option<DVec3>,
    /// Stand at this latitude and longitude, in degrees
    #[arg(long, value_name = "LAT,LON", allow_hyphen_values = true, conflicts_with = "eye", value_parser = parse::place)]
    from: Option<LatLon>,
    /// The eye's height over the ground [default: 2 with --from]
    #[arg(long, value_name = "M", value_parser = number(ranges::ABOVE))]
    above: Option<f64>,
    /// Look at the ground at this latitude and longitude
    #[arg(long, value_name = "LAT,LON", allow_hyphen_values = true, conflicts_with = "target", value_parser = parse::place)]
    toward: Option<LatLon>,
    /// Look this way, clockwise from true north
    #[arg(long, value_name = "DEG", conflicts_with_all = ["target", "toward"], value_parser = number(ranges::HEADING))]
    heading: Option<f64>,
    /// Look this far up from level
    #[arg(long, value_name = "DEG", value_parser = number(ranges::PITCH))]
    pitch: Option<f64>,
    /// Vertical field of view, 0.5 to 150 [default: 60]
    #[arg(long, value_name = "DEG", value_parser = number(ranges::FOV))]
    fov: Option<f64>,
    /// About the view axis. Positive lowers the camera's right side [default: 0]
    #[arg(long, value_name = "DEG", value_parser = number(ranges::ROLL))]
    roll: Option<f64>,
    /// Pixels [default: 1280x720]
    #[arg(long, value_name = "WxH", value_parser = parse::picture_size)]
    size: Option<UVec2>,
}

impl CameraOptions {
    fn placement(&self) -> Placement {
        let Self { eye, from, above, target, toward, heading, pitch, .. } = *self;
        Placement { eye, from, above, target, toward, heading, pitch }
    }

    fn overlay(&self, scene: &mut Scene) {
        scene.camera.placement.update(self.placement());
        overlay!(scene.camera, self: fov, roll, size);
    }
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Drawing")]
pub struct DrawOptions {
    /// The pipeline that draws the ground [default: tess, or else one that the device runs]
    #[arg(long)]
    pub path: Option<Path>,
    /// What sets the levels [default: error; edge for classic]
    #[arg(long)]
    lod: Option<Lod>,
    /// The bound on error [default: 1]
    #[arg(long, value_name = "PX", value_parser = number(ranges::MAX_ERROR))]
    max_error: Option<f64>,
    /// The target edge length [default: 8]
    #[arg(long, value_name = "PX", value_parser = number(ranges::EDGE))]
    edge: Option<f64>,
    /// For --lod distance: cells are drawn from N times their size away [default: 80]
    #[arg(long, value_name = "N", value_parser = number(ranges::LOD_RANGE))]
    lod_range: Option<f64>,
    /// Switch levels at once, without geomorphing
    #[arg(long, switch())]
    no_morph: Option<bool>,
    /// Draw ground outside the frustum too
    #[arg(long, switch())]
    no_culling: Option<bool>,
    /// Cull whole patches against the frustum, and nothing else
    #[arg(long, switch())]
    plain_culling: Option<bool>,
    /// Draw ground that nearer ground hides
    #[arg(long, switch())]
    no_horizon_culling: Option<bool>,
    /// Have the mesh shader keep triangles that face away or cover no pixel
    #[arg(long, switch())]
    no_triangle_culling: Option<bool>,
    /// Count vertical error in full, even when seen from above
    #[arg(long, switch())]
    no_foreshortening: Option<bool>,
    /// How tess and mesh cut a patch into triangles [default: adaptive]
    #[arg(long, value_name = "HOW")]
    pub triangulation: Option<Triangulation>,
    /// The cells that one mesh workgroup draws [default: as the device prefers]
    #[arg(long, value_name = "SHAPE")]
    meshlet: Option<Meshlet>,
    /// Invocations in a mesh workgroup, up to 128 [default: as the device prefers]
    #[arg(long, value_name = "N", value_parser = number(ranges::MESH_INVOCATIONS))]
    mesh_invocations: Option<u32>,
    /// Cells along a patch of tess and mesh, and half a node of cdlod: 8, 16, 32 or 64 [default: 8]
    #[arg(long, value_name = "N", value_parser = parse::patch_cells)]
    pub patch_cells: Option<u8>,
    /// Patches along classic's grid, up to 1024 [default: 64]
    #[arg(long, value_name = "N", value_parser = number(ranges::CLASSIC_GRID))]
    classic_grid: Option<u32>,
    /// How classic divides an edge [default: fractional]
    #[arg(long, value_name = "SPACING")]
    classic_spacing: Option<Spacing>,
    /// Where the paths other than classic shade [default: deferred]
    #[arg(long)]
    shading: Option<Shading>,
    /// Draw the edges of triangles and patches
    #[arg(long, switch())]
    wireframe: Option<bool>,
    /// Outline the quadtree's nodes, in white, red, green and blue by level
    #[arg(long, switch())]
    boxes: Option<bool>,
    /// What the ground's colour shows [default: shaded]
    #[arg(long, value_name = "VIEW")]
    show: Option<Show>,
    /// Flow's normals [default: analytic]
    #[arg(long)]
    normals: Option<Normals>,
    /// The look of land and sky [default: natural; classic for audit and compare]
    #[arg(long)]
    style: Option<Style>,
    /// The ground alone, in the classic style
    #[arg(long, switch())]
    bare: Option<bool>,
    /// Time of day [default: 16.2]
    #[arg(long, value_name = "HOURS", value_parser = number(ranges::TIME))]
    time: Option<f64>,
    /// The real sun and moon for the eye's place, as in 2026-06-21T07:30:00+02:00. --time then sets that day's clock
    #[arg(long, value_name = "DATE", value_parser = Date::parse)]
    date: Option<(Date, f64)>,
    /// Have the ground fall away as on a round world: the terrain's own, or one with this radius
    #[arg(long, value_name = "RADIUS_M", num_args = 0..=1, require_equals = true, default_missing_value = "true", value_parser = parse::curvature)]
    curvature: Option<Curvature>,
    /// How far endless land is drawn, up to 1000 km [default: 50000, and all of that for ranges with --curvature]
    #[arg(long, value_name = "M", value_parser = number(ranges::VIEW_DISTANCE))]
    view_distance: Option<f64>,
    /// Tiles kept on the GPU, 190 KiB each: 32 to 16129 [default: as many as the view needs]
    #[arg(long, value_name = "N", value_parser = number(ranges::CACHE_TILES))]
    cache_tiles: Option<u32>,
    /// Triangles that bintree (56 bytes each) and tin (24) keep on the GPU [default: as many as the view needs]
    #[arg(long, value_name = "N", value_parser = number(ranges::POOL_TRIANGLES))]
    pool_triangles: Option<u32>,
}

impl DrawOptions {
    fn overlay(&self, scene: &mut Scene) {
        let settings = &mut scene.settings;
        if let Some((date, hours)) = self.date {
            (settings.date, settings.time) = (Some(date), hours);
        }
        overlay!(settings, self: path, lod, max_error, edge, lod_range, patch_cells, classic_grid, classic_spacing);
        overlay!(settings, self: shading, show, normals, style, time, view_distance, cache_tiles, pool_triangles);
        overlay!(settings, self: triangulation, meshlet, mesh_invocations, plain_culling, wireframe, boxes, bare, curvature);
        overlay!(settings, self: morph = !no_morph, cull = !no_culling, foreshorten = !no_foreshortening);
        overlay!(settings, self: horizon_culling = !no_horizon_culling, triangle_culling = !no_triangle_culling);
        scene.path_named |= self.path.is_some();
        scene.view_distance_named |= self.view_distance.is_some();
        scene.style_named |= self.style.is_some();
    }
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Device")]
pub struct DeviceOptions {
    /// An index or part of a name from `orogen devices` [default: the best]
    #[arg(long, value_name = "NAME_OR_INDEX")]
    device: Option<String>,
    /// Run under Vulkan validation, synchronization included, and fail on any message
    #[arg(long, switch())]
    validate: Option<bool>,
}

impl DeviceOptions {
    pub fn overlay(&self, scene: &mut Scene) {
        overlay!(scene, self: device, validate);
    }
}

/// All that a command which draws takes.
#[derive(Args, Clone, Debug)]
pub struct SceneOptions {
    #[command(flatten)]
    terrain: TerrainOptions,
    #[command(flatten)]
    camera: CameraOptions,
    #[command(flatten)]
    flights: FlightOptions,
    #[command(flatten)]
    pub draw: DrawOptions,
    #[command(flatten)]
    look: LookOptions,
    #[command(flatten)]
    scenery: SceneryOptions,
    #[command(flatten)]
    device: DeviceOptions,
}

impl SceneOptions {
    #[cfg(feature = "viewer")]
    pub fn names_terrain(&self) -> bool {
        self.terrain.terrain.is_some() || self.terrain.source.is_some()
    }

    #[cfg(feature = "viewer")]
    pub fn names_curvature(&self) -> bool {
        self.draw.curvature.is_some()
    }

    /// What was named, with these options over it.
    pub fn scene(&self) -> Result<Scene> {
        let mut scene = self.terrain.scene()?;
        // A camera or a flight on the command line replaces the scene's flight.
        if self.camera.placement().is_given() || !self.flights.flight.is_empty() {
            scene.flights = self.flights.flight.clone();
            scene.frames = None;
        }
        scene.frames = self.flights.frames.or(scene.frames);
        self.camera.overlay(&mut scene);
        self.draw.overlay(&mut scene);
        self.look.overlay(&mut scene.settings.look);
        self.scenery.overlay(&mut scene);
        self.device.overlay(&mut scene);
        Ok(scene)
    }
}
