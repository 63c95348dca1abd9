//! A sweep's section of the report.

use anyhow::Result;
use maud::{Markup, PreEscaped, html};

use super::charts::{self, Series};
use super::colors::color_of;
use super::parts::{figure, path_key};
use super::report::table;
use crate::base::percent;
use crate::measure::Interval;
use crate::measure::results::{Row, Sweep, SweepKind};

/// `rows` are those of the main table.
pub fn section(sweep: &Sweep, rows: &[Row]) -> Result<Markup> {
    let plot = |title, x_label, y_label, point: &dyn Fn(f64, &Row) -> (f64, Interval)| {
        let series = rows.iter().map(|main| {
            let own = sweep
                .steps
                .iter()
                .filter_map(|step| Some((step.value, step.paths.iter().find(|row| row.path == main.path)?)));
            Series { color: color_of(&main.path), points: own.map(|(value, row)| point(value, row)).collect() }
        });
        let svg = charts::log_lines(series.collect(), x_label, y_label)?;
        anyhow::Ok(figure(title, rows.iter().map(path_key), PreEscaped(svg)))
    };
    let figures = table(sweep.steps.iter().map(|step| {
        let noise_floor = step.noise_floor.map(|floor| format!(", with a noise floor of {}", percent(floor)));
        (Some(step.label.clone() + &noise_floor.unwrap_or_default()), &step.paths[..])
    }));
    let listed = |title| Ok(html! { h2 { (title) } @for finding in &sweep.findings { p { (finding) } } (figures) });
    let against_value = |title, x_label| plot(title, x_label, "frame, ms", &|value, row| (value, row.frame_ms));
    let (title, first) = match sweep.kind {
        SweepKind::Switches => return listed("What each optimisation is worth"),
        SweepKind::Meshlet => return listed("Meshlets and workgroups"),
        SweepKind::Patch => return listed("The size of patches"),
        SweepKind::Distance => return listed("Seeing further"),
        SweepKind::Error => (
            "Over the error bound",
            plot("Time against error", "measured error, px", "frame, ms", &|_, row| {
                (row.verdict.tightest_bound(), row.frame_ms)
            }),
        ),
        SweepKind::Edge => ("Over the edge length", against_value("Time against edge length", "edge, px")),
        SweepKind::Size => ("Over the resolution", against_value("Time against resolution", "rows of pixels")),
    };

    let triangles = |row: &Row| row.triangles_generated.unwrap_or(0) as f64;
    let throughput = |_, row: &Row| {
        let Interval { median, low, high } = row.draw_ms.unwrap_or(row.geometry_ms);
        let [median, low, high] = [median, high, low].map(|ms| triangles(row) * 1e3 / ms.max(1e-6));
        (triangles(row), Interval { median, low, high })
    };
    Ok(html! {
        h2 { (title) }
        @for finding in &sweep.findings { p { (finding) } }
        .grid {
            (first?)
            (plot("Time against triangles", "triangles generated", "frame, ms", &|_, row| (triangles(row), row.frame_ms))?)
            (plot("Throughput of the draw", "triangles generated", "triangles per second", &throughput)?)
        }
        details { summary { "All figures" } (figures) }
    })
}
