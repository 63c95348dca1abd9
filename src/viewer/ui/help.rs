//! The list of keys.

use egui::{Align2, Context, Grid, RichText, ScrollArea, Ui, Window};

use super::theme;
use crate::viewer::keys::{BINDINGS, MOVING};

const COLUMN_WIDTH: f32 = 340.0;

fn group(ui: &mut Ui, heading: &str, keys: &[(&str, &str)]) {
    ui.label(RichText::new(heading).color(theme::ACCENT));
    Grid::new(heading).min_col_width(84.0).spacing([8.0, 0.0]).show(ui, |ui| {
        for &(key, meaning) in keys {
            ui.strong(key);
            ui.label(meaning);
            ui.end_row();
        }
    });
    ui.add_space(6.0);
}

/// In as many columns as fit. What is too tall scrolls.
pub fn show(context: &Context, is_open: &mut bool) {
    let room = context.content_rect().size() - egui::vec2(40.0, 80.0);
    let window = Window::new("Keys").open(is_open).collapsible(false).resizable(false).order(egui::Order::Foreground);
    window.anchor(Align2::CENTER_CENTER, [0.0, 0.0]).show(context, |ui| {
        let count = ((room.x / COLUMN_WIDTH) as usize).clamp(1, 3);
        ui.set_width(count as f32 * COLUMN_WIDTH);
        ui.set_max_height(room.y.max(1.0));
        let bound =
            BINDINGS.map(|(heading, keys)| (heading, Vec::from_iter(keys.iter().map(|key| (key.name, key.meaning)))));
        ScrollArea::vertical().show(ui, |ui| {
            ui.columns(count, |columns| {
                for (heading, keys) in [("Moving", MOVING.to_vec())].into_iter().chain(bound) {
                    let shortest = columns.iter_mut().min_by(|a, b| a.cursor().top().total_cmp(&b.cursor().top()));
                    group(shortest.expect("there is a column"), heading, &keys);
                }
            });
        });
    });
}
