//! What both pages are built from.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::colors::{Color, color_of, css};
use crate::measure::Interval;
use crate::measure::results::Row;

pub fn document(title: &str, body: Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body { (body) }
        }
    };
    page.into_string()
}

pub fn timing(interval: &Interval) -> Markup {
    let [median, range] = interval.words();
    html! { (median) @if interval.low < interval.high { " " small { "(" (range) ")" } } }
}

pub fn key(color: Color, name: impl std::fmt::Display) -> Markup {
    html! { span { span.key style={ "background:" (css(color)) } {} (name) } }
}

pub fn path_key(row: &Row) -> Markup {
    key(color_of(&row.path), &row.path)
}

pub fn figure(title: &str, legend: impl IntoIterator<Item = Markup>, content: Markup) -> Markup {
    html! { figure { figcaption.legend { b { (title) } @for entry in legend { (entry) } } (content) } }
}

/// Milliseconds, stacked.
pub struct Bar {
    pub label: String,
    pub parts: Vec<(Color, f64)>,
    /// Drawn as an error bar.
    pub total: Interval,
}

/// In HTML, where names of any length wrap. A bar far longer than the rest is cut off, so that those stay readable.
pub fn bars(bars: &[Bar]) -> Markup {
    let middle = Interval::of(bars.iter().map(|bar| bar.total.high)).median;
    let longest = bars.iter().map(|bar| bar.total.high).filter(|&ms| ms < 5.0 * middle).fold(1e-6, f64::max);
    let width = |ms: f64| format!("{:.2}%", 100.0 * ms.max(0.0) / longest / 1.03);
    html! {
        .bars { @for Bar { label, parts, total } in bars {
            span { (label) }
            .track.cut[total.high > longest] {
                @for &(color, ms) in parts { span style={ "width:" (width(ms)) ";background:" (css(color)) } {} }
                .whisker style={ "left:" (width(total.low)) ";width:" (width(total.high - total.low)) } {}
            }
            span.number { (crate::base::figure(total.median)) }
        } }
    }
}
