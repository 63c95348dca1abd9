//! The pages' SVG plots.

use anyhow::Result;
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::colors::{self, INK, color_of};
use crate::measure::Interval;
use crate::scene::Path;

/// The marks of a ratio's axis, from the narrowest.
const RATIO_MARKS: [[f64; 5]; 6] = [
    [0.9, 0.95, 1.0, 1.05, 1.1],
    [0.8, 0.9, 1.0, 1.1, 1.25],
    [0.65, 0.8, 1.0, 1.25, 1.5],
    [0.5, 0.7, 1.0, 1.5, 2.0],
    [0.25, 0.5, 1.0, 2.0, 4.0],
    [0.05, 0.25, 1.0, 4.0, 20.0],
];

/// Points with their intervals, joined in their order.
pub struct Series {
    pub color: colors::Color,
    pub points: Vec<(f64, Interval)>,
}

/// mesh over tess, against some measure of the work.
pub struct RatioChart<'a> {
    /// Lines above the plot, for a chart that stands alone. The first is the larger.
    pub titles: &'a [String],
    pub x_label: &'a str,
    pub series: &'a [Series],
    /// Along the x axis.
    pub noise_floors: &'a [(f64, f64)],
}

fn font(size: u32) -> TextStyle<'static> {
    ("sans-serif", size).into_font().color(&INK)
}

fn short(number: &f64) -> String {
    let (scale, suffix) =
        [(1e9, "G"), (1e6, "M"), (1e4, "k")].into_iter().find(|&(least, _)| *number >= least).unwrap_or((1.0, ""));
    let scale = if suffix == "k" { 1e3 } else { scale };
    format!("{}{suffix}", (number / scale * 1e4).round() / 1e4)
}

/// Marks at 1, 2 and 5 times the powers of ten, from just below the values to just above. Over a wide range, the
/// powers alone.
fn log_marks(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let (low, high) = values.fold((f64::MAX, 0.0), |(low, high), value| (value.min(low), value.max(high)));
    let digits: &[f64] = if high > 1000.0 * low { &[1.0] } else { &[1.0, 2.0, 5.0] };
    let all = Vec::from_iter((-4..13).flat_map(|power| digits.iter().map(move |digit| digit * 10f64.powi(power))));
    let first = all.partition_point(|&mark| mark < low).clamp(1, all.len() - 1) - 1;
    all[first..=all.partition_point(|&mark| mark <= high).clamp(first + 1, all.len() - 1)].to_vec()
}

fn svg(size: (u32, u32), draw: impl FnOnce(&DrawingArea<SVGBackend, Shift>) -> Result<()>) -> Result<String> {
    let mut text = String::new();
    draw(&SVGBackend::with_string(&mut text, size).into_drawing_area())?;
    Ok(text)
}

/// Logarithmic, with these marks.
macro_rules! log_axis {
    ($marks:expr) => {{
        let marks: Vec<f64> = $marks;
        (marks[0]..marks[marks.len() - 1]).log_scale().with_key_points(marks)
    }};
}

// These are macros because each kind of axis gives a chart of another type.
macro_rules! draw_axes {
    ($chart:ident, $x_label:expr, $y_label:expr) => {
        let mut mesh = $chart.configure_mesh();
        mesh.x_desc($x_label).y_desc($y_label).x_label_formatter(&short).y_label_formatter(&short);
        mesh.label_style(font(19)).y_labels(6);
        mesh.light_line_style(TRANSPARENT).bold_line_style(INK.mix(0.1)).axis_style(INK).draw()?;
    };
}

macro_rules! draw_series {
    ($chart:ident, $all:expr) => {
        for Series { color, points } in $all {
            let color = *color;
            $chart.draw_series(LineSeries::new(points.iter().map(|(x, y)| (*x, y.median)), color.stroke_width(2)))?;
            for &(x, Interval { median, low, high }) in points {
                let cap = |y| EmptyElement::at((x, y)) + PathElement::new([(-4, 0), (4, 0)], color);
                $chart.draw_series([PathElement::new([(x, low), (x, high)], color)])?;
                $chart.draw_series([cap(low), cap(high)])?;
                $chart.draw_series([Circle::new((x, median), 3, color.filled())])?;
            }
        }
    };
}

fn all_points(series: &[Series]) -> impl Iterator<Item = &(f64, Interval)> {
    series.iter().flat_map(|series| &series.points)
}

