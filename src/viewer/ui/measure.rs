//! The panel for measuring: the path, its levels, what it costs, and the views that show why.

use egui::{Align2, Area, Button, Color32, Context, CursorIcon, Rect, Sense, Ui, pos2, vec2};
use egui_phosphor::regular as icon;

use super::controls::{all_of, control};
use super::notices::card_at;
use super::widgets::{choices, choose, note, row, section, slide, slider, toggle};
use super::{FrameHistory, Sights};
use crate::base::Choice;
use crate::base::setting::Group;
use crate::render::{contour_interval, missing_feature};
use crate::scene::{Grass, Lod, Path, Quality, Settings, Show, Triangulation};
use crate::sources::SourceName;
use crate::viewer::actions::Action;
use crate::viewer::state::State;

pub fn show(ui: &mut Ui, state: &mut State, Sights { history, device, .. }: &Sights) {
    section(ui, "Path", true, |ui| {
        paths(ui, state);
        levels(ui, state);
    });
    section(ui, "Time per pass", true, |ui| {
        history.show_times(ui, state.spec.settings.path);
        note(ui, *device);
        timing(ui, state);
    });
    section(ui, "Inspect", true, |ui| inspect(ui, state));
    section(ui, "Counters", true, |ui| history.show_counters(ui, state.spec.settings.path));
    if state.spec.settings.is_natural() {
        section(ui, "Features", false, |ui| features(ui, state));
    }
    section(ui, "All settings", false, |ui| all_of(ui, state, &[Group::Drawing]));
}

fn paths(ui: &mut Ui, state: &mut State) {
    let (features, has_wire_stage) = (state.display.features, state.spec.settings.has_wire_stage());
    let lacks = |path| missing_feature(&features, path, has_wire_stage);
    let size = vec2((ui.available_width() - 2.0 * ui.spacing().item_spacing.x) / 3.0, 22.0).floor();
    for (line, three) in Path::ALL.chunks(3).enumerate() {
        ui.horizontal(|ui| {
            for (index, &path) in (3 * line..).zip(three) {
                let button = Button::new(path.name()).selected(state.spec.settings.path == path);
                let button = ui.add_enabled_ui(lacks(path).is_none(), |ui| ui.add_sized(size, button)).inner;
                let button = button.on_disabled_hover_text(format!("Needs {}", lacks(path).unwrap_or_default()));
                if button.on_hover_text(format!("{}  ({})", path.help(), index + 1)).clicked() {
                    state.act(Action::Path(index));
                }
            }
        });
    }
    toggle(ui, state, state.rival.is_some(), "Split screen", "Two paths side by side, with their times", Action::Split);
    if let Some(rival) = &mut state.rival {
        row(ui, "On the right", "The other path", |ui| choices(ui, rival, |path| lacks(path).is_none()));
    }
}

fn levels(ui: &mut Ui, state: &mut State) {
    let settings = &mut state.spec.settings;
    let (before, mut lod) = (*settings, settings.lod());
    if settings.path != Path::Tin {
        let applies = |lod| Settings { lod: Some(lod), ..before }.lod() == lod;
        row(ui, "Levels from", "What decides how fine the triangles are", |ui| choices(ui, &mut lod, applies));
    }
    if lod != before.lod() {
        settings.lod = Some(lod);
    }
    let (name, help, value, range, unit) = match lod {
        Lod::Error => ("Error", "The most that the ground may be off", &mut settings.max_error, 0.25..=32.0, " px"),
        Lod::Edge => ("Edge", "The length of a triangle's edge", &mut settings.edge, 1.0..=128.0, " px"),
        _ => ("Range", "A cell is drawn from this many times its size away", &mut settings.lod_range, 4.0..=500.0, ""),
    };
    slide(ui, name, help, slider(value, range).logarithmic(true).max_decimals(2).suffix(unit));
    if (Settings { triangulation: Triangulation::Adaptive, ..*settings }).triangulation() == Triangulation::Adaptive {
        control(ui, settings, "triangulation");
    }
    if settings.path == Path::Classic || state.rival == Some(Path::Classic) {
        control(ui, settings, "classic_grid");
    }
    if settings.path != Path::Classic {
        ui.horizontal(|ui| {
            control(ui, settings, "morph");
            control(ui, settings, "plain_culling");
        });
    }
}

