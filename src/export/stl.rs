//! A mesh as a closed solid for printing: the surface, four walls and a flat floor, in binary STL.

use std::io::Write;

use anyhow::Result;
use glam::{DVec3, Vec3};
use rustc_hash::FxHashSet;

use super::mesh::Mesh;

/// In millimetres.
#[derive(Clone, Copy)]
pub struct Print {
    /// Of its longer side.
    pub width: f64,
    /// Under its lowest ground.
    pub base: f64,
}

pub struct Solid {
    /// Anticlockwise from outside.
    pub triangles: Vec<[Vec3; 3]>,
    /// Millimetres.
    pub size: DVec3,
    pub millimetres_per_metre: f64,
}

impl Mesh {
    /// The edges that have a triangle on their left alone.
    fn border(&self, [low, high]: [DVec3; 2]) -> Vec<[u32; 2]> {
        let is_outermost = |vertex: u32| {
            let point = self.vertices[vertex as usize];
            [low, high].iter().any(|corner| point.x == corner.x || point.y == corner.y)
        };
        let edges = self.triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
        let outer = Vec::from_iter(edges.filter(|edge| edge.iter().copied().all(is_outermost)));
        let all = FxHashSet::from_iter(outer.iter().copied());
        outer.into_iter().filter(|&[from, to]| !all.contains(&[to, from])).collect()
    }

    /// With its south-west corner and its floor at zero.
    pub fn solid(&self, print: Print) -> Solid {
        let [low, high] = self.bounds();
        let scale = print.width / (high - low).truncate().max_element();
        let top = |vertex: u32| ((self.vertices[vertex as usize] - low) * scale + DVec3::Z * print.base).as_vec3();
        let middle_of_floor = ((high - low) * scale / 2.0).with_z(0.0).as_vec3();
        let mut triangles = Vec::from_iter(self.triangles.iter().map(|corners| corners.map(top)));
        for [from, to] in self.border([low, high]).into_iter().map(|edge| edge.map(top)) {
            let [under_from, under_to] = [from, to].map(|point| point.with_z(0.0));
            triangles.extend([
                [to, from, under_from],
                [to, under_from, under_to],
                [under_to, under_from, middle_of_floor],
            ]);
        }
        Solid { triangles, size: (high - low) * scale + DVec3::Z * print.base, millimetres_per_metre: scale }
    }
}

impl Solid {
    pub fn stl(&self, file: &mut impl Write) -> Result<()> {
        // It must not start with "solid", which marks the text format.
        write!(file, "{:80}", "A terrain from orogen, in millimetres")?;
        file.write_all(&(self.triangles.len() as u32).to_le_bytes())?;
        for &[a, b, c] in &self.triangles {
            let vectors = [(b - a).cross(c - a).normalize_or_zero(), a, b, c];
            file.write_all(
                vectors.map(|vector| vector.to_array().map(f32::to_le_bytes)).as_flattened().as_flattened(),
            )?;
            file.write_all(&[0; 2])?;
        }
        Ok(())
    }
}
