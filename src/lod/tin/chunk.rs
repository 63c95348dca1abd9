//! One square of one level of the TIN. It covers a tile, and is sampled twice as finely.

use std::array::from_fn;

use anyhow::Result;
use bytemuck::{Pod, Zeroable};
use glam::{I64Vec2, USizeVec2};

use super::slivers::{error_of_slivers, invites_slivers, longest_fragile};
use super::{Samples, Triangulation};
use crate::base::{Plane, Region};
use crate::edits::Edits;
use crate::layout::Slab;
use crate::layout::{CellBounds, NOT_EDITED, TILE_CELLS};
use crate::lod::Roughness;
use crate::sources::{Lattice, QUADRANTS, SOURCE_LEVEL, TileKey};
use crate::terrain::Terrain;

pub const CELLS: usize = 2 * TILE_CELLS as usize;
/// Along one side: the squares whose heights are bounded separately, for culling.
pub const BLOCKS: usize = 4;
/// A chunk's tolerance, in errors of the cells between its samples. More gives greedy insertion more
/// samples to choose from for each triangle, and so fewer triangles, but takes longer to build.
const TOLERANCE: f32 = 2.5;
/// A triangle is as far off as its tolerance at one point only, and the bound is a percentile.
pub const PEAK_ALLOWANCE: f32 = 1.25;

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Vertex {
    pub sample: [u16; 2],
    pub height: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Measures {
    /// Metres.
    pub error: f32,
    /// Metres: see [`longest_fragile`].
    pub longest_fragile: f32,
    /// The first triangles have no edge on the border.
    pub inner_triangles: u32,
    /// Of the true surface and the triangles alike: the lowest and highest point of each quadrant.
    pub quadrants: [[f32; 2]; 4],
    /// Around the triangles of each block.
    pub slabs: [[Slab; BLOCKS]; BLOCKS],
}

#[derive(Debug, PartialEq)]
pub struct Chunk {
    pub key: TileKey,
    pub measures: Measures,
    pub vertices: Vec<Vertex>,
    pub triangles: Vec<[u16; 3]>,
}

/// The samples that openings need, however flat the ground. That depends on the lattice point alone, so
/// neighbours agree, and a finer chunk has all that a coarser one has.
fn along_rims(edits: &Edits, lattice: &Lattice, key: TileKey, cells: USizeVec2) -> Vec<USizeVec2> {
    let (region, mut found) = (lattice.around(key), Vec::new());
    for opening in
        edits.openings.iter().filter(|opening| opening.region().grown(region.size().max_element()).touches(region))
    {
        for up in 0..CELLS.ilog2() {
            let (step, first) = (lattice.cell_size(key.level - 1 + up as i32), lattice.metres(key.corner()));
            let near = opening.region().grown(1.5 * step.max_element()).points(first, step, (cells >> up) + 1);
            let needed = near.filter(|at| opening.error(first + at.as_dvec2() * step, step.max_element()) > 0.0);
            found.extend(needed.map(|at| at << up).filter(|at| !(at.cmpeq(USizeVec2::ZERO) | at.cmpeq(cells)).all()));
        }
    }
    found
}

impl Chunk {
    pub fn build(terrain: &Terrain, roughness: &Roughness, key: TileKey) -> Result<Self> {
        let (lattice, level) = (&terrain.lattice, key.level - 1);
        let span = lattice.clamp(key.corner() + key.span()) - key.corner();
        let cells = ((span + (1 << level) - 1) >> level).as_usizevec2();
        let edits = terrain.edits();
        let source = terrain.source_under(&edits);
        let (mut heights, mut bounds) = source.square(key, cells)?;
        if edits.reshape(lattice.around(key)) {
            let edit = edits.over(lattice, key.corner(), level, cells, |_, point| source.height(point));
            edit.change(&mut bounds.values);
            heights = Plane::from_fn(heights.size, |x, y| {
                let edited = edit.samples.at(2 * x, 2 * y);
                if edited.slope == NOT_EDITED { heights.at(x, y) } else { edited.height }
            });
        }
        // Small coordinates keep the triangulation's arithmetic exact.
        let shift = level.min(SOURCE_LEVEL);
        let samples = Samples { heights, step: 1 << (level - shift), end: span >> shift };

        // The border's tolerance must depend on the level alone, or neighbours would disagree. Inside, there is
        // no use in being much closer to the samples than those are to the ground between them.
        let usual = (TOLERANCE * roughness.error(level)).max(1e-4 * lattice.cell_size(level).min_element() as f32);
        let tolerance = bounds.values.iter().map(|cell| cell.error).fold(usual, f32::max);
        let unseen = Plane::from_fn(cells + 1, |x, y| {
            let around = [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(dx, dy)| bounds.clamped(x as i64 - dx, y as i64 - dy));
            around.iter().map(|cell| cell.error).fold(0.0, f32::max)
        });
        // The two errors peak in different places.
        let allowed = unseen.values.iter().map(|unseen| (tolerance - unseen / 2.0).max(tolerance / 2.0)).collect();
        let metres = lattice.cell_size(shift).extend(1.0);
        let mut required = samples.border_with(|_| 0.6 * usual, |steps, way| invites_slivers(steps, way * metres));
        required.extend(along_rims(&edits, lattice, key, cells));
        required.sort_unstable_by_key(|sample| sample.to_array());
        required.dedup();
        let mesh = Triangulation::new(&samples, &required, allowed);
        let (mut error, mut max_residual) = (0f32, 0f32);
        let mut judge = |index: usize, residual: f32| {
            let unseen = unseen.values[index];
            error = error.max(unseen).max(residual + unseen / 2.0);
            max_residual = max_residual.max(residual);
        };
        mesh.residuals(&mut judge);
        mesh.residuals_between(&mut judge);

        let (rim, inner): (Vec<_>, Vec<_>) = mesh.triangles().partition(|corners| {
            let on = |axis: usize, line| corners.iter().filter(|corner| corner[axis] == line).count() == 2;
            (0..2).any(|axis| on(axis, 0) || on(axis, cells[axis]))
        });
        let in_metres = |sample| samples.point(sample) * metres;
        let in_space = inner.iter().chain(&rim).map(|corners| corners.map(in_metres));
        let measures = Measures {
            error: (error / PEAK_ALLOWANCE).max(error_of_slivers(in_space.clone())),
            longest_fragile: longest_fragile(in_space),
            inner_triangles: inner.len() as u32,
            quadrants: QUADRANTS.map(|quadrant| range(&bounds, quadrant * i64::from(TILE_CELLS), max_residual)),
            slabs: from_fn(|row| {
                from_fn(|column| {
                    const SIDE: usize = CELLS / BLOCKS;
                    Slab::around(SIDE, max_residual, |x, y| {
                        samples.heights.clamped((column * SIDE + x) as i64, (row * SIDE + y) as i64)
                    })
                })
            }),
        };
        let (vertices, triangles) = samples.index([in_drawing_order(inner), rim].concat());
        let vertex = |at: USizeVec2| Vertex { sample: at.as_u16vec2().into(), height: samples.heights.at(at.x, at.y) };
        let triangles = triangles.into_iter().map(|corners| corners.map(|corner| corner as u16)).collect();
        Ok(Self { key, measures, vertices: vertices.into_iter().map(vertex).collect(), triangles })
    }

    /// All that an edit must touch to change it: the rim of an opening asks for samples half a chunk apart.
    pub fn surroundings(lattice: &Lattice, key: TileKey) -> Region {
        lattice.around(key).grown(0.75 * lattice.unit.max_element() * key.span() as f64)
    }

    pub fn point(&self, lattice: &Lattice, vertex: u16) -> I64Vec2 {
        let sample = glam::U16Vec2::from(self.vertices[usize::from(vertex)].sample).as_i64vec2();
        lattice.clamp(self.key.corner() + (sample << (self.key.level - 1)))
    }
}

/// Of the quadrant from the cell `first`. Beyond a grid's edge, its last cells repeat.
fn range(cells: &Plane<CellBounds>, first: I64Vec2, margin: f32) -> [f32; 2] {
    const SIDE: i64 = TILE_CELLS as i64;
    let covered = (0..SIDE * SIDE).map(|index| cells.clamped(first.x + index % SIDE, first.y + index / SIDE));
    covered.fold([f32::MAX, f32::MIN], |[low, high], cell| [low.min(cell.low - margin), high.max(cell.high + margin)])
}

/// Along a Z curve, so that triangles which share a vertex find it in the GPU's cache.
fn in_drawing_order(mut triangles: Vec<[USizeVec2; 3]>) -> Vec<[USizeVec2; 3]> {
    triangles.sort_by_cached_key(|[a, b, c]| {
        let middle = a + b + c;
        (0..9).map(|bit| (middle.x >> bit & 1 | (middle.y >> bit & 1) << 1) << (2 * bit)).sum::<usize>()
    });
    triangles
}
