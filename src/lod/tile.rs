//! What the CPU keeps of a tile: enough to bound it and its patches, and to know their errors.

use glam::{I64Vec2, IVec2, Vec2, Vec4, Vec4Swizzles};

use super::bisection::{Codes, Inheritance};
use super::cells::Cells;
use super::tune;
use crate::layout::{
    APRON_CELLS, COARSER_LEVELS, ERROR_STEP, MESHLET_CELLS, PatchBounds, Slab, TILE_CELLS, VertexErrors,
};
use crate::terrain::{QUADRANTS, TileKey};

/// The bound lets one pixel in a thousand be up to twice as far off. So a patch's worst cell may exceed
/// its error by this much, as long as its typical cell does not.
const WORST_ALLOWANCE: f32 = 1.35;
/// Where all cells are alike, so are many pixels, and the triangles that join a coarser edge do worse.
const TYPICAL_MARGIN: f32 = 1.13;
/// A cell with this share of the worst error is as bad as the worst.
const ALIKE: f32 = 0.9;
/// Only the triangles along an edge reach into the apron, and only with one side.
const APRON_WEIGHT: f32 = 0.8;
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
    /// The errors at which a patch splits: if it is a grid, and if it is bisected.
    pub error: Vec4,
    pub worst_cell: Vec4,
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
    /// Each cell's error, and its height from bottom to top.
    cell_errors: Vec<Vec2>,
    /// If its patches are of the size that can be bisected.
    codes: Option<Box<Codes>>,
}

