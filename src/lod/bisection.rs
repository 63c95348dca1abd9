//! The error of each vertex of a tile's bisected patches. `glsl/lib/bisection.glsl` has the picture, and the terms.

use glam::IVec2;

use super::cells::Cells;
use super::tune;
use crate::layout::{
    CODE_OF_A_METRE, CODES_PER_DOUBLING, MESHLET_CELLS, MESHLET_SIDE, TILE_CELLS, TILE_HEIGHTS, VertexErrors,
};

const PATCHES_ACROSS: i32 = TILE_CELLS / MESHLET_CELLS;
const DIAGONALS: [IVec2; 4] = [IVec2::new(-1, -1), IVec2::new(1, -1), IVec2::new(-1, 1), IVec2::ONE];
const AXES: [IVec2; 4] = [IVec2::NEG_X, IVec2::NEG_Y, IVec2::X, IVec2::Y];

/// Rounded up. Each step is 9%, and a parent is one step ahead of its children.
fn code_of(metres: f32) -> u8 {
    (metres.log2() * CODES_PER_DOUBLING as f32 + CODE_OF_A_METRE as f32 + 1.0) as u8
}

/// A code for each of a tile's vertices.
pub struct Codes([[u8; TILE_HEIGHTS as usize]; TILE_HEIGHTS as usize]);

/// The parent of a tile, and where in it the tile starts.
pub struct Inheritance<'a> {
    pub codes: &'a Codes,
    pub cell_error: &'a dyn Fn(IVec2) -> f32,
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
fn vertices(reach: i32, diagonal: bool) -> impl Iterator<Item = IVec2> {
    (0..=TILE_CELLS).step_by(reach as usize).flat_map(move |y| {
        let is_odd_row = y & reach != 0;
        let first = match (diagonal, is_odd_row) {
            (true, true) | (false, false) => reach,
            (false, true) => 0,
            (true, false) => TILE_HEIGHTS,
        };
        (first..=TILE_CELLS).step_by(2 * reach as usize).map(move |x| IVec2::new(x, y))
    })
}

/// Without a vertex of reach 1. The gap is all there at the vertex, and half of it in the middle of each cell around,
/// where that cell's own error is greatest.
fn error_without(cells: &Cells, vertex: IVec2) -> f32 {
    let gap = cells.gap(vertex, half_hypotenuse(vertex, 1)).abs();
    let around = DIAGONALS.map(|way| cells.at(vertex + way.min(IVec2::ZERO)).error).into_iter().fold(0.0, f32::max);
    let t = tune();
    if is_diagonal(vertex, 1) {
        (gap + t.a * around).max(t.b * gap + t.c * around)
    } else {
        (gap + t.a * around).max(t.b * gap + t.d * around)
    }
}

impl Codes {
    /// `split_errors` are those at which its patches split, row by row.
    pub fn new(cells: &Cells, parent: Option<Inheritance>, split_errors: &[f32]) -> Box<Self> {
        let mut codes = Box::new(Self([[0; TILE_HEIGHTS as usize]; TILE_HEIGHTS as usize]));
        // A vertex keeps the error that it was given where it first came in, or a split would change the surface.
        for vertex in (0..=TILE_CELLS / 2).flat_map(|y| (0..=TILE_CELLS / 2).map(move |x| IVec2::new(x, y))) {
            codes.raise(2 * vertex, parent.as_ref().map_or(u8::MAX, |parent| parent.codes.at(parent.first + vertex)));
        }
        for vertex in vertices(1, false).chain(vertices(1, true)) {
            let mut code = code_of(tune().scale * error_without(cells, vertex));
            if let Some(parent) = &parent {
                // Nor may a new one be needed before the split, unless the parent was far off.
                let near = [vertex - 1, vertex].map(|corner| (parent.cell_error)(parent.first + (corner >> 1)));
                let foreseen =
                    code_of(tune().scale * near[0].max(near[1])).saturating_sub(1 + u8::from(!is_diagonal(vertex, 1)));
                code = code.min(foreseen).max(code.saturating_sub(tune().soft as u8));
            }
            codes.raise(vertex, code);
        }
        // These become corners, which do not morph.
        for (index, &error) in (0..).zip(split_errors) {
            let middle = IVec2::new(index % PATCHES_ACROSS, index / PATCHES_ACROSS) * MESHLET_CELLS + MESHLET_CELLS / 2;
            for way in AXES {
                codes.raise(middle + way * MESHLET_CELLS / 2, code_of(error).saturating_add(2));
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
            for vertex in vertices(reach, diagonal) {
                let (to_parent, code) = (half_hypotenuse(vertex, reach).perp(), self.at(vertex).saturating_add(1));
                self.raise(vertex + to_parent, code);
                self.raise(vertex - to_parent, code);
            }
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
