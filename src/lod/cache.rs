//! Which tile lies in which slot of the GPU's atlases, and which are wanted next.

use std::sync::Arc;

use glam::{I64Vec2, Vec2};
use rustc_hash::FxHashMap;

use super::Tile;
use super::cells::Cells;
use crate::layout::CellBounds;
use crate::sources::TileKey;

pub type Slot = usize;

struct Entry {
    key: TileKey,
    last_wanted: u64,
    /// `None` while it loads.
    tile: Option<Arc<Tile>>,
    /// Where its children were last found. Others may have taken those slots since.
    children: [u32; 4],
}

/// How this frame's requests fared, in tiles.
#[derive(Clone, Copy, Debug, Default)]
pub struct CacheUse {
    pub hits: usize,
    /// Loading, or waiting to.
    pub misses: usize,
    /// The view asked for more tiles than fit.
    pub overflowed: bool,
}

pub struct TileCache {
    pub capacity: usize,
    patch_cells: i32,
    /// As in the lattice.
    extent: Option<I64Vec2>,
    entries: Vec<Entry>,
    slots: FxHashMap<TileKey, Slot>,
    frame: u64,
    absent: Vec<TileKey>,
    vacant: Vec<Slot>,
    /// The slots that have become ready since [`Self::take_new`].
    new: Vec<Slot>,
    pub usage: CacheUse,
}

impl TileCache {
    pub fn new(capacity: usize, patch_cells: i32, extent: Option<I64Vec2>) -> Self {
        Self {
            capacity,
            patch_cells,
            extent,
            entries: Vec::new(),
            slots: FxHashMap::default(),
            frame: 0,
            absent: Vec::new(),
            vacant: Vec::new(),
            new: Vec::new(),
            usage: CacheUse::default(),
        }
    }

    pub fn begin_frame(&mut self) {
        self.frame += 1;
        self.absent.clear();
        self.usage = CacheUse::default();
    }

    /// The tile's slot if it is ready; otherwise it is asked for. Want a parent before its children.
    ///
    /// Only the first tiles that fit are served in a frame, whatever else is resident. So there is
    /// always a slot to load into, and a settled view does not depend on the views before it.
    pub fn want(&mut self, key: TileKey) -> Option<Slot> {
        self.serve(key, self.slots.get(&key).copied())
    }

    /// The same for a child of the tile in a slot, by its index in `QUADRANTS`. It mostly needs no look-up.
    #[inline]
    pub fn want_child(&mut self, parent: Slot, quadrant: usize) -> Option<Slot> {
        let (key, guess) = (self.entries[parent].key.child(quadrant), self.entries[parent].children[quadrant] as Slot);
        if self.entries[guess].key == key && self.entries[guess].tile.is_some() {
            return self.serve(key, Some(guess));
        }
        let slot = self.want(key)?;
        self.entries[parent].children[quadrant] = slot as u32;
        Some(slot)
    }

    /// `slot` is the tile's, if it has one.
    #[inline]
    fn serve(&mut self, key: TileKey, slot: Option<Slot>) -> Option<Slot> {
        let counted =
            slot.map_or_else(|| self.absent.contains(&key), |slot| self.entries[slot].last_wanted == self.frame);
        let ready = slot.filter(|&slot| self.entries[slot].tile.is_some());
        if counted {
            return ready;
        }
        if self.usage.hits + self.usage.misses == self.capacity {
            self.usage.overflowed = true;
            return None;
        }
        match slot {
            Some(slot) => self.entries[slot].last_wanted = self.frame,
            None => self.absent.push(key),
        }
        if ready.is_some() {
            self.usage.hits += 1;
        } else {
            self.usage.misses += 1;
        }
        ready
    }

    /// The tile in a slot that [`Self::want`] gave this frame.
    #[inline]
    pub fn tile(&self, slot: Slot) -> &Tile {
        self.entries[slot].tile.as_ref().expect("only ready slots are handed out")
    }

    /// Every tile that is ready, wanted or not.
    pub fn ready(&self) -> impl Iterator<Item = (TileKey, Slot)> {
        self.entries.iter().enumerate().filter(|(_, entry)| entry.tile.is_some()).map(|(slot, entry)| (entry.key, slot))
    }

    /// Gives slots to at most `count` of the absent tiles that are `allowed`, coarsest first, evicting the least
    /// recently wanted. Each must later be passed to [`Self::admit`].
    pub fn reserve(&mut self, count: usize, allowed: impl Fn(TileKey) -> bool) -> Vec<(TileKey, Slot)> {
        self.absent.sort_by_key(|key| -key.level);
        let wanted = Vec::from_iter(self.absent.extract_if(.., |key| allowed(*key)).take(count));
        let reserved = Vec::from_iter(wanted.into_iter().map_while(|key| Some((key, self.claim(key)?))));
        self.slots.extend(reserved.iter().copied());
        reserved
    }

