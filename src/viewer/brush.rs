//! Painting plants in and out, with the mouse.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::state::State;
use crate::scene::painting::{Dab, History, MapName};
use crate::terrain::Region;

pub const RADII: std::ops::RangeInclusive<f64> = 2.0..=500.0;
/// Of the radius, between the dabs of a stroke.
const SPACING: f64 = 0.3;
/// A cursor that jumps further between two frames has gone over a ridge, and paints nothing between.
const LONGEST_STEP: f64 = 30.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum)]
pub enum Tool {
    /// Dragging looks around
    #[default]
    Fly,
    /// Paints the community in, wherever its species can grow
    Plant,
    /// Paints the community out
    Clear,
    /// Erases one species
    Erase,
    /// Wipes the paint away, and leaves the ground to the rules
    Restore,
}

pub struct Brush {
    pub tool: Tool,
    pub community: usize,
    pub species: usize,
    /// Metres.
    pub radius: f64,
    pub strength: f64,
    /// The ground under the mouse.
    pub cursor: Option<DVec3>,
    last_dab: Option<DVec2>,
    pub history: History,
    /// Where which community has changed, for the renderer to take.
    pub changed: Vec<(String, Region)>,
}

impl Default for Brush {
    fn default() -> Self {
        let (tool, history, changed) = Default::default();
        Self {
            tool,
            community: 0,
            species: 0,
            radius: 40.0,
            strength: 0.8,
            cursor: None,
            last_dab: None,
            history,
            changed,
        }
    }
}

impl State {
    /// Whether the left button paints.
    pub fn paints(&self) -> bool {
        self.brush.tool != Tool::Fly
            && self.shot.settings.has_plants()
            && !self.scenery.content.communities().is_empty()
    }

    /// Moves the cursor to a pixel, or off the ground, and paints the way there while `pressed`.
    pub fn point_at(&mut self, pixel: Option<DVec2>, pressed: bool) {
        let camera = self.shot.camera;
        let hit = |pixel| {
            self.terrain.hit(
                camera.eye,
                camera.ray(self.shot.size, pixel).normalize(),
                self.shot.settings.view_distance,
            )
        };
        self.brush.cursor = pixel.filter(|_| self.paints()).and_then(hit);
        if !pressed {
            self.brush.history.end_stroke();
        }
        let Some(to) = self.brush.cursor.filter(|_| pressed).map(Vec3Swizzles::xy) else {
            self.brush.last_dab = None;
            return;
        };
        let (step, longest) = (SPACING * self.brush.radius, LONGEST_STEP * self.brush.radius);
        let dabs = match self.brush.last_dab.filter(|from| from.distance(to) < longest) {
            Some(from) => Vec::from_iter(
                (1..=(from.distance(to) / step) as u32).map(|count| from.move_towards(to, f64::from(count) * step)),
            ),
            None => vec![to],
        };
        if let Err(error) = dabs.into_iter().try_for_each(|middle| self.dab(middle)) {
            self.say(format!("{error:#}"));
        }
    }

    fn dab(&mut self, middle: DVec2) -> anyhow::Result<()> {
        let brush = &mut self.brush;
        let community = &self.scenery.content.communities()[brush.community];
        let species = |index: usize| Some(community.species[index].name.clone());
        let (maps, value) = match brush.tool {
            Tool::Fly => return Ok(()),
            Tool::Plant => (vec![None], Some(1.0)),
            Tool::Clear => (vec![None], Some(0.0)),
            Tool::Erase => (vec![species(brush.species)], Some(1.0)),
            Tool::Restore => ((0..community.species.len()).map(species).chain([None]).collect(), None),
        };
        let dab = Dab { middle, radius: brush.radius, strength: brush.strength, value };
        brush.last_dab = Some(middle);
        brush.changed.push((community.name.clone(), dab.region()));
        maps.into_iter().try_for_each(|species| {
            brush.history.dab(
                &mut self.scenery.painting_mut(),
                &MapName { community: community.name.clone(), species },
                dab,
            )
        })
    }

    pub fn step_history(&mut self, back: bool) {
        let changed = self.brush.history.step(&mut self.scenery.painting_mut(), back);
        if changed.is_empty() {
            self.say(if back { "There is nothing to undo" } else { "There is nothing to redo" });
        }
        self.brush.changed.extend(changed);
    }
}
