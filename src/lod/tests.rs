//! Tin's selection for volumes that do not hold the eye, as a shadow map's, and for several views at once.

use std::collections::HashSet;

use glam::{DVec2, DVec3, I64Vec2, Vec3, Vec3Swizzles};

use super::tin::{ChunkSelection, ChunkSource, ChunkTree, Resident};
use super::*;
use crate::layout::{LOD_ERROR, LodView};
use crate::scene::Camera;
use crate::sources::Resample;
use crate::terrain::Terrain;
use crate::testing::{Random, cliffs_and_spikes};

const MOST: usize = 1 << 20;

/// The camera's levels, for a slanted shaft that reaches `reach` to each side of a point given from the eye.
fn view_of_volume(camera: &Camera, middle: Vec3, reach: f32) -> LodView {
    let along = Vec3::new(0.3, 0.2, 1.0).normalize();
    let (right, up) = along.any_orthonormal_pair();
    let planes = [(right, reach), (-right, reach), (up, reach), (-up, reach), (along, 1e4), (-along, 1e4)];
    LodView {
        sides: std::array::from_fn(|side| {
            let (normal, reach) = planes[side];
            normal.extend(reach - normal.dot(middle))
        }),
        forward: camera.forward().as_vec3(),
        focal: 300.0,
        heading: camera.bearing().as_vec2(),
        corner_cosine: 0.65,
        max_vertical_scale: 1.2,
        min_vertical_scale: 0.25,
        mode: LOD_ERROR,
        threshold: 1.0,
        morph_rate: 5.0,
        usual_cell_pixels: 12.0,
        ..Default::default()
    }
}

/// An eye over [`cliffs_and_spikes`], and a shaft through the ground beside or behind it.
struct Case {
    terrain: Terrain,
    eye: DVec3,
    view: LodView,
}

impl Case {
    fn all() -> [Self; 2] {
        let terrain = cliffs_and_spikes(Resample::Cubic);
        [[-300.0, -700.0], [1100.0, 300.0]].map(|[x, y]| {
            let camera = Camera::looking_at(DVec3::new(x, y, 250.0), DVec3::new(x + 1.0, y, 250.0), 60.0);
            let view = view_of_volume(&camera, Vec3::new(-800.0, 300.0, -250.0), 600.0);
            Self { terrain: terrain.clone(), eye: camera.eye, view }
        })
    }

    fn query(&self) -> LodQuery<'_> {
        LodQuery {
            lattice: &self.terrain.lattice,
            eye: self.eye,
            view: &self.view,
            view_distance: 0.0,
            occlude: false,
            openings: &[],
        }
    }

    fn sees(&self, point: DVec3) -> bool {
        self.view.sides.iter().all(|side| side.dot((point - self.eye).as_vec3().extend(1.0)) >= 0.0)
    }

    /// Squares, by corner and span, must hold all the ground in the volume once, and leave out most of the rest.
    fn assert_covered_by(&self, squares: &[(I64Vec2, i64)]) {
        assert!(!self.sees(self.eye));
        let mut random = Random(0);
        let (mut seen, mut left_out) = (0, 0);
        for _ in 0..2000 {
            let place = random.point(0.999) * self.terrain.half_extent().unwrap();
            let point = self.terrain.lattice.nearest(place);
            let holds =
                |&&(corner, span): &&(I64Vec2, i64)| point.cmpge(corner).all() && point.cmplt(corner + span).all();
            let holders = squares.iter().filter(holds).count();
            if self.sees(place.extend(self.terrain.height(place))) {
                assert_eq!(holders, 1, "at {place}");
                seen += 1;
            }
            left_out += usize::from(holders == 0);
        }
        assert!(seen > 100 && left_out > 1000, "{seen} seen, {left_out} left out");
    }
}

/// Runs frames of these views until they have all their chunks. Also returns where each vertex lies, by its index.
fn settled_tin(cases: &[Case]) -> (ChunkTree, Vec<ChunkSelection>, Vec<DVec3>) {
    let terrain = &cases[0].terrain;
    let source = ChunkSource::new(terrain);
    let (mut tree, mut vertices) = (ChunkTree::default(), Vec::new());
    loop {
        tree.begin_frame();
        let selections = Vec::from_iter(cases.iter().map(|case| tree.select_view(case.query(), MOST, MOST)));
        assert!(tree.absent.is_sorted_by_key(|key| -key.level));
        if tree.absent.is_empty() {
            return (tree, selections, vertices);
        }
        for key in tree.absent.clone() {
            let chunk = source.chunk(key, &terrain.edits()).unwrap();
            let first_word = 3 * vertices.len() as u32;
            let place = |number: u16| terrain.lattice.metres(chunk.point(&terrain.lattice, number));
            vertices
                .extend((0..).zip(&chunk.vertices).map(|(number, vertex)| place(number).extend(vertex.height.into())));
            let resident = Resident::new(&terrain.lattice, chunk, first_word..3 * vertices.len() as u32, tree.frame);
            assert!(tree.residents.insert(key, resident).is_none(), "{key:?} was asked for twice");
        }
    }
}

#[test]
fn views_share_tins_chunks_and_each_is_watertight_and_as_it_would_be_alone() {
    let cases = Case::all();
    let (tree, selections, vertices) = settled_tin(&cases);
    let keys = |selection: &ChunkSelection| Vec::from_iter(selection.leaves.iter().map(|leaf| leaf.key));
    assert_ne!(keys(&selections[0]), keys(&selections[1]));
    assert!(tree.residents.values().all(|resident| resident.last_wanted == tree.frame));
    for (case, selection) in cases.iter().zip(&selections) {
        let (_, alone, _) = settled_tin(std::slice::from_ref(case));
        assert_eq!(keys(selection), keys(&alone[0]));
        case.assert_covered_by(&Vec::from_iter(keys(selection).iter().map(|key| (key.corner(), key.span()))));

        assert!(!selection.seams.is_empty());
        let mut indices = Vec::new();
        for leaf in &selection.leaves {
            let Resident { chunk, words, .. } = &tree.residents[&leaf.key];
            let own = if leaf.seam.is_some() { chunk.measures.inner_triangles as usize } else { chunk.triangles.len() };
            indices.extend(chunk.triangles[..own].as_flattened().iter().map(|&at| words.start / 3 + u32::from(at)));
            indices.extend(leaf.seam.clone().into_iter().flatten().map(|at| selection.seams[at as usize]));
        }
        let edges = indices.as_chunks().0.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
        let edges = Vec::from_iter(edges.map(|ends| ends.map(|index| vertices[index as usize])));
        let bits = |ends: [DVec3; 2]| ends.map(|end| end.to_array().map(f64::to_bits));
        let known = HashSet::<_>::from_iter(edges.iter().copied().map(bits));
        let inner: DVec2 = case.terrain.half_extent().unwrap() - 1e-6;
        for &[from, to] in &edges {
            let middle = (from + to) / 2.0;
            let is_seen = case.sees(middle) && middle.xy().abs().cmplt(inner).all();
            assert!(!is_seen || known.contains(&bits([to, from])), "a crack at {middle}");
        }
    }
}
