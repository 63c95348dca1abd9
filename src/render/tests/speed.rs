//! The optimisations change nothing that shows, and a steady frame does nothing slow.

use glam::DVec3;

use crate::gpu::Stalls;
use crate::render::FrameSpec;
use crate::scene::{Camera, Meshlet, Path, Settings};
use crate::sources::Resample;
use crate::testing::{ALTERNATIVES, Random, cliffs_and_spikes, flow, gpu, on, renderer, runnable, spec};

#[test]
fn every_meshlet_shape_and_triangle_culling_draw_the_same_depth() {
    let (gpu, mut random) = (gpu!(), Random(0));
    for (terrain, patch_cells) in [(flow(), 8), (cliffs_and_spikes(Resample::Bilinear), 16)] {
        let mut renderer = renderer(&gpu, &terrain);
        let plain = Settings { triangle_culling: false, patch_cells, ..on(Path::Mesh) };
        let camera = random.camera(&terrain, 1500.0, 2.0, -5.0);
        let (triangles, depth) = (renderer.triangles_of(&spec(plain, camera)), renderer.depth_of(&spec(plain, camera)));
        for (meshlet, lanes, triangle_culling) in
            [(Meshlet::Half, 5, false), (Meshlet::Whole, 128, true), (Meshlet::Half, 32, true)]
        {
            let spec = spec(
                Settings { meshlet: Some(meshlet), mesh_invocations: Some(lanes), triangle_culling, ..plain },
                camera,
            );
            assert!(renderer.depth_of(&spec) == depth, "{spec:?}");
            assert_eq!(renderer.triangles_of(&spec) < triangles * 9 / 10, triangle_culling);
        }
    }
}

#[test]
fn foreshortening_saves_triangles_from_above() {
    let mut renderer = renderer(&gpu!(), &cliffs_and_spikes(Resample::Cubic));
    let camera = Random(0).camera(&renderer.terrain, 1e3, 3000.0, -80.0);
    let [with, without] = [true, false]
        .map(|foreshortening| renderer.triangles_of(&spec(Settings { foreshortening, ..on(Path::Tess) }, camera)));
    assert!(with * 13 < without * 10, "{with} {without}");
}

#[test]
fn a_flight_that_loads_allocates_nothing_makes_no_pipeline_and_never_idles() {
    let (gpu, mut random) = (gpu!(), Random(0));
    for terrain in [flow(), cliffs_and_spikes(Resample::Cubic)] {
        let mut renderer = renderer(&gpu, &terrain);
        for path in runnable([Path::Tess, Path::Mesh].into_iter().chain(ALTERNATIVES)) {
            let first = spec(Settings { max_error: 4.0, ..on(path) }, random.camera(&terrain, 1500.0, 300.0, -20.0));
            let unready = gpu.stalls();
            renderer.picture_of(&first);
            let ready = gpu.stalls();
            for step in 0..12 {
                let camera = Camera { eye: first.camera.eye + DVec3::X * 150.0 * f64::from(step), ..first.camera };
                renderer.submit(&FrameSpec { camera, ..first }).unwrap();
            }
            assert_eq!(Stalls::default().plus(gpu.stalls(), ready), Stalls::default(), "{path}");
            assert!(ready.pipelines > unready.pipelines && ready.idle_waits > unready.idle_waits, "the counters count");
        }
        assert!(renderer.take_reports().iter().any(|frame| frame.tiles_filled > 0));
    }
}
