//! The terrain `ranges`, on every path and from any height.

use glam::DVec3;

use super::geometry::{BOUNDED_PATHS, assert_within_bound};
use crate::scene::{Camera, Curvature, Path, Settings};
use crate::testing::{Random, barren, gpu, natural, on, ranges, renderer, runnable, spec};

#[test]
fn every_path_draws_ranges_within_its_bound() {
    let (mut renderer, mut random) = (renderer(&gpu!(), &ranges()), Random(3));
    for path in runnable(BOUNDED_PATHS) {
        let camera = random.camera(&renderer.terrain, 1e4, 400.0, -20.0);
        assert_within_bound(&mut renderer, &spec(Settings { view_distance: 15e3, ..on(path) }, camera));
    }
    let above = Camera::looking_at(DVec3::Z * 6000.0, DVec3::ZERO, 20.0);
    for path in runnable([Path::Classic]) {
        let drawn = 6000.0 - f64::from(renderer.depth_of(&spec(on(path), above)).at(160, 90));
        assert!((drawn - renderer.terrain.height(Default::default())).abs() < 30.0, "{drawn}");
    }
}

#[test]
fn from_20_km_the_land_reaches_the_horizon_and_fades_into_the_sky() {
    let mut renderer = renderer(&gpu!(), &ranges());
    let camera = Camera { eye: DVec3::Z * 20e3, heading: 0.0, pitch: -0.2, roll: 0.0, fov: 40.0 };
    let mut spec = natural(barren(), 12.0, camera);
    (spec.settings.curvature, spec.settings.view_distance) = (Curvature::Own, 1e6);
    let (picture, depth) = (renderer.picture_of(&spec), renderer.depth().unwrap());
    let horizon = (0..108).find(|&row| depth.at(96, row).is_finite()).unwrap();
    assert!(depth.at(96, horizon) > 300e3, "{}", depth.at(96, horizon));
    let step = picture.at(96, horizon - 1)[1].abs_diff(picture.at(96, horizon)[1]);
    assert!(step < 20, "{step}");
}
