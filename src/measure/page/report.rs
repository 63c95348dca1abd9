//! The page of one comparison.

use anyhow::Result;
use maud::{Markup, PreEscaped, html};

use super::charts::{self, RatioChart, Series};
use super::colors::{self, INK, color_of, css};
use super::parts::{Bar, bars, document, figure, key, path_key, timing};
use super::pictures::{Pictures, gallery};
use super::sweeps;
use crate::base::{grouped, percent};
use crate::measure::mesh_over_tess::Point;
use crate::measure::results::{Results, Row};
use crate::measure::stages::{STAGES, in_order};
use crate::measure::{Answers, Interval, NO_STATISTICS, SOFTWARE_NOTICE, key_statistics};
use crate::scene::{FRAME_RATE, Path};

pub const TRIANGLE_SIZE_LABEL: &str = "pixels of ground to a triangle";

/// `pictures` has one entry for each of the results' paths, or none.
pub fn report_page(results: &Results, pictures: &[Pictures]) -> Result<String> {
    let (headlines, rest) =
        results.conclusion.split_at(results.answers.each().count().max(1).min(results.conclusion.len()));
    let chart = verdict_chart(results)?;
    let equality = if results.as_set {
        "at the settings given".into()
    } else {
        format!("at equal error, within {} px", results.bound_px)
    };
    let body = html! {
        p.quiet { "orogen on " (results.device) ": " (results.terrain) ", " (results.size[0]) "×" (results.size[1]) }
        h1 { @for sentence in headlines { span { (sentence) } " " } @if headlines.is_empty() { "One path, measured." } }
        .lead {
            @if let Some(chart) = &chart { (PreEscaped(chart)) } @else { (pass_bars(&results.paths)) }
            div {
                @for sentence in rest { p { (sentence) } }
            }
        }
        @if results.software { p.warning { (SOFTWARE_NOTICE) } }
        @for warning in &results.warnings { p.warning { "Warning: " (warning) "." } }

        (answers(&results.answers))
        h2 { "The paths, " (equality) }
        (table([(None, &results.paths[..])].into_iter()))
        (method(results))
        (breakdown(results, chart.is_some()))
        h2 { "Along the flights" }
        .grid.small { (flights(results)?) }
        (triangle_sizes(results)?)
        @for sweep in results.sweeps.iter().filter(|sweep| !sweep.steps.is_empty()) {
            (sweeps::section(sweep, &results.paths)?)
        }
        h2 { "What the driver compiled" }
        (executables(results))
        @if !pictures.is_empty() { (gallery(results, pictures)) }
        h2 { "To reproduce" }
        pre { (results.command) }
        (provenance(results))
    };
    Ok(document(&format!("orogen on {}", results.device), body))
}

fn ratio_chart(points: &[Point], x: fn(&Point) -> f64, x_label: &str, titles: &[String]) -> Result<String> {
    let series = &[Series { color: INK, points: points.iter().map(|point| (x(point), point.duel.ratio)).collect() }];
    let noise_floors = &Vec::from_iter(points.iter().map(|point| (x(point), point.duel.noise_floor)));
    RatioChart { titles, x_label, series, noise_floors }.draw()
}

/// mesh over tess against the size of triangles, as an SVG that can stand alone.
pub fn verdict_chart(results: &Results) -> Result<Option<String>> {
    let Some(scans) = results.mesh_over_tess.as_ref().filter(|scans| scans.by_triangle_size.len() > 1) else {
        return Ok(None);
    };
    let [width, height] = results.size;
    let titles = [
        "The same triangles: mesh shaders against tessellation".into(),
        format!("{}, {width}×{height}", results.device),
        "Measured by orogen. Bars are 95% intervals, and the grey band is the noise floor.".into(),
    ];
    ratio_chart(&scans.by_triangle_size, |point| point.pixels_per_triangle, TRIANGLE_SIZE_LABEL, &titles).map(Some)
}

fn answers(answers: &Answers) -> Markup {
    const HEADINGS: [&str; 5] = ["Path", "Time of", "ms", "Triangles generated", "Setting"];
    html! { @if answers.each().next().is_some() {
        h2 { "Two questions" }
        .scroll { table.answers {
            tr { @for heading in HEADINGS { th { (heading) } } }
            @for (question, time, answer) in answers.each() {
                tr.group { th colspan=(HEADINGS.len()) { "Which is faster with the " (question) "?" } }
                @for (path, side) in [(Path::Tess, &answer.tess), (Path::Mesh, &answer.mesh)] { tr {
                    td { (key(color_of(&path.into()), path)) }
                    td { (time) }
                    td { (timing(&side.ms)) }
                    td { (side.triangles_generated.map(grouped).unwrap_or_default()) }
                    td { (setting(&side.options)) }
                } }
            }
        } }
    } }
}

