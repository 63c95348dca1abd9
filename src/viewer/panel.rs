//! The egui panel, the key help and passing messages.

use std::ops::RangeInclusive;

use egui::{Align2, Color32, Context, Slider, SliderClamping, Ui};

use super::actions::{Action, FLIGHT_KEYS, KEYS};
use super::graph::History;
use super::state::State;
use super::{navigator, palette};
use crate::base::Choice;
use crate::render::{contour_interval, missing_feature};
use crate::scene::{Curvature, Grass, Lod, Path, Settings, Show, Water};

const MESSAGE_SECONDS: f32 = 5.0;

pub fn context() -> Context {
    let context = Context::default();
    context.set_theme(egui::Theme::Dark);
    context.all_styles_mut(|style| {
        style.visuals.window_fill = Color32::from_rgb(24, 28, 35);
        style.visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(200);
        style.visuals.window_shadow = egui::Shadow::NONE;
        style.interaction.selectable_labels = false;
    });
    context
}

pub fn show(context: &Context, state: &mut State, speed: &mut f64, history: &History, device: &str) {
    if state.show_panel {
        let window = egui::Window::new("orogen").default_pos([10.0, 10.0]).resizable(false).default_width(262.0);
        window.show(context, |ui| {
            let room = (context.content_rect().height() - 70.0).max(1.0);
            egui::ScrollArea::vertical().max_height(room).min_scrolled_height(room).show(ui, |ui| {
                ui.set_width(262.0);
                ui.small(device);
                section(ui, "Geometry", true, |ui| geometry(ui, state));
                section(ui, "Look", true, |ui| look(ui, state));
                section(ui, "Land and weather", false, |ui| climate(ui, state));
                section(ui, "Natural style", false, |ui| natural(ui, state));
                section(ui, "Tools", true, |ui| palette::section(ui, state));
                section(ui, "Camera", false, |ui| camera(ui, state, speed));
                section(ui, "Time per pass", true, |ui| history.show_times(ui, state.spec.settings.path));
                section(ui, "Counters", true, |ui| history.show_counters(ui, state.spec.settings.path));
            });
        });
        navigator::show(context, state);
    }
    if state.rival.is_some() {
        split_screen(context, state, history);
    }
    help(context, &mut state.show_help);
    palette::cursor(context, state);
    if state.conflict.is_some() {
        palette::ask_before_overwriting(context, state);
    } else if state.asking {
        palette::ask_before_quitting(context, state);
    }

    if let Some(error) = &state.shader_error {
        egui::Window::new("Shader error").anchor(Align2::RIGHT_TOP, [-10.0, 10.0]).show(context, |ui| {
            ui.label(egui::RichText::new(error).monospace().color(Color32::LIGHT_RED));
        });
    }

    let recording = state.recording.is_some().then_some("Recording a flight: R saves it");
    let recent = state.message.as_ref().filter(|(_, since)| since.elapsed().as_secs_f32() < MESSAGE_SECONDS);
    let shortfall = history.latest(state.spec.settings.path).and_then(|frame| Some(frame.shortfall()?.to_string()));
    if let Some(text) = recording.or(recent.map(|(text, _)| text.as_str())).or(shortfall.as_deref()) {
        label_at(
            context,
            "message",
            Align2::CENTER_BOTTOM,
            context.content_rect().center_bottom() - egui::vec2(0.0, 16.0),
            text,
        );
    }
}

fn section(ui: &mut Ui, title: &str, open: bool, contents: impl FnOnce(&mut Ui)) {
    egui::CollapsingHeader::new(title).default_open(open).show_unindented(ui, contents);
}

fn label_at(context: &Context, id: &'static str, pivot: Align2, place: egui::Pos2, text: &str) {
    egui::Area::new(id.into()).pivot(pivot).fixed_pos(place).interactable(false).show(context, |ui| {
        ui.set_max_width(context.content_rect().width() - 40.0);
        egui::Frame::popup(ui.style()).show(ui, |ui| ui.add(egui::Label::new(text).wrap()));
    });
}

/// A row of buttons, one per choice. `lacks` says what stands in the way of one.
pub fn choose<T: Choice>(ui: &mut Ui, label: &str, value: &mut T, lacks: impl Fn(T) -> Option<&'static str>) {
    ui.horizontal_wrapped(|ui| {
        if !label.is_empty() {
            ui.label(label);
        }
        for &choice in T::ALL {
            let button =
                ui.add_enabled(lacks(choice).is_none(), egui::Button::selectable(*value == choice, choice.name()));
            if button.on_disabled_hover_text(format!("Needs {}", lacks(choice).unwrap_or_default())).clicked() {
                *value = choice;
            }
        }
    });
}

