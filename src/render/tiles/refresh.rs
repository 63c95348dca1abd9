//! Brings the tiles up to date with the edits. Those in use are made anew in spare slots, and all change places in
//! one frame: old and new side by side would crack.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Tiles;
use super::fill::Order;
use crate::edits::{Aspect, Change, Edits};
use crate::layout::CellBounds;
use crate::lod::{Roughness, Slot};
use crate::sources::{Lattice, Patience, TileKey};

pub struct Refresh {
    edits: Arc<Edits>,
    changes: Vec<Change>,
    /// With their cells, once they are filled.
    pub replacements: FxHashMap<Slot, Option<Vec<CellBounds>>>,
}

impl Refresh {
    pub fn outdates(&self, lattice: &Lattice, key: TileKey) -> bool {
        let region = lattice.around(key);
        self.changes.iter().any(|change| change.aspect == Aspect::Tiles && change.region.touches(region))
    }
}

impl Tiles {
    pub fn are_up_to_date(&self) -> bool {
        Arc::ptr_eq(&self.edits, &self.terrain.edits())
    }

    /// Before a frame selects. Returns what changes with this frame.
    pub fn follow_edits(&mut self) -> Vec<Change> {
        let lattice = self.terrain.lattice;
        if self.refresh.is_none() && !self.are_up_to_date() {
            let edits = self.terrain.edits();
            let mut refresh =
                Refresh { changes: self.edits.changes(&edits), edits, replacements: FxHashMap::default() };
            let mut stale = Vec::from_iter(self.cache.in_use().filter(|&key| refresh.outdates(&lattice, key)));
            // Where there is no slot to spare, the finest are loaded again like any that is missing.
            stale.sort_by_key(|key| -key.level);
            for key in stale {
                let Some(slot) = self.cache.claim(key) else { break };
                refresh.replacements.insert(slot, None);
                self.start(Order { edits: refresh.edits.clone(), key, slot }, Patience::Ask);
            }
            self.refresh = Some(refresh);
        }
        let is_ready = |refresh: &mut Refresh| {
            refresh.replacements.values().all(Option::is_some)
                && !self.cache.loading().any(|key| refresh.outdates(&lattice, key))
        };
        let Some(mut refresh) = self.refresh.take_if(is_ready) else { return Vec::new() };
        let replacements = refresh.replacements.drain().filter_map(|(slot, cells)| Some((slot, cells?))).collect();
        self.cache.replace(|key| refresh.outdates(&lattice, key), replacements);
        self.roughness = Roughness::of(&self.terrain.with_edits(refresh.edits.clone()));
        self.edits = refresh.edits;
        refresh.changes
    }
}