/// The rows of a square of a tile's cells and of the ring around it.
fn with_apron<T>(cells: &[T], first: IVec2, side: i32) -> impl Iterator<Item = &[T]> {
    let rows = cells.as_chunks::<{ APRON_CELLS as usize }>().0;
    rows[first.y as usize..][..(side + 2) as usize]
        .iter()
        .map(move |row| &row[first.x as usize..][..(side + 2) as usize])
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
        let cell_errors = cells.all.iter().map(|cell| Vec2::new(cell.error, cell.high - cell.low)).collect();
        let extremes =
            Vec::from_iter(cells.all.iter().map(|cell| Vec4::new(-cell.low, cell.high, cell.twist, cell.error)));
        let (quadrants, patches, codes) = Default::default();
        let mut tile =
            Self { key, low: 0.0, high: 0.0, error: 0.0, quadrants, patches, patch_cells, cell_errors, codes };
        tile.patches = tile.firsts().map(|first| tile.bound(first, cells, &extremes, ancestors)).collect();
        tile.sum_up(ancestors);
        if patch_cells == MESHLET_CELLS {
            let cell_error = |cell: IVec2| ancestors[0].cell_error(cell).x;
            let parent = ancestors.first().and_then(|parent| {
                Some(Inheritance {
                    codes: parent.codes.as_deref()?,
                    cell_error: &cell_error,
                    first: parent.cell(key.corner()),
                })
            });
            let split_errors = Vec::from_iter(tile.patches.iter().map(|patch| patch.worst_cell));
            tile.codes = Some(Codes::new(cells, parent, &split_errors));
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
        let mut patch = PatchBounds {
            range: Vec2::new(low, high),
            slab,
            errors: Vec4::splat(self.error_of(corner, side).max(within.z * tune().twist)),
            worst_cell: within.w.max(APRON_WEIGHT * around.w) * tune().scale * tune().split,
            bumps: self.bumps_of(first, &slab),
            rises: cells.rises(first, side),
            ..Default::default()
        };

        // A patch never asks for more than its parent did, or it would appear with a jump.
        let parent = ancestors.first().map(|parent| parent.patch(corner));
        if let Some(parent) = parent {
            patch.range = patch.range.map(|height| height.clamp(parent.range.x, parent.range.y));
            patch.errors[0] = patch.errors[0].min(parent.errors[0] / ERROR_STEP);
            patch.worst_cell = patch.worst_cell.min(parent.worst_cell / ERROR_STEP);
        }
        for up in 1..=COARSER_LEVELS as usize {
            // Above the root nothing is measured: a cell is off by no more than the whole relief.
            let measured = ancestors.get(up - 1).map_or(high - low, |above| above.error_of(corner, side >> up));
            let limit = parent.map_or(f32::MAX, |parent| parent.errors[up - 1]);
            patch.errors[up] = measured.min(limit).max(patch.errors[up - 1] * ERROR_STEP);
        }

        // Between two levels lie two grids with oblong cells. The better of them spares one axis its refinement.
        let mut by_axis = [patch.errors.yzw(); 2];
        for up in 0..COARSER_LEVELS as usize {
            let Some(above) = ancestors.get(up).filter(|_| cells.reach(first + side) && side >> up > 2) else { break };
            let finer = if up == 0 { self } else { ancestors[up - 1] };
            let oblong = [0, 1].map(|axis| finer.oblong_error(cells, first, corner, up, axis, above));
            let axis = usize::from(oblong[1] < oblong[0]);
            let least = if up == 0 {
                patch.errors[0] * tune().step
            } else {
                (by_axis[axis][up - 1] * ERROR_STEP).max(patch.errors[up])
            };
            by_axis[axis][up] = oblong[axis].max(least).min(patch.errors[up + 1]);
        }
        [patch.column_errors, patch.row_errors] = by_axis;
        patch
    }

    /// Of the patch at `first` and `corner` in a tile `up` levels finer than this one, when its cells are pairs of this
    /// one's, side by side along an axis. `above` is this one's parent.
    fn oblong_error(&self, cells: &Cells, first: IVec2, corner: I64Vec2, up: usize, axis: usize, above: &Tile) -> f32 {
        let (along, across, side) = (IVec2::AXES[axis], IVec2::AXES[1 - axis], self.patch_cells >> up);
        let start = self.cell(corner);
        let pair = |index: i32| {
            let cell = index % (side / 2) * 2 * along + index / (side / 2) * across;
            let height =
                |steps: i32, line: i32| cells.height(first + ((cell + steps * along + line * across) << up as i32));
            let [near, far] = [0, 1].map(|line| height(1, line) - 0.5 * (height(0, line) + height(2, line)));
            let twist = (height(0, 0) - height(2, 0)) + (height(2, 1) - height(0, 1));
            let [one, other] = [cell, cell + along].map(|cell| self.cell_error(start + cell));
            let (own, gap) = (one.x.max(other.x), near.abs().max(far.abs()));
            let in_the_middle = 0.5 * (near + far).abs() + 0.25 * twist.abs() + tune().alpha * own;
            Vec2::new(gap.max(in_the_middle).max(0.5 * gap + own), one.y + other.y)
        };
        let pairs = Vec::from_iter((0..side * side / 2).map(pair));
        // The neighbours on the two sides along this axis take its spacing for their edges.
        let beside = (0..side / 2).flat_map(|step| [-1, side / 2].map(|line| step * along + line * across));
        let apron = beside.map(|cell| above.cell_error(above.cell(corner) + cell).x).fold(0.0, f32::max);
        tune().mid * with_allowance(|| pairs.iter(), side, tune().apron * apron)
    }

    /// From -1 to `TILE_CELLS` along each axis.
    fn cell_error(&self, cell: IVec2) -> Vec2 {
        self.cell_errors[((cell.y + 1) * APRON_CELLS + cell.x + 1) as usize]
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
            let Quadrants { range: [low, high], error, worst_cell, tallest, facing, .. } = &mut quadrants;
            low[lane] = low[lane].min(patch.range.x);
            high[lane] = high[lane].max(patch.range.y);
            error[lane] = error[lane].max(patch.errors[0]);
            worst_cell[lane] = worst_cell[lane].max(patch.worst_cell);
            tallest[lane] = tallest[lane].max(patch.range.y - patch.range.x);
            facing[lane] = facing[lane].max(patch.slab.rise.length() + patch.bumps);
        }
        (self.low, self.high) = (quadrants.range[0].min_element(), quadrants.range[1].max_element());
        self.error = quadrants.error.max_element();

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
        let heights = || with_apron(&self.cell_errors, first + 1, self.patch_cells - 2).flatten().map(|cell| cell.y);
        let (sum, cells) = (heights().sum::<f32>().max(f32::MIN_POSITIVE), self.patch_cells as f32);
        let over_the_mean = heights().map(|height| height * height).sum::<f32>() / sum - sum / (cells * cells);
        (0.3 * (slab.high - slab.low)).max(0.5 * cells * over_the_mean)
    }

    /// Of a square of cells and its apron.
    fn error_of(&self, corner: I64Vec2, side: i32) -> f32 {
        let square = |inset| with_apron(&self.cell_errors, self.cell(corner) + inset, side - 2 * inset).flatten();
        with_allowance(|| square(1), side, APRON_WEIGHT * worst_of(square(0)))
    }
}

/// None is NaN, so this can be one instruction where `f32::max` cannot.
fn worst_of<'a>(cells: impl Iterator<Item = &'a Vec2>) -> f32 {
    cells.fold(f32::MIN_POSITIVE, |worst, cell| if cell.x > worst { cell.x } else { worst })
}

/// What the errors (x) and heights (y) of a patch's cells come to, with `side` cells to a row and this error in the apron.
/// The typical error is a sixth-power mean in which tall cells count most, as they do on screen: a lone cliff or spike
/// gets no allowance.
fn with_allowance<'a, I: Iterator<Item = &'a Vec2>>(cells: impl Fn() -> I, side: i32, apron: f32) -> f32 {
    let worst = worst_of(cells()).max(apron);
    // Along a wall or a ridge the worst cell comes again and again, and all of them can show.
    let like_the_worst = cells().filter(|cell| cell.x > ALIKE * worst).count();
    if side > 2 && like_the_worst >= side as usize {
        return worst * TYPICAL_MARGIN;
    }
    let per_worst = worst.recip();
    let sums: Vec2 = cells().map(|cell| cell.y * Vec2::new((cell.x * per_worst).powi(6), 1.0)).sum();
    let typical = (sums.x / sums.y.max(f32::MIN_POSITIVE)).powf(1.0 / 6.0);
    worst * typical.max(WORST_ALLOWANCE.recip() / TYPICAL_MARGIN) * TYPICAL_MARGIN
}