/// Leaves a value from the command line alone, even outside its range.
pub fn slider<'a, T: egui::emath::Numeric>(value: &'a mut T, range: RangeInclusive<T>, text: &str) -> Slider<'a> {
    Slider::new(value, range).text(text).logarithmic(true).clamping(SliderClamping::Edits)
}

fn geometry(ui: &mut Ui, state: &mut State) {
    let (mut settings, features) = (state.spec.settings, state.features);
    let lacks = |path| missing_feature(&features, path, state.spec.settings.has_wire_stage());
    choose(ui, "Path", &mut settings.path, lacks);
    if let Some(rival) = &mut state.rival {
        choose(ui, "Right", rival, lacks);
    }
    let mut lod = settings.lod();
    choose(ui, "Levels", &mut lod, |lod| {
        (Settings { lod: Some(lod), ..settings }.lod() != lod).then_some("another path")
    });
    if lod != settings.lod() {
        settings.lod = Some(lod);
    }
    ui.add(match lod {
        Lod::Error => slider(&mut settings.max_error, 0.25..=32.0, "px of error"),
        Lod::Edge => slider(&mut settings.edge, 1.0..=128.0, "px of edge"),
        Lod::Distance => slider(&mut settings.lod_range, 4.0..=500.0, "cells away"),
    });
    if settings.path == Path::Classic || state.rival == Some(Path::Classic) {
        ui.add(slider(&mut settings.classic_grid, 2..=512, "patches"));
    }
    ui.horizontal(|ui| {
        ui.checkbox(&mut settings.wireframe, "Wireframe");
        ui.checkbox(&mut settings.morph, "Morph");
        ui.checkbox(&mut settings.plain_culling, "Plain cull").on_hover_text("Draw ground behind the horizon too");
    });
    ui.horizontal(|ui| {
        toggle(ui, state, state.spec.frozen.is_some(), "Freeze LOD", Action::Freeze);
        toggle(ui, state, state.rival.is_some(), "Split screen", Action::Split);
        ui.checkbox(&mut settings.boxes, "Boxes").on_hover_text("Outline the quadtree's nodes");
    });
    state.change(settings);
}

fn toggle(ui: &mut Ui, state: &mut State, mut on: bool, label: &str, action: Action) {
    if ui.checkbox(&mut on, label).changed() {
        state.act(action);
    }
}

fn look(ui: &mut Ui, state: &mut State) {
    let mut settings = state.spec.settings;
    egui::ComboBox::from_label("Show").selected_text(settings.show.name()).show_ui(ui, |ui| {
        for &show in Show::ALL {
            ui.selectable_value(&mut settings.show, show, show.name());
        }
    });
    if settings.show == Show::Contours {
        ui.small(format!("A line every {} m", contour_interval(&state.terrain)));
    } else if settings.inspects() {
        ui.small(settings.show.help());
    }
    state.change(settings);

    let is_grid = state.terrain.half_extent().is_some();
    let Settings { normals, time, date, curvature, .. } = &mut state.spec.settings;
    choose(ui, "Normals", normals, |_| is_grid.then_some("flow: a grid's normals are always numeric"));
    ui.horizontal(|ui| {
        ui.add(slider(time, 0.0..=24.0, "h").logarithmic(false).max_decimals(2));
        ui.checkbox(&mut state.clock_runs, "Run");
    });
    if let Some(date) = date {
        ui.small(date.text(*time));
    }
    let mut is_round = *curvature != Curvature::Flat;
    if ui.checkbox(&mut is_round, "Curvature").on_hover_text("The ground falls away, as on a round world").changed() {
        *curvature = if is_round { Curvature::Own } else { Curvature::Flat };
    }
}

fn climate(ui: &mut Ui, state: &mut State) {
    let (terrain, look) = (&state.terrain, &mut state.spec.settings.look);
    choose(ui, "Biome", &mut look.climate.biome, |_| None);
    choose(ui, "Season", &mut look.climate.season, |_| None);
    ui.add(slider(&mut look.clouds, 0.0..=1.0, "clouds").logarithmic(false));
    ui.add(slider(&mut look.mist, 0.0..=1.0, "morning mist").logarithmic(false));

    let (now, [low, high]) = (*look, terrain.usual_range());
    for (given, mut metres, label) in [
        (&mut look.climate.snow_line, now.climate.snow_line(terrain), "snow line"),
        (&mut look.climate.tree_line, now.climate.tree_line(terrain), "tree line"),
        (&mut look.cloud_base, now.cloud_base(terrain), "cloud base"),
    ] {
        ui.horizontal(|ui| {
            if ui.add(slider(&mut metres, low..=high + 2000.0, label).logarithmic(false).max_decimals(0)).changed() {
                *given = Some(metres);
            }
            if given.is_some() && ui.small_button("auto").clicked() {
                *given = None;
            }
        });
    }
}

