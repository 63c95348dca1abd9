//! The brush's part of the panel, its cursor on the ground, and the question before unsaved work is lost.

use clap::ValueEnum;
use egui::{Color32, Context, Ui};
use glam::{DVec2, Vec3Swizzles, Vec4Swizzles};

use super::actions::Action;
use super::brush::{RADII, Tool};
use super::panel::{choose, slider};
use super::state::State;

pub fn section(ui: &mut Ui, state: &mut State) {
    let scenery = state.scenery.clone();
    let communities = scenery.content.communities();
    if communities.is_empty() || !state.shot.settings.has_plants() {
        ui.small("Painting needs the natural style, with plants");
        return;
    }
    let brush = &mut state.brush;
    choose(ui, "", &mut brush.tool, |_| None);
    ui.small(
        brush.tool.to_possible_value().and_then(|tool| tool.get_help().map(ToString::to_string)).unwrap_or_default(),
    );
    if brush.tool != Tool::Fly {
        egui::ComboBox::from_label("Community")
            .show_index(ui, &mut brush.community, communities.len(), |index| &communities[index].name);
        let species = &communities[brush.community].species;
        brush.species = brush.species.min(species.len() - 1);
        if brush.tool == Tool::Erase {
            egui::ComboBox::from_label("Species")
                .show_index(ui, &mut brush.species, species.len(), |index| &species[index].name);
        }
        ui.add(slider(&mut brush.radius, RADII, "m of radius").max_decimals(0));
        ui.add(slider(&mut brush.strength, 0.02..=1.0, "strength").logarithmic(false));
        ui.small("The left button paints, and the right looks around");
    }
    let history = &state.brush.history;
    let buttons = [
        ("Undo", Action::Undo, history.can_step(true)),
        ("Redo", Action::Redo, history.can_step(false)),
        ("Save", Action::SaveScene, !history.is_saved()),
    ];
    ui.horizontal(|ui| {
        for (label, action, enabled) in buttons {
            if ui.add_enabled(enabled, egui::Button::new(label)).clicked() {
                state.act(action);
            }
        }
    });
}

/// Two rings that lie on the ground: the brush's edge, and where its full strength ends.
pub fn cursor(context: &Context, state: &State) {
    let Some(middle) = state.brush.cursor else { return };
    let (camera, screen) = (state.shot.camera, context.content_rect());
    let (painter, clip_from_world) =
        (context.layer_painter(egui::LayerId::background()), camera.clip_from_world(state.shot.size));
    let color = if state.brush.tool == Tool::Plant {
        Color32::from_rgb(190, 255, 150)
    } else {
        Color32::from_rgb(255, 190, 130)
    };
    for (share, width) in [(1.0, 2.0), (0.5, 1.0)] {
        let ring = Vec::from_iter((0..=64).map(|step| {
            let point = middle.xy()
                + DVec2::from_angle(f64::from(step) * std::f64::consts::TAU / 64.0) * state.brush.radius * share;
            let clip = clip_from_world
                * (point.extend(state.terrain.height_if_loaded(point)?) - camera.eye).as_vec3().extend(1.0);
            (clip.w > 0.1).then(|| screen.lerp_inside((0.5 * clip.xy() / clip.w + 0.5).to_array()))
        }));
        for run in ring.split(Option::is_none).map(|run| Vec::from_iter(run.iter().flatten().copied())) {
            painter.line(run.clone(), (width + 2.0, Color32::from_black_alpha(110)));
            painter.line(run, (width, color));
        }
    }
}

pub fn ask_before_quitting(context: &Context, state: &mut State) {
    egui::Modal::new("unsaved".into()).show(context, |ui| {
        ui.heading("Save the painting before closing?");
        ui.add_space(8.0);
        ui.horizontal(|ui| {
            for (label, action) in [
                ("Save (Enter)", Action::SaveAndQuit),
                ("Discard (Delete)", Action::DiscardAndQuit),
                ("Cancel (Esc)", Action::Back),
            ] {
                if ui.button(label).clicked() {
                    state.act(action);
                }
            }
        });
    });
}
