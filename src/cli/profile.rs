//! `orogen profile`.

use std::path::PathBuf;

use anyhow::Result;

use super::comparison_text::workarounds;
use super::options::SceneOptions;
use super::scene::open_for_measuring;
use super::table::{row, table};
use super::values::number;
use super::{keeping_what_is_finished, print, warn};
use crate::base::{Progress, atomic, figure, grouped, interrupt};
use crate::measure::{Effort, Extras, Interval, Profile, Renderers, SOFTWARE_NOTICE, Stage, in_order, profile, trace};
use crate::render::{FILLING_PASSES, PLACEMENT, SELECTION};
use crate::scene::{Path, Style};

/// That the passes and stages may take, unless six rounds need more.
const SECONDS: f64 = 10.0;

#[derive(clap::Args)]
pub struct Options {
    /// Write CPU and GPU timelines for Perfetto
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// How often each frame is timed [default: as the noise requires]
    #[arg(long, value_name = "N", value_parser = number(1..=10_000usize))]
    rounds: Option<usize>,
    /// Also fly every step while tiles load, and set that against the same views loaded
    #[arg(long)]
    streaming: bool,
    /// Also paint the first community in the middle of the view, and time the frames meanwhile
    #[arg(long)]
    painting: bool,
    /// Do not time each feature of the natural style, which takes most of the run
    #[arg(long)]
    no_features: bool,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    scene: SceneOptions,
}

pub fn run(options: &Options) -> Result<()> {
    let scene = options.scene.scene()?;
    let (renderer, route) = open_for_measuring(&scene, 6, Style::Natural)?;
    options.trace.as_deref().map(atomic::check_writable).transpose()?;
    let renderers = &mut Renderers::new(renderer, route.base.settings);
    let extras = Extras { features: !options.no_features, streaming: options.streaming, painting: options.painting };
    interrupt::heed();
    let (profile, outcome) =
        profile(renderers, &route, Effort::new(options.rounds, SECONDS), extras, &Progress::start(""))?;
    if let Some(path) = &options.trace {
        atomic::write(path, trace(&profile.frames, &profile.device).to_string())?;
    }
    profile.warnings.iter().for_each(warn);
    print(options.json, &profile, || {
        let (size, notice) = (route.base.size, if renderers.gpu.adapter.is_software() { SOFTWARE_NOTICE } else { "" });
        let title = format!(
            "{} on {}, {}x{}, over {}, in {} rounds",
            profile.path,
            profile.device,
            size.x,
            size.y,
            profile.flights.join(", "),
            profile.rounds
        );
        format!("{title}\n\n{}\n{}\n{}{notice}", times(&profile), counts(&profile), workarounds(&profile.workarounds))
    })?;
    keeping_what_is_finished(outcome)
}

