//! The ball and the impact, which dent soft ground while the user watches.

use anyhow::{Result, ensure};
use glam::{DVec2, DVec3, Vec3Swizzles};

use super::Tool;
use super::Tools;
use super::edit::rounded;
use crate::terrain::Play;

/// Metres a second.
const THROW: f64 = 6.0;
/// Metres from the eye, beyond which the springs would be smaller than a pixel.
const PLAY_REACH: f64 = 200.0;

impl Tools<'_> {
    pub(super) fn start_play(&mut self, point: DVec3) -> Result<()> {
        let (brush, eye, now) = (&mut self.brush, self.spec.camera.eye, self.spec.seconds);
        ensure!(point.distance(eye) < PLAY_REACH, "The ground is soft only within {PLAY_REACH} m. Fly closer");
        let (velocity, radius) = ((point - eye).xy().normalize_or(DVec2::Y) * THROW, rounded(brush.radius));
        let play = match brush.tool {
            Tool::Ball => Play::ball(self.terrain, point.xy(), velocity, radius, brush.soil, now),
            _ => Play::impact(point.xy(), radius, brush.soil, now),
        };
        brush.play = Some((play.into(), false));
        Ok(())
    }

    /// Makes an edit of what the ball or the impact leaves, unless that is done.
    pub fn keep_dent(&mut self) {
        let Some((play, kept @ false)) = &mut self.brush.play else { return };
        *kept = true;
        let mut list = self.terrain.edits().list.clone();
        list.sculpts.extend(play.dent());
        self.brush.history.end_stroke();
        let done = self.brush.history.edit(self.terrain, list);
        self.brush.history.end_stroke();
        self.outbox.mention(done);
    }

    pub fn advance_play(&mut self) {
        let Some((play, _)) = self.brush.play.clone() else { return };
        let steps = play.steps_by(self.spec.seconds);
        if steps >= play.path.len() {
            self.keep_dent();
        }
        self.brush.play.take_if(|_| steps == play.all_steps());
    }
}
