//! A brush that is held still goes on working.
//!
//! It lays one dab where it rests and makes that grow, so the list of edits does not lengthen with the time.

use anyhow::Result;
use glam::{DVec2, DVec3, Vec3Swizzles};

use super::Tool;
use super::Tools;
use super::edit::rounded;
use crate::edits::{EditId, EditList, SculptTool};

/// A hand that strays no more pixels than this is still.
const TREMBLE: f64 = 4.0;
/// Seconds of rest before it starts, so that a click or a slow stroke leaves no lumps.
const DELAY: f64 = 0.3;
/// Seconds between its steps. Each has the tiles there made anew.
const TICK: f64 = 0.1;

pub struct Hold {
    pixel: DVec2,
    /// Of work that is due. It starts below zero.
    seconds: f64,
    /// The dab that grows, and the seconds for which it has.
    dab: Option<(EditId, f64)>,
}

impl Hold {
    pub fn at(pixel: DVec2) -> Self {
        Self { pixel, seconds: -DELAY, dab: None }
    }

    pub fn follow(&mut self, pixel: DVec2) {
        if pixel.distance(self.pixel) > TREMBLE {
            *self = Self::at(pixel);
        }
    }
}

impl Tools<'_> {
    /// The mouse has stayed where it is for these `seconds`.
    pub fn hold(&mut self, seconds: f64) {
        let (tool, cursor) = (self.brush.tool, self.brush.cursor);
        let (Some(press), Some(point), true) = (&mut self.brush.press, cursor, tool.draws_strokes()) else { return };
        press.hold.seconds += seconds;
        let tick = if matches!(tool, Tool::Dig | Tool::Fill) { DELAY } else { TICK };
        if press.hold.seconds < tick {
            return;
        }
        let (seconds, pixel) = (std::mem::take(&mut press.hold.seconds), press.hold.pixel);
        let done = match tool {
            _ if tool.paints_plants() => self.dab(point, (2.0 * seconds).min(1.0) * self.brush.strength),
            Tool::Dig | Tool::Fill => self.bore_on(pixel),
            _ => self.grow_dab(point, seconds),
        };
        self.outbox.mention(done);
    }

    /// At the rock face as it is now. Added rock stops short of the eye.
    fn bore_on(&mut self, pixel: DVec2) -> Result<()> {
        let Some(face) = self.sight.hit(self.terrain, pixel) else { return Ok(()) };
        if self.brush.tool == Tool::Fill && face.distance(self.spec.camera.eye) < 3.0 * self.brush.radius {
            return Ok(());
        }
        self.continue_edit(face)
    }

    /// In each second, the dab does once more what a stroke does.
    fn grow_dab(&mut self, point: DVec3, seconds: f64) -> Result<()> {
        let (edits, adds) = (self.terrain.edits(), matches!(self.brush.tool, Tool::Raise | Tool::Lower | Tool::Noise));
        let Some(press) = &mut self.brush.press else { return Ok(()) };
        // A stroke that has not moved yet is such a dab itself, and one second old.
        let is_a_dab =
            |edit: &mut EditId| matches!(*edit, EditId::Sculpt(index) if edits.list.sculpts[index].points.len() == 1);
        let growing = press.hold.dab.or_else(|| Some((press.edit.take_if(|edit| adds && is_a_dab(edit))?, 1.0)));
        let level = self.terrain.height_under(&press.before, press.start.xy());
        let dab = self.edit_list(|state, list| {
            let (id, age) = match growing {
                Some((id, age)) => (id, age + seconds),
                None => (state.add_edit(list, point)?, seconds),
            };
            let is_spent = state.set_age(list, id, age, level)?;
            Ok((!is_spent).then_some((id, age)))
        })?;
        if let Some(press) = &mut self.brush.press {
            press.hold.dab = dab;
        }
        Ok(())
    }

    /// Returns whether the dab can do no more, though another on top of it could.
    fn set_age(&self, list: &mut EditList, dab: EditId, age: f64, level: f64) -> Result<bool> {
        let share = rounded(self.brush.strength * age).min(1.0);
        let EditId::Sculpt(index) = dab else {
            if let EditId::Coat(index) = dab {
                list.coats[index].strength = Some(share);
            }
            return Ok(false);
        };
        let sculpt = &mut list.sculpts[index];
        match sculpt.tool {
            SculptTool::Smooth | SculptTool::Erode => {
                sculpt.strength = Some(share);
                return Ok(share == 1.0);
            }
            SculptTool::Flatten => (sculpt.strength, sculpt.height) = (Some(share), Some(rounded(level))),
            tool => {
                let once = self.brush.sculpt(tool, sculpt.points[0].xyz())?.height;
                sculpt.height = once.map(|height| rounded(height * age).min(EditList::MAX_HEIGHT));
            }
        }
        Ok(false)
    }
}