fn times(profile: &Profile) -> String {
    let estimate = |name: String, stage: &Stage| {
        row![name, stage.ms, if stage.lost_in_noise { "estimate, lost in the noise" } else { "estimate" }]
    };
    let mut rows = vec![
        row!["GPU", if profile.rounds < Interval::LEAST_SAMPLES { "ms (range)" } else { "ms (95% interval)" }, ""],
        row!["  frame", profile.frame_ms, ""],
    ];
    for (&name, ms) in &profile.passes {
        rows.push(row![
            format!("  {name}"),
            ms,
            match name {
                SELECTION => "counted in geometry",
                _ if FILLING_PASSES.contains(&name) || name == PLACEMENT => "only in frames that fill some",
                _ => "",
            }
        ]);
        if name == "geometry" {
            rows.extend(in_order(&profile.stages).map(|(name, stage)| estimate(format!("    {name}"), stage)));
            rows.push(row!["  draw", profile.draw_ms, "geometry without its selection"]);
        }
    }
    if !profile.features.costs.is_empty() {
        rows.push(row!["What each feature adds"]);
    }
    rows.extend(
        profile.features.costs.iter().map(|(name, cost)| estimate(format!("  {}", name.replace('_', " ")), cost)),
    );
    if let Some(ratios) = &profile.features.direct_over_virtual {
        rows.push(row!["With --materials direct"]);
        rows.extend(ratios.iter().map(|(name, ratio)| row![format!("  {name}"), ratio, "times as long"]));
    }
    rows.push(row!["CPU"]);
    rows.extend(profile.cpu.iter().map(|(name, ms)| row![format!("  {name}"), ms, ""]));
    rows.push(row!["Frames back to back", profile.sustained_ms, "apart"]);
    let percentiles =
        Vec::from_iter(profile.frame_percentiles_ms.iter().map(|(name, ms)| format!("{name} {}", figure(*ms))));
    let streaming = profile.streaming.as_ref().map(|flown| {
        format!(
            "While loading ({} of {} frames): p50 {:.2}, p99 {:.2} ms. The same views loaded: p50 {:.2}, p99 {:.2} ms\n\
             CPU {:.3} ms a frame ({:.3} with warm caches), with {} allocations, {} new pipelines and {} idle waits in all\n",
            flown.frames_that_fill_tiles,
            flown.frames,
            flown.median_ms,
            flown.p99_ms,
            flown.loaded_median_ms,
            flown.loaded_p99_ms,
            flown.cpu_ms.median, flown.cpu_warm_ms.median,
            flown.stalls.allocations,
            flown.stalls.pipelines,
            flown.stalls.idle_waits
        )
    });
    let painting = profile.painting.as_ref().map(|cost| {
        format!(
            "While painting: p50 {:.2}, p99 {:.2} ms, against p50 {:.2} at rest. A dab takes {:.3} ms, and its plants follow in {} frames\n",
            cost.median_ms, cost.p99_ms, cost.resting_median_ms, cost.dab_ms.median, cost.frames_to_follow
        )
    });
    let more = String::from_iter(streaming.into_iter().chain(painting));
    format!("{}Single frames: {} ms\n{more}", table(rows, true), percentiles.join(", "))
}

fn counts(profile: &Profile) -> String {
    let line = |name: &str, count: u64| row![format!("  {}", name.replace('_', " ")), grouped(count), ""];
    let mut rows = vec![row!["Invocations per frame"]];
    rows.extend(profile.counters.iter().filter(|(_, count)| **count > 0).map(|(name, &count)| line(name, count)));
    let commands = profile.commands;
    let commands = [("dispatches", commands.dispatches), ("draws", commands.draws), ("barriers", commands.barriers)];
    rows.push(row!["Commands in a loaded frame"]);
    rows.extend(commands.map(|(name, count)| line(name, count.into())));
    rows.extend([row!["Patches per frame"], line("submitted", profile.patches.submitted)]);
    rows.extend(profile.patches.culled.iter().map(|(test, &count)| line(&format!("culled: {test}"), count)));
    rows.push(row!["Triangles generated per frame", profile.triangles_generated.map(grouped).unwrap_or_default(), ""]);
    rows.extend(profile.triangles_per_second.map(|rate| line("in a second of the draw", rate as u64)));
    if let Some(sizes) = &profile.triangle_sizes {
        rows.extend([line("off screen", sizes.off_screen), line("back-facing", sizes.back_facing)]);
        let names = sizes.area_up_to_px.iter().map(|top| format!("  up to {top} px\u{b2}")).chain(["  larger".into()]);
        let most = sizes.counts.into_iter().max().unwrap_or(0).max(1);
        rows.extend(
            names
                .zip(sizes.counts)
                .map(|(name, count)| row![name, grouped(count), "#".repeat((count * 30).div_ceil(most) as usize)]),
        );
    }
    if let Some(count) =
        profile.triangles.filter(|&count| profile.path == Path::Mesh && Some(count) < profile.triangles_generated)
    {
        rows.push(row!["Left after the mesh shader's culling", grouped(count), ""]);
    }
    if profile.plants["in_range"] > 0 {
        rows.push(row!["Plants per frame"]);
        rows.extend(profile.plants.iter().map(|(name, &count)| line(name, count)));
    }
    let cache = &profile.cache;
    let cache = match cache.hits + cache.misses {
        0 => "not used".into(),
        asked => format!(
            "{:.2}% hits along the flights, {} tiles filled, at most {} of {} in use",
            100.0 * cache.hits as f64 / asked as f64,
            cache.tiles_filled,
            cache.most_in_use,
            cache.capacity
        ),
    };
    format!("{}\nTile cache: {cache}\nGPU memory: {} MiB\n", table(rows, true), profile.memory_bytes >> 20)
}