fn natural(ui: &mut Ui, state: &mut State) {
    let [low, high] = state.terrain.usual_range();
    let Settings { style, bare, look, .. } = &mut state.spec.settings;
    choose(ui, "Style", style, |_| bare.then_some("a start without --bare"));
    choose(ui, "Quality", &mut look.quality, |_| None);
    choose(ui, "Materials", &mut look.materials, |_| None);
    choose(ui, "Grass", &mut look.grass, |grass| {
        (grass == Grass::Mesh && !state.features.mesh_shader).then_some("mesh shaders")
    });
    choose(ui, "Blend", &mut look.blend, |_| None);
    ui.add(slider(&mut look.render_scale, 0.25..=1.0, "render scale").logarithmic(false));
    ui.add(slider(&mut look.exposure, -3.0..=3.0, "stops").logarithmic(false));
    ui.horizontal(|ui| {
        ui.label("Water");
        ui.selectable_value(&mut look.water, Water::Auto, "auto");
        ui.selectable_value(&mut look.water, Water::None, "none");
        if ui.selectable_label(matches!(look.water, Water::At(_)), "at a level").clicked() {
            look.water = Water::At((0.9 * low + 0.1 * high).round());
        }
    });
    if let Water::At(level) = &mut look.water {
        ui.add(slider(level, low..=high, "m").logarithmic(false));
    }
    ui.horizontal_wrapped(|ui| {
        ui.checkbox(&mut look.plants, "Plants");
        ui.checkbox(&mut look.shadows, "Shadows");
        ui.checkbox(&mut look.detail, "Detail");
        ui.checkbox(&mut look.parallax, "Parallax");
        ui.checkbox(&mut look.displacement, "Displacement");
        ui.checkbox(&mut look.antialiasing, "Anti-aliasing");
        ui.checkbox(&mut look.reflections, "Reflections");
        ui.checkbox(&mut look.canopy, "Canopy");
        ui.checkbox(&mut look.show_pages, "Show pages");
    });
}

fn camera(ui: &mut Ui, state: &mut State, speed: &mut f64) {
    ui.add(slider(&mut state.spec.camera.fov, 2.0..=120.0, "degrees"));
    ui.add(slider(speed, 0.01..=100.0, "speed"));
    ui.horizontal(|ui| {
        ui.checkbox(&mut state.vsync, "Vsync");
        ui.checkbox(&mut state.fullscreen, "Fullscreen");
    });
    ui.horizontal_wrapped(|ui| {
        for (label, action) in [
            ("Screenshot", Action::Screenshot),
            ("Save scene", Action::SaveScene),
            ("Copy view", Action::CopyView),
            ("Record", Action::Record),
            ("Keys", Action::Help),
        ] {
            if ui.button(label).clicked() {
                state.act(action);
            }
        }
    });
}

/// The line between the two paths, which can be dragged, and each one's times.
fn split_screen(context: &Context, state: &mut State, history: &History) {
    let screen = context.content_rect();
    let x = screen.width() * state.split;
    egui::Area::new("split".into()).order(egui::Order::Background).fixed_pos([x - 6.0, 0.0]).show(context, |ui| {
        let (handle, response) = ui.allocate_exact_size(egui::vec2(12.0, screen.height()), egui::Sense::drag());
        ui.painter().vline(x, handle.y_range(), (1.5, Color32::WHITE));
        let moved = response.on_hover_cursor(egui::CursorIcon::ResizeHorizontal).drag_delta().x;
        state.split = (state.split + moved / screen.width()).clamp(0.02, 0.98);
    });
    for (spec, (id, pivot, offset)) in
        state.specs().iter().zip([("left", Align2::RIGHT_BOTTOM, -10.0), ("right", Align2::LEFT_BOTTOM, 10.0)])
    {
        let path = spec.settings.path;
        let [frame, geometry] =
            [history.mean(path, |frame| frame.frame_ms()), history.mean(path, |frame| frame.pass_ms("geometry"))];
        label_at(
            context,
            id,
            pivot,
            egui::pos2(x + offset, screen.height() - 60.0),
            &format!("{path}\nframe {frame:.2} ms\ngeometry {geometry:.2} ms"),
        );
    }
}

fn help(context: &Context, open: &mut bool) {
    let window = egui::Window::new("Keys")
        .open(open)
        .collapsible(false)
        .resizable(false)
        .anchor(Align2::CENTER_CENTER, [0.0, 0.0]);
    window.show(context, |ui| {
        egui::Grid::new("keys").striped(true).show(ui, |ui| {
            let all = Vec::from_iter(
                FLIGHT_KEYS.iter().copied().chain(KEYS.iter().map(|&(_, key, _, meaning)| (key, meaning))),
            );
            let rows = all.len().div_ceil(2);
            for row in 0..rows {
                for &(keys, meaning) in all.iter().skip(row).step_by(rows) {
                    ui.strong(keys);
                    ui.label(meaning);
                }
                ui.end_row();
            }
        });
    });
}