pub fn log_lines(mut series: Vec<Series>, x_label: &str, y_label: &str) -> Result<String> {
    for Series { points, .. } in &mut series {
        points.retain(|(x, y)| *x > 0.0 && y.low > 0.0);
    }
    let x = log_marks(all_points(&series).map(|(x, _)| *x));
    let y = log_marks(all_points(&series).flat_map(|(_, y)| [y.low, y.high]));
    svg((520, 340), |area| {
        let mut frame = ChartBuilder::on(area);
        frame.margin(16).margin_right(28).x_label_area_size(46).y_label_area_size(66);
        let mut chart = frame.build_cartesian_2d(log_axis!(x), log_axis!(y))?;
        draw_axes!(chart, x_label, y_label);
        draw_series!(chart, &series);
        Ok(())
    })
}

/// Frame time against the seconds into one flight. All flights of a page have the same `range` of times.
pub fn along_flight(series: &[Series], range: [f64; 2]) -> Result<String> {
    let last = all_points(series).map(|(x, _)| *x).fold(0.1, f64::max);
    let first = all_points(series).map(|(x, _)| *x).fold(last, f64::min);
    svg((400, 320), |area| {
        let mut frame = ChartBuilder::on(area);
        frame.margin(14).x_label_area_size(46).y_label_area_size(62);
        let mut chart =
            frame.build_cartesian_2d(0.0..last + first.max(0.1), log_axis!(log_marks(range.into_iter())))?;
        let mut mesh = chart.configure_mesh();
        mesh.x_desc("seconds").y_desc("frame, ms").x_label_formatter(&short).y_label_formatter(&short);
        mesh.label_style(font(19)).x_labels(6);
        mesh.light_line_style(TRANSPARENT).bold_line_style(INK.mix(0.1)).axis_style(INK).draw()?;
        draw_series!(chart, series);
        Ok(())
    })
}

impl RatioChart<'_> {
    pub fn draw(&self) -> Result<String> {
        let x = log_marks(all_points(self.series).map(|(x, _)| *x));
        let holds_all = |marks: &[f64; 5]| {
            all_points(self.series).all(|(_, ratio)| marks[0] * 1.02 < ratio.low && ratio.high < marks[4] / 1.02)
        };
        let y = RATIO_MARKS.into_iter().find(holds_all).unwrap_or(RATIO_MARKS[5]);
        let ([left, right], [bottom, top]) = ([x[0], x[x.len() - 1]], [y[0], y[4]]);
        let heading = 24 * self.titles.len() as u32;

        svg((if heading > 0 { 600 } else { 520 }, 340 + heading), |area| {
            area.fill(&WHITE)?;
            for (line, title) in (0..).zip(self.titles) {
                area.draw_text(title, &font(if line == 0 { 22 } else { 16 }), (16, 14 + 24 * line))?;
            }
            let mut frame = ChartBuilder::on(area);
            frame.margin(16).margin_right(28).margin_top(16 + heading).x_label_area_size(46).y_label_area_size(62);
            let mut chart = frame.build_cartesian_2d(log_axis!(x), log_axis!(y.to_vec()))?;

            // Each half has the colour of the path that wins there.
            for (edge, color, name, anchor, inward) in [
                (top, color_of(&Path::Tess.into()), "tess is faster", VPos::Top, 8),
                (bottom, color_of(&Path::Mesh.into()), "mesh is faster", VPos::Bottom, -8),
            ] {
                chart.draw_series([Rectangle::new([(left, 1.0), (right, edge)], color.mix(0.09).filled())])?;
                let style = ("sans-serif", 20).into_font().color(&color).pos(Pos::new(HPos::Left, anchor));
                chart.draw_series([EmptyElement::at((left, edge)) + Text::new(name, (10, inward), style)])?;
            }
            draw_axes!(chart, self.x_label, "mesh's time over tess's");
            let above = self.noise_floors.iter().map(|&(x, floor)| (x, 1.0 + floor));
            let below = self.noise_floors.iter().rev().map(|&(x, floor)| (x, 1.0 / (1.0 + floor)));
            chart.draw_series([Polygon::new(Vec::from_iter(above.chain(below)), INK.mix(0.2))])?;
            chart.draw_series([PathElement::new([(left, 1.0), (right, 1.0)], INK)])?;
            draw_series!(chart, self.series);
            Ok(())
        })
    }
}
