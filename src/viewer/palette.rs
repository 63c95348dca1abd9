//! The tools' part of the panel, its cursor on the ground, and the question before unsaved work is lost.

use egui::{Color32, Context, Ui};
use glam::{DVec2, DVec3, Vec3Swizzles, Vec4Swizzles};

use super::actions::Action;
use super::brush::{Brush, Tool};
use super::panel::{choose, slider};
use super::state::State;
use crate::base::Choice;
use crate::scene::content::Content;

fn options(ui: &mut Ui, brush: &mut Brush, content: &Content, biome: crate::plants::Biome) {
    let pick = |ui: &mut Ui, label: &str, index: &mut usize, names: Vec<&str>| {
        *index = (*index).min(names.len() - 1);
        egui::ComboBox::from_label(label).show_index(ui, index, names.len(), |index| names[index]);
    };
    let communities = content.communities(biome);
    if brush.tool.paints_plants() {
        pick(ui, "Community", &mut brush.community, communities.iter().map(|community| &*community.name).collect());
    }
    match brush.tool {
        Tool::Erase => pick(
            ui,
            "Species",
            &mut brush.species,
            communities[brush.community].species.iter().map(|species| &*species.name).collect(),
        ),
        Tool::Coat => pick(ui, "Material", &mut brush.layer, content.layer_names()),
        Tool::Ball | Tool::Impact => choose(ui, "Ground", &mut brush.soil, |_| None),
        Tool::Decal => {
            _ = ui.add(egui::TextEdit::singleline(&mut brush.files[0]).hint_text("A .png or .jpg: type it, or drop it"))
        }
        Tool::Object => {
            _ = ui.add(egui::TextEdit::singleline(&mut brush.files[1]).hint_text("A rock, or else a .glb or .gltf"))
        }
        _ => {}
    }
    let label = if brush.tool == Tool::Road { "m to each side" } else { "m of radius" };
    ui.add(slider(&mut brush.radius, brush.tool.radii().0, label).max_decimals(1));
    brush.resize(1.0);
    if brush.tool.paints_plants() || Tool::GROUPS[1].1.contains(&brush.tool) {
        ui.add(slider(&mut brush.strength, 0.02..=1.0, "strength").logarithmic(false));
        brush.strength = brush.strength.clamp(0.02, 1.0);
    }
}

pub fn section(ui: &mut Ui, state: &mut State) {
    for (key, tools) in Tool::GROUPS {
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            ui.weak(key);
            for &tool in tools {
                if ui.selectable_label(state.brush.tool == tool, tool.name()).clicked() {
                    state.brush.take(if state.brush.tool == tool { Tool::Fly } else { tool });
                }
            }
        });
    }
    ui.small(state.hindrance().unwrap_or(state.brush.tool.help()));
    if state.paints() {
        options(ui, &mut state.brush, &state.scenery.content, state.spec.settings.look.climate.biome);
        ui.small("The left button works the tool, and the right looks around");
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

/// Two rings at the brush's edge and half way there, and with the road tool, the roads' points.
pub fn cursor(context: &Context, state: &State) {
    let (camera, screen, brush) = (state.spec.camera, context.content_rect(), &state.brush);
    let (painter, clip_from_world) =
        (context.layer_painter(egui::LayerId::background()), camera.clip_from_world(state.spec.size));
    let on_screen = |point: DVec3| {
        let clip = clip_from_world
            * state.spec.settings.curvature.on(&state.terrain).curved(point - camera.eye).as_vec3().extend(1.0);
        (clip.w > 0.1).then(|| screen.lerp_inside((0.5 * clip.xy() / clip.w + 0.5).to_array()))
    };
    let on_ground = |point: DVec2| on_screen(point.extend(state.terrain.height_if_loaded(point)?));
    let adds = matches!(brush.tool, Tool::Plant | Tool::Raise | Tool::Fill);
    let (color, shade) = (
        if adds { Color32::from_rgb(190, 255, 150) } else { Color32::from_rgb(255, 190, 130) },
        Color32::from_black_alpha(110),
    );
    if brush.tool == Tool::Road {
        let edits = state.terrain.edits();
        let points = edits.list.roads.iter().flat_map(|road| &road.points).map(|point| point.xy());
        points
            .chain(brush.road_start.map(DVec3::xy))
            .filter_map(on_ground)
            .for_each(|place| _ = painter.circle(place, 5.0, color, (2.0, shade)));
    }
    let Some(middle) = brush.cursor else { return };
    for (share, width) in [(1.0, 2.0), (0.5, 1.0)] {
        let ring = Vec::from_iter((0..=64).map(|step| {
            let offset = DVec2::from_angle(f64::from(step) * std::f64::consts::TAU / 64.0) * brush.radius * share;
            match brush.tool {
                // These work on a ball of rock.
                Tool::Dig | Tool::Fill => on_screen(middle + offset.x * camera.right() + offset.y * camera.up()),
                _ => on_ground(middle.xy() + offset),
            }
        }));
        for run in ring.split(Option::is_none).map(|run| Vec::from_iter(run.iter().flatten().copied())) {
            painter.line(run.clone(), (width + 2.0, shade));
            painter.line(run, (width, color));
        }
    }
}

fn ask(context: &Context, state: &mut State, question: &str, [enter, delete]: [(&str, Action); 2]) {
    egui::Modal::new("question".into()).show(context, |ui| {
        ui.heading(question);
        ui.add_space(8.0);
        ui.horizontal(|ui| {
            for ((label, action), key) in [(enter, "Enter"), (delete, "Delete"), (("Cancel", Action::Back), "Esc")] {
                if ui.button(format!("{label} ({key})")).clicked() {
                    state.act(action);
                }
            }
        });
    });
}

pub fn ask_before_quitting(context: &Context, state: &mut State) {
    let answers = [("Save", Action::SaveAndQuit), ("Discard", Action::DiscardAndQuit)];
    ask(context, state, "Save the changes before closing?", answers);
}

pub fn ask_before_overwriting(context: &Context, state: &mut State) {
    let answers = [("Save a copy", Action::SaveCopy), ("Overwrite it", Action::Overwrite)];
    ask(context, state, "The scene has changed on disk since it was opened", answers);
}
