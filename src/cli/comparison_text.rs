//! A comparison for the terminal, in Markdown.

use super::markdown::Markdown;
use super::table::row;
use crate::base::{Choice, figure, grouped, percent};
use crate::measure::{Answers, Interval, Results, Row, SOFTWARE_NOTICE, Sweep};

const ANSWER_NOTES: [&str; 3] = [
    "A ratio is the median of the rounds' own ratios, with its interval in brackets.",
    "noise floor: how far tess seemed to differ from itself, in that same test.",
    "On the same triangles, mesh counts a few more, which have no area.",
];
const TIME_COLUMNS: [&str; 4] = [
    "frame: the GPU's time for all of it. ratio: that over the fastest path's, round by round.",
    "geometry: choosing the triangles and drawing them. draw: drawing them alone.",
    "CPU: its work for a frame. sustained: from one frame to the next, with frames back to back.",
    "floor: a frame whose depth is already given. No path can be faster.",
];
const PICTURE_COLUMNS: [&str; 3] = [
    "triangles: generated for a frame, before any is culled. M/s: millions in a second of the draw.",
    "error px: how far 99.9% of the ground's pixels are off at most, and then the worst pixel.",
    "holes: pixels at which ground is missing. A path with any is not within the bound.",
];

pub fn describe(results: &Results) -> String {
    let equality = if results.as_set { "as set".into() } else { format!("within {} px", results.bound_px) };
    let ([width, height], flights) = (results.size, results.flights.join(" + "));
    let mut text = Markdown::default();
    text.heading("Verdict");
    text.paragraph(&format!("{}: {}, {width}x{height}, {flights}, {equality}", results.device, results.terrain));
    text.list(&results.conclusion);
    add_answers(&mut text, &results.answers);
    add_times(&mut text, results);
    add_pictures(&mut text, &results.paths);
    if !results.as_set {
        text.paragraph("Each setting is the coarsest whose measured error is within the bound.");
    }
    for sweep in &results.sweeps {
        add_sweep(&mut text, sweep, results);
    }
    if !results.workarounds.is_empty() {
        text.paragraph(&workarounds(&results.workarounds));
    }
    if results.software {
        text.paragraph(SOFTWARE_NOTICE);
    }
    text.into_text()
}

pub fn workarounds(all: &[String]) -> String {
    if all.is_empty() { String::new() } else { format!("Workarounds for this driver: {}.\n", all.join("; ")) }
}

pub fn add_answers(text: &mut Markdown, answers: &Answers) {
    let rows = Vec::from_iter(answers.each().map(|(question, time, answer)| {
        let [tess_ms, mesh_ms] = [&answer.tess, &answer.mesh].map(|side| figure(side.ms.median));
        let [tess, mesh] = [&answer.tess, &answer.mesh].map(|side| count(side.triangles_generated));
        row![question, time, tess_ms, mesh_ms, tess, mesh]
    }));
    if !rows.is_empty() {
        let headings = row!["question", "time of", "tess ms", "mesh ms", "tess triangles", "mesh triangles"];
        text.table([headings].into_iter().chain(rows));
        text.list(ANSWER_NOTES);
    }
}

fn add_times(text: &mut Markdown, results: &Results) {
    let mut rows = vec![row!["path", frame_heading(results), "ratio", "geometry", "draw", "CPU", "sustained"]];
    rows.extend(results.paths.iter().map(|row| {
        let [geometry, draw, cpu, sustained] =
            [Some(row.geometry_ms), row.draw_ms, row.cpu_ms, row.sustained_ms].map(median);
        row![row.path, row.frame_ms, ratio(row), geometry, draw, cpu, sustained]
    }));
    rows.push(row!["floor", results.floor_ms, "", "", "", "", ""]);
    text.heading("Times, in milliseconds");
    text.table(rows);
    text.list(TIME_COLUMNS);
    if let (Some(control), Some(floor)) = (&results.control, results.noise_floor) {
        let (rounds, path, ratio, floor) = (results.rounds, &control.path, control.ratio, percent(floor));
        text.paragraph(&format!(
            "Medians of {rounds} rounds. Timed twice, {path} took {ratio} times as long: a noise floor of {floor}."
        ));
    }
}

fn add_pictures(text: &mut Markdown, paths: &[Row]) {
    let rows = paths.iter().map(|row| {
        let rate = row.triangles_per_second.map_or("-".into(), |rate| format!("{:.1}", rate / 1e6));
        row![row.path, count(row.shown_triangles()), rate, error(row), row.verdict.holes]
    });
    text.heading("Triangles and error");
    text.table([row!["path", "triangles", "M/s", "error px", "holes"]].into_iter().chain(rows));
    text.list(PICTURE_COLUMNS);
    text.heading("Settings");
    text.list(paths.iter().map(|row| format!("{}: {}", row.path, row.options)));
}

fn add_sweep(text: &mut Markdown, sweep: &Sweep, results: &Results) {
    let mut rows = vec![row!["path", frame_heading(results), "ratio", "draw", "triangles", "error px", "holes"]];
    for step in &sweep.steps {
        rows.push(row![format!("{} (noise floor {})", step.label, percent(step.noise_floor.unwrap_or(0.0)))]);
        rows.extend(step.paths.iter().map(|row| {
            let (draw, triangles) = (median(row.draw_ms), count(row.shown_triangles()));
            row![row.path, row.frame_ms, ratio(row), draw, triangles, error(row), row.verdict.holes]
        }));
    }
    text.heading(&format!("Sweep: {}", sweep.kind.name()));
    text.table(rows);
    text.list(&sweep.findings);
}

fn frame_heading(results: &Results) -> &'static str {
    if results.rounds < Interval::LEAST_SAMPLES { "frame (range)" } else { "frame (95% interval)" }
}

fn median(ms: Option<Interval>) -> String {
    ms.map_or("-".into(), |ms| figure(ms.median))
}

fn count(triangles: Option<u64>) -> String {
    triangles.map_or("-".into(), grouped)
}

fn ratio(row: &Row) -> String {
    format!("{:.2}", row.ratio.median)
}

fn error(row: &Row) -> String {
    format!("{:.2}/{:.2}", row.verdict.error_px.p999, row.verdict.error_px.max)
}
