//! Triangulated irregular networks: few triangles on plains, and many on ridges.

mod chunk;
mod delaunay;
mod disk;
mod slivers;
#[cfg(test)]
mod tests;
mod tree;

use glam::{DVec3, I64Vec2, USizeVec2};

pub use self::chunk::BLOCKS;
pub use self::chunk::Chunk;
pub use self::delaunay::Triangulation;
pub use self::disk::ChunkSource;
pub use self::tree::ChunkSelection;
pub use self::tree::{ChunkTree, Resident};
use crate::base::Plane;

/// The heights from which a TIN picks its vertices, south row first.
pub struct Samples {
    pub heights: Plane<f32>,
    /// Between samples, in any unit.
    pub step: i64,
    /// The last sample's place. At a grid's edge, the last step is cut short.
    pub end: I64Vec2,
}

impl Samples {
    pub fn last(&self) -> USizeVec2 {
        self.heights.size - 1
    }

    fn place(&self, sample: USizeVec2) -> I64Vec2 {
        (sample.as_i64vec2() * self.step).min(self.end)
    }

    fn point(&self, sample: USizeVec2) -> DVec3 {
        self.place(sample).as_dvec2().extend(self.heights.at(sample.x, sample.y).into())
    }

    /// The samples that some triangles use, in the order of first use, and the triangles by those numbers.
    pub fn index(&self, triangles: impl IntoIterator<Item = [USizeVec2; 3]>) -> (Vec<USizeVec2>, Vec<[u32; 3]>) {
        let (mut vertices, mut numbers) = (Vec::new(), vec![None; self.heights.values.len()]);
        let mut number = |sample: USizeVec2| {
            *numbers[sample.y * self.heights.size.x + sample.x].get_or_insert_with(|| {
                vertices.push(sample);
                vertices.len() as u32 - 1
            })
        };
        let triangles = triangles.into_iter().map(|corners| corners.map(&mut number)).collect();
        (vertices, triangles)
    }

    /// The samples that the four sides need, besides the corners, to be within `tolerance`.
    ///
    /// A side is halved wherever it deviates. That looks at nothing but the side itself, so both squares
    /// that share it agree; and a finer square has every vertex that a coarser one has there.
    #[cfg(feature = "cli")]
    pub fn border(&self, tolerance: impl Fn(USizeVec2) -> f32) -> Vec<USizeVec2> {
        self.border_with(tolerance, |_, _| false)
    }

    /// The same, but a piece is also halved if `is_too_long`, given its number of steps and the way along it.
    fn border_with(
        &self,
        tolerance: impl Fn(USizeVec2) -> f32,
        is_too_long: impl Fn(usize, DVec3) -> bool,
    ) -> Vec<USizeVec2> {
        let (last, mut border) = (self.last(), Vec::new());
        for (start, axis) in [(USizeVec2::ZERO, 0), (last.with_x(0), 0), (USizeVec2::ZERO, 1), (last.with_y(0), 1)] {
            let sample = |index: usize| start + USizeVec2::AXES[axis] * index;
            let profile = |index: usize| {
                let sample = sample(index);
                (self.place(sample)[axis] as f64, f64::from(self.heights.at(sample.x, sample.y)))
            };
            let mut spans = vec![(0, last[axis].next_power_of_two())];
            while let Some((from, length)) = spans.pop() {
                let to = (from + length).min(last[axis]);
                let ((x0, z0), (x1, z1)) = (profile(from), profile(to));
                let deviates = |index: usize| {
                    let (x, z) = profile(index);
                    (z - z0 - (z1 - z0) * ((x - x0) / (x1 - x0))).abs() > tolerance(sample(index)).into()
                };
                if is_too_long(length, self.point(sample(to)) - self.point(sample(from)))
                    || (from + 1..to).any(deviates)
                {
                    let middle = from + length / 2;
                    spans.push((from, length / 2));
                    if middle < to {
                        border.push(sample(middle));
                        spans.push((middle, length / 2));
                    }
                }
            }
        }
        border
    }
}
