//! The nested power-of-two lattices on which every vertex lies.

use glam::{DVec2, DVec3, I64Vec2};

use crate::base::Region;
use crate::layout::TILE_CELLS;

/// A cell of level L is 2^L units wide. Tiles are sampled at half cells, so the finest has level 1.
pub const FINEST_LEVEL: i32 = 1;

#[derive(Clone, Copy, Debug)]
pub struct Lattice {
    /// Where lattice point zero lies, in metres.
    pub origin: DVec2,
    /// Metres per unit.
    pub unit: DVec2,
    /// The ground covers points zero to this; `None` if it has no end.
    pub extent: Option<I64Vec2>,
    /// Tiles and chunks count their heights from here, so that they keep their digits in f32 however high the land lies.
    pub datum: f64,
}

impl Lattice {
    /// For ground without an edge: 128 units to a metre.
    pub const ENDLESS: Self = Self { origin: DVec2::ZERO, unit: DVec2::splat(1.0 / 128.0), extent: None, datum: 0.0 };

    #[inline]
    pub fn metres(&self, point: I64Vec2) -> DVec2 {
        self.origin + point.as_dvec2() * self.unit
    }

    #[inline]
    pub fn cell_size(&self, level: i32) -> DVec2 {
        self.unit * (1u64 << level) as f64
    }

    pub fn over_datum(&self, point: DVec3) -> DVec3 {
        point.with_z(point.z - self.datum)
    }

    /// All of a grid; `None` for unbounded ground.
    pub fn region(&self) -> Option<Region> {
        self.extent.map(|extent| Region { low: self.origin, high: self.metres(extent) })
    }

    /// With all around it that can change its samples and errors.
    pub fn around(&self, key: TileKey) -> Region {
        let apron = 3 << key.level;
        Region { low: self.metres(key.corner() - apron), high: self.metres(key.corner() + key.span() + apron) }
    }

    /// The point of the ground nearest to a place in metres.
    pub fn nearest(&self, metres: DVec2) -> I64Vec2 {
        let point = ((metres - self.origin) / self.unit).round().as_i64vec2();
        self.extent.map_or(point, |extent| point.clamp(I64Vec2::ZERO, extent))
    }

    /// Whether a square with this south-west corner, itself on or past point zero, holds any ground.
    #[inline]
    pub fn has_ground_from(&self, corner: I64Vec2) -> bool {
        self.extent.is_none_or(|extent| corner.cmplt(extent).all())
    }

    /// Whether all of a square is ground.
    #[inline]
    pub fn is_all_ground(&self, corner: I64Vec2, span: i64) -> bool {
        self.clamp(corner + span) == corner + span
    }

    /// Brings a point past a grid's north or east edge back onto it.
    #[inline]
    pub fn clamp(&self, point: I64Vec2) -> I64Vec2 {
        self.extent.map_or(point, |extent| point.min(extent))
    }

    /// The level whose tiles span the whole grid, or else the view distance.
    pub fn top_level(&self, view_distance: f64) -> i32 {
        let span = self.extent.map_or((view_distance / self.unit.min_element()) as i64, I64Vec2::max_element);
        ((span as u64).div_ceil(TILE_CELLS as u64).next_power_of_two().ilog2() as i32).max(FINEST_LEVEL)
    }

    /// The tiles of the top level that hold ground in sight of `eye`.
    pub fn root_tiles(&self, eye: DVec2, view_distance: f64) -> Vec<TileKey> {
        let level = self.top_level(view_distance);
        let [low, high] = match self.extent {
            Some(_) => [I64Vec2::ZERO; 2],
            None => [eye - view_distance, eye + view_distance]
                .map(|corner| TileKey::holding(self.nearest(corner), level).index),
        };
        (low.y..=high.y)
            .flat_map(|y| (low.x..=high.x).map(move |x| TileKey { level, index: I64Vec2::new(x, y) }))
            .collect()
    }
}

/// The offsets of a square's four children, row by row from the south-west.
pub const QUADRANTS: [I64Vec2; 4] = [I64Vec2::ZERO, I64Vec2::X, I64Vec2::Y, I64Vec2::ONE];

/// West, south, east, north.
pub const SIDES: [I64Vec2; 4] = [I64Vec2::NEG_X, I64Vec2::NEG_Y, I64Vec2::X, I64Vec2::Y];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TileKey {
    pub level: i32,
    pub index: I64Vec2,
}

impl TileKey {
    #[inline]
    pub fn holding(point: I64Vec2, level: i32) -> Self {
        Self { level, index: point >> (level + TILE_CELLS.ilog2() as i32) }
    }

    /// Lattice units to a side.
    #[inline]
    pub fn span(&self) -> i64 {
        i64::from(TILE_CELLS) << self.level
    }

    #[inline]
    pub fn corner(&self) -> I64Vec2 {
        self.index * self.span()
    }

    pub fn parent(&self) -> Self {
        Self { level: self.level + 1, index: self.index >> 1 }
    }

    #[inline]
    pub fn children(&self) -> [Self; 4] {
        [self.child(0), self.child(1), self.child(2), self.child(3)]
    }

    /// By its index in [`QUADRANTS`].
    #[inline]
    pub fn child(&self, quadrant: usize) -> Self {
        Self { level: self.level - 1, index: self.index * 2 + QUADRANTS[quadrant] }
    }
}
