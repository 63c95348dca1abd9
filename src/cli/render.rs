//! `orogen render`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use serde_json::json;

use super::options::SceneOptions;
use super::{Usage, print, warn};
use crate::output;
use crate::render::{HDR, Renderer, SRGB};

#[derive(clap::Args)]
pub struct Options {
    /// The picture: .png, or .exr for linear light
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    /// Also write the depth: float32 metres along the view axis, +inf for sky
    #[arg(long, value_name = "FILE.npy")]
    depth: Option<PathBuf>,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    scene: SceneOptions,
}

pub fn run(options: &Options) -> Result<()> {
    let format = match options.output.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("png") => SRGB,
        Some("exr") => HDR,
        _ => bail!(Usage(format!("--output {} must end in .png or .exr", options.output.display()))),
    };
    if let Some(depth) =
        options.depth.as_ref().filter(|depth| !depth.extension().is_some_and(|end| end.eq_ignore_ascii_case("npy")))
    {
        bail!(Usage(format!("--depth {} must end in .npy", depth.display())));
    }
    options.depth.iter().chain([&options.output]).try_for_each(|path| output::check_writable(path))?;

    let (terrain, shot) = options.scene.open()?;
    let gpu = options.scene.device.open()?;
    let mut renderer = Renderer::new(&gpu, &terrain, &shot.settings, format)?;
    let report = renderer.still(&shot)?;
    report.shortfall().map(warn);
    let picture = if format == HDR { output::exr(&renderer.picture()?)? } else { output::png(&renderer.picture()?)? };
    output::write(&options.output, picture)?;
    if let Some(path) = &options.depth {
        output::write(path, output::npy(&renderer.depth(&shot)?))?;
    }
    gpu.instance.check_validation()?;

    let (device, path, triangles) =
        (&gpu.adapter.name, shot.settings.path, report.counters.map(|counters| counters.triangles));
    let document = json!({
        "device": device,
        "path": path,
        "triangles": triangles,
        "counters": report.counters,
        "eye": shot.camera.eye.to_array(),
        "target": shot.camera.target().to_array(),
    });
    print(options.json, &document, || {
        let triangles = triangles.map(|count| format!(", {count} triangles")).unwrap_or_default();
        format!("{}: {path}{triangles}, on {device}", options.output.display())
    })
}
