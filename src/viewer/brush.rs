//! The tool in hand, and following the mouse with it. `edit.rs` has the tools that edit the ground.

use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::state::State;
use crate::base::{Region, choice};
use crate::edits::{EditList, Edits, Play, Soil};
use crate::plants::painting::{Dab, MapName};
use crate::scene::History;

/// Of the radius, between the dabs of a stroke.
const SPACING: f64 = 0.3;
/// A cursor that jumps further between two frames has gone over a ridge, and paints nothing between.
const LONGEST_STEP: f64 = 30.0;

choice! {
    Tool {
        /// Dragging looks around
        Fly = "fly",
        /// Paints the community in, wherever its species can grow
        Plant = "plant",
        /// Paints the community out
        Clear = "clear",
        /// Erases one species
        Erase = "erase",
        /// Wipes the paint away, and leaves the ground to the rules
        Restore = "restore",
        /// Heaps the ground up
        Raise = "raise",
        /// Hollows it out
        Lower = "lower",
        /// Evens out what is smaller than the brush
        Smooth = "smooth",
        /// Levels it to where the stroke began
        Flatten = "flatten",
        /// Paints a material
        Coat = "coat",
        /// Click to add points, and drag one to move it. Enter ends the road
        Road = "road",
        /// Click to lay an image, and drag to turn it
        Decal = "decal",
        /// Click to place a model, and drag to turn it
        Object = "object",
        /// Cuts the ground away
        Hole = "hole",
        /// Takes away the object, decal, hole or road under the cursor
        Remove = "remove",
        /// Bores into the rock
        Dig = "dig",
        /// Adds rock
        Fill = "fill",
        /// Rolls a ball away from you
        Ball = "ball",
        /// Strikes a crater
        Impact = "impact",
    }
}

impl Tool {
    /// With their keys.
    pub const GROUPS: [(&str, &[Self]); 4] = [
        ("P", &[Self::Plant, Self::Clear, Self::Erase, Self::Restore]),
        ("G", &[Self::Raise, Self::Lower, Self::Smooth, Self::Flatten, Self::Coat]),
        ("H", &[Self::Road, Self::Decal, Self::Object, Self::Hole, Self::Remove]),
        ("J", &[Self::Dig, Self::Fill, Self::Ball, Self::Impact]),
    ];

    pub fn paints_plants(self) -> bool {
        Self::GROUPS[0].1.contains(&self)
    }

    /// The metres of radius that it takes, and those that it starts with. A road's is half its width.
    pub fn radii(self) -> (std::ops::RangeInclusive<f64>, f64) {
        match self {
            Self::Road => (EditList::ROAD_WIDTHS.start() / 2.0..=EditList::ROAD_WIDTHS.end() / 2.0, 4.0),
            Self::Dig | Self::Fill => (EditList::CAVE_RADII, 4.0),
            Self::Ball | Self::Impact => (Play::RADII, 1.2),
            Self::Decal | Self::Object | Self::Hole | Self::Remove => (0.25..=500.0, 6.0),
            _ if self.paints_plants() => (2.0..=500.0, 40.0),
            _ => (0.5..=2000.0, 40.0),
        }
    }
}

pub struct Brush {
    pub tool: Tool,
    pub community: usize,
    pub species: usize,
    pub layer: usize,
    pub soil: Soil,
    /// For decals, and for objects.
    pub files: [String; 2],
    /// Metres.
    pub radius: f64,
    pub strength: f64,
    /// The ground under the mouse.
    pub cursor: Option<DVec3>,
    last_dab: Option<DVec3>,
    /// The edits as they were when the button went down. The stroke follows that ground, and does not chase its own.
    pub before_stroke: Option<Arc<Edits>>,
    /// The road being laid, which is no edit until it has two points; and the road and the point being dragged.
    pub road_start: Option<DVec3>,
    pub road: Option<usize>,
    pub dragged: Option<(usize, usize)>,
    /// With whether its dent is an edit yet.
    pub play: Option<(Arc<Play>, bool)>,
    pub history: History,
    /// Where which community has changed, for the renderer to take.
    pub changed: Vec<(String, Region)>,
}

impl Default for Brush {
    fn default() -> Self {
        Self {
            tool: Tool::Fly,
            community: 0,
            species: 0,
            layer: 3,
            soil: Soil::Mud,
            files: Default::default(),
            radius: Tool::Plant.radii().1,
            strength: 0.8,
            cursor: None,
            last_dab: None,
            before_stroke: None,
            road_start: None,
            road: None,
            dragged: None,
            play: None,
            history: History::default(),
            changed: Vec::new(),
        }
    }
}

