//! A model's mesh for further away.

use glam::{Vec2, Vec2Swizzles, Vec3, Vec3Swizzles};
use image::RgbaImage;
use rustc_hash::FxHashMap;

use super::{Mesh, is_cut_out};

/// Of cut-out triangles, about how many are left at most.
const MOST_FOLIAGE: usize = 2000;
const SOLID_WORTH_KEEPING: usize = 500;
/// Across the model: vertices of solid parts that share a cell become one.
const CELLS: f32 = 40.0;

impl Mesh {
    /// For each vertex, the lowest that it is connected to.
    fn pieces(&self) -> Vec<u32> {
        let mut lowest = Vec::from_iter(0..self.vertices.len() as u32);
        let find = |lowest: &mut [u32], mut vertex: u32| {
            while lowest[vertex as usize] != vertex {
                lowest[vertex as usize] = lowest[lowest[vertex as usize] as usize];
                vertex = lowest[vertex as usize];
            }
            vertex
        };
        for triangle in &self.triangles {
            let roots = triangle.map(|vertex| find(&mut lowest, vertex));
            roots.iter().for_each(|&root| lowest[root as usize] = roots[0].min(roots[1]).min(roots[2]));
        }
        (0..lowest.len() as u32).map(|vertex| find(&mut lowest, vertex)).collect()
    }

    /// Foliage keeps one card in every few, and those grow to cover as much (Cook et al., 2007). Solid parts
    /// have their vertices clustered (Rossignac and Borrel, 1993).
    pub(super) fn coarser(&self, textures: &[RgbaImage], size: Vec2) -> Self {
        let cut_out = Vec::from_iter(textures.iter().map(is_cut_out));
        let (foliage, solid): (Vec<[u32; 3]>, Vec<_>) =
            self.triangles.iter().partition(|triangle| cut_out[self.vertices[triangle[0] as usize].layer as usize]);
        let (mut coarser, pieces, mut cards) = (
            Self { vertices: self.vertices.clone(), triangles: Vec::new() },
            self.pieces(),
            std::collections::BTreeMap::<_, Vec<_>>::new(),
        );
        foliage.iter().for_each(|&triangle| cards.entry(pieces[triangle[0] as usize]).or_default().push(triangle));

        let stride = if cards.len() < 32 { 1 } else { foliage.len().div_ceil(MOST_FOLIAGE).clamp(2, cards.len() / 16) };
        for card in cards.values().step_by(stride) {
            let points = || card.as_flattened().iter().map(|&vertex| self.vertices[vertex as usize].position);
            let middle = points().sum::<Vec3>() / (3 * card.len()) as f32;
            let grown = |point: Vec3| middle + (point - middle) * (stride as f32).powf(0.38);
            // It moves inward, so that the outline stays.
            let excess = points().map(|point| grown(point).xy().length() - point.xy().length()).fold(0.0, f32::max);
            let inward = -0.7 * excess * middle.with_z(0.0).normalize_or_zero();
            card.as_flattened().iter().for_each(|&vertex| {
                coarser.vertices[vertex as usize].position = grown(self.vertices[vertex as usize].position) + inward
            });
            coarser.triangles.extend(card);
        }

        let (mut cells, clustered) = (FxHashMap::default(), solid.len() > SOLID_WORTH_KEEPING);
        let mut stand_in = |index: u32| {
            let vertex = &self.vertices[index as usize];
            if clustered {
                *cells.entry(((vertex.position / size.xxy() * CELLS).floor().as_ivec3(), vertex.layer)).or_insert(index)
            } else {
                index
            }
        };
        coarser.triangles.extend(
            solid
                .into_iter()
                .map(|triangle| triangle.map(&mut stand_in))
                .filter(|[a, b, c]| a != b && b != c && c != a),
        );
        coarser
    }
}
