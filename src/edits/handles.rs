//! Single edits of a list, whatever their kind: naming, finding, moving and removing them.

use std::path::Path;

use glam::{DVec2, DVec3};

use super::lines::Segment;
use super::{EditList, Point, SculptTool};
use crate::base::Choice;

/// A table of the list, and a place in it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum EditId {
    Sculpt(usize),
    Coat(usize),
    Road(usize),
    Cave(usize),
    Hole(usize),
    Decal(usize),
    Object(usize),
}

/// An edit seen from above: all within `reach` metres of a line.
pub struct Outline {
    pub points: Vec<Point<2>>,
    pub reach: f64,
}

impl Outline {
    pub fn distance(&self, point: DVec2) -> f64 {
        Segment::along(&self.points, f64::MAX).iter().map(|line| line.on_map(point).1).fold(f64::MAX, f64::min)
    }

    /// A point of its line, about halfway.
    pub fn middle(&self) -> DVec2 {
        self.points[self.points.len() / 2].xy()
    }
}

fn file_name(file: &Path) -> String {
    file.file_name().unwrap_or_default().display().to_string()
}

fn shift<const N: usize>(points: &mut [Point<N>], by: DVec3) {
    for point in points {
        *point = Point::near(point.xyz() + by);
    }
}

impl EditList {
    /// Each lies over those before it.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = EditId> + use<> {
        let table = |count: usize, id: fn(usize) -> EditId| (0..count).map(id);
        let tables = [
            table(self.sculpts.len(), EditId::Sculpt),
            table(self.coats.len(), EditId::Coat),
            table(self.roads.len(), EditId::Road),
            table(self.caves.len(), EditId::Cave),
            table(self.holes.len(), EditId::Hole),
            table(self.decals.len(), EditId::Decal),
            table(self.objects.len(), EditId::Object),
        ];
        tables.into_iter().flatten()
    }

    /// Its tool, and what tells it from others of that tool.
    pub fn describe(&self, id: EditId) -> String {
        match id {
            EditId::Sculpt(index) => {
                let sculpt = &self.sculpts[index];
                match &sculpt.image {
                    Some(image) => format!("stamp {}", file_name(image)),
                    None => format!("{}, radius {:.0} m", sculpt.tool.name(), sculpt.radius),
                }
            }
            EditId::Coat(index) => format!("coat of {}", self.coats[index].layer),
            EditId::Road(index) => format!("road of {} points", self.roads[index].points.len()),
            EditId::Cave(index) if self.caves[index].fill == Some(true) => "added rock".into(),
            EditId::Cave(_) => "cave".into(),
            EditId::Hole(index) => format!("hole, radius {:.0} m", self.holes[index].radius),
            EditId::Decal(index) => format!("decal {}", file_name(&self.decals[index].image)),
            EditId::Object(index) => match &self.objects[index].model {
                Some(model) => format!("object {}", file_name(model)),
                None => "rock".into(),
            },
        }
    }

    /// `model_radius` gives that of an object's model.
    pub fn outline(&self, id: EditId, model_radius: impl Fn(Option<&Path>) -> f64) -> Outline {
        let (points, reach) = match id {
            EditId::Sculpt(index) => (self.sculpts[index].points.clone(), self.sculpts[index].radius),
            EditId::Coat(index) => (self.coats[index].points.clone(), self.coats[index].radius),
            EditId::Road(index) => (self.roads[index].points.clone(), self.roads[index].width / 2.0),
            EditId::Cave(index) => {
                let cave = &self.caves[index];
                (cave.points.iter().map(|point| Point::near(point.xyz())).collect(), cave.radius)
            }
            EditId::Hole(index) => (vec![self.holes[index].center], self.holes[index].radius),
            EditId::Decal(index) => (vec![self.decals[index].center], self.decals[index].size.xy().max_element() / 2.0),
            EditId::Object(index) => {
                let object = &self.objects[index];
                (vec![object.center], object.scale.unwrap_or(1.0) * model_radius(object.model.as_deref()))
            }
        };
        Outline { points, reach }
    }

    /// `by.z` moves only the heights that an edit states. The others follow the ground.
    pub fn shift(&mut self, id: EditId, by: DVec3) {
        let lift = |height: &mut Option<f64>| *height = height.map(|height| ((height + by.z) * 100.0).round() / 100.0);
        match id {
            EditId::Sculpt(index) => {
                let sculpt = &mut self.sculpts[index];
                shift(&mut sculpt.points, by);
                if sculpt.tool == SculptTool::Flatten {
                    lift(&mut sculpt.height);
                }
            }
            EditId::Coat(index) => shift(&mut self.coats[index].points, by),
            EditId::Road(index) => shift(&mut self.roads[index].points, by),
            EditId::Cave(index) => shift(&mut self.caves[index].points, by),
            EditId::Hole(index) => shift(std::slice::from_mut(&mut self.holes[index].center), by),
            EditId::Decal(index) => shift(std::slice::from_mut(&mut self.decals[index].center), by),
            EditId::Object(index) => {
                let object = &mut self.objects[index];
                shift(std::slice::from_mut(&mut object.center), by);
                lift(&mut object.height);
            }
        }
    }

    pub fn remove(&mut self, id: EditId) {
        match id {
            EditId::Sculpt(index) => _ = self.sculpts.remove(index),
            EditId::Coat(index) => _ = self.coats.remove(index),
            EditId::Road(index) => _ = self.roads.remove(index),
            EditId::Cave(index) => _ = self.caves.remove(index),
            EditId::Hole(index) => _ = self.holes.remove(index),
            EditId::Decal(index) => _ = self.decals.remove(index),
            EditId::Object(index) => _ = self.objects.remove(index),
        }
    }
}
