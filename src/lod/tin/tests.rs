//! The triangulation against brute force, and the chunks' borders and file.

use std::collections::{HashMap, HashSet};

use glam::{I64Vec2, USizeVec2};

use super::*;
use crate::lod::Roughness;
use crate::sources::{CacheFolder, Resample, TerrainSettings, TileKey};
use crate::terrain::Terrain;
use crate::testing::{Random, cliffs_and_spikes, flow};

#[test]
fn any_samples_give_a_whole_delaunay_mesh_within_the_tolerance() {
    let mut random = Random(0);
    for case in 0..60 {
        let size = USizeVec2::new(random.between(2.0, 24.0) as usize, random.between(2.0, 24.0) as usize);
        // Whole metres make many ties.
        let values =
            (0..size.element_product()).map(|at| (at % size.x) as f32 + random.between(0.0, 5.0).round() as f32);
        let (heights, step) = (Plane { size, values: values.collect() }, 1 << (case % 4));
        let samples = Samples { heights, step, end: (size.as_i64vec2() - 1) * step - I64Vec2::new(step / 2, step - 1) };
        let tolerance = [0.0, 1.0, 2.5][case % 3];
        let mesh =
            Triangulation::new(&samples, &samples.border(|_| tolerance), vec![tolerance; size.element_product()]);
        let (vertices, _) = samples.index(mesh.triangles());
        let point = |at: USizeVec2| samples.point(at);

        let (mut area, mut edges, mut covered) = (0.0, HashMap::new(), HashSet::new());
        for corners in mesh.triangles() {
            let [a, b, c] = corners.map(point);
            let normal = (b - a).cross(c - a);
            assert!(normal.z > 0.0, "case {case}");
            area += normal.z / 2.0;
            (0..3).for_each(|side| assert!(edges.insert([corners[side], corners[(side + 1) % 3]], ()).is_none()));
            for at in (0..size.element_product()).map(|at| USizeVec2::new(at % size.x, at / size.x)) {
                if [(a, b), (b, c), (c, a)].iter().all(|&(from, to)| (to - from).cross(point(at) - from).z >= 0.0) {
                    assert!((normal.dot(point(at) - a) / normal.z).abs() <= f64::from(tolerance) + 1e-5, "case {case}");
                    covered.insert(at);
                }
            }
            for &vertex in &vertices {
                let lifted = [a, b, c]
                    .map(|corner| (corner - point(vertex)).truncate())
                    .map(|to| to.extend(to.length_squared()));
                assert!(lifted[0].dot(lifted[1].cross(lifted[2])) <= 0.0, "case {case} is not Delaunay");
            }
        }
        assert_eq!((area, covered.len()), (samples.end.element_product() as f64, size.element_product()));
        let on_border =
            |[a, b]: [USizeVec2; 2]| (0..2).any(|axis| a[axis] == b[axis] && a[axis] % (size[axis] - 1) == 0);
        assert!(edges.keys().all(|&[a, b]| edges.contains_key(&[b, a]) != on_border([a, b])), "case {case}");
    }
}

#[test]
fn a_plain_takes_two_triangles_and_a_ridge_has_them_along_its_crest() {
    let triangulate = |height: fn(usize, usize) -> f32| {
        let samples =
            Samples { heights: Plane::from_fn(USizeVec2::splat(65), height), step: 1, end: I64Vec2::splat(64) };
        samples.index(Triangulation::new(&samples, &samples.border(|_| 0.1), vec![0.1; 65 * 65]).triangles())
    };
    assert_eq!(triangulate(|x, y| 3.0 * x as f32 - y as f32).1.len(), 2);
    let (vertices, _) = triangulate(|x, y| (4.0 - (x as f32 - 32.0).abs()).max(0.0) * (2.0 + (y as f32 / 3.0).sin()));
    let near_crest = vertices.iter().filter(|vertex| vertex.x.abs_diff(32) <= 4).count();
    assert!(near_crest > 50 && near_crest * 10 > vertices.len() * 8, "{near_crest} of {}", vertices.len());
}

#[test]
fn neighbours_share_their_border_and_finer_chunks_keep_all_of_it() {
    for (terrain, level) in [(flow(), 12), (cliffs_and_spikes(Resample::Cubic), 13)] {
        let key = TileKey { level, index: I64Vec2::ZERO };
        let on_line = |keys: &[TileKey]| {
            let chunks = keys.iter().map(|&key| Chunk::build(&terrain, &Roughness::of(&terrain), key).unwrap());
            let mut found = HashSet::new();
            for chunk in chunks {
                let vertices = (0..)
                    .zip(&chunk.vertices)
                    .map(|(at, vertex)| (chunk.point(&terrain.lattice, at), vertex.height.to_bits()));
                found.extend(vertices.filter(|(point, _)| point.x == key.span()));
            }
            found
        };
        let east = TileKey { index: I64Vec2::X, ..key };
        let (own, finer) = (on_line(&[key]), on_line(&[east.children()[0], east.children()[2]]));
        assert_eq!(own, on_line(&[east]));
        assert!(own.len() > 2 && own.len() < finer.len() && own.is_subset(&finer), "{own:?} {finer:?}");
    }
}

#[test]
fn chunks_come_back_from_the_cache_folder_and_damage_is_rebuilt() {
    let folder = tempfile::tempdir().unwrap();
    let cache = CacheFolder { path: folder.path().into(), cap_bytes: 1 << 30 };
    let open = |seed| {
        Terrain::open(&TerrainSettings { seed, cache_folder: Some(cache.clone()), ..Default::default() }).unwrap()
    };
    let keys = [14, 15].map(|level| TileKey { level, index: I64Vec2::NEG_ONE });
    let chunks = |terrain: &Terrain| {
        let source = ChunkSource::new(terrain);
        keys.map(|key| source.chunk(key, &Default::default()).unwrap())
    };
    let built = chunks(&open(1));
    // Other land under the same name shows that nothing was built again.
    assert_eq!(chunks(&Terrain { identity: open(1).identity, ..open(2) }), built);

    let (path, _) = cache.entries().remove(0);
    let whole = std::fs::read(&path).unwrap();
    for at in [0, 5, 20, 29, 600, whole.len() - 1] {
        let mut flipped = whole.clone();
        flipped[at] ^= 0x10;
        for damaged in [flipped, whole[..at].to_vec()] {
            std::fs::write(&path, damaged).unwrap();
            assert_eq!(chunks(&open(1)), built, "byte {at}");
        }
    }
    assert_ne!(chunks(&open(2)), built);
    cache.shrink_to(0);
    assert!(cache.entries().is_empty());
}

#[test]
fn a_straight_border_is_divided_only_where_it_climbs_a_wall() {
    let border = |slope: f32| {
        let heights = Plane::from_fn(USizeVec2::splat(65), |x, _| slope * x as f32);
        Samples { heights, step: 1, end: I64Vec2::splat(64) }.border_with(|_| 0.1, slivers::invites_slivers)
    };
    assert!(border(1.0).is_empty());
    assert!(border(50.0).len() == 6 && border(50.0).iter().all(|sample| sample.x % 16 == 0 && sample.y % 64 == 0));
}
