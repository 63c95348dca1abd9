use glam::{DVec2, I64Vec2};

use super::*;
use crate::layout::{APRON_CELLS, APRON_SAMPLES};
use crate::sources::{Patience, SourceName, TileKey};
use crate::terrain::Terrain;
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
        let (grid, lattice) = (&terrain.source, terrain.lattice);
        for level in SOURCE_LEVEL - 3..=lattice.top_level(0.0) {
            // By the cliff.
            let key = TileKey::holding(I64Vec2::new(140, 92) << SOURCE_LEVEL, level);
            let tile = grid.tile(key, Patience::Wait).unwrap().unwrap();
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

/// The furthest that the surface lies from `height`, over the samples of a grid spaced one metre.
fn furthest(terrain: &Terrain, counted: impl Fn(usize, usize) -> bool, height: impl Fn(usize, usize) -> f32) -> f32 {
    let grid = terrain.survey().unwrap();
    let samples = terrain
        .source
        .all_heights()
        .unwrap()
        .into_iter()
        .enumerate()
        .map(|(index, got)| (index % grid.size.x, grid.size.y - 1 - index / grid.size.x, got));
    samples
        .filter(|&(x, y, _)| counted(x, y))
        .map(|(x, y, got)| (got - height(x, y)).abs())
        .max_by(f32::total_cmp)
        .unwrap()
}

fn assert_filled(height: fn(usize, usize) -> f32, void: fn(usize, usize) -> bool, tolerance: f32) {
    let terrain =
        grid([450, 331], [1.0; 2], Resample::Cubic, move |x, y| if void(x, y) { f32::NAN } else { height(x, y) });
    let off = furthest(&terrain, |_, _| true, height);
    assert!(off <= tolerance, "{off}");
}

#[test]
fn voids_are_filled_smoothly_from_their_rim() {
    let slope = |x, y| -300.0 + 3.0 * x as f32 - 2.0 * y as f32;
    // Nine tenths of a slope that spans 2000 m, across many blocks.
    assert_filled(slope, |x, y| (9..440).contains(&x) && (9..322).contains(&y), 12.0);
    let mesa = |x, y| if (100..190).contains(&x) && (40..150).contains(&y) { 1000.0 } else { 0.0 };
    assert_filled(mesa, |x, y| (101..189).contains(&x) && (41..149).contains(&y), 1.0);
    assert_filled(|_, _| -12.0, |x, y| (x, y) != (449, 3), 0.0);
}

#[test]
fn deterracing_restores_a_gentle_slope_and_keeps_a_cliff() {
    let land = |x: usize, y: usize| x as f32 / 17.0 + y as f32 / 40.0 + if y > 250 { 90.0 } else { 0.0 };
    let settings = TerrainSettings { deterrace: true, ..Default::default() };
    let terrain = Terrain::from_raster(
        Raster::from_fn(USizeVec2::splat(300), DVec2::ONE, move |x, y| land(x, y).round()).unwrap(),
        &settings,
    )
    .unwrap();
    assert!(furthest(&terrain, |x, y| (30..270).contains(&x) && (30..220).contains(&y), land) < 0.03);
    assert!(furthest(&terrain, |_, _| true, |x, y| land(x, y).round()) <= 0.5);
}

/// A file, and the settings that stream it through a cache folder beside it.
fn streamed(folder: &std::path::Path, name: &str, top: f32) -> TerrainSettings {
    let height = |index: usize| {
        if index % 701 < 9 {
            f32::NAN
        } else {
            top * ((index % 300) as f32 / 30.0).sin() * ((index / 300) as f32 / 20.0).cos()
        }
    };
    std::fs::write(folder.join(name), Vec::from_iter((0..90_000).flat_map(|index| height(index).to_le_bytes())))
        .unwrap();
    let cache_folder = Some(CacheFolder { path: folder.join("cache"), cap_bytes: 1 << 30 });
    TerrainSettings { source: SourceName::File(folder.join(name)), stream: true, cache_folder, ..Default::default() }
}

fn contents(settings: &TerrainSettings) -> (Vec<f32>, Vec<u8>) {
    let terrain = Terrain::open(settings).unwrap();
    let (grid, top) = (&terrain.source, TileKey::holding(I64Vec2::ZERO, terrain.lattice.top_level(0.0)));
    (
        grid.all_heights().unwrap(),
        bytemuck::cast_slice(&grid.tile(top, Patience::Wait).unwrap().unwrap().cells).to_vec(),
    )
}

#[test]
fn the_cache_is_built_once_and_again_when_stale_damaged_or_interrupted() {
    let folder = tempfile::tempdir().unwrap();
    let settings = streamed(folder.path(), "a.r32", 100.0);
    let (cache, expected) =
        (settings.cache_folder.clone().unwrap(), contents(&TerrainSettings { stream: false, ..settings.clone() }));
    assert!(cache.entries().is_empty());
    std::thread::scope(|scope| (0..4).for_each(|_| _ = scope.spawn(|| assert!(contents(&settings) == expected))));
    let [(entry, _)] = &cache.entries()[..] else { panic!("four users should share one entry") };

    // A rebuild would put another file in its place.
    let (clean, witness) = (std::fs::read(entry).unwrap(), folder.path().join("witness"));
    std::fs::hard_link(entry, &witness).unwrap();
    assert!(contents(&settings) == expected);
    std::fs::write(&witness, "seen").unwrap();
    assert_eq!(std::fs::read(entry).unwrap(), b"seen");

    let flipped = |at: usize| [&clean[..at], &[!clean[at]], &clean[at + 1..]].concat();
    for damaged in [Vec::new(), clean[..clean.len() / 2].to_vec(), flipped(clean.len() - 20), flipped(1000)] {
        std::fs::write(entry, damaged).unwrap();
        std::fs::write(entry.with_extension("orogen-part"), "interrupted").unwrap();
        assert!(contents(&settings) == expected);
        assert_eq!(cache.entries().len(), 1);
    }

    let changed = streamed(folder.path(), "a.r32", 300.0);
    assert!(
        contents(&changed) == contents(&TerrainSettings { stream: false, ..changed.clone() })
            && cache.entries().len() == 1
    );
}

#[test]
fn the_cache_keeps_to_its_cap_and_clears() {
    let folder = tempfile::tempdir().unwrap();
    let [first, second] = ["a.r32", "b.r32"].map(|name| streamed(folder.path(), name, 100.0));
    let cache = first.cache_folder.clone().unwrap();
    contents(&first);
    let (old, bytes) = cache.entries().remove(0);
    let capped = |cap_bytes| TerrainSettings {
        cache_folder: Some(CacheFolder { cap_bytes, ..cache.clone() }),
        ..second.clone()
    };
    assert!(format!("{:#}", Terrain::open(&capped(1000)).err().unwrap()).contains("OROGEN_CACHE_GIB"));
    contents(&capped(bytes * 3 / 2));
    assert!(cache.entries().len() == 1 && !old.exists());
    std::fs::write(cache.path.join("mine.txt"), "not orogen's").unwrap();
    cache.shrink_to(0);
    assert!(cache.entries().is_empty() && cache.path.join("mine.txt").exists());
}

#[test]
fn a_source_may_vanish_once_prepared_and_is_named_if_it_is_needed_again() {
    let folder = tempfile::tempdir().unwrap();
    let settings = streamed(folder.path(), "a.r32", 100.0);
    let expected = contents(&settings).0;
    let [whole, damaged] = [(); 2].map(|()| Terrain::open(&settings).unwrap());
    std::fs::remove_file(folder.path().join("a.r32")).unwrap();
    assert!(whole.source.all_heights().unwrap() == expected);

    std::fs::write(&settings.cache_folder.unwrap().entries()[0].0, "").unwrap();
    damaged.height(DVec2::ZERO);
    assert!(damaged.check().unwrap_err().to_string().contains("a.r32 cannot be read again"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_reported() {
    let full = std::fs::OpenOptions::new().write(true).open("/dev/full").unwrap();
    let rows = (Raster::from_fn(USizeVec2::splat(9), DVec2::ONE, |_, _| 0.0).unwrap().rows)().unwrap();
    let error = prepare::prepare(
        &Store::new(USizeVec2::splat(9), Some(full)),
        rows,
        None,
        &Default::default(),
        &Progress::start(""),
    );
    assert!(format!("{:#}", error.unwrap_err()).contains("OROGEN_CACHE moves it): No space left"));
}
