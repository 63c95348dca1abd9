//! The command line: one file per command.

mod audit;
mod cache;
mod compare;
mod devices;
mod export;
mod flights;
mod info;
mod look;
mod options;
mod paint;
mod profile;
mod render;
mod results;
mod scatter;
mod scene;
mod scenery;
mod table;
mod values;

use std::fmt::Display;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};
use serde::Serialize;

use self::options::SceneOptions;
use crate::output::progress_bar;
use crate::scene::is_scene;
use crate::viewer::Launch;

/// Draws endless procedural land and real elevation data through hardware tessellation and through
/// mesh shaders, and tells you which is faster on your GPU.
#[derive(Parser)]
#[command(name = "orogen", version, args_conflicts_with_subcommands = true, max_term_width = 110)]
#[command(after_help = "Examples:
  orogen                                 Fly over endless land
  orogen N42E001.hgt --wireframe         Fly over an SRTM tile
  orogen render perlin -o land.png       Write a picture
  orogen compare -o report               Find the faster path, and write a page about it")]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    view: SceneOptions,
}

#[derive(Subcommand)]
enum Command {
    /// Fly over a terrain in a window (the default)
    View(SceneOptions),
    /// Write one fully loaded frame, or a flight's frames, without a display
    Render(render::Options),
    /// List each Vulkan device and the paths it can run
    Devices(devices::Options),
    /// Say what was read from a terrain
    Info(info::Options),
    /// Measure error, holes and popping against the true surface
    Audit(audit::Options),
    /// Show where one path's time goes
    Profile(profile::Options),
    /// Time the paths side by side, at equal measured error
    Compare(compare::Options),
    /// Lay saved comparisons side by side, or check them for a regression
    Results(results::Options),
    /// Write a terrain as heights (GeoTIFF, 16-bit PNG, .r32) or as a mesh (.glb, .obj)
    Export(export::Options),
    /// Write the plants of a region as CSV
    Scatter(scatter::Options),
    /// Import or export a scene's painted maps as PNG
    Paint(paint::Options),
    /// Show or clear the folder of prepared terrains
    Cache(cache::Options),
}

/// Options that parse, yet make no sense together.
#[derive(Debug)]
struct Usage(String);

impl Display for Usage {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// Runs the `orogen` program on the process's arguments.
///
/// The status is 0 when done, 1 on failure and 2 for wrong usage.
pub fn main() -> ExitCode {
    let done = crate::output::clean_up_on_interrupt().and_then(|()| run(scene::parse(std::env::args_os().collect())?));
    let Err(error) = done else { return ExitCode::SUCCESS };
    if let Some(error) = error.downcast_ref::<clap::Error>() {
        error.exit();
    }
    let mut causes = Vec::from_iter(error.chain().map(ToString::to_string));
    // Some libraries' errors repeat their own cause.
    causes.dedup_by(|cause, before| before.ends_with(cause.as_str()));
    eprintln!("error: {}", causes.join(": "));
    if let Some(advice) = crate::gpu::advice(&error) {
        eprintln!("{advice}");
    }
    ExitCode::from(if error.is::<Usage>() { 2 } else { 1 })
}

fn run(cli: Cli) -> Result<()> {
    match cli.command.unwrap_or(Command::View(cli.view)) {
        Command::View(options) => {
            let open_dropped = |path: &Path| launch(&scene::parse(vec!["orogen".into(), path.into()])?.view);
            crate::viewer::run(launch(&options)?, open_dropped)
        }
        Command::Render(options) => render::run(&options),
        Command::Devices(options) => devices::run(&options),
        Command::Info(options) => info::run(&options),
        Command::Audit(options) => audit::run(&options),
        Command::Profile(options) => profile::run(&options),
        Command::Compare(options) => compare::run(&options),
        Command::Results(options) => results::run(&options),
        Command::Export(options) => export::run(&options),
        Command::Scatter(options) => scatter::run(&options),
        Command::Paint(options) => paint::run(&options),
        Command::Cache(options) => cache::run(&options),
    }
}

fn launch(options: &SceneOptions) -> Result<Launch> {
    let (terrain, shot) = options.open()?;
    let flights = options.flights.flights(&terrain, &shot, options.camera.placed(), "view")?;
    Ok(Launch {
        scenery: options.scenery.open(&terrain)?,
        scenery_arguments: options.scenery.arguments(),
        terrain,
        shot,
        replay: flights.into_iter().flat_map(|flight| flight.cameras).collect(),
        scene: options.terrain.terrain.as_ref().map(PathBuf::from).filter(|path| is_scene(path)),
        path_named: options.draw.path.is_some(),
        device: options.device.device.clone(),
        validate: options.device.validate,
    })
}

fn warn(message: impl Display) {
    eprintln!("warning: {message}");
}

/// Prints a command's result, as one JSON document or as text.
fn print(json: bool, document: &impl Serialize, text: impl FnOnce() -> String) -> Result<()> {
    let text = if json { serde_json::to_string_pretty(document)? } else { text() };
    match writeln!(std::io::stdout(), "{}", text.trim_end()) {
        // Whoever reads it, such as `head`, has had enough.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => Ok(written?),
    }
}
