//! The rows that the panels are made of: a name on the left, and its control on the right.

use std::ops::RangeInclusive;

use egui::emath::Numeric;
use egui::{Align, Button, CollapsingHeader, ComboBox, Layout, Response, RichText, Slider, SliderClamping, Ui, vec2};

use crate::base::Choice;
use crate::viewer::actions::Action;
use crate::viewer::keys;
use crate::viewer::state::State;

const NAME_WIDTH: f32 = 78.0;
/// Of the number beside a slider.
const NUMBER_WIDTH: f32 = 62.0;

pub fn section(ui: &mut Ui, title: &str, is_open: bool, contents: impl FnOnce(&mut Ui)) {
    CollapsingHeader::new(RichText::new(title).strong()).default_open(is_open).show_unindented(ui, contents);
    ui.separator();
}

pub fn note(ui: &mut Ui, text: impl Into<String>) {
    ui.label(RichText::new(text).small().weak());
}

/// The name has the `help` as its tooltip.
pub fn row<R>(ui: &mut Ui, name: &str, help: &str, control: impl FnOnce(&mut Ui) -> R) -> R {
    let row = ui.horizontal(|ui| {
        let size = vec2(NAME_WIDTH, ui.spacing().interact_size.y);
        ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| {
            ui.set_min_size(size);
            ui.label(name).on_hover_text(help);
        });
        let width = ui.available_width();
        let spacing = ui.spacing_mut();
        spacing.slider_width = width - NUMBER_WIDTH - 2.0 * spacing.item_spacing.x;
        spacing.combo_width = width;
        spacing.interact_size.x = NUMBER_WIDTH;
        ui.push_id(name, control).inner
    });
    row.inner
}

/// It leaves a value from the command line alone, even outside its range.
pub fn slider<T: Numeric>(value: &mut T, range: RangeInclusive<T>) -> Slider<'_> {
    Slider::new(value, range).clamping(SliderClamping::Edits).update_while_editing(false)
}

/// A row with a slider.
pub fn slide(ui: &mut Ui, name: &str, help: &str, slider: Slider) -> Response {
    row(ui, name, help, |ui| ui.add(slider))
}

/// From 0 to 1, shown in percent.
pub fn share(value: &mut f64, range: RangeInclusive<f64>) -> Slider<'_> {
    slider(value, range)
        .custom_formatter(|share, _| format!("{:.0}%", 100.0 * share))
        .custom_parser(|text| Some(text.trim().trim_end_matches('%').parse::<f64>().ok()? / 100.0))
}

/// Shown as on a clock. It takes `7:30` and `7.5` alike.
pub fn hours(value: &mut f64) -> Slider<'_> {
    let parse = |text: &str| {
        let (hours, minutes) = text.trim().split_once(':').unwrap_or((text.trim(), "0"));
        Some(hours.parse::<f64>().ok()? + minutes.parse::<f64>().ok()? / 60.0)
    };
    let minutes = |hours: f64| (60.0 * hours).round() as u32;
    slider(value, 0.0..=24.0)
        .custom_formatter(move |hours, _| format!("{:02}:{:02}", minutes(hours) / 60, minutes(hours) % 60))
        .custom_parser(parse)
}

/// A list of the choices that `applies` lets through.
pub fn choices<T: Choice>(ui: &mut Ui, value: &mut T, applies: impl Fn(T) -> bool) {
    ComboBox::from_id_salt("choice").selected_text(value.name()).height(400.0).show_ui(ui, |ui| {
        for &choice in T::ALL.iter().filter(|&&choice| applies(choice)) {
            let item = ui.selectable_value(value, choice, choice.name());
            if !choice.help().is_empty() {
                item.on_hover_text(choice.help());
            }
        }
    });
}

/// A row with such a list of them all.
pub fn choose<T: Choice>(ui: &mut Ui, name: &str, help: &str, value: &mut T) {
    row(ui, name, help, |ui| choices(ui, value, |_| true));
}

/// With its key, if it has one.
pub fn tooltip(help: &str, action: Action) -> String {
    match keys::name_for(action) {
        "" => help.into(),
        key => format!("{help}  ({key})"),
    }
}

pub fn button(ui: &mut Ui, state: &mut State, label: &str, help: &str, action: Action) {
    let (button, tooltip) = (ui.add_enabled(state.can(action), Button::new(label)), tooltip(help, action));
    if button.on_hover_text(&tooltip).on_disabled_hover_text(&tooltip).clicked() {
        state.act(action);
    }
}

/// A checkbox for something that an action turns on and off.
pub fn toggle(ui: &mut Ui, state: &mut State, mut is_on: bool, label: &str, help: &str, action: Action) {
    if ui.checkbox(&mut is_on, label).on_hover_text(tooltip(help, action)).changed() {
        state.act(action);
    }
}
