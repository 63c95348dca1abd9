//! Clouds, mist, water, night, biomes and seasons, by what their pictures show.

use glam::{DVec3, Vec3};

use crate::base::Plane;
use crate::plants::{Biome, Climate, Season};
use crate::scene::{Camera, Look, Water};
use crate::sources::Resample;
use crate::testing::{barren, difference, gpu, grid, natural, overhead, plain, renderer};

fn mean_of(picture: &Plane<[u8; 4]>, rows: std::ops::Range<usize>) -> Vec3 {
    let pixels = &picture.values[rows.start * picture.size.x..rows.end * picture.size.x];
    pixels.iter().map(|&[red, green, blue, _]| Vec3::from([red, green, blue].map(f32::from))).sum::<Vec3>()
        / pixels.len() as f32
}

fn is_green(color: Vec3) -> bool {
    color.y > color.z + 15.0 && color.y > color.x
}

#[test]
fn clouds_hide_the_ground_from_above_and_from_within_and_shade_it_from_below() {
    let mut renderer = renderer(&gpu!(), &plain(40e3));
    let mut looking_down = |clouds: f64, height: f64| {
        let look = Look { clouds, cloud_base: Some(2000.0), antialiasing: false, ..barren() };
        mean_of(&renderer.picture_of(&natural(look, 12.0, overhead(height / 93.5))), 0..108)
    };
    let [under, within, above] = [1000.0, 2800.0, 6000.0].map(|height| looking_down(1.0, height));
    let (sunlit, from_afar) = (looking_down(0.0, 1000.0), looking_down(0.0, 6000.0));
    assert!(is_green(under) && under.y < sunlit.y - 15.0, "{under} against {sunlit}");
    assert!(!is_green(within) && within.z > from_afar.z + 30.0, "{within}");
    assert!(above.min_element() > 170.0 && above.y > within.y, "{above}");
}

#[test]
fn mist_lies_in_the_valley_at_dawn_and_has_gone_by_noon() {
    let valley = grid([65, 65], [200.0; 2], Resample::Cubic, |_, row| 90.0 * (row as f32 - 32.0).abs());
    let mut renderer = renderer(&gpu!(), &valley);
    let camera = Camera::looking_at(DVec3::Z * 9000.0, DVec3::ZERO, 40.0);
    let mut paler_by = |time: f64| {
        let [misty, clear] = [1.0, 0.0]
            .map(|mist| renderer.picture_of(&natural(Look { mist, antialiasing: false, ..barren() }, time, camera)));
        [50..58, 0..8].map(|rows| (mean_of(&misty, rows.clone()) - mean_of(&clear, rows)).z)
    };
    let [floor, crest] = paler_by(7.0);
    assert!(floor > 25.0 && crest.abs() < 0.1 * floor, "{floor} and {crest}");
    assert_eq!(paler_by(12.0), [0.0; 2]);
}

#[test]
fn water_mirrors_a_cliff_that_is_off_screen() {
    let shore = grid([65, 65], [50.0; 2], Resample::Bilinear, |_, row| if row < 12 { 900.0 } else { 0.0 });
    let mut renderer = renderer(&gpu!(), &shore);
    let camera = Camera { eye: DVec3::Z * 40.0, heading: 0.0, pitch: -0.14, roll: 0.0, fov: 8.0 };
    let climate = Climate { biome: Biome::Desert, ..Default::default() };
    let [with, without] = [true, false].map(|reflections| {
        let look = Look { reflections, climate, water: Water::At(30.0), antialiasing: false, ..barren() };
        mean_of(&renderer.picture_of(&natural(look, 12.0, camera)), 0..108)
    });
    assert!(with.x > with.z && without.z > without.x + 20.0, "{with} and {without}");
}

#[test]
fn by_moonlight_the_grass_is_dim_and_no_longer_green() {
    let mut renderer = renderer(&gpu!(), &plain(1000.0));
    let [noon, night] =
        [12.0, 0.0].map(|time| mean_of(&renderer.picture_of(&natural(barren(), time, overhead(1.0))), 0..108));
    assert!(is_green(noon) && night.z > night.y && (12.0..0.5 * noon.y).contains(&night.y), "{noon} and {night}");
}

#[test]
fn the_biome_the_season_and_the_snow_line_each_change_the_ground() {
    let mut renderer = renderer(&gpu!(), &plain(1000.0));
    let mut picture = |climate: Climate| {
        renderer.picture_of(&natural(Look { climate, antialiasing: false, ..barren() }, 12.0, overhead(2.0)))
    };
    let usual = Climate::default();
    let summer = picture(usual);
    let [desert, bare] =
        [Biome::Desert, Biome::Bare].map(|biome| mean_of(&picture(Climate { biome, ..usual }), 0..108));
    let autumn = mean_of(&picture(Climate { season: Season::Autumn, ..usual }), 0..108);
    let snowed = mean_of(&picture(Climate { snow_line: Some(-2000.0), ..usual }), 0..108);
    assert!(desert.x > desert.y + 10.0 && bare.max_element() - bare.min_element() < 15.0, "{desert} and {bare}");
    assert!(autumn.x > mean_of(&summer, 0..108).x + 10.0 && snowed.min_element() > 200.0, "{autumn} and {snowed}");
    assert_eq!(difference(&picture(usual), &summer), 0.0, "nothing of them is left in a cache");
}
