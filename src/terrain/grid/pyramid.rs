//! What a grid's coarse tiles need and cannot see in their own point samples: each cell's true bounds
//! and error, and low-passed heights for the normals.

use glam::{I64Vec2, USizeVec2};

use super::Resample;
use crate::layout::CellBounds;
use crate::terrain::Plane;
use crate::terrain::tile::ERROR_STEP;

/// Finer cells are measured when their tile is cut.
pub const FIRST_CELL_SHIFT: usize = 2;

pub struct Pyramid {
    /// Cells 2^(i + FIRST_CELL_SHIFT) samples wide, up to a single one.
    cells: Vec<Plane<CellBounds>>,
    /// Filtered heights at every 2^(i + 1) samples.
    smooth: Vec<Plane<f32>>,
}

/// Bounds and error of a cell from `steps` + 1 heights along each side, the corners among them.
pub fn measure_cell(
    steps: [usize; 2],
    fraction: impl Fn(usize, usize) -> f32,
    height: impl Fn(usize, usize) -> f32,
) -> CellBounds {
    let (south_west, south_east) = (height(0, 0), height(steps[0], 0));
    let (north_west, north_east) = (height(0, steps[1]), height(steps[0], steps[1]));
    let twist = (south_west - south_east) + (north_east - north_west);
    let mut cell = CellBounds { low: f32::MAX, high: f32::MIN, error: 0.0, twist: twist.abs() / 2.0 };
    for y in 0..=steps[1] {
        let v = fraction(1, y);
        for x in 0..=steps[0] {
            let (u, height) = (fraction(0, x), height(x, y));
            let above_plane = (height - south_west) - u * (south_east - south_west) - v * (north_west - south_west);
            // The driver picks the diagonal, so both must hold.
            let (rising, falling) = (twist * u.min(v), twist * (u + v - 1.0).max(0.0));
            cell.error = cell.error.max((above_plane - rising).abs()).max((above_plane - falling).abs());
            (cell.low, cell.high) = (cell.low.min(height), cell.high.max(height));
        }
    }
    cell
}

/// How far a smooth curve through these heights can bulge past straight lines between them.
pub fn bulge(height: impl Fn(i64, i64) -> f32, x: i64, y: i64) -> f32 {
    let twice = 2.0 * height(x, y);
    ((height(x - 1, y) + height(x + 1, y) - twice).abs() + (height(x, y - 1) + height(x, y + 1) - twice).abs())
        * (1.25 / 8.0)
}

impl Pyramid {
    pub fn new(heights: &Plane<f32>, resample: Resample) -> Self {
        let mut cells: Vec<Plane<CellBounds>> = Vec::new();
        while cells.last().is_none_or(|top| top.values.len() > 1) {
            cells.push(measure_level(heights, 1 << (cells.len() + FIRST_CELL_SHIFT), cells.last(), resample));
        }
        let mut smooth = vec![halve(heights)];
        while smooth.len() < cells.len() + FIRST_CELL_SHIFT {
            smooth.push(halve(&smooth[smooth.len() - 1]));
        }
        Self { cells, smooth }
    }

    /// The cell 2^`shift` samples wide. Beyond the grid, the nearest.
    pub fn cell(&self, shift: usize, index: I64Vec2) -> CellBounds {
        self.cells[shift - FIRST_CELL_SHIFT].clamped(index.x, index.y)
    }

    /// Filtered heights at every 2^`shift` samples.
    pub fn smooth(&self, shift: usize) -> &Plane<f32> {
        &self.smooth[shift - 1]
    }

    pub fn bounds(&self) -> [f64; 2] {
        let whole = self.cells[self.cells.len() - 1].values[0];
        [whole.low.into(), whole.high.into()]
    }
}

/// Errors are measured against every sample: adding up those of the levels between would be looser.
fn measure_level(
    heights: &Plane<f32>,
    width: usize,
    finer: Option<&Plane<CellBounds>>,
    resample: Resample,
) -> Plane<CellBounds> {
    let last = heights.size - 1;
    Plane::from_fn_parallel(last.map(|cells| cells.div_ceil(width)), |column, row| {
        let first = USizeVec2::new(column, row) * width;
        let steps = (last - first).min(USizeVec2::splat(width));
        let per_step = steps.as_vec2().recip();
        let mut cell = measure_cell(
            steps.into(),
            |axis, step| step as f32 * per_step[axis],
            |x, y| heights.at(first.x + x, first.y + y),
        );
        if let Some(finer) = finer {
            for child in
                [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(x, y)| finer.clamped(2 * column as i64 + x, 2 * row as i64 + y))
            {
                cell = CellBounds {
                    low: cell.low.min(child.low),
                    high: cell.high.max(child.high),
                    error: cell.error.max(child.error * ERROR_STEP),
                    ..cell
                };
            }
        } else if resample == Resample::Cubic {
            let points = (first.y..=first.y + steps.y)
                .flat_map(|y| (first.x..=first.x + steps.x).map(move |x| (x as i64, y as i64)));
            let overshoot = points.map(|(x, y)| bulge(|x, y| heights.clamped(x, y), x, y)).fold(0.0, f32::max);
            (cell.low, cell.high) = (cell.low - overshoot, cell.high + overshoot);
        }
        cell
    })
}

/// Every second height, under a tent filter. The last lies on or past the edge.
fn halve(heights: &Plane<f32>) -> Plane<f32> {
    Plane::from_fn_parallel(heights.size / 2 + 1, |x, y| {
        let (x, y) = (2 * x as i64, 2 * y as i64);
        let row = |y| heights.clamped(x - 1, y) + 2.0 * heights.clamped(x, y) + heights.clamped(x + 1, y);
        (row(y - 1) + 2.0 * row(y) + row(y + 1)) / 16.0
    })
}
