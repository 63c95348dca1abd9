//! The plain controls, made from the settings' declarations: a checkbox, a list or a slider, as the value's form asks.

use egui::{ComboBox, Ui};

use super::widgets::{row, share, slide, slider};
use crate::base::setting::{Declared, Form, Group, Setting};
use crate::scene::Settings;
use crate::viewer::state::State;

/// A slider whose ends are this many times apart is logarithmic.
const WIDE_RANGE: f64 = 100.0;

fn label(key: &str) -> String {
    key[..1].to_uppercase() + &key[1..].replace('_', " ")
}

/// Returns the new value, if the user has changed it.
fn edited<S: Declared>(ui: &mut Ui, setting: &Setting<S>, mut text: String) -> Option<String> {
    let (about, label) = (&setting.about, label(setting.key()));
    match about.form {
        Form::Switch => {
            let mut is_on = text == "true";
            ui.checkbox(&mut is_on, label).on_hover_text(&about.help).changed().then(|| is_on.to_string())
        }
        Form::Choice(ref choices) => {
            let before = text.clone();
            row(ui, &label, &about.help, |ui| {
                ComboBox::from_id_salt("choice").selected_text(&before).height(400.0).show_ui(ui, |ui| {
                    for &(name, help) in choices {
                        let item = ui.selectable_value(&mut text, name.into(), name);
                        if !help.is_empty() {
                            item.on_hover_text(help);
                        }
                    }
                })
            });
            (text != before).then_some(text)
        }
        Form::Number { low, high, is_whole } => {
            let mut number = text.parse().ok()?;
            let slider = match about.placeholder {
                "SHARE" => share(&mut number, low..=high),
                "DEG" => slider(&mut number, low..=high).max_decimals(0).suffix("°"),
                _ if is_whole => slider(&mut number, low..=high).integer(),
                _ => slider(&mut number, low..=high).max_decimals(2),
            };
            let slider = slider.logarithmic(low > 0.0 && high >= WIDE_RANGE * low);
            slide(ui, &label, &about.help, slider).changed().then(|| number.clamp(low, high).to_string())
        }
        _ => None,
    }
}

/// Nothing for a setting that is not plain, or for a number that is left open.
pub fn control<S: Declared>(ui: &mut Ui, settings: &mut S, key: &str) {
    let setting = S::setting(key).expect("the panel names only declared keys");
    if let Some(text) = edited(ui, setting, setting.text(settings)) {
        setting.set(settings, &text).expect("a control offers only what its setting takes");
    }
}

/// A control for each plain setting of these groups.
pub fn all_of(ui: &mut Ui, state: &mut State, groups: &[Group]) {
    let mut settings = state.spec.settings;
    for setting in Settings::table().iter().filter(|setting| groups.contains(&setting.group())) {
        // Such a number has no value to show, or is the size of a cache, which each step of a drag would make anew.
        if !(setting.about.takes_auto && matches!(setting.about.form, Form::Number { .. })) {
            control(ui, &mut settings, setting.key());
        }
    }
    if settings != state.spec.settings {
        match settings.check() {
            Ok(()) => state.change(settings),
            refused => state.outbox.mention(refused),
        }
    }
}
