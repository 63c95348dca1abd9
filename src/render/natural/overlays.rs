//! The part of a page that comes from the CPU: its piece of the draped image. Workers cut these from the
//! disk, and a page is baked once its piece is there.

use std::sync::Arc;

use anyhow::Result;
use glam::USizeVec2;
use rustc_hash::FxHashMap;

use super::pages::Page;
use crate::layout::{MOST_BAKES, TILE_TEXELS};
use crate::render::loader::Loader;
use crate::scene::Scenery;
use crate::terrain::{Lattice, Region};

pub const TEXELS: usize = (TILE_TEXELS * TILE_TEXELS) as usize;

/// As `glsl/materials/bake.comp` reads them.
pub type Texels = Vec<[[u8; 4]; 2]>;

enum State {
    Loading,
    Ready(Texels),
}

pub struct Overlays {
    scenery: Arc<Scenery>,
    lattice: Lattice,
    loader: Loader<Page, Texels>,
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
        let (low, size) = (self.lattice.metres(page.corner()), self.lattice.cell_size(page.level));
        if !self.scenery.drape.as_ref().is_some_and(|drape| drape.region.touches(Region { low, high: low + size })) {
            return true;
        }
        if self.known.len() < 2 * MOST_BAKES as usize {
            self.known.insert(page, (State::Loading, true));
            let (scenery, step) = (self.scenery.clone(), size / f64::from(TILE_TEXELS - 1));
            self.loader.start(page, move || {
                let mut texels = vec![[[0; 4]; 2]; TEXELS];
                if let Some(drape) = &scenery.drape {
                    let colours = drape.sample(low, step, USizeVec2::splat(TILE_TEXELS as usize))?;
                    texels.iter_mut().zip(colours.values).for_each(|(texel, colour)| texel[0] = colour);
                }
                Ok(texels)
            });
        }
        false
    }

    pub fn take(&mut self, page: Page) -> Option<Texels> {
        if let (State::Ready(texels), _) = self.known.remove(&page)? { Some(texels) } else { None }
    }

    pub fn is_idle(&self) -> bool {
        self.known.is_empty()
    }

    pub fn wait_for_loads(&mut self) {
        self.loader.wait();
    }
}
