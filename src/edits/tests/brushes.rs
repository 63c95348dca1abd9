//! Falloff, noise, erosion and stamps, and moving or removing single edits.

use glam::{DVec2, DVec3};

use crate::base::Region;
use crate::edits::{EditId, EditList};
use crate::scene::History;
use crate::sources::Resample;
use crate::terrain::Terrain;
use crate::testing::{Random, downs, edit, grid, plain};

fn moved(terrain: &Terrain, point: DVec2) -> f64 {
    terrain.height(point) - terrain.source.height(point)
}

#[test]
fn a_brush_has_its_whole_strength_up_to_its_falloff() {
    let terrain = plain(400.0);
    edit(&terrain, "sculpts = [{ tool = 'raise', points = [[0, 0]], radius = 100, height = 8, falloff = 0.2 }]");
    let heights = [0.0, 79.0, 90.0, 100.0].map(|x| (terrain.height(DVec2::X * x) * 1e6).round() / 1e6);
    assert_eq!(heights, [8.0, 8.0, 4.0, 0.0]);
}

#[test]
fn noise_goes_up_and_down_within_its_stated_bound() {
    let (terrain, mut random) = (plain(400.0), Random(0));
    edit(&terrain, "sculpts = [{ tool = 'noise', points = [[0, 0]], radius = 150, height = 2, size = 10 }]");
    let heights = Vec::from_iter((0..4000).map(|_| terrain.height(random.point(50.0))));
    let (mean, most) = (heights.iter().sum::<f64>() / 4000.0, heights.iter().fold(0.0, |most, h| h.abs().max(most)));
    assert!(mean.abs() < 0.15 && most > 1.5 && most <= terrain.edits().max_displacement, "{mean} {most}");
}

#[test]
fn erosion_cuts_gullies_down_a_slope_and_leaves_a_plain_alone() {
    let stroke = "sculpts = [{ tool = 'erode', points = [[0, 0]], radius = 150, size = 30 }]";
    let (slope, level) = (grid([2, 2], [400.0; 2], Resample::Bilinear, |x, _| 200.0 * x as f32), plain(400.0));
    [&slope, &level].into_iter().for_each(|terrain| edit(terrain, stroke));
    let (mut random, mut change, mut sum) = (Random(0), DVec2::ZERO, 0.0);
    for point in (0..1000).map(|_| random.point(50.0)) {
        let here = moved(&slope, point);
        change += DVec2::from(DVec2::AXES.map(|axis| (moved(&slope, point + 3.0 * axis) - here).abs()));
        sum += here;
        assert!(level.height(point).abs() < 1e-9 && here.abs() <= slope.edits().max_displacement);
    }
    assert!(change.y > 1.5 * change.x && change.y > 500.0 && sum < -500.0, "{change} {sum}");
}

#[test]
fn erosion_lays_the_top_of_a_cliff_at_its_foot() {
    let terrain = grid([201, 3], [2.0, 200.0], Resample::Bilinear, |x, _| if x > 100 { 30.0 } else { 0.0 });
    edit(&terrain, "sculpts = [{ tool = 'erode', points = [[0, 0]], radius = 90, height = 0 }]");
    let along = Vec::from_iter((-60..=60).map(|x| DVec2::X * f64::from(x)));
    let steepest = along.array_windows().map(|&[a, b]| terrain.height(b) - terrain.height(a)).fold(0.0, f64::max);
    let [foot, top] = [-8.0, 18.0].map(|x| moved(&terrain, DVec2::X * x));
    assert!(steepest < 1.0 && foot > 2.0 && top < -2.0, "{steepest} {foot} {top}");
}

#[test]
fn a_stamp_has_its_images_heights_north_up_and_turns() {
    let (folder, terrain) = (tempfile::tempdir().unwrap(), plain(400.0));
    let file = folder.path().join("corner.png");
    let corner = |x: u32, y: u32| image::Luma([if x >= 1100 && y < 550 { 60_000u16 } else { 10_000 }]);
    image::ImageBuffer::from_fn(2200, 1100, corner).save(&file).unwrap();
    let quarters = |more: &str| {
        let stamp = format!("tool = 'stamp', points = [[0, 0]], radius = 100, image = '{}'", file.display());
        edit(&terrain, &format!("sculpts = [{{ {stamp}, {more} }}]"));
        [[9.0, 9.0], [-9.0, 9.0], [-9.0, -9.0], [9.0, -9.0], [9.0, 60.0]].map(|at| terrain.height(at.into()).round())
    };
    assert_eq!(quarters("height = 20"), [20.0, 0.0, 0.0, 0.0, 0.0]);
    assert_eq!(quarters("height = -5, rotation = 90"), [0.0, -5.0, 0.0, 0.0, 0.0]);
}

#[test]
fn keys_that_a_tool_cannot_use_and_stamps_that_cannot_be_read_are_refused() {
    for (keys, cause) in [
        ("tool = 'raise', size = 3", "`raise` takes no `size`"),
        ("tool = 'noise', falloff = 0", "`falloff` must be from 0.05 to 1"),
        ("tool = 'stamp'", "needs an `image`"),
        ("tool = 'stamp', image = 'lost.png'", "cannot read the stamp lost.png"),
    ] {
        let text = format!("sculpts = [{{ points = [[0, 0]], radius = 9, height = 1, {keys} }}]");
        let error = plain(9.0).edit(toml_edit::de::from_str(&text).unwrap()).err().unwrap();
        assert!(format!("{error:#}").contains(cause), "{error:#}");
    }
}

