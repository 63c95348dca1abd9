//! `orogen compare`.

use anyhow::{Result, ensure};
use clap::ValueEnum;
use indicatif::ProgressBar;
use serde::Serialize;

use super::options::SceneOptions;
use super::values::number;
use super::{print, warn};
use crate::measure::{Interval, time_interleaved};
use crate::render::{Renderer, SRGB, Shot, missing_feature};
use crate::scene::{Path, Settings};

#[derive(clap::Args)]
pub struct Options {
    /// The paths to time [default: all that the device runs]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    paths: Vec<Path>,
    /// Frames timed per path
    #[arg(long, value_name = "N", default_value = "15", value_parser = number(1..=100_000usize))]
    frames: usize,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    scene: SceneOptions,
}

#[derive(Serialize)]
struct Row {
    path: Path,
    frame_ms: Interval,
    geometry_ms: Interval,
    triangles: Option<u64>,
}

pub fn run(options: &Options) -> Result<()> {
    let (terrain, shot) = options.scene.open()?;
    let gpu = options.scene.device.open()?;
    let mut paths = options.paths.clone();
    if paths.is_empty() {
        paths.extend(Path::value_variants().iter().filter(|&&path| {
            let missing = missing_feature(&gpu.adapter.features, path, shot.settings.wireframe);
            missing.inspect(|feature| warn(format_args!("{path} is left out: it needs {feature}"))).is_none()
        }));
    }
    ensure!(!paths.is_empty(), "{} can run no path", gpu.adapter.name);
    let shots = Vec::from_iter(paths.iter().map(|&path| Shot { settings: Settings { path, ..shot.settings }, ..shot }));

    let mut renderer = Renderer::new(&gpu, &terrain, &shot.settings, SRGB)?;
    let progress = ProgressBar::new(options.frames as u64 + 1);
    let frames = time_interleaved(&mut renderer, &shots, options.frames, || progress.inc(1))?;
    progress.finish_and_clear();
    let mut rows = Vec::new();
    for (shot, frames) in shots.iter().zip(frames) {
        frames[0].shortfall().map(warn);
        rows.push(Row {
            path: shot.settings.path,
            frame_ms: Interval::of(frames.iter().map(|frame| frame.frame_ms())),
            geometry_ms: Interval::of(frames.iter().map(|frame| frame.pass_ms("geometry"))),
            triangles: renderer.still(shot)?.counters.map(|counters| counters.triangles),
        });
    }

    print(options.json, &serde_json::json!({ "device": gpu.adapter.name, "paths": rows }), || {
        let timing = |ms: &Interval| format!("{:.2} ({:.2} to {:.2})", ms.median, ms.low, ms.high);
        let mut text = format!(
            "{}, {}x{}\n\n{:8} {:>28} {:>28} {:>10}\n",
            gpu.adapter.name, shot.size.x, shot.size.y, "path", "frame ms", "geometry ms", "triangles"
        );
        for Row { path, frame_ms, geometry_ms, triangles } in &rows {
            let triangles = triangles.map_or("-".into(), |count| count.to_string());
            text += &format!("{path:8} {:>28} {:>28} {triangles:>10}\n", timing(frame_ms), timing(geometry_ms));
        }
        if gpu.adapter.is_software() {
            text += "\nThis is a software rasteriser: its times say nothing about any GPU.";
        }
        text
    })
}
