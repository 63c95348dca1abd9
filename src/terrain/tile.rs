//! What the CPU keeps of a tile: enough to bound it and its patches, and to know their errors.

use glam::{I64Vec2, IVec2};

use super::TileKey;
use super::horizon::Slab;
use crate::layout::{APRON_CELLS, COARSER_LEVELS, CellBounds, TILE_CELLS};

/// Each level's error is kept at least this many times the next finer one's. A level then has a
/// range of distance to itself, over which it can fade in.
pub const ERROR_STEP: f32 = 1.2;

/// The bound lets one pixel in a thousand be up to twice as far off. So a patch's worst cell may exceed
/// its error by this much, as long as its typical cell does not.
const WORST_ALLOWANCE: f32 = 1.35;
/// Where all cells are alike, so are many pixels, and the triangles that join a coarser edge do worse.
const TYPICAL_MARGIN: f32 = 1.13;
/// Only the triangles along an edge reach into the apron, and only with one side.
const APRON_WEIGHT: f32 = 0.8;
/// Splitting a patch changes its diagonals, and jumps by half the gap between them. Counting the gap as
/// this much error holds the jump under half the bound.
const TWIST_WEIGHT: f32 = 1.1;

/// A patch and the apron of one cell around it.
#[derive(Clone, Copy, Debug)]
pub struct PatchBounds {
    pub low: f32,
    pub high: f32,
    /// The same without the apron.
    pub own_range: [f32; 2],
    /// Around its own vertices, and so around whatever is drawn of it.
    pub slab: Slab,
    /// At the tile's level, which decides when the patch splits, then at each coarser one.
    pub errors: [f32; COARSER_LEVELS as usize + 1],
}

pub struct Tile {
    pub key: TileKey,
    pub low: f32,
    pub high: f32,
    /// Of its worst patch.
    pub error: f32,
    patch_cells: i32,
    patches: Vec<PatchBounds>,
    /// Each cell's error, and its height from bottom to top.
    cell_errors: Vec<(f32, f32)>,
}

/// The indices of a square of a tile's cells and of the ring around it.
fn with_apron(first: IVec2, side: i32) -> impl Iterator<Item = usize> {
    (first.y..first.y + side + 2)
        .flat_map(move |y| (first.x..first.x + side + 2).map(move |x| (y * APRON_CELLS + x) as usize))
}

impl Tile {
    /// `cells` includes the apron. `ancestors` starts with the parent.
    pub fn new(key: TileKey, cells: &[CellBounds], ancestors: &[&Tile], patch_cells: i32) -> Self {
        let cell_errors = cells.iter().map(|cell| (cell.error, cell.high - cell.low)).collect();
        let mut tile =
            Self { key, low: f32::MAX, high: f32::MIN, error: 0.0, patch_cells, patches: Vec::new(), cell_errors };
        let across = TILE_CELLS / patch_cells;
        for first in (0..across * across).map(|index| IVec2::new(index % across, index / across) * patch_cells) {
            let corner = key.corner() + (first.as_i64vec2() << key.level);
            let covered = || with_apron(first, patch_cells).map(|index| cells[index]);
            let (low, high) =
                covered().fold((f32::MAX, f32::MIN), |(low, high), cell| (low.min(cell.low), high.max(cell.high)));
            let own = || with_apron(first + 1, patch_cells - 2).map(|index| cells[index]);
            let error = own().map(|cell| cell.twist * TWIST_WEIGHT).fold(tile.error_of(corner, patch_cells), f32::max);
            let own_range =
                own().fold([f32::MAX, f32::MIN], |[low, high], cell| [low.min(cell.low), high.max(cell.high)]);
            let vertex = |x: usize, y: usize| {
                cells[(first.y as usize + y + 1) * APRON_CELLS as usize + first.x as usize + x + 1].height
            };
            let slab = Slab::around(patch_cells as usize, 0.0, vertex);
            let mut patch = PatchBounds { low, high, own_range, slab, errors: [error; _] };

            // A patch never asks for more than its parent did, or it would appear with a jump.
            if let Some(parent) = ancestors.first().map(|parent| parent.patch(corner)) {
                patch.low = low.clamp(parent.low, parent.high);
                patch.high = high.clamp(parent.low, parent.high);
                patch.errors[0] = patch.errors[0].min(parent.errors[0] / ERROR_STEP);
            }
            for up in 1..patch.errors.len() {
                // Above the root nothing is measured: a cell is off by no more than the whole relief.
                let measured =
                    ancestors.get(up - 1).map_or(high - low, |above| above.error_of(corner, patch_cells >> up));
                let limit = ancestors.first().map_or(f32::MAX, |parent| parent.patch(corner).errors[up - 1]);
                patch.errors[up] = measured.min(limit).max(patch.errors[up - 1] * ERROR_STEP);
            }
            (tile.low, tile.high) = (tile.low.min(patch.low), tile.high.max(patch.high));
            tile.error = tile.error.max(patch.errors[0]);
            tile.patches.push(patch);
        }
        tile
    }

    /// The cell of this tile at a lattice point.
    #[inline]
    pub fn cell(&self, point: I64Vec2) -> IVec2 {
        ((point - self.key.corner()) >> self.key.level).as_ivec2()
    }

    /// The patch of this tile at a lattice point.
    #[inline]
    pub fn patch(&self, point: I64Vec2) -> &PatchBounds {
        let shift = self.patch_cells.trailing_zeros();
        let index = self.cell(point) >> shift;
        &self.patches[(index.y * (TILE_CELLS >> shift) + index.x) as usize]
    }

    /// The two by two patches from a lattice point, row by row.
    #[inline]
    pub fn siblings(&self, point: I64Vec2) -> [&PatchBounds; 4] {
        let shift = self.patch_cells.trailing_zeros();
        let (index, row) = (self.cell(point) >> shift, TILE_CELLS >> shift);
        [0, 1, row, row + 1].map(|step| &self.patches[(index.y * row + index.x + step) as usize])
    }

    /// Of a square of cells and its apron. The typical error is a sixth-power mean in which tall cells
    /// count most, as they do on screen: a lone cliff or spike gets no allowance.
    fn error_of(&self, corner: I64Vec2, side: i32) -> f32 {
        let own = || with_apron(self.cell(corner) + 1, side - 2).map(|index| self.cell_errors[index]);
        let around = with_apron(self.cell(corner), side).map(|index| APRON_WEIGHT * self.cell_errors[index].0);
        let worst = own().map(|(error, _)| error).chain(around).fold(f32::MIN_POSITIVE, f32::max);
        let (sum, weights) = own().fold((0.0, f32::MIN_POSITIVE), |(sum, weights), (error, rise)| {
            (sum + rise * (error / worst).powi(6), weights + rise)
        });
        worst * (sum / weights).powf(1.0 / 6.0).max(WORST_ALLOWANCE.recip() / TYPICAL_MARGIN) * TYPICAL_MARGIN
    }
}
