//! `orogen export`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use glam::{DVec2, DVec3};
use serde_json::json;

use super::content::ContentOptions;
use super::given::{DeviceOptions, LookOptions};
use super::options::TerrainOptions;
use super::scene::open_terrain;
use super::terminal::with_notices;
use super::{Usage, print, values};
use crate::base::{Progress, REACH, Region, atomic, grouped};
use crate::export::{Export, Print, Tolerance, Wanted};
use crate::formats::Member;
use crate::formats::{MAX_SIDE, encode, extension};
use crate::render::SRGB;
use crate::render::renderer_for;
use crate::scene::content::Content;
use crate::scene::{Placement, Scene, Settings};
use crate::sources::Resolution;

const USUAL_TEXTURE: usize = 2048;

#[derive(clap::Args)]
pub struct Options {
    /// Heights as .tif (float GeoTIFF), .png, .r16 or .raw (16-bit), or .r32 or .exr (float); a TIN as .glb (with colours) or .obj; or a solid to print as .stl
    #[arg(long, short, value_name = "FILE", value_parser = values::ending_in(&["tif", "tiff", "png", "r16", "raw", "r32", "exr", "glb", "obj", "stl"]))]
    output: PathBuf,
    /// Metres [default: a whole grid; of endless land, 40.96 km around the origin, or a square around the edits]
    #[arg(long, value_name = "X0,Y0,X1,Y1", allow_hyphen_values = true, value_parser = values::region)]
    region: Option<[DVec2; 2]>,
    /// Metres between the samples written, or those that a TIN is made from [default: a grid's own; 2048 steps across endless land's region; for a TIN, as many more as the edits need]
    #[arg(long, value_name = "DX[,DY]", value_parser = crate::sources::parse_spacing)]
    step: Option<[f64; 2]>,
    /// Samples along the longer side, such as the 513, 1025 or 2049 that engines take
    #[arg(long, value_name = "N", conflicts_with = "step", value_parser = values::number(2..=MAX_SIDE))]
    samples: Option<usize>,
    /// For a TIN: the metres by which it may miss a sample [default: a thousandth of the relief, and less on edits]
    #[arg(long, value_name = "M", value_parser = values::number(0.0..=1e7))]
    error: Option<f64>,
    /// For .glb: texels along the longer side of the ground's colour, or 0 for none [default: 2048]
    #[arg(long, value_name = "N", value_parser = values::number(0..=16_384usize))]
    texture: Option<usize>,
    /// For .stl: its longer side [default: 150]
    #[arg(long, value_name = "MM", value_parser = values::number(1.0..=1e6))]
    print_width: Option<f64>,
    /// For .stl: its thickness under the lowest ground [default: 3]
    #[arg(long, value_name = "MM", value_parser = values::number(0.01..=1e6))]
    print_base: Option<f64>,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    terrain: TerrainOptions,
    #[command(flatten)]
    look: LookOptions,
    #[command(flatten)]
    content: ContentOptions,
    #[command(flatten)]
    device: DeviceOptions,
}

/// Refuses heights that would change the terrain, or that would be read as something else later.
fn check_reads_back(path: &Path, scene: &Scene) -> Result<()> {
    let (name, folder) = (path.display(), std::path::absolute(path)?.with_file_name("").canonicalize()?);
    if let Some(terrain) = scene.terrain.source.path().filter(|_| scene.terrain.tiles.is_empty()) {
        let is_inside = folder.starts_with(terrain.canonicalize()?);
        ensure!(!is_inside, Usage(format!("{name} would become a tile of {}: write it elsewhere", terrain.display())));
    }
    if let Some(sidecar) = Member::plain(path).sidecar_that_matters(extension(path).starts_with("tif")) {
        bail!(Usage(format!(
            "{sidecar} would be taken to describe the new {name}: move it away, or give another name"
        )));
    }
    Ok(())
}

