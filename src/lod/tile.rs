//! What the CPU keeps of a tile: enough to bound it and its patches, and to know their errors.

use glam::{I64Vec2, IVec2, Vec2, Vec3, Vec4, Vec4Swizzles};

use super::Scheme;
use super::bisection::{Codes, Inheritance};
use super::cells::Cells;
use super::grid_errors::{APRON_WEIGHT, CellErrors, with_apron};
use crate::layout::{
    COARSER_LEVELS, ERROR_STEP, MESHLET_CELLS, OBLONG_STEP, PatchBounds, Slab, TILE_CELLS, VertexErrors,
};
use crate::sources::{QUADRANTS, TileKey};

/// Splitting a patch changes its diagonals, and jumps by half the gap between them. Counting the gap as
/// this much error holds the jump under half the bound.
const TWIST_WEIGHT: f32 = 1.1;

/// The extremes of the patches in each quarter of a tile. Each lane of a vector is one, in the order of `QUADRANTS`.
#[derive(Default)]
pub struct Quadrants {
    /// The lowest and the highest ground.
    pub range: [Vec4; 2],
    /// The same, out to half a patch beyond the quarter.
    pub surroundings: [Vec4; 2],
    /// For each [`Scheme`].
    pub split_errors: [Vec4; 3],
    /// From the bottom of a patch to its top.
    pub tallest: Vec4,
    /// Metres by which a patch, bumps and all, may rise toward an eye that is level with it.
    pub facing: Vec4,
}

pub struct Tile {
    pub key: TileKey,
    pub low: f32,
    pub high: f32,
    /// Of its worst patch.
    pub error: f32,
    pub quadrants: Quadrants,
    /// Row by row.
    pub patches: Vec<PatchBounds>,
    patch_cells: i32,
    cell_errors: CellErrors,
    /// If its patches are of the size that can be bisected.
    codes: Option<Box<Codes>>,
}

/// Of the cells' measures, each on its own. None is NaN, so this can be one instruction where `f32::max` cannot.
fn greatest<'a>(rows: impl Iterator<Item = &'a [Vec4]>) -> Vec4 {
    rows.fold(Vec4::MIN, |most, row| row.iter().fold(most, |most, &cell| most.max(cell)))
}

impl Tile {
    /// The most that [`Self::new`] looks at.
    pub const ANCESTORS: usize = 5;

    /// `ancestors` starts with the parent.
    pub fn new(key: TileKey, cells: &Cells, ancestors: &[&Tile], patch_cells: i32) -> Self {
        let extremes =
            Vec::from_iter(cells.all.iter().map(|cell| Vec4::new(-cell.low, cell.high, cell.twist, cell.error)));
        let (cell_errors, (quadrants, patches, codes)) = (CellErrors::new(cells.all), Default::default());
        let mut tile =
            Self { key, low: 0.0, high: 0.0, error: 0.0, quadrants, patches, patch_cells, cell_errors, codes };
        tile.patches = tile.firsts().map(|first| tile.bound(first, cells, &extremes, ancestors)).collect();
        tile.sum_up(ancestors);
        if patch_cells == MESHLET_CELLS {
            let parent = ancestors.first().and_then(|parent| {
                let (codes, cell_errors) = (parent.codes.as_deref()?, &parent.cell_errors);
                Some(Inheritance { codes, cell_errors, first: parent.cell(key.corner()) })
            });
            let split_errors = tile.patches.iter().map(|patch| patch.split_errors[Scheme::Bisected as usize]);
            tile.codes = Some(Codes::new(cells, parent, tile.firsts().zip(split_errors)));
        }
        tile
    }

    /// The first cell of each patch, row by row.
    fn firsts(&self) -> impl Iterator<Item = IVec2> + use<> {
        let (across, patch_cells) = (TILE_CELLS / self.patch_cells, self.patch_cells);
        (0..across * across).map(move |index| IVec2::new(index % across, index / across) * patch_cells)
    }

    /// For each patch, if they can be bisected.
    pub fn vertex_errors(&self) -> impl Iterator<Item = VertexErrors> {
        self.codes.iter().flat_map(|codes| self.firsts().map(|first| codes.of_patch(first)))
    }

    /// The patch that starts at a cell. `extremes` has each cell's depth, height, twist and error.
    fn bound(&self, first: IVec2, cells: &Cells, extremes: &[Vec4], ancestors: &[&Tile]) -> PatchBounds {
        let (side, corner) = (self.patch_cells, self.key.corner() + (first.as_i64vec2() << self.key.level));
        let around = greatest(with_apron(extremes, first, side));
        let within = greatest(with_apron(extremes, first + 1, side - 2));
        let (low, high) = (-around.x, around.y);
        let slab = Slab::around(side as usize, 0.0, |x, y| cells.height(first + IVec2::new(x as i32, y as i32)));
        let mut range = Vec2::new(low, high);
        let mut errors = Vec4::splat(self.cell_errors.of_square(first, side).max(within.z * TWIST_WEIGHT));
        let mut bisected = within.w.max(APRON_WEIGHT * around.w);
        if let Some(parent) = ancestors.first() {
            bisected = bisected.max(parent.cell_errors.of_lone_feature_near(parent.cell(corner), side / 2));
        }

        // A patch never asks for more than its parent did, or it would appear with a jump.
        let parent = ancestors.first().map(|parent| parent.patch(corner));
        if let Some(parent) = parent {
            range = range.map(|height| height.clamp(parent.range.x, parent.range.y));
            errors[0] = errors[0].min(parent.errors[0] / ERROR_STEP);
            bisected = bisected.min(parent.split_errors[Scheme::Bisected as usize] / ERROR_STEP);
        }
        for up in 1..=COARSER_LEVELS as usize {
            // Above the root nothing is measured: a cell is off by no more than the whole relief.
            let of_cells = |above: &&Tile| above.cell_errors.of_square(above.cell(corner), side >> up);
            let measured = ancestors.get(up - 1).map_or(high - low, of_cells);
            let limit = parent.map_or(f32::MAX, |parent| parent.errors[up - 1]);
            errors[up] = measured.min(limit).max(errors[up - 1] * ERROR_STEP);
        }

        let [column_errors, row_errors] = self.errors_by_axis(first, errors, cells, ancestors);
        // Four children fit the ground better than the finest grid does, so they take over as soon as that is complete.
        let oblong = errors[0].max(column_errors.x.min(row_errors.x) / OBLONG_STEP);
        PatchBounds {
            errors,
            slab,
            column_errors,
            bumps: self.bumps_of(first, &slab),
            row_errors,
            split_errors: [errors[0], oblong, bisected],
            range,
            rises: cells.rises(first, side),
        }
    }

