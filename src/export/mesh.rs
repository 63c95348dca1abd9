//! The surface as a TIN.

use std::io::Write;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use anyhow::{Result, ensure};
use glam::{DVec2, DVec3, USizeVec2};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Export;
use crate::base::{Plane, Region};
use crate::lod::tin::{Samples, Triangulation};

/// Squares of this many cells are triangulated in parallel, between borders that they agree on.
const BLOCK: usize = 256;
/// The mesh is held in memory, and a .glb must stay under 4 GiB.
const MAX_TRIANGLES: usize = 50_000_000;

/// Of the most that an edit moves the ground, and in metres.
const EDIT_ERROR_SHARE: f32 = 0.02;
const LEAST_EDIT_ERROR: f32 = 0.01;

/// How far a mesh may miss a sample.
#[derive(Clone, Copy)]
pub struct Tolerance {
    pub metres: f32,
    /// Whether that is less wherever an edit would otherwise be lost.
    pub keeps_edits: bool,
}

pub struct Mesh {
    pub vertices: Vec<DVec3>,
    /// Anticlockwise from above.
    pub triangles: Vec<[u32; 3]>,
    /// The furthest that any sample lies above or below it.
    pub error: f32,
}

/// One square's part. A vertex is a sample, counted from the south-west, with its height.
struct Block {
    vertices: Vec<([u32; 2], f32)>,
    triangles: Vec<[u32; 3]>,
    error: f32,
}

impl Export<'_> {
    pub fn mesh(&self, error: Tolerance) -> Result<Mesh> {
        let (blocks, count) = ((self.size - 1).map(|cells| cells.div_ceil(BLOCK)), AtomicUsize::new(0));
        self.progress.set_length(blocks.element_product() as u64);
        let blocks = (0..blocks.element_product()).into_par_iter().map(|index| {
            let block = self.block(USizeVec2::new(index % blocks.x, index / blocks.x) * BLOCK, error)?;
            ensure!(
                count.fetch_add(block.triangles.len(), Relaxed) + block.triangles.len() <= MAX_TRIANGLES,
                "the mesh would have over 50 million triangles: raise --error or --step, or take a smaller --region"
            );
            self.progress.advance(1);
            Ok(block)
        });

        let (mut mesh, mut shared) =
            (Mesh { vertices: Vec::new(), triangles: Vec::new(), error: 0.0 }, FxHashMap::default());
        for block in blocks.collect::<Result<Vec<_>>>()? {
            let numbers = Vec::from_iter(block.vertices.into_iter().map(|(sample @ [x, y], height)| {
                let mut add = || {
                    mesh.vertices.push(self.place(x as usize, self.size.y - 1 - y as usize).extend(height.into()));
                    mesh.vertices.len() as u32 - 1
                };
                let on_border = sample.iter().any(|index| index.is_multiple_of(BLOCK as u32));
                if on_border { *shared.entry(sample).or_insert_with(add) } else { add() }
            }));
            mesh.triangles.extend(block.triangles.iter().map(|corners| corners.map(|corner| numbers[corner as usize])));
            mesh.error = mesh.error.max(block.error);
        }
        Ok(mesh)
    }

    /// For a block's samples. Each depends on the sample's place alone, so that blocks agree on their borders.
    fn tolerances(&self, first: USizeVec2, size: USizeVec2, error: Tolerance) -> Plane<f32> {
        let mut tolerances = Plane::from_fn(size, |_, _| error.metres);
        let south_west = self.place(0, self.size.y - 1);
        for bump in self.terrain.edits().bumps().filter(|_| error.keeps_edits) {
            let needed = (EDIT_ERROR_SHARE * bump.displacement as f32).max(LEAST_EDIT_ERROR);
            let [low, high] = [bump.region.low, bump.region.high].map(|corner| (corner - south_west) / self.step);
            let samples = Region { low: low.floor(), high: high.ceil() };
            for at in samples.points(first.as_dvec2(), DVec2::ONE, size) {
                let tolerance = &mut tolerances.values[at.y * size.x + at.x];
                *tolerance = tolerance.min(needed);
            }
        }
        tolerances
    }

    fn block(&self, first: USizeVec2, error: Tolerance) -> Result<Block> {
        let size = (self.size - first).min(USizeVec2::splat(BLOCK + 1));
        let rows = (first.y..first.y + size.y).map(|y| self.row(self.size.y - 1 - y, first.x..first.x + size.x));
        let heights = Plane { size, values: rows.collect::<Result<Vec<_>>>()?.concat() };
        let samples = Samples { heights, step: 1, end: size.as_i64vec2() - 1 };
        let tolerances = self.tolerances(first, size, error);
        let mesh = Triangulation::new(&samples, &samples.border(|at| tolerances.at(at.x, at.y)), tolerances.values);
        let (vertices, triangles) = samples.index(mesh.triangles());
        let vertices = vertices.into_iter().map(|at| ((first + at).as_uvec2().into(), samples.heights.at(at.x, at.y)));
        let mut block = Block { vertices: vertices.collect(), triangles, error: 0.0 };
        mesh.residuals(|_, residual| block.error = block.error.max(residual));
        Ok(block)
    }
}

impl Mesh {
    pub(super) fn bounds(&self) -> [DVec3; 2] {
        [DVec3::min, DVec3::max].map(|pick| self.vertices.iter().copied().reduce(pick).unwrap_or_default())
    }

    /// As Wavefront OBJ, in the terrain's own coordinates.
    pub fn obj(&self, file: &mut impl Write) -> Result<()> {
        writeln!(file, "# A terrain from orogen. Metres: x east, y north, z up.")?;
        for vertex in &self.vertices {
            writeln!(
                file,
                "v {} {} {}",
                (vertex.x * 1e6).round() / 1e6,
                (vertex.y * 1e6).round() / 1e6,
                vertex.z as f32
            )?;
        }
        Ok(self.triangles.iter().try_for_each(|[a, b, c]| writeln!(file, "f {} {} {}", a + 1, b + 1, c + 1))?)
    }
}
