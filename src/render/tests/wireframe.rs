//! The width and the colours of the wireframe's lines.

use glam::{DVec3, UVec2};

use crate::render::{FrameSpec, HDR, Offscreen};
use crate::scene::{Camera, Path, Settings, Spacing};
use crate::sources::Resample;
use crate::testing::{gpu, grid, on, runnable};

/// A level field 4096 m across, whose patches are 512 m wide on every path. The patch lines at x = 0 and
/// the triangle lines at x = 256 run due north.
fn line_widths(renderer: &mut Offscreen, path: Path, eye: DVec3, pitch: f64) -> Vec<[f32; 2]> {
    let settings = Settings { classic_grid: 8, classic_spacing: Spacing::Equal, edge: 1000.0, time: 12.0, ..on(path) };
    let spec = FrameSpec::new(
        settings,
        Camera { eye, heading: 0.0, pitch: pitch.to_radians(), roll: 0.0, fov: 60.0 },
        UVec2::new(201, 200),
    );
    let [plain, wired] = [false, true].map(|wireframe| {
        let counters = renderer
            .still(&FrameSpec { settings: Settings { wireframe, ..settings }, ..spec })
            .unwrap()
            .counters
            .unwrap();
        assert_eq!(
            counters.geometry > 0,
            wireframe && path != Path::Mesh,
            "the geometry shader runs for the wireframe alone"
        );
        renderer.picture::<[f32; 4]>().unwrap()
    });
    // Undoes the two blends of `with_wire`, by the red and green channels.
    let coverage = |x, y| {
        let [ground, seen] = [plain.at(x, y), wired.at(x, y)].map(|pixel| glam::Vec2::from_slice(&pixel));
        let shares = glam::Mat2::from_cols(glam::vec2(0.004, 0.008) - ground, glam::vec2(1.0, 0.28) - ground).inverse()
            * (seen - ground);
        [shares.x, shares.y]
    };
    (120..200)
        .map(|y| (96..105).map(|x| coverage(x, y)).fold([0.0; 2], |sum, pixel| [sum[0] + pixel[0], sum[1] + pixel[1]]))
        .collect()
}

#[test]
fn lines_keep_their_width_near_and_far_and_across_the_near_plane() {
    let field = grid([65, 65], [64.0; 2], Resample::Bilinear, |_, _| 0.0);
    let mut renderer = Offscreen::new(&gpu!(), &field, &Default::default(), HDR).unwrap();
    for path in runnable([Path::Tess, Path::Mesh, Path::Classic]) {
        // From 2 m up, the triangles underfoot reach far behind the camera.
        for (height, pitch) in [(300.0, -90.0), (20.0, -90.0), (2.0, -10.0)] {
            let lines = [(0.0, 1, 2.0), (256.0, 0, 1.0)];
            for (x, colour, width) in lines.into_iter().take(if path == Path::Classic { 1 } else { 2 }) {
                // Off the pixel centres, so that only anti-aliasing can give the right sum.
                let rows = line_widths(&mut renderer, path, DVec3::new(x + height * 0.002, 130.0, height), pitch);
                let right = rows
                    .iter()
                    .filter(|row| (row[colour] - width).abs() < 0.06 && (colour == 1 || row[1].abs() < 0.01))
                    .count();
                // Other lines cross a few of the rows.
                assert!(right > 60, "{path} from {height} m: {rows:.2?}");
            }
        }
    }
}