pub fn run(options: &Options) -> Result<()> {
    let mut scene = options.terrain.scene()?;
    options.look.overlay(&mut scene);
    options.content.overlay(&mut scene);
    options.device.overlay(&mut scene);
    let path = &options.output;
    let extension = extension(path);
    let is_mesh = ["glb", "obj", "stl"].iter().any(|mesh| extension == *mesh);
    ensure!(is_mesh || options.error.is_none(), Usage("--error is for a mesh: .glb, .obj or .stl".into()));
    ensure!(extension == "glb" || options.texture.is_none(), Usage("--texture is for .glb".into()));
    let is_for_print = options.print_width.or(options.print_base).is_some();
    ensure!(extension == "stl" || !is_for_print, Usage("--print-width and --print-base are for .stl".into()));
    let has_colours = extension == "glb" && options.texture != Some(0);
    ensure!(has_colours || scene.overlays.is_empty(), Usage("--overlay goes into the texture of a .glb".into()));
    let is_grid = scene.terrain.source.is_grid();
    let exaggeration = if is_grid { 1.0 } else { std::mem::replace(&mut scene.terrain.exaggerate, 1.0) };
    let (terrain, content) = open_terrain(&scene)?;
    atomic::check_writable(path)?;
    if !is_mesh {
        check_reads_back(path, &scene)?;
    }
    if extension.starts_with("tif") && scene.terrain.spacing.is_some() && terrain.globe().is_some() {
        super::warn("with a spacing of its own the terrain fits no map, so the file has no coordinate system");
    }
    if scene.drape.is_some() && !has_colours {
        super::warn("--drape goes into the texture of a .glb, so this file has none of it");
    }

    let region = options.region.map(|[low, high]| Region { low, high });
    let wanted = Wanted { region, step: options.step.map(DVec2::from), samples: options.samples, is_mesh };
    let (Region { low, high }, step) = wanted.on(&terrain);
    let counts = ((high - low) / step + 1e-6).floor().max(DVec2::NEG_ONE) + 1.0;
    let misfit = Usage(format!(
        "the region holds {}x{} samples of the terrain, and a side must have 2 to {MAX_SIDE}. Regions are in metres from the origin",
        counts.x, counts.y
    ));
    ensure!(counts.min_element() >= 2.0 && counts.max_element() <= MAX_SIDE as f64, misfit);

    let is_lost = |own: &&Resolution| own.region.touches(Region { low, high }) && own.spacing.x < 0.75 * step.x;
    if let (Some(lost), None, None) =
        (terrain.source.resolutions().iter().rfind(is_lost), options.step, options.samples)
    {
        let Region { low, high } = lost.region;
        let region = format!("{:.0},{:.0},{:.0},{:.0}", low.x, low.y, high.x, high.y);
        super::warn(format_args!("samples {:.3} m apart lose the finest ground. --region={region} keeps it", step.x));
    }

    let (size, mut units) = (counts.as_usizevec2(), [1.0, 0.0]);
    let export = Export {
        terrain: &terrain,
        north_west: DVec2::new(low.x, high.y),
        step,
        size,
        exaggeration,
        progress: Progress::start("exporting"),
    };
    let error = is_mesh.then(|| Tolerance {
        metres: options.error.unwrap_or(exaggeration * terrain.relief() / 1000.0) as f32,
        keeps_edits: options.error.is_none(),
    });
    let omissions = export.omissions(error);
    omissions.into_iter().for_each(super::warn);
    if let Some(error) = error {
        let texture = if extension == "glb" { texture(options, &scene, content, &export)? } else { None };
        return write_mesh(options, export, error, texture);
    }
    atomic::write_with(path, |file| match extension.as_str() {
        "png" => export.png(file).map(|found| units = found),
        "r16" | "raw" => export.r16(file).map(|found| units = found),
        "r32" => export.r32(file),
        "exr" => export.exr(file),
        _ => export.geotiff(file),
    })?;
    let region = export.region();
    drop(export);

    let [scale, offset] = units;
    let document = json!({
        "width": size.x, "height": size.y, "spacing": step.to_array(), "region": region,
        "height_scale": scale, "height_offset": offset,
    });
    print(options.json, &document, || {
        let scales = format!("--spacing={},{} --height-scale={scale}", step.x, step.y);
        let raw = format!("\nOpen it with --raw-size={}x{} {scales}", size.x, size.y);
        let hint = match extension.as_str() {
            "png" => format!("\nMetres are the stored value x {scale} + {offset}."),
            "r16" | "raw" => format!("{raw} --height-offset={offset}\nIts heights span {:.3} m.", 65_535.0 * scale),
            "r32" => raw,
            "exr" => format!("\nOpen it with {scales}"),
            _ => String::new(),
        };
        let Region { low, high } = region;
        let place = format!("from {:.0},{:.0} to {:.0},{:.0}", low.x, low.y, high.x, high.y);
        format!(
            "{}: {} x {} samples, {:.3} x {:.3} m apart, {place}{hint}",
            path.display(),
            size.x,
            size.y,
            step.x,
            step.y
        )
    })
}

