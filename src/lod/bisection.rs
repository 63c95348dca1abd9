//! The error of each vertex of a tile's bisected patches. `glsl/lib/bisection.glsl` has the picture, and the terms.

use glam::{IVec2, Vec4};

use super::cells::Cells;
use super::grid_errors::CellErrors;
use crate::layout::{
    CODE_OF_A_METRE, CODES_PER_DOUBLING, MESHLET_CELLS, MESHLET_SIDE, TILE_CELLS, TILE_HEIGHTS, VertexErrors,
};

/// Of its cells' errors, what a vertex that splits a diagonal has, and one that splits a side. Those errors are for the
/// worse of two diagonals, and half of each cell lies outside the second kind's triangles.
const CELL_SHARES: [f32; 2] = [0.8, 0.6];
/// A new vertex's error is lowered by up to this many codes, to what the parent tile had foreseen.
const MOST_LOWERING: u8 = 2;

const AXES: [IVec2; 4] = [IVec2::NEG_X, IVec2::NEG_Y, IVec2::X, IVec2::Y];

/// Rounded up. Each step is 9%, and a parent is one step ahead of its children.
fn code_of(metres: f32) -> u8 {
    // The exponent of this power is the logarithm in steps, at a fraction of the cost.
    let steps = (f64::from(metres).powi(CODES_PER_DOUBLING).to_bits() >> 52) as i32 - 1023;
    (steps + CODE_OF_A_METRE + 1).clamp(0, 255) as u8
}

/// A code for each of a tile's vertices.
pub struct Codes([[u8; TILE_HEIGHTS as usize]; TILE_HEIGHTS as usize]);

/// The parent of a tile, and where in it the tile starts.
pub struct Inheritance<'a> {
    pub codes: &'a Codes,
    pub cell_errors: &'a CellErrors,
    pub first: IVec2,
}

fn is_diagonal(vertex: IVec2, reach: i32) -> bool {
    vertex.x & vertex.y & reach != 0
}

/// From a vertex to one end of its hypotenuse.
fn half_hypotenuse(vertex: IVec2, reach: i32) -> IVec2 {
    let falls = is_diagonal(vertex, reach) && (vertex.x ^ vertex.y) & (2 * reach) != 0;
    if falls { IVec2::new(reach, -reach) } else { vertex & reach }
}

/// Those of a tile that split a diagonal, or else those that split a side.
fn for_vertices(reach: i32, diagonal: bool, mut visit: impl FnMut(IVec2)) {
    for y in (0..TILE_HEIGHTS).step_by(reach as usize) {
        let is_odd_row = y & reach != 0;
        let first = match (diagonal, is_odd_row) {
            (true, true) | (false, false) => reach,
            (false, true) => 0,
            (true, false) => continue,
        };
        for x in (first..TILE_HEIGHTS).step_by(2 * reach as usize) {
            visit(IVec2::new(x, y));
        }
    }
}

/// Without a vertex of reach 1. The gap is all there at the vertex, and half of it in the middle of each cell around,
/// where that cell's own error is greatest.
fn error_without(cells: &Cells, vertex: IVec2) -> f32 {
    let gap = cells.gap(vertex, half_hypotenuse(vertex, 1)).abs();
    let error = |x, y| cells.at(vertex - IVec2::new(x, y)).error;
    let around = Vec4::new(error(0, 0), error(1, 0), error(0, 1), error(1, 1)).max_element();
    let share = CELL_SHARES[usize::from(!is_diagonal(vertex, 1))];
    (gap + 0.1 * around).max(0.5 * gap + share * around)
}

impl Inheritance<'_> {
    /// The greatest code with which a new vertex and its new parents are not needed until the patch above has split.
    fn foreseen(&self, vertex: IVec2) -> u8 {
        let cell_at = |near: IVec2| self.cell_errors.at(self.first + (near >> 1));
        code_of(cell_at(vertex - 1).max(cell_at(vertex)).x).saturating_sub(if is_diagonal(vertex, 1) { 1 } else { 2 })
    }
}

impl Codes {
    /// Each of `patches` is its first vertex, and the error at which it splits.
    pub fn new(cells: &Cells, parent: Option<Inheritance>, patches: impl Iterator<Item = (IVec2, f32)>) -> Box<Self> {
        let mut codes = Box::new(Self([[0; TILE_HEIGHTS as usize]; TILE_HEIGHTS as usize]));
        // A vertex keeps the error that it was given where it first came in, or a split would change the surface.
        for y in 0..=TILE_CELLS / 2 {
            for x in 0..=TILE_CELLS / 2 {
                let above = IVec2::new(x, y);
                codes.raise(2 * above, parent.as_ref().map_or(u8::MAX, |parent| parent.codes.at(parent.first + above)));
            }
        }
        for diagonal in [false, true] {
            for_vertices(1, diagonal, |vertex| {
                let code = code_of(error_without(cells, vertex));
                // Nor should a new one be there at once. But where the parent was far off, a jump is the lesser evil.
                let foreseen = parent.as_ref().map_or(code, |parent| parent.foreseen(vertex));
                codes.raise(vertex, foreseen.clamp(code.saturating_sub(MOST_LOWERING), code));
            });
        }
        // The middles of a patch's sides become its children's corners, which do not morph. They must be there by then.
        for (first, split_error) in patches {
            for way in AXES {
                codes.raise(first + (way + 1) * MESHLET_CELLS / 2, code_of(split_error).saturating_add(2));
            }
        }
        codes.nest();
        codes
    }

    fn at(&self, vertex: IVec2) -> u8 {
        self.0[vertex.y as usize][vertex.x as usize]
    }

    /// A vertex outside the tile is left to its own.
    fn raise(&mut self, vertex: IVec2, code: u8) {
        if let Some(own) = self.0.get_mut(vertex.y as usize).and_then(|row| row.get_mut(vertex.x as usize)) {
            *own = code.max(*own);
        }
    }

    /// Puts every parent ahead of its children. It goes across patches, so that neighbours want the same of their edge.
    fn nest(&mut self) {
        for (reach, diagonal) in [(1, false), (1, true), (2, false), (2, true), (4, false)] {
            for_vertices(reach, diagonal, |vertex| {
                let (to_parent, code) = (half_hypotenuse(vertex, reach).perp(), self.at(vertex).saturating_add(1));
                self.raise(vertex + to_parent, code);
                self.raise(vertex - to_parent, code);
            });
        }
    }

    /// Those of the patch that starts at a vertex, as the shaders read them.
    pub fn of_patch(&self, first: IVec2) -> VertexErrors {
        let mut errors = VertexErrors::default();
        let rows = bytemuck::bytes_of_mut(&mut errors).as_chunks_mut::<{ MESHLET_SIDE as usize }>().0;
        for (row, codes) in rows.iter_mut().zip(&self.0[first.y as usize..]) {
            row.copy_from_slice(&codes[first.x as usize..][..MESHLET_SIDE as usize]);
        }
        errors
    }
}
