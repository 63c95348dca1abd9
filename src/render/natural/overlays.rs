//! The part of a page that comes from the CPU: its piece of the draped image, and of the painting. Workers
//! cut the image's pieces from the disk, and a page is baked once its piece is there.

use std::sync::Arc;

use anyhow::Result;
use glam::USizeVec2;
use rustc_hash::FxHashMap;

use super::pages::Page;
use crate::layout::{MOST_BAKES, TILE_TEXELS};
use crate::render::loader::Loader;
use crate::scene::Scenery;
use crate::terrain::{Lattice, Plane, Region};

pub const TEXELS: usize = (TILE_TEXELS * TILE_TEXELS) as usize;

enum State {
    Loading,
    Ready(Plane<[u8; 4]>),
}

pub struct Overlays {
    scenery: Arc<Scenery>,
    lattice: Lattice,
    loader: Loader<Page, Plane<[u8; 4]>>,
    /// With whether this frame has asked for it.
    known: FxHashMap<Page, (State, bool)>,
}

impl Overlays {
    pub fn new(scenery: &Arc<Scenery>, lattice: Lattice) -> Self {
        Self { scenery: scenery.clone(), lattice, loader: Loader::default(), known: FxHashMap::default() }
    }

    /// Takes in what the workers have cut, and drops what the last frame did not ask for.
    pub fn begin_frame(&mut self) -> Result<()> {
        while let Some((page, texels)) = self.loader.take() {
            let texels = texels?;
            self.known.entry(page).and_modify(|entry| entry.0 = State::Ready(texels));
        }
        self.known.retain(|_, (state, asked)| std::mem::take(asked) || matches!(state, State::Loading));
        Ok(())
    }

    /// Whether the page has its overlay, or needs none. If not, it is asked for.
    pub fn is_ready(&mut self, page: Page) -> bool {
        if let Some((state, asked)) = self.known.get_mut(&page) {
            *asked = true;
            return matches!(state, State::Ready(_));
        }
        let region = self.region(page);
        let Some(drape) = self.scenery.drape.as_ref().filter(|drape| drape.region.touches(region)).cloned() else {
            return true;
        };
        if self.known.len() < 2 * MOST_BAKES as usize {
            self.known.insert(page, (State::Loading, true));
            let side = TILE_TEXELS as usize;
            self.loader.start(page, move || {
                drape.sample(region.low, region.size() / (side - 1) as f64, USizeVec2::splat(side))
            });
        }
        false
    }

    fn region(&self, page: Page) -> Region {
        let low = self.lattice.metres(page.corner());
        Region { low, high: low + self.lattice.cell_size(page.level) }
    }

    /// As `glsl/materials/bake.comp` reads it.
    pub fn take(&mut self, page: Page) -> Option<Vec<[[u8; 4]; 2]>> {
        let draped = if let Some((State::Ready(texels), _)) = self.known.remove(&page) { Some(texels) } else { None };
        let parts = [draped, super::canopy::painted(&self.scenery, self.region(page))];
        let texel =
            |index: usize| parts.each_ref().map(|part| part.as_ref().map_or([0; 4], |plane| plane.values[index]));
        parts.iter().any(Option::is_some).then(|| (0..TEXELS).map(texel).collect())
    }

    pub fn is_idle(&self) -> bool {
        self.known.is_empty()
    }

    pub fn wait_for_loads(&mut self) {
        self.loader.wait();
    }
}
