//! Strokes of any tool, and taking them back.

use std::sync::Arc;

use anyhow::Result;

use crate::base::Region;
#[cfg(feature = "viewer")]
use crate::edits::EditList;
use crate::edits::Edits;
use crate::plants::painting::{Dab, MapName, Painting, Touched};
use crate::terrain::Terrain;

const STROKES_KEPT: usize = 200;

/// The other state of all that it changed, and a number that tells it from every other.
struct Stroke {
    touched: Touched,
    edits: Option<Arc<Edits>>,
    /// Whether those edits lie on a terrain that has been replaced since.
    is_outdated: bool,
    number: u64,
}

#[derive(Default)]
pub struct History {
    done: Vec<Stroke>,
    undone: Vec<Stroke>,
    /// Whether the next change belongs to the last stroke.
    stroking: bool,
    strokes: u64,
    /// The number of the last stroke that is too old to undo.
    forgotten: u64,
}

impl History {
    fn stroke(&mut self) -> &mut Stroke {
        if !self.stroking {
            self.stroking = true;
            self.strokes += 1;
            self.undone.clear();
            self.done.push(Stroke {
                touched: Touched::default(),
                edits: None,
                is_outdated: false,
                number: self.strokes,
            });
            if self.done.len() > STROKES_KEPT {
                self.forgotten = self.done.remove(0).number;
            }
        }
        self.done.last_mut().expect("a stroke has begun")
    }

    pub fn dab(&mut self, painting: &mut Painting, name: &MapName, dab: Dab) -> Result<()> {
        if painting.takes(name, dab)? {
            painting.dab(name, dab, &mut self.stroke().touched);
        }
        Ok(())
    }

    #[cfg(feature = "viewer")]
    pub fn edit(&mut self, terrain: &Terrain, list: EditList) -> Result<()> {
        if list != terrain.edits().list {
            let before = terrain.edit(list)?;
            self.stroke().edits.get_or_insert(before);
        }
        Ok(())
    }

    /// Makes a stroke of a change that the caller keeps itself, or joins the present one. Returns its number.
    #[cfg(feature = "viewer")]
    pub fn mark(&mut self) -> u64 {
        self.stroke().number
    }

    /// Whether the stroke of this number can still be undone or done again.
    #[cfg(feature = "viewer")]
    pub fn holds(&self, number: u64) -> bool {
        self.done.iter().chain(&self.undone).any(|stroke| stroke.number == number)
    }

    pub fn end_stroke(&mut self) {
        self.stroking = false;
    }

    /// Undoes the last stroke, or does the last undone one again. Returns where which community's paint has changed.
    pub fn step(&mut self, painting: &mut Painting, terrain: &Terrain, back: bool) -> Result<Vec<(String, Region)>> {
        self.end_stroke();
        let (from, to) = if back { (&mut self.done, &mut self.undone) } else { (&mut self.undone, &mut self.done) };
        let Some(stroke) = from.last_mut() else { return Ok(Vec::new()) };
        if let Some(edits) = &mut stroke.edits {
            *edits =
                if stroke.is_outdated { terrain.edit(edits.list.clone())? } else { terrain.swap_edits(edits.clone()) };
        }
        stroke.is_outdated = false;
        let repainted = painting.swap(&mut stroke.touched);
        to.extend(from.pop());
        Ok(repainted)
    }

    /// The edits have moved to another terrain. Undoing a stroke now fits the earlier ones to that.
    #[cfg(feature = "viewer")]
    pub fn change_terrain(&mut self) {
        for stroke in self.done.iter_mut().chain(&mut self.undone) {
            stroke.is_outdated = true;
        }
    }

    /// The number of the stroke that [`Self::step`] would take.
    #[cfg(feature = "viewer")]
    pub fn next(&self, back: bool) -> Option<u64> {
        let strokes = if back { &self.done } else { &self.undone };
        strokes.last().map(|stroke| stroke.number)
    }

    /// Tells this state from every other, once its stroke has ended.
    #[cfg(feature = "viewer")]
    pub fn latest(&self) -> u64 {
        self.done.last().map_or(self.forgotten, |stroke| stroke.number)
    }
}
