//! Strokes of a brush, and taking them back.

use std::sync::Arc;

use anyhow::Result;
use glam::{DVec2, I64Vec2};
use rustc_hash::FxHashMap;

use super::{Block, MapName, Painting, Texel, blocks_in, premultiplied, region_of};
use crate::terrain::Region;

const STROKES_KEPT: usize = 200;

/// One touch of a brush.
#[derive(Clone, Copy)]
pub struct Dab {
    pub middle: DVec2,
    /// Metres.
    pub radius: f64,
    /// The opacity of its inner half.
    pub strength: f64,
    /// From 0 to 1; `None` wipes paint away.
    pub value: Option<f32>,
}

impl Dab {
    pub fn region(&self) -> Region {
        Region { low: self.middle, high: self.middle }.grown(self.radius)
    }

    fn over(&self, point: DVec2, texel: Texel) -> Texel {
        let opacity = (self.strength * (2.0 - 2.0 * point.distance(self.middle) / self.radius).clamp(0.0, 1.0)) as f32;
        match self.value {
            _ if opacity == 0.0 => texel,
            None => [texel[0], (f32::from(texel[1]) * (1.0 - opacity)) as u8],
            Some(value) => {
                let laid = premultiplied(texel).lerp(glam::Vec2::new(value, 1.0), opacity);
                [(255.0 * laid.x / laid.y).round() as u8, (255.0 * laid.y - 1e-3).ceil() as u8]
            }
        }
    }
}

/// The other state of each block that a stroke touched, and a number that tells it from every other.
struct Stroke {
    blocks: FxHashMap<(MapName, I64Vec2), Option<Arc<Block>>>,
    number: u64,
}

#[derive(Default)]
pub struct History {
    done: Vec<Stroke>,
    undone: Vec<Stroke>,
    /// Whether the next dab belongs to the last stroke.
    stroking: bool,
    strokes: u64,
    /// The number of the last stroke that is too old to undo, and of the last that is saved.
    forgotten: u64,
    saved: u64,
}

impl Stroke {
    /// Returns where which community has changed.
    fn swap(&mut self, painting: &mut Painting) -> Vec<(String, Region)> {
        let swapped = self.blocks.iter_mut().map(|((name, at), other)| {
            let blocks = &mut painting.maps.entry(name.clone()).or_default().blocks;
            *other = match other.take() {
                Some(block) => blocks.insert(*at, block),
                None => blocks.remove(at),
            };
            (name.community.clone(), region_of(*at))
        });
        swapped.collect()
    }
}

impl History {
    pub fn dab(&mut self, painting: &mut Painting, name: &MapName, dab: Dab) -> Result<()> {
        if dab.value.is_some() {
            painting.check_room(blocks_in(dab.region()).count())?;
        } else if !painting.maps.get(name).is_some_and(|map| map.touches(dab.region())) {
            return Ok(());
        }
        if !std::mem::replace(&mut self.stroking, true) {
            self.strokes += 1;
            self.undone.clear();
            self.done.push(Stroke { blocks: FxHashMap::default(), number: self.strokes });
            if self.done.len() > STROKES_KEPT {
                self.forgotten = self.done.remove(0).number;
            }
        }
        let (map, stroke) =
            (painting.maps.entry(name.clone()).or_default(), self.done.last_mut().expect("a stroke has begun"));
        for at in blocks_in(dab.region()) {
            stroke.blocks.entry((name.clone(), at)).or_insert_with(|| map.blocks.get(&at).cloned());
            map.repaint(at, |point, texel| dab.over(point, texel));
        }
        Ok(())
    }

    pub fn end_stroke(&mut self) {
        self.stroking = false;
    }

    /// Undoes the last stroke, or does the last undone one again. Returns where which community has changed.
    pub fn step(&mut self, painting: &mut Painting, back: bool) -> Vec<(String, Region)> {
        self.end_stroke();
        let (from, to) = if back { (&mut self.done, &mut self.undone) } else { (&mut self.undone, &mut self.done) };
        from.pop().map(|stroke| to.push_mut(stroke).swap(painting)).unwrap_or_default()
    }

    pub fn can_step(&self, back: bool) -> bool {
        !if back { &self.done } else { &self.undone }.is_empty()
    }

    fn latest(&self) -> u64 {
        self.done.last().map_or(self.forgotten, |stroke| stroke.number)
    }

    pub fn mark_saved(&mut self) {
        self.end_stroke();
        self.saved = self.latest();
    }

    pub fn is_saved(&self) -> bool {
        self.saved == self.latest()
    }
}
