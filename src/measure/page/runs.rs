//! The page of several saved runs: before and after a change, or one for each GPU.

use anyhow::Result;
use maud::{Markup, PreEscaped, html};

use super::charts::{RatioChart, Series};
use super::colors::color_of_run;
use super::parts::{Bar, bars, document, figure, key, timing};
use super::report::TRIANGLE_SIZE_LABEL;
use crate::base::percent;
use crate::measure::differences::Run;
use crate::measure::setup::Contender;

/// The first run is the baseline.
pub fn runs_page(runs: &[Run], warnings: &[String]) -> Result<String> {
    let title = format!("{} {} of orogen compare", runs.len(), if runs.len() == 1 { "run" } else { "runs" });
    let body = html! {
        h1 { (title) }
        @for warning in warnings { p.warning { "Warning: " (warning) "." } }
        @for run in runs {
            @for regression in &run.regressions { p.warning { "In " (run.name()) ", " (regression) "." } }
        }
        @if runs.iter().any(|run| run.results.software) {
            p.warning { "The times of a software rasteriser say nothing about any GPU." }
        }
        (mesh_over_tess(runs)?)
        (overview(runs))
        h2 { "Each path's frame, in ms" }
        .grid { @for path in paths(runs) { (frame_bars(runs, path)) } }
        @if runs.len() > 1 { h2 { "Differences from " (runs[0].name()) } }
        @for run in &runs[1..] { details open[runs.len() == 2] { summary { (run.name()) } (differences(run)) } }
    };
    Ok(document(&title, body))
}

fn mesh_over_tess(runs: &[Run]) -> Result<Markup> {
    let (mut series, mut legend) = (Vec::new(), Vec::new());
    for (index, run) in runs.iter().enumerate() {
        let points = run.results.mesh_over_tess.iter().flat_map(|scans| &scans.by_triangle_size);
        let points = Vec::from_iter(points.map(|point| (point.pixels_per_triangle, point.duel.ratio)));
        if !points.is_empty()
            && points.iter().all(|(area, ratio)| *area > 0.0 && ratio.low.min(ratio.median).min(ratio.high) > 0.0)
        {
            series.push(Series { color: color_of_run(index), points });
            legend.push(key(color_of_run(index), run.name()));
        }
    }
    if series.is_empty() {
        return Ok(html! {});
    }
    let chart = RatioChart { titles: &[], x_label: TRIANGLE_SIZE_LABEL, series: &series, noise_floors: &[] }.draw()?;
    Ok(
        html! { .alone { (figure("The same triangles: mesh shaders against tessellation", legend, PreEscaped(chart))) } },
    )
}

fn overview(runs: &[Run]) -> Markup {
    let or_dash = |text: Option<String>| text.unwrap_or("-".into());
    html! {
        h2 { "The runs" }
        .scroll { table.words {
            tr { @for heading in ["Run", "Device", "Driver", "Commit", "Shaders", "Winner", "Noise floor"] { th { (heading) } } }
            @for (index, run @ Run { results, .. }) in runs.iter().enumerate() { tr {
                td { (key(color_of_run(index), run.name())) }
                td { (results.device) @if results.software { " " small { "software" } } }
                td { (results.driver) }
                td { code { (or_dash(results.commit.clone())) } }
                td { code { (or_dash(results.shader_hash.clone())) } }
                td { (results.winner.as_ref().map_or("none".into(), Contender::to_string)) }
                td { (or_dash(results.noise_floor.map(percent))) }
            } }
        } }
    }
}

/// All that any run has, each once.
fn paths(runs: &[Run]) -> Vec<&Contender> {
    let mut paths = Vec::new();
    for row in runs.iter().flat_map(|run| &run.results.paths) {
        if !paths.contains(&&row.path) {
            paths.push(&row.path);
        }
    }
    paths
}

fn frame_bars(runs: &[Run], path: &Contender) -> Markup {
    let bar = |(index, run): (usize, &Run)| {
        let row = run.results.paths.iter().find(|row| row.path == *path)?;
        Some(Bar {
            label: run.name().into(),
            parts: vec![(color_of_run(index), row.frame_ms.median)],
            total: row.frame_ms,
        })
    };
    figure(&path.to_string(), [], bars(&Vec::from_iter(runs.iter().enumerate().filter_map(bar))))
}

fn differences(run: &Run) -> Markup {
    html! {
        .scroll { table {
            tr { @for heading in ["Part", "Baseline, ms", "This run, ms", "Change"] { th { (heading) } } }
            @for of_path in run.differences.chunk_by(|one, next| one.path == next.path && next.kind != "frame") {
                tr.group { th colspan="4" { (of_path[0].path) } }
                @for part in of_path { tr.quiet[!part.clear] {
                    td class=(part.kind) { (part.name.replace('_', " ")) }
                    td { (timing(&part.baseline_ms)) }
                    td { (timing(&part.ms)) }
                    td { @if part.clear { b { (part.change()) } } @else { (part.change()) } }
                } }
            }
        } }
        p.quiet { "A change in grey is within the intervals or the noise floor." }
    }
}