/// As a PNG. Unless it was asked for, a mesh does without where the colours cannot be had.
fn texture(options: &Options, scene: &Scene, content: Content, export: &Export) -> Result<Option<Vec<u8>>> {
    let longest = options.texture.unwrap_or(USUAL_TEXTURE);
    let bake = || {
        // Any camera will do, and one that is given costs no search.
        let placement = Placement { eye: Some(DVec3::Z * REACH), heading: Some(0.0), ..Default::default() };
        let mut scene = Scene {
            settings: Settings { look: scene.settings.look, ..Default::default() },
            given: Default::default(),
            ..scene.clone()
        };
        scene.camera.placement = placement;
        let opened = with_notices(|notices| scene.open_on(export.terrain.clone(), content, notices))?;
        let (mut renderer, settings) = renderer_for(&scene, &opened, SRGB)?;
        let texture = export.texture(&mut renderer, settings, longest)?;
        renderer.gpu.instance.check_validation()?;
        encode::png(&texture)
    };
    match (longest > 0).then(bake).transpose() {
        Err(error)
            if options.texture.is_none() && scene.drape.is_none() && scene.overlays.is_empty() && !scene.validate =>
        {
            super::warn(format_args!("the mesh has no colours: {error:#}"));
            Ok(None)
        }
        baked => baked,
    }
}

fn write_mesh(options: &Options, export: Export, error: Tolerance, texture: Option<Vec<u8>>) -> Result<()> {
    export.progress.set_message("triangulating");
    let (mesh, format) = (export.mesh(error)?, extension(&options.output));
    let print_size = Print { width: options.print_width.unwrap_or(150.0), base: options.print_base.unwrap_or(3.0) };
    let solid = (format == "stl").then(|| mesh.solid(print_size));
    atomic::write_with(&options.output, |file| match &solid {
        Some(solid) => solid.stl(file),
        None if format == "glb" => mesh.glb(texture.as_deref(), file),
        None => mesh.obj(file),
    })?;
    let (Export { size, step, .. }, region) = (&export, export.region());
    let (size, step) = (*size, *step);
    drop(export);
    let (triangles, whole_grid) = (mesh.triangles.len(), 2 * (size - 1).element_product());
    let mut document = json!({
        "width": size.x, "height": size.y, "spacing": step.to_array(), "region": region,
        "vertices": mesh.vertices.len(), "triangles": triangles, "error_m": mesh.error,
    });
    let mut printed = String::new();
    if let Some(solid) = &solid {
        let (DVec3 { x, y, z }, scale) = (solid.size, 1000.0 / solid.millimetres_per_metre);
        document["solid"] = json!({ "triangles": solid.triangles.len(), "size_mm": [x, y, z], "scale": scale });
        printed = format!(
            "\nIt is {x:.1} x {y:.1} x {z:.1} mm, at 1:{}. --exaggerate makes it steeper.",
            grouped(scale.round() as u64)
        );
    }
    print(options.json, &document, || {
        format!(
            "{}: {} triangles, {:.1}% of the grid's, within {:.3} m of its {} x {} samples{printed}",
            options.output.display(),
            grouped(triangles as u64),
            100.0 * triangles as f64 / whole_grid as f64,
            mesh.error,
            size.x,
            size.y
        )
    })
}