fn timing(ui: &mut Ui, state: &mut State) {
    ui.horizontal(|ui| {
        toggle(ui, state, state.display.vsync, "Vsync", "Wait for the display", Action::Vsync);
        let help = "Times here are rough. This command compares the paths on this view, and writes a report";
        if ui.button(format!("{} Compare command", icon::COPY)).on_hover_text(help).clicked() {
            let view = state.view_arguments();
            let options = view.split(' ').filter(|option| !option.starts_with("--path="));
            let command = format!("orogen compare {} -o report", Vec::from_iter(options).join(" "));
            state.outbox.copy(command, "The command is on the clipboard");
        }
    });
}

fn inspect(ui: &mut Ui, state: &mut State) {
    let mut settings = state.spec.settings;
    choose(ui, "Show", "What the ground's colour stands for  (I)", &mut settings.show);
    if settings.show == Show::Contours {
        note(ui, format!("A line every {} m", contour_interval(&state.terrain)));
    } else if settings.inspects() {
        note(ui, settings.show.help());
    }
    // The others have no derivative of their own.
    if state.terrain.settings.source == SourceName::Flow {
        choose(ui, "Normals", "Where the slope comes from  (N)", &mut settings.normals);
    }
    state.change(settings);
    ui.horizontal_wrapped(|ui| {
        toggle(ui, state, settings.wireframe, "Wireframe", "Dark triangles, and orange patches", Action::Wireframe);
        if !matches!(settings.path, Path::Classic | Path::Bintree) {
            toggle(ui, state, settings.boxes, "Boxes", "Outline the quadtree's nodes", Action::Boxes);
        }
        let help = "Keep the levels and the culling as they are, to fly out and look at them";
        toggle(ui, state, state.spec.frozen.is_some(), "Freeze", help, Action::Freeze);
    });
}

/// Each can be left out, to see what it costs.
fn features(ui: &mut Ui, state: &mut State) {
    let (has_mesh_shader, settings) = (state.display.features.mesh_shader, &mut state.spec.settings);
    let (has_pages, displaces) = (settings.has_pages(), matches!(settings.path, Path::Tess | Path::Mesh));
    let look = &mut settings.look;
    control(ui, look, "materials");
    control(ui, look, "blend");
    if has_pages {
        let runs = |grass| grass != Grass::Mesh || has_mesh_shader;
        row(ui, "Grass", "What grows the blades", |ui| choices(ui, &mut look.grass, runs));
    }
    let is_fine = look.quality != Quality::Low;
    let switches = [
        ("plants", true),
        ("shadows", true),
        ("detail", true),
        ("parallax", is_fine),
        ("displacement", is_fine && has_pages && displaces),
        ("antialiasing", is_fine),
        ("reflections", is_fine),
        ("canopy", is_fine),
        ("show_pages", has_pages),
    ];
    ui.columns(2, |columns| {
        for (index, (key, _)) in switches.into_iter().filter(|(_, applies)| *applies).enumerate() {
            control(&mut columns[index % 2], look, key);
        }
    });
}

/// The line between the two paths, which can be dragged, and each one's times.
pub fn split_screen(context: &Context, view: Rect, state: &mut State, history: &FrameHistory) {
    const MARGIN: f32 = 10.0;
    let x = egui::lerp(view.x_range(), state.layout.split);
    Area::new("split".into()).fixed_pos([x - 6.0, view.top()]).show(context, |ui| {
        let (handle, response) = ui.allocate_exact_size(vec2(12.0, view.height()), Sense::drag());
        ui.painter().vline(x, handle.y_range(), (1.5, Color32::WHITE));
        let moved = response.on_hover_cursor(CursorIcon::ResizeHorizontal).drag_delta().x;
        state.layout.split = (state.layout.split + moved / view.width().max(1.0)).clamp(0.02, 0.98);
    });
    let sides = [("left", Align2::RIGHT_BOTTOM, -MARGIN), ("right", Align2::LEFT_BOTTOM, MARGIN)];
    for (spec, (id, pivot, offset)) in state.specs().iter().zip(sides) {
        let path = spec.settings.path;
        let frame = history.mean(path, |frame| frame.frame_ms());
        let geometry = history.mean(path, |frame| frame.pass_ms("geometry"));
        let text = format!("{path}\nframe {frame:.2} ms\ngeometry {geometry:.2} ms");
        card_at(context, id, pivot, pos2(x + offset, view.bottom() - 50.0), view, &text);
    }
}