/// It wraps between its options.
fn setting(options: &str) -> Markup {
    html! { code { @for option in options.split(' ') { span { (option) } " " } } }
}

/// Each group of rows was timed together, and may have a heading.
pub fn table<'a>(groups: impl Iterator<Item = (Option<String>, &'a [Row])>) -> Markup {
    const HEADINGS: [&str; 10] = [
        "Path",
        "Frame, ms",
        "Ratio",
        "Geometry",
        "Draw",
        "CPU",
        "Sustained",
        "Triangles generated",
        "Error, px",
        "Holes",
    ];
    let median = |ms: Option<Interval>| ms.map(|ms| crate::base::figure(ms.median)).unwrap_or_default();
    html! {
        .scroll { table.paths {
            tr { @for heading in HEADINGS { th { (heading) } } }
            @for (heading, rows) in groups {
                @if let Some(heading) = heading { tr.group { th colspan=(HEADINGS.len()) { (heading) } } }
                @for row in rows { tr {
                    td { (path_key(row)) }
                    td { (timing(&row.frame_ms)) }
                    td { (timing(&row.ratio)) }
                    td { (median(Some(row.geometry_ms))) }
                    td { (median(row.draw_ms)) }
                    td { (median(row.cpu_ms)) @if row.cpu_limited { " " small { "(the limit)" } } }
                    td { (median(row.sustained_ms)) }
                    td { (row.shown_triangles().map(grouped).unwrap_or_default()) }
                    @let error = row.verdict.error_px;
                    td { (format!("{:.2}", error.p999)) " " small { (format!("(worst {:.2})", error.max)) } }
                    td { (row.verdict.holes) }
                }
                tr.setting { td {} td colspan=(HEADINGS.len() - 1) { (setting(&row.options)) } } }
            }
        } }
    }
}

fn method(results: &Results) -> Markup {
    html! {
        p.quiet {
            "Medians, with 95% intervals, of " (results.rounds) " rounds over " (results.frames) " frames. "
            "Geometry is choosing the triangles and drawing them, and Draw is drawing them alone. "
            @if let (Some(control), Some(floor)) = (&results.control, results.noise_floor) {
                "As a control, " (control.path) " was timed twice: the second took " (timing(&control.ratio))
                " times as long, which makes the noise floor " (percent(floor)) ". "
            }
            "With its depth already given, a frame takes " (timing(&results.floor_ms)) " ms: no path can be faster."
        }
    }
}

fn pass_bars(rows: &[Row]) -> Markup {
    let bar = |row: &Row| {
        let parts = vec![
            (colors::GEOMETRY, row.geometry_ms.median),
            (colors::REST_OF_FRAME, row.frame_ms.median - row.geometry_ms.median),
        ];
        Bar { label: row.path.to_string(), parts, total: row.frame_ms }
    };
    figure(
        "The frame, in ms",
        [key(colors::GEOMETRY, "geometry"), key(colors::REST_OF_FRAME, "shading and the rest")],
        bars(&Vec::from_iter(rows.iter().map(bar))),
    )
}

/// Without the passes if those lead the page.
fn breakdown(results: &Results, with_passes: bool) -> Markup {
    const JOBS: [&str; STAGES.len()] = ["setup", "selection", "levels", "vertices", "geometry shader", "rasterisation"];
    let staged = Vec::from_iter(results.paths.iter().filter(|row| !row.stages.is_empty()));
    let stage_of = |row: &'_ Row, job: usize| {
        in_order(&row.stages).find(|(name, _)| STAGES[job].contains(name)).map(|(name, stage)| (name, *stage))
    };
    let jobs = Vec::from_iter((0..STAGES.len()).filter(|&job| staged.iter().any(|row| stage_of(row, job).is_some())));
    let bar = |row: &&Row| Bar {
        label: row.path.to_string(),
        parts: jobs.iter().filter_map(|&job| Some((colors::OF_STAGES[job], stage_of(row, job)?.1.ms.median))).collect(),
        total: row.geometry_ms,
    };
    html! {
        @if with_passes || !staged.is_empty() { h2 { "Where the time goes" } }
        .grid {
            @if with_passes { (pass_bars(&results.paths)) }
            @if !staged.is_empty() {
                @let legend = jobs.iter().map(|&job| key(colors::OF_STAGES[job], JOBS[job]));
                @let bars = bars(&Vec::from_iter(staged.iter().map(bar)));
                (figure("Stages of the geometry pass, in ms (estimates)", legend, bars))
            }
        }
        @if !staged.is_empty() {
            details {
                summary { "The stages' figures" }
                .scroll { table {
                    tr { th { "Path" } @for &job in &jobs { th { (JOBS[job]) } } }
                    @for row in &staged { tr {
                        td { (path_key(row)) }
                        @for &job in &jobs { td { @if let Some((name, stage)) = stage_of(row, job) {
                            (timing(&stage.ms)) br; small { (name) @if stage.lost_in_noise { ", lost in the noise" } }
                        } } }
                    } }
                } }
            }
        }
    }
}

