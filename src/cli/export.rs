//! `orogen export`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use glam::DVec2;
use serde_json::json;

use super::options::TerrainOptions;
use super::scene::open_terrain;
use super::{Usage, print, values};
use crate::base::{Progress, Region, atomic, grouped};
use crate::export::{Export, Tolerance, step_for_edits};
use crate::formats::MAX_SIDE;
use crate::scene::parse;
use crate::terrain::Shape;

/// Of flow, where no region or step is given.
const FLOW_HALF_EXTENT: f64 = 20_480.0;
const FLOW_STEPS: f64 = 2048.0;

#[derive(clap::Args)]
pub struct Options {
    /// Heights as .tif (float GeoTIFF), .png (16-bit) or .r32; or a TIN as .glb or .obj
    #[arg(long, short, value_name = "FILE", value_parser = values::ending_in(&["tif", "tiff", "png", "r32", "glb", "obj"]))]
    output: PathBuf,
    /// Metres [default: a whole grid, or 40.96 km of flow around the origin]
    #[arg(long, value_name = "X0,Y0,X1,Y1", allow_hyphen_values = true, value_parser = values::region)]
    region: Option<[DVec2; 2]>,
    /// Metres between the samples written, or those that a TIN is made from [default: a grid's own; 2048 steps across flow's region; for a TIN, as many more as the edits need]
    #[arg(long, value_name = "DX[,DY]", value_parser = parse::spacing)]
    step: Option<[f64; 2]>,
    /// For a TIN: the metres by which it may miss a sample [default: a thousandth of the relief, and less on edits]
    #[arg(long, alias = "max-error", value_name = "M", value_parser = values::number(0.0..=1e7))]
    error: Option<f64>,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    terrain: TerrainOptions,
}

pub fn run(options: &Options) -> Result<()> {
    let scene = options.terrain.scene()?;
    let path = &options.output;
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    let is_mesh = extension == "glb" || extension == "obj";
    ensure!(is_mesh || options.error.is_none(), Usage("--error is for a mesh: .glb or .obj".into()));
    let (terrain, _) = open_terrain(&scene)?;
    atomic::check_writable(path)?;

    let half = terrain.half_extent().unwrap_or(DVec2::splat(FLOW_HALF_EXTENT));
    let [mut low, mut high] = options.region.unwrap_or([-half, half]);
    let step = match (&terrain.shape, options.step.map(DVec2::from)) {
        (Shape::Flow(_), step) => step.unwrap_or(DVec2::splat((high - low).max_element() / FLOW_STEPS)),
        (Shape::Grid(grid), step) => {
            let spacing = grid.units.spacing;
            (low, high) = (low.max(-half), high.min(half));
            if step.is_none() {
                // Onto the grid's own samples, so that nothing is resampled.
                (low, high) = (
                    ((low + half) / spacing - 1e-6).ceil() * spacing - half,
                    ((high + half) / spacing + 1e-6).floor() * spacing - half,
                );
            }
            step.unwrap_or(spacing)
        }
    };
    // A grid of heights keeps its size, which other programs may count on.
    let may_refine = is_mesh && options.step.is_none();
    let step = if may_refine { step_for_edits(&terrain.edits(), Region { low, high }, step) } else { step };
    let counts = ((high - low) / step + 1e-6).floor().max(DVec2::NEG_ONE) + 1.0;
    let misfit = Usage(format!(
        "the region holds {}x{} samples of the terrain, and a side must have 2 to {MAX_SIDE}. Regions are in metres from the terrain's middle",
        counts.x, counts.y
    ));
    ensure!(counts.min_element() >= 2.0 && counts.max_element() <= MAX_SIDE as f64, misfit);

    let (size, mut units) = (counts.as_usizevec2(), [1.0, 0.0]);
    let export = Export {
        terrain: &terrain,
        north_west: DVec2::new(low.x, high.y),
        step,
        size,
        progress: Progress::start("exporting"),
    };
    let error = is_mesh.then(|| Tolerance {
        metres: options.error.unwrap_or(terrain.relief() / 1000.0) as f32,
        keeps_edits: options.error.is_none(),
    });
    let omissions = export.omissions(error, options.region.is_some());
    omissions.into_iter().for_each(super::warn);
    if let Some(error) = error {
        return write_mesh(options, export, error, extension == "glb");
    }
    atomic::write_with(path, |file| match extension.to_str() {
        Some("png") => export.png(file).map(|found| units = found),
        Some("r32") => export.r32(file),
        _ => export.geotiff(file),
    })?;
    drop(export);
    let uncoded =
        terrain.grid().and_then(|grid| grid.georeference.as_ref()).is_some_and(|place| place.crs.code.is_none());
    if uncoded && extension.to_string_lossy().starts_with("tif") {
        super::warn(
            "the source's coordinate system has no EPSG code, so the file keeps its coordinates but not its system",
        );
    }

    let [scale, offset] = units;
    let document = json!({ "width": size.x, "height": size.y, "spacing": step.to_array(), "height_scale": scale, "height_offset": offset });
    print(options.json, &document, || {
        let hint = match extension.to_str() {
            Some("png") => format!("\nMetres are the stored value x {scale} + {offset}."),
            Some("r32") => format!(
                "\nOpen it with --raw-size={}x{} --spacing={},{} --height-scale=1",
                size.x, size.y, step.x, step.y
            ),
            _ => String::new(),
        };
        format!("{}: {} x {} samples, {:.3} x {:.3} m apart{hint}", path.display(), size.x, size.y, step.x, step.y)
    })
}

fn write_mesh(options: &Options, export: Export, error: Tolerance, glb: bool) -> Result<()> {
    let mesh = export.mesh(error)?;
    atomic::write_with(&options.output, |file| if glb { mesh.glb(file) } else { mesh.obj(file) })?;
    let Export { size, step, .. } = export;
    drop(export);
    let (triangles, whole_grid) = (mesh.triangles.len(), 2 * (size - 1).element_product());
    let document = json!({
        "width": size.x, "height": size.y, "spacing": step.to_array(),
        "vertices": mesh.vertices.len(), "triangles": triangles, "error_m": mesh.error,
    });
    print(options.json, &document, || {
        format!(
            "{}: {} triangles, {:.1}% of the grid's, within {:.3} m of its {} x {} samples",
            options.output.display(),
            grouped(triangles as u64),
            100.0 * triangles as f64 / whole_grid as f64,
            mesh.error,
            size.x,
            size.y
        )
    })
}