    /// A slot that nothing finds yet.
    pub fn claim(&mut self, key: TileKey) -> Option<Slot> {
        let entry = Entry { key, last_wanted: self.frame, tile: None, children: [0; 4] };
        if self.entries.len() < self.capacity {
            self.entries.push(entry);
            return Some(self.entries.len() - 1);
        }
        // Children go before their parents, which were wanted at least as recently.
        let slot = self.vacant.pop().or_else(|| {
            let (slot, oldest) = (self.entries.iter().enumerate())
                .filter(|(_, old)| old.tile.is_some() && old.last_wanted < self.frame)
                .min_by_key(|(_, old)| (old.last_wanted, old.key.level))?;
            self.slots.remove(&oldest.key);
            Some(slot)
        })?;
        self.entries[slot] = entry;
        Some(slot)
    }

    /// Those that the last selection used.
    pub fn in_use(&self) -> impl Iterator<Item = TileKey> {
        self.entries
            .iter()
            .filter(|entry| entry.tile.is_some() && entry.last_wanted == self.frame)
            .map(|entry| entry.key)
    }

    pub fn loading(&self) -> impl Iterator<Item = TileKey> {
        self.slots.iter().filter(|(_, slot)| self.entries[**slot].tile.is_none()).map(|(key, _)| *key)
    }

    /// Drops every `stale` tile, none of which is loading, and makes claimed slots ready in their place.
    pub fn replace(&mut self, stale: impl Fn(TileKey) -> bool, mut claimed: Vec<(Slot, Vec<CellBounds>)>) {
        for (_, slot) in self.slots.extract_if(|key, _| stale(*key)) {
            self.entries[slot].tile = None;
            self.vacant.push(slot);
        }
        claimed.sort_by_key(|&(slot, _)| -self.entries[slot].key.level);
        for (slot, cells) in claimed {
            self.slots.insert(self.entries[slot].key, slot);
            self.finish(slot, &cells);
        }
    }

    /// What makes a reserved tile from its cells, apron included. It may run on any thread.
    pub fn maker(&self, slot: Slot) -> impl FnOnce(&[CellBounds]) -> Tile + use<> {
        let (key, patch_cells) = (self.entries[slot].key, self.patch_cells);
        let ancestors = std::iter::successors(Some(key.parent()), |key| Some(key.parent()))
            .map_while(|key| self.entries[*self.slots.get(&key)?].tile.clone())
            .take(Tile::ANCESTORS);
        let ancestors = Vec::from_iter(ancestors);
        let in_cells = |extent: I64Vec2| (extent - key.corner()).as_vec2() / (1u64 << key.level) as f32;
        let ground_end = self.extent.map_or(Vec2::MAX, in_cells);
        move |all| {
            Tile::new(key, &Cells { all, ground_end }, &Vec::from_iter(ancestors.iter().map(Arc::as_ref)), patch_cells)
        }
    }

    /// Makes a reserved tile ready.
    pub fn admit(&mut self, slot: Slot, tile: Tile) {
        self.entries[slot].tile = Some(tile.into());
        self.new.push(slot);
    }

    /// Both steps at once.
    pub fn finish(&mut self, slot: Slot, cells: &[CellBounds]) {
        self.admit(slot, self.maker(slot)(cells));
    }

    /// The tiles that have become ready since the last call, and still are. Each comes once.
    pub fn take_new(&mut self) -> Vec<(Slot, &Tile)> {
        self.new.sort_unstable();
        self.new.dedup();
        self.new.drain(..).filter_map(|slot| Some((slot, self.entries[slot].tile.as_deref()?))).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::layout::APRON_CELLS;

    fn frame(cache: &mut TileCache, wanted: &[i64]) -> Vec<bool> {
        cache.begin_frame();
        let ready =
            wanted.iter().map(|&x| cache.want(TileKey { level: 3, index: I64Vec2::new(x, 0) }).is_some()).collect();
        for (_, slot) in cache.reserve(usize::MAX, |_| true) {
            cache.finish(slot, &[CellBounds::default(); (APRON_CELLS * APRON_CELLS) as usize]);
        }
        ready
    }

    #[test]
    fn the_least_recently_wanted_tile_makes_room() {
        let mut cache = TileCache::new(3, 16, None);
        assert_eq!(frame(&mut cache, &[0, 1, 2]), [false; 3]);
        assert_eq!(frame(&mut cache, &[0, 2]), [true; 2]);
        assert_eq!(frame(&mut cache, &[3]), [false]);
        assert_eq!(frame(&mut cache, &[0, 1, 3]), [true, false, true]);
    }

    #[test]
    fn a_full_cache_serves_the_first_tiles_and_says_so() {
        let mut cache = TileCache::new(2, 16, None);
        frame(&mut cache, &[7, 8]);
        assert!(!cache.usage.overflowed);
        frame(&mut cache, &[0, 0, 1, 7]);
        assert_eq!(frame(&mut cache, &[0, 0, 1, 7]), [true, true, true, false]);
        assert!(cache.usage.overflowed && cache.usage.misses == 0);
    }
}