/// A chart for each, since nothing joins the last frame of one to the first of the next.
fn flights(results: &Results) -> Result<Markup> {
    let all = || results.paths.iter().flat_map(|row| &row.along_flight);
    let range = [all().map(|ms| ms.low).fold(f64::MAX, f64::min), all().map(|ms| ms.high).fold(0.0, f64::max)];
    let poses = Vec::from_iter(results.poses.iter().enumerate());
    let mut figures = Vec::new();
    for flight in poses.chunk_by(|(_, one), (_, next)| one.flight == next.flight && one.step < next.step) {
        let series = results.paths.iter().map(|row| Series {
            color: color_of(&row.path),
            points: flight
                .iter()
                .map(|&(index, pose)| (pose.step as f64 / FRAME_RATE, row.along_flight[index]))
                .collect(),
        });
        let chart = charts::along_flight(&Vec::from_iter(series), range)?;
        figures.push(figure(&flight[0].1.flight, results.paths.iter().map(path_key), PreEscaped(chart)));
    }
    Ok(html! { @for figure in figures { (figure) } })
}

fn triangle_sizes(results: &Results) -> Result<Markup> {
    let histograms = Vec::from_iter(results.paths.iter().filter_map(histogram));
    let by_resolution =
        results.mesh_over_tess.as_ref().map(|scans| &scans.by_resolution).filter(|points| points.len() > 1);
    Ok(html! {
        @if !histograms.is_empty() {
            h2 { "The sizes of triangles" }
            p.quiet {
                "The share of those that face the camera on screen, by their area in square pixels, on one frame of "
                "each flight."
            }
            .grid.small { @for histogram in histograms { (histogram) } }
        }
        @if let Some(points) = by_resolution {
            h2 { "mesh and tess by resolution, each at its own setting" }
            .grid { (PreEscaped(ratio_chart(points, |point| point.size[1].into(), "rows of pixels", &[])?)) }
        }
    })
}

fn histogram(row: &Row) -> Option<Markup> {
    let sizes = row.triangle_sizes.as_ref()?;
    let shares = sizes.counts.map(|count| count as f64 / sizes.counts.iter().sum::<u64>().max(1) as f64);
    let tallest = shares.into_iter().fold(0.5, f64::max);
    let names = sizes.area_up_to_px.iter().map(|top| format!("≤{top}")).chain(["more".into()]);
    let color = css(color_of(&row.path));
    let columns = html! {
        .histogram { @for (name, share) in names.zip(shares) { div {
            small { (format!("{:.0}%", 100.0 * share)) }
            span style=(format!("height:{:.2}rem;background:{color}", 6.0 * share / tallest)) {}
            small { (name) }
        } } }
    };
    Some(figure(&row.path.to_string(), [], columns))
}

fn executables(results: &Results) -> Markup {
    let names = key_statistics(&results.executables);
    html! {
        @if names.is_empty() {
            @let cause = if results.stopped.is_some() { "the run was cut short" } else { NO_STATISTICS };
            p.quiet { "Nothing to show, because " (cause) "." }
        } @else {
            .scroll { table {
                tr { th { "Stages" } @for name in &names { th { (name) } } }
                @for pipeline in results.executables.chunk_by(|one, next| one.pipeline == next.pipeline) {
                    tr.group { th colspan=(names.len() + 1) { code { (pipeline[0].pipeline) } } }
                    @for executable in pipeline { tr {
                        td { (executable.stages.join(" + ")) }
                        @for &name in &names { td { @if let Some(value) = executable.statistics.get(name) { (value) } } }
                    } }
                }
            } }
        }
    }
}

fn provenance(results: &Results) -> Markup {
    let workarounds = if results.workarounds.is_empty() { "none".into() } else { results.workarounds.join("; ") };
    html! {
        dl {
            @if let Some(name) = &results.name { dt { "Name" } dd { (name) } }
            dt { "Device" } dd { (results.device) }
            dt { "Driver" } dd { (results.driver) }
            dt { "Workarounds" } dd { (workarounds) }
            dt { "Program" } dd {
                (results.program) @if let Some(commit) = &results.commit { ", commit " code { (commit) } }
            }
            dt { "Shaders" } dd {
                code { (results.shader_hash.as_deref().unwrap_or_default()) }
                @for row in &results.paths {
                    @if let Some(hash) = &row.shader_hash { "; " code { (hash) } " for " (row.path) }
                }
            }
            dt { "Flights" } dd { (results.flights.join(", ")) }
        }
    }
}