impl Brush {
    pub fn take(&mut self, tool: Tool) {
        if tool.radii().1 != self.tool.radii().1 {
            self.radius = tool.radii().1;
        }
        self.tool = tool;
        self.resize(1.0);
        self.let_go();
        (self.road, self.road_start) = (None, None);
    }

    pub fn resize(&mut self, factor: f64) {
        let (least, most) = self.tool.radii().0.into_inner();
        self.radius = (self.radius * factor).clamp(least, most);
    }

    /// The next change starts a stroke of its own.
    pub fn let_go(&mut self) {
        self.history.end_stroke();
        (self.last_dab, self.before_stroke, self.dragged) = (None, None, None);
    }
}

impl State {
    /// Why the tool in hand can do nothing now.
    pub fn hindrance(&self) -> Option<&'static str> {
        let (tool, settings) = (self.brush.tool, &self.spec.settings);
        if tool.paints_plants()
            && (!settings.has_plants() || self.scenery.content.communities(settings.look.climate.biome).is_empty())
        {
            Some("Painting needs the natural style, with plants")
        } else if matches!(tool, Tool::Coat | Tool::Decal) && !settings.has_pages() {
            Some("This needs the natural style, with virtual materials")
        } else {
            (tool != Tool::Fly && settings.path == crate::scene::Path::Classic).then_some("classic shows no edits")
        }
    }

    /// Whether the left button is the tool's.
    pub fn paints(&self) -> bool {
        self.brush.tool != Tool::Fly && self.hindrance().is_none()
    }

    /// Moves the cursor to a pixel, or off the ground, and works the tool along the way there while `pressed`.
    pub fn point_at(&mut self, pixel: Option<DVec2>, pressed: bool) {
        let (camera, reach) = (self.spec.camera, self.spec.settings.view_distance);
        let pixel = if self.paints() { pixel } else { None };
        self.brush.cursor = pixel.and_then(|pixel| {
            let ground =
                self.terrain.with_edits(self.brush.before_stroke.clone().unwrap_or_else(|| self.terrain.edits()));
            let fall = self.spec.settings.curvature.on(&ground);
            ground.hit(camera.eye, camera.ray(self.spec.size, pixel).normalize(), reach, fall, false)
        });
        if !pressed {
            return self.brush.let_go();
        }
        let Some(to) = self.brush.cursor else { return };
        let (step, longest) = (SPACING * self.brush.radius, LONGEST_STEP * self.brush.radius);
        let from = self.brush.last_dab.filter(|from| from.distance(to) < longest);
        let done = if self.brush.tool.paints_plants() {
            let along = |from: DVec3| {
                (1..=(from.distance(to) / step) as u32).map(move |count| from.move_towards(to, f64::from(count) * step))
            };
            from.map_or(vec![to], |from| along(from).collect()).into_iter().try_for_each(|middle| self.dab(middle))
        } else if from.is_none_or(|from| from.distance(to) >= step) {
            self.brush.last_dab = Some(to);
            let before = self.terrain.edits();
            let done = self.edit_at(to, from.is_some());
            self.brush.before_stroke.get_or_insert(before);
            done
        } else {
            Ok(())
        };
        if let Err(error) = done {
            self.say(format!("{error:#}"));
        }
    }

    fn dab(&mut self, middle: DVec3) -> anyhow::Result<()> {
        let brush = &mut self.brush;
        let communities = self.scenery.content.communities(self.spec.settings.look.climate.biome);
        // Another biome may have fewer.
        let community = &communities[brush.community.min(communities.len() - 1)];
        let species = |index: usize| Some(community.species[index.min(community.species.len() - 1)].name.clone());
        let (maps, value) = match brush.tool {
            Tool::Plant => (vec![None], Some(1.0)),
            Tool::Clear => (vec![None], Some(0.0)),
            Tool::Erase => (vec![species(brush.species)], Some(1.0)),
            _ => ((0..community.species.len()).map(species).chain([None]).collect(), None),
        };
        let dab = Dab { middle: middle.xy(), radius: brush.radius, strength: brush.strength, value };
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
        self.keep_dent();
        if !self.brush.history.can_step(back) {
            self.say(if back { "There is nothing to undo" } else { "There is nothing to redo" });
        }
        let brush = &mut self.brush;
        brush.take(brush.tool);
        brush.play = None;
        brush.changed.extend(brush.history.step(&mut self.scenery.painting_mut(), &self.terrain, back));
    }
}