    /// Between two square grids lie two with oblong cells. The better of them lets one axis stay coarse for longer.
    fn errors_by_axis(&self, first: IVec2, errors: Vec4, cells: &Cells, ancestors: &[&Tile]) -> [Vec3; 2] {
        let (corner, mut by_axis) = (self.key.corner() + (first.as_i64vec2() << self.key.level), [errors.yzw(); 2]);
        // Cells that are cut short make no even pairs.
        if !cells.reach(first + self.patch_cells) {
            return by_axis;
        }
        let finer_tiles = [self].into_iter().chain(ancestors.iter().copied());
        for (up, (finer, coarser)) in finer_tiles.zip(ancestors).take(COARSER_LEVELS as usize).enumerate() {
            let side = self.patch_cells >> up;
            let oblong = [0, 1].map(|axis| {
                let apron = coarser.cell_errors.beside(coarser.cell(corner), side / 2, axis);
                let height = |vertex: IVec2| cells.height(first + (vertex << up as i32));
                finer.cell_errors.of_pairs(finer.cell(corner), side, axis, apron, height)
            });
            let axis = usize::from(oblong[1] < oblong[0]);
            // Its lines must have arrived before the next finer ones set out from them, and before the patch splits.
            let next_finer = if up == 0 { errors[0] } else { by_axis[axis][up - 1] };
            by_axis[axis][up] = oblong[axis].max(errors[up]).max(next_finer * OBLONG_STEP).min(errors[up + 1]);
        }
        by_axis
    }

    /// Finds the extremes of its patches.
    fn sum_up(&mut self, ancestors: &[&Tile]) {
        let across = (TILE_CELLS / self.patch_cells) as usize;
        let mut quadrants = Quadrants { range: [Vec4::MAX, Vec4::MIN], ..Default::default() };
        // A patch as large as the tile lies in every quarter.
        let side = across.max(2);
        for (column, row) in (0..side * side).map(|index| (index % side, index / side)) {
            let patch = &self.patches[row * across / side * across + column * across / side];
            let lane = 2 * column / side + 2 * (2 * row / side);
            let Quadrants { range: [low, high], split_errors, tallest, facing, .. } = &mut quadrants;
            low[lane] = low[lane].min(patch.range.x);
            high[lane] = high[lane].max(patch.range.y);
            for (worst, error) in split_errors.iter_mut().zip(patch.split_errors) {
                worst[lane] = worst[lane].max(error);
            }
            tallest[lane] = tallest[lane].max(patch.range.y - patch.range.x);
            facing[lane] = facing[lane].max(patch.slab.rise.length() + patch.bumps);
        }
        (self.low, self.high) = (quadrants.range[0].min_element(), quadrants.range[1].max_element());
        self.error = quadrants.split_errors[Scheme::Square as usize].max_element();

        // The apron of this ancestor's patches is half of one of ours wide. Near the root, all of the root stands in.
        let wide = ancestors.get(self.patch_cells.ilog2() as usize - 2);
        let root = ancestors.last().copied().unwrap_or(self);
        let ranges = QUADRANTS.map(|quadrant| match wide {
            Some(wide) => wide.patch(self.key.corner() + quadrant * self.key.span() / 2).range,
            None => Vec2::new(root.low, root.high),
        });
        quadrants.surroundings = [0, 1].map(|end| ranges.map(|range| range[end]).into());
        self.quadrants = quadrants;
    }

    /// The cell of this tile at a lattice point.
    #[inline]
    fn cell(&self, point: I64Vec2) -> IVec2 {
        ((point - self.key.corner()) >> self.key.level).as_ivec2()
    }

    /// The patch of this tile at a lattice point.
    #[inline]
    pub fn patch(&self, point: I64Vec2) -> &PatchBounds {
        let shift = self.patch_cells.trailing_zeros();
        let index = self.cell(point) >> shift;
        &self.patches[(index.y * (TILE_CELLS >> shift) + index.x) as usize]
    }

    /// See [`PatchBounds::bumps`]. A wall is a few tall cells among flat ones, and it is those that fill the screen.
    fn bumps_of(&self, first: IVec2, slab: &Slab) -> f32 {
        let heights = || self.cell_errors.within(first, self.patch_cells).map(|cell| cell.y);
        let (sum, cells) = (heights().sum::<f32>().max(f32::MIN_POSITIVE), self.patch_cells as f32);
        let over_the_mean = heights().map(|height| height * height).sum::<f32>() / sum - sum / (cells * cells);
        (0.3 * (slab.high - slab.low)).max(0.5 * cells * over_the_mean)
    }
}