#[test]
fn moving_or_removing_an_early_stroke_reports_all_the_ground_that_changes() {
    let (terrain, mut random) = (downs(), Random(0));
    edit(
        &terrain,
        "sculpts = [{ tool = 'raise', points = [[0, 0]], radius = 12, height = 90 },
            { tool = 'smooth', points = [[0, 0]], radius = 90 }, { tool = 'erode', points = [[90, 0]], radius = 80 }]",
    );
    let changes: [fn(&mut EditList); 2] =
        [|list| list.shift(EditId::Sculpt(0), DVec3::X * 9.0), |list| list.remove(EditId::Sculpt(0))];
    for change in changes {
        let mut list = terrain.edits().list.clone();
        change(&mut list);
        let before = terrain.edit(list).unwrap();
        let regions = Vec::from_iter(before.changes(&terrain.edits()).iter().map(|change| change.region));
        let differs = |point: &DVec2| (terrain.height(*point) - terrain.height_under(&before, *point)).abs() > 1e-6;
        let changed = Vec::from_iter((0..2000).map(|_| random.point(200.0)).filter(differs));
        assert!(changed.iter().any(|point| !Region::around(DVec2::ZERO, 25.0).holds(*point)));
        assert!(changed.iter().all(|&point| regions.iter().any(|region| region.holds(point))));
    }
}

#[test]
fn every_kind_of_edit_is_listed_moves_and_goes() {
    let mut list: EditList = toml_edit::de::from_str(include_str!("../../../tests/scenes/edits-1.toml")).unwrap();
    for id in list.ids().rev() {
        let (middle, count) = (list.outline(id, |_| 1.0).middle(), list.ids().count());
        list.shift(id, DVec3::new(700.0, -5.0, 2.0));
        assert!(list.outline(id, |_| 1.0).distance(middle + DVec2::new(700.0, -5.0)) < 0.01, "{}", list.describe(id));
        list.remove(id);
        assert_eq!(list.ids().count(), count - 1);
    }
    assert_eq!(list, EditList::default());
}

#[test]
fn undo_fits_earlier_edits_to_a_terrain_that_has_been_replaced() {
    let (old, new, mut history) = (downs(), plain(400.0), History::default());
    let flatten = "sculpts = [{ tool = 'flatten', points = [[0, 0]], radius = 90 }]";
    for text in [flatten, ""] {
        history.edit(&old, toml_edit::de::from_str(text).unwrap()).unwrap();
        history.end_stroke();
    }
    history.change_terrain();
    history.step(&mut Default::default(), &new, true).unwrap();
    assert!(old.height(DVec2::ZERO).abs() > 1.0 && new.edits().list.sculpts.len() == 1);
    assert_eq!(new.height(DVec2::X), 0.0);
}

/// Many strokes of several sizes that lie on one another.
fn eroded_downs() -> Terrain {
    let (terrain, mut random) = (downs(), Random(0));
    let strokes = (0..30).map(|_| {
        let ([from, to], radius) = ([(); 2].map(|()| random.point(120.0).to_array()), random.between(60.0, 120.0));
        format!("[[sculpts]]\ntool = 'erode'\npoints = [{from:?}, {to:?}]\nradius = {radius}\n")
    });
    edit(&terrain, &String::from_iter(strokes));
    terrain
}

#[test]
fn the_errors_of_many_erosion_strokes_are_near_the_truth_and_neighbouring_tiles_agree() {
    let terrain = eroded_downs();
    let (lattice, edits, cells) = (&terrain.lattice, terrain.edits(), glam::USizeVec2::splat(12));
    let levels = (0..30).filter(|&level| (2.0..20.0).contains(&lattice.cell_size(level).x));
    for level in levels {
        let (corner, cell) = (lattice.nearest(DVec2::ZERO) - (6 << level), lattice.cell_size(level));
        let over = |corner| edits.over(lattice, corner, level, cells, |_, point| terrain.source.height(point)).samples;
        let (own, beside) = (over(corner), over(corner + glam::I64Vec2::X * (11 << level)));
        assert!((0..12).all(|y| own.at(23, 2 * y + 1).measure == beside.at(1, 2 * y + 1).measure));

        let truth_over_estimate = |index: usize| {
            let (x, y) = (index % 12, index / 12);
            let at = |within: DVec2| {
                moved(&terrain, lattice.metres(corner) + (DVec2::new(x as f64, y as f64) + within) * cell)
            };
            let [sw, se, nw, ne] = [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE].map(at);
            let off = |probe: usize| {
                let within @ DVec2 { x, y } = DVec2::new((probe % 7) as f64, (probe / 7) as f64) / 6.0;
                let drawn = if x > y { sw + x * (se - sw) + y * (ne - se) } else { sw + y * (nw - sw) + x * (ne - nw) };
                (at(within) - drawn).abs()
            };
            (0..49).map(off).fold(0.0, f64::max) / f64::from(own.at(2 * x + 1, 2 * y + 1).measure)
        };
        let mut ratios = Vec::from_iter((0..144).map(truth_over_estimate));
        ratios.sort_by(f64::total_cmp);
        assert!(ratios[72] > 0.4 && ratios[136] < 1.3 && ratios[143] < 2.0, "in cells of {cell}: {ratios:.2?}");
    }
}
