//! `orogen render`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use glam::Vec4;
use serde_json::json;

use super::flights::flights;
use super::options::SceneOptions;
use super::values::{ending_in, number};
use super::{Usage, print, warn};
use crate::api::renderer_for;
use crate::base::{Progress, atomic, color, grouped};
use crate::formats::encode;
use crate::measure::Route;
use crate::render::{FrameSpec, HDR, SRGB};
use crate::scene::{Look, Settings};

#[derive(clap::Args)]
pub struct Options {
    /// The picture: .png, or .exr for linear light. A flight's frames are numbered: NAME-0000.png
    #[arg(long, short, value_name = "FILE", value_parser = ending_in(&["png", "exr"]))]
    output: PathBuf,
    /// Also write the depth: float32 metres along the view axis, +inf for sky
    #[arg(long, value_name = "FILE.npy", value_parser = ending_in(&["npy"]))]
    depth: Option<PathBuf>,
    /// Draw N x N samples for each pixel, up to 4
    #[arg(long, value_name = "N", default_value = "1", value_parser = number(1..=4u32))]
    supersample: u32,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    scene: SceneOptions,
}

fn numbered(path: &Path, number: usize, count: usize) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!("-{number:00$}.", (count - 1).to_string().len().max(4)));
    name.push(path.extension().unwrap_or_default());
    path.with_file_name(name)
}

pub fn run(options: &Options) -> Result<()> {
    let scene = options.scene.scene()?;
    let flying = !scene.flights.is_empty();
    ensure!(
        flying || scene.frames.is_none_or(|frames| frames == 1),
        Usage("--frames needs a --flight to take them from".into())
    );
    let format = if options.output.extension().is_some_and(|end| end.eq_ignore_ascii_case("exr")) { HDR } else { SRGB };

    let world = super::scene::open(&scene)?;
    let flights = flights(&scene, &world, "view")?;
    let (mut renderer, settings) = renderer_for(&scene, &world, format)?;
    let spec = FrameSpec::new(settings, world.camera, world.size);
    let route = Route::new(spec, flights, scene.frames.unwrap_or(usize::MAX));
    let (progress, count) = (Progress::start("rendering"), route.poses.len());
    let name = |path: &Path, number| if flying { numbered(path, number, count) } else { path.to_owned() };
    for path in options.depth.iter().chain([&options.output]) {
        (0..count).try_for_each(|number| atomic::check_writable(&name(path, number)))?;
    }
    let mut reports = Vec::new();
    progress.set_length(count as u64);
    for (number, pose) in route.poses.iter().enumerate() {
        let spec = route.spec(pose, spec.settings);
        let (samples, settings) = (options.supersample, spec.settings);
        // The bound and the edges stay as they are in the pixels that are written.
        let settings = Settings {
            max_error: settings.max_error * f64::from(samples),
            edge: settings.edge * f64::from(samples),
            supersampling: samples,
            ..settings
        };
        reports.push(renderer.photograph(&FrameSpec { size: spec.size * samples, settings, ..spec })?);
        let picture = match format {
            HDR => encode::exr(&color::shrink(renderer.picture()?, samples, Vec4::from, Into::into))?,
            _ => encode::png(&color::shrink_srgb(renderer.picture()?, samples))?,
        };
        atomic::write(&name(&options.output, number), picture)?;
        if let Some(path) = &options.depth {
            if samples > 1 || settings.look.render_scale < 1.0 {
                let look = Look { render_scale: 1.0, antialiasing: false, ..settings.look };
                renderer.still(&FrameSpec { settings: Settings { look, ..spec.settings }, ..spec })?;
            }
            atomic::write(&name(path, number), encode::npy(&renderer.depth()?))?;
        }
        progress.advance(1);
    }
    drop(progress);
    renderer.gpu.instance.check_validation()?;
    if let Some(shortfall) = reports.iter().find_map(|report| report.shortfall()) {
        warn(shortfall);
    }

    // Of a flight, the figures are its last frame's.
    let (counters, plants, camera) =
        (reports[count - 1].counters, reports[count - 1].plants, route.poses[count - 1].camera);
    let (device, path, triangles) =
        (&renderer.gpu.adapter.name, spec.settings.path, counters.map(|counters| counters.triangles));
    let mut document = json!({
        "device": device, "path": path, "triangles": triangles, "counters": counters, "frames": count,
        "plants": { "in_range": plants.in_range, "meshes": plants.meshes, "impostors": plants.impostors },
        "eye": camera.eye.to_array(), "target": camera.target().to_array(), "fov": camera.fov,
        "roll": camera.roll_degrees(),
    });
    if let Some(almanac) = spec.settings.almanac(&world.terrain, camera.eye) {
        document["sun"] = json!(almanac.sun(spec.settings.time));
        document["moon"] = json!(almanac.moon(spec.settings.time));
    }
    print(options.json, &document, || {
        let first = if count > 1 { format!("{} to ", name(&options.output, 0).display()) } else { String::new() };
        let triangles = triangles.map(|count| format!(", {} triangles", grouped(count))).unwrap_or_default();
        format!("{first}{}: {path}{triangles}, on {device}", name(&options.output, count - 1).display())
    })
}
