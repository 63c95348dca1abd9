//! The land's own shadows: which tiles have their horizons baked and toward where, and the pass that bakes them.

use anyhow::Result;
use ash::vk::Format;
use glam::{I64Vec2, UVec2, Vec2, Vec3Swizzles};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{BakeBudget, baked_image};
use crate::base::Region;
use crate::gpu::{Commands, Image, Set, Shader};
use crate::layout::{Bake, HorizonUniforms, MOST_BAKES, TILE_HEIGHTS};
use crate::lod::Slot;
use crate::render::frame::Context;
use crate::render::sets::HorizonSet;
use crate::render::tiles::Tiles;
use crate::render::view::{ActiveView, PerView};
use crate::sources::{Lattice, TileKey};

pub const SHADER: &str = "horizons/bake.comp";
/// Radians that the light moves around the compass before shadows follow. Its height needs no baking.
const BEARING_STEP: f32 = 0.004;

pub struct Horizons {
    /// A tile's horizons lie in the same slot as its heights.
    pub atlas: Image,
    lattice: Lattice,
    /// For each slot: the tile, and the bearing that it was baked for. That is zero once it is outdated.
    baked: FxHashMap<Slot, (TileKey, Vec2)>,
    bearing: Vec2,
    pub budget: BakeBudget,
    /// This frame's.
    bakes: PerView<Vec<Bake>>,
}

impl Horizons {
    pub fn new(commands: &Commands, lattice: Lattice, tiles: &Tiles) -> Result<Self> {
        Ok(Self {
            atlas: baked_image(
                commands,
                "horizon atlas",
                tiles.atlas.slots * TILE_HEIGHTS as u32,
                Format::R8G8B8A8_UNORM,
            )?,
            lattice,
            baked: FxHashMap::default(),
            bearing: Vec2::ZERO,
            budget: BakeBudget::default(),
            bakes: PerView::default(),
        })
    }

    /// The ground has changed there. Tiles that were made anew have no horizons, and those around outdated ones.
    pub fn outdate(&mut self, region: Region) {
        // As far as a low sun throws the shadow of a hill that steep.
        let shaded = region.grown(5.0 * region.size().max_element());
        self.baked.retain(|_, (key, _)| !self.lattice.around(*key).touches(region));
        for (key, bearing) in self.baked.values_mut() {
            if self.lattice.around(*key).touches(shaded) {
                *bearing = Vec2::ZERO;
            }
        }
        // Without its horizons a new tile would flicker, so they go before an even pace.
        self.budget.waiting = 16 * MOST_BAKES as usize;
    }

    /// Picks the tiles to bake now, and returns how many.
    pub fn select(&mut self, context: &Context, views: &[&ActiveView], tiles: &mut Tiles) -> usize {
        let (most, mut count) = (self.budget.begin_frame(context.frame, views.len()), 0);
        for view in views {
            let bakes =
                if context.frame.settings.look.shadows { self.select_for(view, tiles, most) } else { Vec::new() };
            count += bakes.len();
            *self.bakes.entry(view) = bakes;
        }
        count
    }

    /// Horizons are a level coarser than normals, so they are for the parents of the tiles in view.
    fn select_for(&mut self, view: &ActiveView, tiles: &mut Tiles, most: usize) -> Vec<Bake> {
        self.bearing =
            Vec2::from_angle((view.light.key_direction.xy().to_angle() / BEARING_STEP).round() * BEARING_STEP);
        let (in_view, top_level) = (std::mem::take(&mut tiles.tables[view.index].in_view), view.terrain.top_level);
        let parents = FxHashSet::from_iter(in_view.iter().map(|(key, _)| key.parent()));
        let (mut surrounded, mut due) = (FxHashSet::default(), Vec::new());
        for &(key, slot) in in_view.iter().filter(|(key, _)| key.level == top_level || parents.contains(key)) {
            let baked_toward = match self.baked.get(&slot) {
                Some(&(known, bearing)) if known == key => Some(bearing),
                _ => None,
            };
            if self.offer_ring(view, tiles, key) && (key.level == top_level || surrounded.contains(&key.parent())) {
                surrounded.insert(key);
                if baked_toward != Some(self.bearing) {
                    // Those with none come first, then the most outdated.
                    due.push((baked_toward.map_or(-2.0, |bearing| bearing.dot(self.bearing)), key, slot));
                }
            }
            if baked_toward.is_some() {
                tiles.tables[view.index].mark_lit(key);
            }
        }
        self.budget.waiting += due.len();
        due.sort_by(|a, b| a.0.total_cmp(&b.0));

        let mut bakes = Vec::new();
        for (_, key, slot) in due.into_iter().take(most) {
            self.baked.insert(slot, (key, self.bearing));
            tiles.tables[view.index].mark_lit(key);
            let (corner, slot) = ((key.corner() - view.origin).as_ivec2(), tiles.atlas.place(slot).as_ivec2());
            bakes.push(Bake { corner, slot, level: key.level, ..Default::default() });
        }
        bakes
    }

    /// Asks for the land around a tile, which casts its shadows whether on screen or not. Returns whether all is there.
    fn offer_ring(&self, view: &ActiveView, tiles: &mut Tiles, key: TileKey) -> bool {
        let mut is_whole = true;
        for at in 0..9 {
            let key = TileKey { index: key.index + I64Vec2::new(at % 3 - 1, at / 3 - 1), ..key };
            if self.lattice.extent.is_none()
                || key.index.min_element() >= 0 && self.lattice.has_ground_from(key.corner())
            {
                is_whole &= tiles.offer(view, key);
            }
        }
        is_whole
    }

    pub fn bake(&self, context: &Context, view: &ActiveView, shared: &[&Set]) -> Result<()> {
        let (commands, bakes) = (context.commands, &self.bakes[view]);
        if bakes.is_empty() {
            return Ok(());
        }
        let horizons = &HorizonUniforms { bearing: self.bearing };
        let own = commands.set(&HorizonSet { horizons, bakes: &commands.upload(bakes)?, horizons_out: &self.atlas })?;
        let (sets, size) = ([shared, &[&own]].concat(), UVec2::splat(TILE_HEIGHTS as u32));
        commands.pass("shadows", || super::bake(context, Shader::new(SHADER), &sets, size, bakes.len()))
    }
}
