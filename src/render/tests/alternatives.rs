//! What is particular to cdlod, bintree and tin.

use std::collections::HashSet;

use glam::{DVec3, Vec3Swizzles};

use super::geometry::{assert_watertight, assert_within_bound};
use crate::gpu::Features;
use crate::layout::Patch;
use crate::render::{FrameSpec, default_path};
use crate::scene::{Camera, Lod, Path, Settings, Show};
use crate::sources::Resample;
use crate::terrain::Terrain;
use crate::testing::{ALTERNATIVES, Random, difference, flow, gpu, grid, on, renderer, runnable, spec};

/// No power of two, and not square.
fn hills() -> Terrain {
    grid([203, 150], [20.0, 31.0], Resample::Cubic, |x, y| {
        60.0 * (x as f32 / 5.0).sin() * (y as f32 / 7.0).cos() + (x * y % 7) as f32
    })
}

#[test]
fn all_three_run_with_their_wireframe_and_views_on_a_device_with_no_optional_feature() {
    let bare = Features { vulkan_1_3: true, ..Default::default() };
    let mut renderer = renderer(&gpu!(|features| *features = bare), &flow());
    let camera = Random(0).camera(&renderer.terrain, 1e4, 500.0, -10.0);
    for path in ALTERNATIVES {
        let plain = spec(Settings { max_error: 2.0, ..on(path) }, camera);
        assert_within_bound(&mut renderer, &plain);
        let (picture, depth) = (renderer.picture_of(&plain), renderer.depth().unwrap());
        for settings in
            [Settings { wireframe: true, ..plain.settings }, Settings { show: Show::Level, ..plain.settings }]
        {
            assert!(difference(&renderer.picture_of(&spec(settings, camera)), &picture) > 3.0, "{settings:?}");
            assert!(renderer.depth().unwrap() == depth, "{settings:?}");
        }
        assert!(renderer.capture(&plain).unwrap().is_some());
    }
    assert_eq!(default_path(&bare, false), Path::Cdlod);
    let tessellates = Features { tessellation: true, ..bare };
    assert_eq!([false, true].map(|wireframe| default_path(&tessellates, wireframe)), [Path::Tess, Path::Cdlod]);
}

#[test]
fn their_meshes_are_closed_and_the_draw_has_the_triangles_that_are_captured() {
    let (mut renderer, mut random) = (renderer(&gpu!(), &hills()), Random(0));
    let variations = [
        (Lod::Error, true, 8, 512),
        (Lod::Error, false, 16, 512),
        (Lod::Edge, true, 32, 32),
        (Lod::Distance, false, 8, 32),
        (Lod::Error, true, 64, 512),
    ];
    for (lod, morph, patch_cells, cache_tiles) in variations {
        let camera = random.camera(&renderer.terrain, 1500.0, 3.0, -10.0);
        for path in ALTERNATIVES {
            let base = Settings { max_error: 3.0, lod_range: 20.0, culling: false, ..on(path) };
            let spec = spec(Settings { lod: Some(lod), morph, patch_cells, cache_tiles, ..base }, camera);
            assert_eq!(assert_watertight(&mut renderer, &spec) as u64, renderer.triangles_of(&spec), "{path}");
        }
    }
}

#[test]
fn ground_that_is_equally_rough_everywhere_stays_within_the_bound() {
    let bumps =
        grid([300, 300], [10.0; 2], Resample::Cubic, |x, y| 9.0 * (x as f32 / 1.3).sin() * (y as f32 / 1.7).sin());
    let (mut renderer, mut random) = (renderer(&gpu!(), &bumps), Random(0));
    for path in ALTERNATIVES {
        for (clearance, pitch) in [(25.0, -10.0), (400.0, -25.0)] {
            assert_within_bound(&mut renderer, &spec(on(path), random.camera(&bumps, 1000.0, clearance, pitch)));
        }
    }
}

#[test]
fn cdlod_draws_each_place_once_and_only_morphing_moves_vertices() {
    let terrain = hills();
    let mut renderer = renderer(&gpu!(), &terrain);
    let camera = Random(0).camera(&terrain, 1000.0, 30.0, -10.0);
    for morph in [true, false] {
        let spec = spec(Settings { morph, culling: false, max_error: 8.0, ..on(Path::Cdlod) }, camera);
        let triangles = renderer.capture(&spec).unwrap().unwrap().triangles;
        let area = triangles.iter().map(|[a, b, c]| f64::from((b - a).cross(c - a).z.abs()) / 2.0).sum::<f64>();
        assert!((area / (4.0 * terrain.half_extent().unwrap().element_product()) - 1.0).abs() < 1e-4);

        let off_surface = triangles.as_flattened().iter().map(|corner| corner.as_dvec3() + camera.eye);
        assert_eq!(off_surface.filter(|point| (terrain.height(point.xy()) - point.z).abs() > 0.02).count() > 0, morph);
        assert!(HashSet::<i32>::from_iter(renderer.patches().iter().map(|patch| patch.level)).len() > 2);
    }
}

