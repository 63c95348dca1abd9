//! Where the eye and the cursor are, the compass, and the field that goes to a typed place.

use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};
use egui::{Align2, Color32, Context, FontId, Stroke, Ui, Vec2};
use glam::{DVec2, DVec3, Vec3Swizzles};

use super::state::State;
use crate::edits::Terrain;
use crate::scene::{eye_level, ground_at, parse, ranges, true_heading};

/// Finding the ground under the cursor costs more than a frame does, and nobody reads faster.
const BETWEEN_PICKS: Duration = Duration::from_millis(100);

#[derive(Default)]
pub struct Navigator {
    typed: String,
    /// Has the field take the keyboard.
    pub wants_focus: bool,
    under_cursor: Option<DVec3>,
    last_pick: Option<Instant>,
}

fn describe(terrain: &Terrain, point: DVec3) -> String {
    let Some(place) = terrain.globe().and_then(|globe| globe.place_of(point.xy())) else {
        return format!("x {:.0}, y {:.0}, {:.0} m", point.x, point.y, point.z);
    };
    let angle =
        |degrees: f64, letters: [char; 2]| format!("{:.5}° {}", degrees.abs(), letters[usize::from(degrees < 0.0)]);
    format!("{}, {}, {:.0} m", angle(place.latitude, ['N', 'S']), angle(place.longitude, ['E', 'W']), point.z)
}

/// A latitude and a longitude, or on land that lies nowhere its own x and y.
fn ground_named(text: &str, terrain: &Terrain) -> Result<DVec3> {
    if terrain.globe().is_some() {
        return ground_at(parse::place(text).map_err(|expected| anyhow!(expected))?, terrain);
    }
    let point = parse::numbers(text, &[','], "X,Y", ranges::COORDINATE).map_err(|expected| anyhow!(expected))?;
    let point = DVec2::from(point);
    ensure!(terrain.covers(point), "{text} is off the terrain");
    Ok(point.extend(terrain.height(point)))
}

impl State {
    fn go_to_typed_place(&mut self) {
        match ground_named(&self.navigator.typed, &self.terrain) {
            Ok(ground) => {
                let camera = &mut self.spec.camera;
                (camera.eye, camera.pitch) = (ground + DVec3::Z * eye_level(&self.terrain), 0.0);
                self.navigator.typed.clear();
            }
            Err(error) => self.say(format!("Cannot go there: {error:#}")),
        }
    }

    fn pick(&mut self, pixel: Option<DVec2>) {
        if self.navigator.last_pick.is_some_and(|last| last.elapsed() < BETWEEN_PICKS) {
            return;
        }
        let (camera, settings) = (self.spec.camera, &self.spec.settings);
        let (reach, fall) = (settings.view_distance, settings.curvature.on(&self.terrain));
        let ray = pixel.map(|pixel| camera.ray(self.spec.size, pixel).normalize());
        self.navigator.under_cursor = ray.and_then(|ray| self.terrain.hit(camera.eye, ray, reach, fall, false));
        self.navigator.last_pick = Some(Instant::now());
    }
}

/// The rose turns, so that its top is the way that one looks.
fn compass(ui: &mut Ui, heading: f64) {
    const RADIUS: f32 = 33.0;
    let (rect, _) = ui.allocate_exact_size(Vec2::splat(2.0 * RADIUS + 2.0), egui::Sense::hover());
    let (painter, middle, grey) = (ui.painter(), rect.center(), Color32::from_gray(150));
    painter.circle_stroke(middle, RADIUS, Stroke::new(1.0, grey));
    for degrees in (0..360).step_by(30) {
        let outward = Vec2::angled((f64::from(degrees) - heading - 90.0).to_radians() as f32);
        if degrees % 90 == 0 {
            let color = if degrees == 0 { Color32::from_rgb(255, 100, 80) } else { Color32::from_gray(220) };
            let letter = ["N", "E", "S", "W"][degrees as usize / 90];
            painter.text(
                middle + outward * (RADIUS - 9.0),
                Align2::CENTER_CENTER,
                letter,
                FontId::proportional(12.0),
                color,
            );
        } else {
            painter
                .line_segment([middle + outward * (RADIUS - 5.0), middle + outward * RADIUS], Stroke::new(1.0, grey));
        }
    }
    let degrees = format!("{}°", heading.round() as u32 % 360);
    painter.text(middle, Align2::CENTER_CENTER, degrees, FontId::proportional(12.0), Color32::WHITE);
}

pub fn show(context: &Context, state: &mut State) {
    let pointer = context.pointer_hover_pos().filter(|_| !context.is_pointer_over_egui());
    state.pick(pointer.map(|at| DVec2::new(at.x.into(), at.y.into()) * f64::from(context.pixels_per_point())));
    let (camera, terrain) = (state.spec.camera, state.terrain.clone());
    let window = egui::Window::new("place").title_bar(false).resizable(false).anchor(Align2::RIGHT_TOP, [-10.0, 10.0]);
    window.show(context, |ui| {
        ui.horizontal(|ui| {
            ui.vertical(|ui| {
                ui.set_width(226.0);
                ui.label(describe(&terrain, camera.eye));
                let ground = terrain.height_if_loaded(camera.eye.xy()).unwrap_or(camera.eye.z);
                ui.small(format!("{:.1} m above the ground", camera.eye.z - ground));
                ui.small(state.navigator.under_cursor.map_or("Cursor: no ground".into(), |point| {
                    format!("Cursor: {}, {:.2} km off", describe(&terrain, point), point.distance(camera.eye) / 1000.0)
                }));
                let hint =
                    if terrain.globe().is_some() { "Go to latitude, longitude  ( / )" } else { "Go to x, y  ( / )" };
                let field = ui.add(egui::TextEdit::singleline(&mut state.navigator.typed).hint_text(hint));
                if std::mem::take(&mut state.navigator.wants_focus) {
                    field.request_focus();
                }
                if field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter)) {
                    state.go_to_typed_place();
                }
            });
            compass(ui, true_heading(&camera, &terrain));
        });
    });
}
