use glam::{DVec2, I64Vec2};

use super::*;
use crate::layout::{APRON_CELLS, APRON_SAMPLES};
use crate::terrain::{Shape, TileKey};
use crate::testing::{Random, cliffs_and_spikes, grid};

#[test]
fn the_surface_passes_through_each_sample_where_the_interface_puts_it() {
    for resample in [Resample::Cubic, Resample::Bilinear] {
        let height = |column, row| (column * column * 3 + row * 17 % 5) as f32;
        let terrain = grid([5, 4], [10.0, 30.0], resample, height);
        for (column, row) in (0..20).map(|index| (index % 5, index / 5)) {
            let point = DVec2::new((column as f64 - 2.0) * 10.0, (1.5 - row as f64) * 30.0);
            assert_eq!(terrain.height(point), f64::from(height(column, row)));
        }
        // Catmull-Rom reproduces the parabola between columns 1 and 2; a straight line cuts its corner.
        assert_eq!(terrain.height(DVec2::new(-5.0, 45.0)), if resample == Resample::Cubic { 6.75 } else { 7.5 });
    }
}

#[test]
fn tiles_of_every_level_hold_the_true_heights_and_bound_what_lies_between() {
    let mut random = Random(0);
    for resample in [Resample::Cubic, Resample::Bilinear] {
        let terrain = cliffs_and_spikes(resample);
        let (Shape::Grid(grid), lattice) = (&terrain.shape, terrain.lattice) else { unreachable!() };
        for level in SOURCE_LEVEL - 3..=lattice.top_level(0.0) {
            // By the cliff.
            let key = TileKey::holding(I64Vec2::new(140, 92) << SOURCE_LEVEL, level);
            let tile = grid.tile(key).unwrap();
            for _ in 0..3000 {
                let cell = (random.point(32.0) + 32.0).as_i64vec2();
                let corner = (key.corner() + (cell << level)).min(lattice.extent.unwrap());
                let sample = tile.samples[((2 * cell.y + 2) * i64::from(APRON_SAMPLES) + 2 * cell.x + 2) as usize];
                assert!((f64::from(sample.height) - terrain.height(lattice.metres(corner))).abs() < 2e-5);

                let within = terrain
                    .height(lattice.metres(corner) + (random.point(0.5) + 0.5) * lattice.cell_size(level))
                    as f32;
                let bounds = tile.cells[((cell.y + 1) * i64::from(APRON_CELLS) + cell.x + 1) as usize];
                assert!(
                    bounds.low - 0.01 <= within && within <= bounds.high + 0.01,
                    "{within} outside {bounds:?} at level {level}"
                );
            }
        }
    }
}