#[test]
fn cdlod_visits_nothing_beyond_the_view_distance() {
    let mut renderer = renderer(&gpu!(), &flow());
    let camera = Random(0).camera(&renderer.terrain, 1e4, 3000.0, -10.0);
    let [near, far] = [10_000.0, 60_000.0].map(|view_distance| {
        let frame = renderer.still(&spec(Settings { view_distance, ..on(Path::Cdlod) }, camera)).unwrap();
        let gap = |patch: &Patch| (patch.centre.abs() - patch.half_size).xy().max(glam::Vec2::ZERO).length();
        assert!(renderer.patches().iter().all(|patch| f64::from(gap(patch)) <= view_distance));
        frame.selection
    });
    assert!(near.beyond_view_distance > 0 && near.visited * 2 < far.visited, "{near:?} {far:?}");
}

#[test]
fn bintree_keeps_its_tree_between_frames_and_merges_what_it_leaves_behind() {
    let mut renderer = renderer(&gpu!(), &flow());
    let near =
        spec(Settings { max_error: 0.4, ..on(Path::Bintree) }, Random(0).camera(&renderer.terrain, 1e4, 20.0, -10.0));
    let first = renderer.triangles_of(&near);
    // Without settling, a frame from another place still has the first one's tree.
    let far =
        FrameSpec { camera: Camera { eye: near.camera.eye + DVec3::Z * 3e4, pitch: -1.5, ..near.camera }, ..near };
    let stale = renderer.draw_and_wait(&FrameSpec { counts: true, ..far }).unwrap().counters.unwrap().triangles;
    assert!(renderer.triangles_of(&far) * 3 < stale.min(first) * 2, "{first} {stale}");
    assert_eq!(renderer.triangles_of(&near), first);

    // The root moves along, however far the camera goes.
    for distance in [9e5, 1.2e6, -8e9] {
        let place = near.camera.eye.xy() + distance;
        let eye = place.extend(renderer.terrain.height(place) + 50.0);
        assert_within_bound(&mut renderer, &FrameSpec { camera: Camera { eye, ..near.camera }, ..near });
    }
}

#[test]
fn a_full_pool_gives_a_whole_coarser_mesh_and_says_so_until_there_is_room_again() {
    let terrain = hills();
    let mut renderer = renderer(&gpu!(), &terrain);
    let camera = Random(0).camera(&terrain, 1000.0, 100.0, -15.0);
    for path in runnable([Path::Bintree, Path::Tin]) {
        let starved = spec(Settings { pool_triangles: 40_000, max_error: 0.1, culling: false, ..on(path) }, camera);
        let frame = renderer.still(&starved).unwrap();
        assert!(frame.shortfall().unwrap().to_string().contains("--pool-triangles"));
        assert!(
            (10_000..=60_000).contains(&frame.counters.expect(crate::testing::NO_STATISTICS).triangles),
            "{frame:?}"
        );
        let pixels = crate::measure::Judge::new(&terrain, &starved).pixels(&renderer.depth().unwrap(), 16.0);
        assert!(path == Path::Tin || crate::measure::Verdict::of(&pixels).within(8.0), "the error is spread evenly");
        assert_watertight(&mut renderer, &starved);

        let modest = spec(Settings { max_error: 8.0, culling: true, ..starved.settings }, camera);
        assert_within_bound(&mut renderer, &modest);
        assert_eq!(renderer.still(&modest).unwrap().shortfall(), None, "{path}");
    }
}

#[test]
fn every_quadtree_path_outlines_its_nodes_in_four_colours() {
    let mut renderer = renderer(&gpu!(), &flow());
    let camera = Random(0).camera(&renderer.terrain, 1e4, 100.0, -10.0);
    for path in runnable([Path::Tess, Path::Mesh, Path::Cdlod, Path::Tin, Path::Bintree, Path::Classic]) {
        let [plain, boxed] =
            [false, true].map(|boxes| renderer.picture_of(&spec(Settings { boxes, ..on(path) }, camera)));
        let lines =
            HashSet::<_>::from_iter(boxed.values.iter().zip(&plain.values).filter(|(a, b)| a != b).map(|(a, _)| a));
        assert_eq!(lines.len(), if matches!(path, Path::Bintree | Path::Classic) { 0 } else { 4 }, "{path}");
    }
}
