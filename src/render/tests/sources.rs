//! Sources other than one grid or noise: several resolutions, and tiles that come late or never.

use std::sync::Arc;
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

use anyhow::{Result, ensure};
use glam::{DVec2, DVec3, I64Vec2};

use super::geometry::{BOUNDED_PATHS, assert_watertight, assert_within_bound};
use crate::render::{FrameSpec, Pace};
use crate::scene::{Camera, Settings};
use crate::sources::{Lattice, Patience, Source, TileData, TileKey};
use crate::terrain::Terrain;
use crate::testing::{gpu, mixed_folder, on, renderer, runnable, spec, usual_path};

#[test]
fn lidar_within_a_coarse_map_is_within_bound_and_watertight_on_every_path() {
    let folder = tempfile::tempdir().unwrap();
    let terrain = Terrain::open(&mixed_folder(folder.path())).unwrap();
    let mut renderer = renderer(&gpu!(), &terrain);
    let over = |x: f64, y: f64, above: f64| DVec3::new(x, y, terrain.height(DVec2::new(x, y)) + above);
    let eyes = [over(-430.0, 120.0, 2.0), over(-260.0, 30.0, 40.0), over(100.0, -500.0, 400.0)];
    for path in runnable(BOUNDED_PATHS) {
        let cameras = eyes.map(|eye| Camera::looking_at(eye, over(-449.0, 150.0, -8.0), 50.0));
        cameras.into_iter().for_each(|camera| assert_within_bound(&mut renderer, &spec(on(path), camera)));
        assert_watertight(&mut renderer, &spec(Settings { culling: false, max_error: 3.0, ..on(path) }, cameras[1]));
    }
}

/// Only what every source must say.
struct Swell;

impl Source for Swell {
    fn lattice(&self) -> Lattice {
        let extent = Some(I64Vec2::splat(1 << 18));
        Lattice { origin: DVec2::splat(-1024.0), extent, ..Lattice::ENDLESS }
    }

    fn height(&self, point: DVec2) -> f64 {
        let point = point.clamp(DVec2::splat(-1024.0), DVec2::splat(1024.0));
        20.0 * (point.x / 40.0).sin() * (point.y / 40.0).cos()
    }

    fn bounds(&self) -> [f64; 2] {
        [-20.0, 20.0]
    }

    fn steepest_slope(&self) -> f64 {
        0.5
    }

    fn typical_error(&self, level: i32) -> f32 {
        (self.lattice().cell_size(level).x.powi(2) / 160.0).min(40.0) as f32
    }
}

/// The same, but its tiles under a level are pending, and under -1 they all fail.
struct Late(AtomicI32);

impl Source for Late {
    fn lattice(&self) -> Lattice {
        Swell.lattice()
    }

    fn height(&self, point: DVec2) -> f64 {
        Swell.height(point)
    }

    fn bounds(&self) -> [f64; 2] {
        Swell.bounds()
    }

    fn steepest_slope(&self) -> f64 {
        Swell.steepest_slope()
    }

    fn typical_error(&self, level: i32) -> f32 {
        Swell.typical_error(level)
    }

    fn tile(&self, key: TileKey, patience: Patience) -> Result<Option<TileData>> {
        let arrived = self.0.load(Relaxed);
        ensure!(arrived >= 0, "the server is gone");
        if key.level < arrived && patience == Patience::Ask { Ok(None) } else { Swell.tile(key, patience) }
    }
}

fn over_swell() -> Camera {
    Camera::looking_at(DVec3::new(-100.0, -200.0, 45.0), DVec3::ZERO, 60.0)
}

#[test]
fn five_methods_make_a_source_for_every_bounded_path() {
    let mut renderer = renderer(&gpu!(), &Terrain::new(Arc::new(Swell), &Default::default()));
    for path in runnable(BOUNDED_PATHS) {
        assert_within_bound(&mut renderer, &spec(on(path), over_swell()));
    }
}

#[test]
fn the_parent_of_a_pending_tile_stands_in_and_a_failed_tile_is_an_error() {
    let (gpu, source) = (gpu!(), Arc::new(Late(Swell.lattice().top_level(0.0).into())));
    let terrain = Terrain::new(source.clone(), &Default::default());
    let (mut renderer, still) = (renderer(&gpu, &terrain), spec(on(usual_path()), over_swell()));
    let mut depth_after_a_while = || {
        for _ in 0..40 {
            renderer.draw_and_wait(&FrameSpec { pace: Pace::Live, ..still }).unwrap();
            renderer.wait_for_workers();
        }
        renderer.depth().unwrap()
    };
    let coarse = depth_after_a_while();
    source.0.store(0, Relaxed);
    let fine = depth_after_a_while();
    assert!(coarse != fine && coarse.values.iter().filter(|depth| depth.is_finite()).count() > coarse.values.len() / 3);
    assert!(fine == renderer.depth_of(&still));

    source.0.store(-1, Relaxed);
    let failure = crate::testing::renderer(&gpu, &terrain).still(&still).map(drop).unwrap_err();
    assert!(failure.to_string().contains("the server is gone"), "{failure}");
}
