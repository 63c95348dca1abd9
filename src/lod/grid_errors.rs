//! The error of a patch that is drawn as a grid, from those of its cells.

use glam::{IVec2, Vec2, Vec3};

use crate::layout::{APRON_CELLS, CellBounds};

/// The bound lets one pixel in a thousand be up to twice as far off. So a patch's worst cell may exceed
/// its error by this much, as long as its typical cell does not.
const WORST_ALLOWANCE: f32 = 1.35;
/// Where all cells are alike, so are many pixels, and the triangles that join a coarser edge do worse.
const TYPICAL_MARGIN: f32 = 1.13;
/// A cell with this share of the worst error is as bad as the worst.
const ALIKE: f32 = 0.9;
/// Only the triangles along an edge reach into the apron, and only with one side.
pub const APRON_WEIGHT: f32 = 0.8;
/// Along an oblong grid's edge, only that part of the apron's error counts which lies along the edge.
const OBLONG_APRON_WEIGHT: f32 = 0.5;
/// An oblong cell's error is a sum of parts that seldom peak together.
const OBLONG_SHARE: f32 = 0.98;

/// Of each of a tile's cells, apron included: its error (x), and its height from bottom to top (y).
pub struct CellErrors(Vec<Vec2>);

/// The rows of a square of a tile's cells and of the ring around it.
pub fn with_apron<T>(cells: &[T], first: IVec2, side: i32) -> impl Iterator<Item = &[T]> + Clone {
    let rows = cells.as_chunks::<{ APRON_CELLS as usize }>().0;
    rows[first.y as usize..][..(side + 2) as usize]
        .iter()
        .map(move |row| &row[first.x as usize..][..(side + 2) as usize])
}

impl CellErrors {
    pub fn new(cells: &[CellBounds]) -> Self {
        Self(cells.iter().map(|cell| Vec2::new(cell.error, cell.high - cell.low)).collect())
    }

    /// From -1 to `TILE_CELLS` along each axis.
    #[inline]
    pub fn at(&self, cell: IVec2) -> Vec2 {
        self.0[((cell.y + 1) * APRON_CELLS + cell.x + 1) as usize]
    }

    /// Those of a square, without its apron.
    pub fn within(&self, first: IVec2, side: i32) -> impl Iterator<Item = Vec2> + Clone {
        with_apron(&self.0, first + 1, side - 2).flatten().copied()
    }

    /// Of a square of these cells and its apron.
    pub fn of_square(&self, first: IVec2, side: i32) -> f32 {
        let around = worst_of(with_apron(&self.0, first, side).flatten().copied());
        with_allowance(self.within(first, side), side, APRON_WEIGHT * around)
    }

    /// Of the same square when its cells are joined in pairs along an axis. `height` is given a corner of a cell, counted
    /// from `first`. `apron` is from [`Self::beside`], for the cells of the next coarser level.
    pub fn of_pairs(&self, first: IVec2, side: i32, axis: usize, apron: f32, height: impl Fn(IVec2) -> f32) -> f32 {
        let (along, across) = (IVec2::AXES[axis], IVec2::AXES[1 - axis]);
        let mut pairs = Vec::with_capacity((side * side / 2) as usize);
        for line in 0..side {
            for step in 0..side / 2 {
                let start = 2 * step * along + line * across;
                // On the near and the far side of the pair.
                let both = |vertex: IVec2| Vec2::new(height(vertex), height(vertex + across));
                let (starts, middles, ends) = (both(start), both(start + along), both(start + 2 * along));
                let gaps = middles - 0.5 * (starts + ends);
                let twist = (starts.x - ends.x) + (ends.y - starts.y);
                let (one, other) = (self.at(first + start), self.at(first + start + along));
                let (own, widest_gap) = (one.max(other).x, gaps.abs().max_element());
                // The driver picks the diagonal, so the twist counts whichever way it goes.
                let in_the_middle = 0.5 * gaps.element_sum().abs() + 0.25 * twist.abs() + 0.5 * own;
                let error = Vec3::new(widest_gap, in_the_middle, 0.5 * widest_gap + own).max_element();
                pairs.push(Vec2::new(error, one.y + other.y));
            }
        }
        OBLONG_SHARE * with_allowance(pairs.iter().copied(), side, OBLONG_APRON_WEIGHT * apron)
    }

    /// What a square must count for a wall or a spike in its apron, if it is much smoother itself. No patch can get smaller
    /// than a neighbour's cells, so a smooth one holds back its neighbours, and through them theirs.
    pub fn of_lone_feature_near(&self, first: IVec2, side: i32) -> f32 {
        0.5 * worst_of(with_apron(&self.0, first, side).flatten().copied()) - worst_of(self.within(first, side))
    }

    /// The worst of the apron on those two sides of a square that run along an axis.
    pub fn beside(&self, first: IVec2, side: i32, axis: usize) -> f32 {
        let (along, across) = (IVec2::AXES[axis], IVec2::AXES[1 - axis]);
        let on_both_sides = |cell: IVec2| self.at(cell - across).max(self.at(cell + side * across));
        worst_of((0..side).map(|step| on_both_sides(first + step * along)))
    }
}

/// None is NaN, so this can be one instruction where `f32::max` cannot.
fn worst_of(cells: impl Iterator<Item = Vec2>) -> f32 {
    cells.fold(f32::MIN_POSITIVE, |worst, cell| if cell.x > worst { cell.x } else { worst })
}

/// What a patch's cells come to, with `side` of them to a row and this error in the apron. The typical error is a
/// sixth-power mean in which tall cells count most, as they do on screen: a lone cliff or spike gets no allowance.
fn with_allowance(cells: impl Iterator<Item = Vec2> + Clone, side: i32, apron: f32) -> f32 {
    let worst = worst_of(cells.clone()).max(apron);
    // Along a wall or a ridge the worst cell comes again and again, and all of them can show.
    let like_the_worst = cells.clone().filter(|cell| cell.x > ALIKE * worst).count();
    if side > 2 && like_the_worst >= side as usize {
        return worst * TYPICAL_MARGIN;
    }
    let per_worst = worst.recip();
    let sums: Vec2 = cells.map(|cell| cell.y * Vec2::new((cell.x * per_worst).powi(6), 1.0)).sum();
    let typical = (sums.x / sums.y.max(f32::MIN_POSITIVE)).powf(1.0 / 6.0);
    worst * (typical * TYPICAL_MARGIN).max(WORST_ALLOWANCE.recip())
}
