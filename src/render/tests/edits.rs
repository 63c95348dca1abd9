//! Edited ground on every path.

use std::sync::Arc;

use glam::{DVec2, DVec3};

use super::geometry::{BOUNDED_PATHS, assert_watertight, assert_within_bound};
use crate::base::Plane;
use crate::edits::EditList;
use crate::render::{FrameSpec, Offscreen};
use crate::scene::{Camera, Look, Path, Settings};
use crate::terrain::{Play, Soil, Terrain};
use crate::testing::{
    barren, content, downs, edit, flow, gpu, natural, on, overhead, plain, renderer, renderer_with, runnable, spec,
};

const EARTHWORKS: &str = "roads = [{ width = 12, points = [[-400, -300], [0, 0], [400, 250]] }]
    sculpts = [{ tool = 'raise', points = [[0, 40]], radius = 9, height = 30 },
        { tool = 'flatten', points = [[-150, 60], [-60, 120]], radius = 60 },
        { tool = 'dent', points = [[10, -60], [40, -40]], radius = 1.5, height = 1 }]";

fn looking_from(terrain: &Terrain, x: f64, y: f64, clearance: f64) -> Camera {
    let on_ground = |place: DVec2| place.extend(terrain.height(place));
    Camera::looking_at(on_ground(DVec2::new(x, y)) + DVec3::Z * clearance, on_ground(DVec2::ZERO), 60.0)
}

#[test]
fn edits_keep_the_bound_on_every_path_when_they_come_and_when_they_go() {
    let gpu = gpu!();
    for terrain in [flow(), downs()] {
        let mut renderer = renderer(&gpu, &terrain);
        let [near, far] = [(12.0, -70.0, 4.0), (-500.0, -700.0, 300.0)]
            .map(|(x, y, clearance)| looking_from(&terrain, x, y, clearance));
        for path in runnable(BOUNDED_PATHS) {
            let before = renderer.depth_of(&spec(on(path), near));
            edit(&terrain, EARTHWORKS);
            assert!(renderer.depth_of(&spec(on(path), near)) != before);
            [near, far].into_iter().for_each(|camera| assert_within_bound(&mut renderer, &spec(on(path), camera)));
            edit(&terrain, "");
            assert_within_bound(&mut renderer, &spec(on(path), near));
        }
    }
}

#[test]
fn noise_gullies_stamps_and_hard_edges_keep_the_bound() {
    let (folder, terrain) = (tempfile::tempdir().unwrap(), downs());
    let image = folder.path().join("steps.png");
    image::GrayImage::from_fn(64, 48, |x, y| [((x / 9 + y / 13) % 3 * 100) as u8].into()).save(&image).unwrap();
    let sculpts = format!(
        "sculpts = [{{ tool = 'raise', points = [[0, 60]], radius = 70, height = 45, falloff = 0.15 }},
            {{ tool = 'erode', points = [[-40, 20], [60, 40]], radius = 60 }},
            {{ tool = 'noise', points = [[-90, -40]], radius = 50, height = 3, size = 14 }},
            {{ tool = 'stamp', points = [[70, -50]], radius = 40, height = 12, rotation = 20, image = '{}' }}]",
        image.display()
    );
    edit(&terrain, &sculpts);
    let mut renderer = renderer(&gpu!(), &terrain);
    for path in runnable([Path::Tess, Path::Bintree, Path::Tin]) {
        for (x, y, clearance) in [(20.0, -130.0, 25.0), (-500.0, -700.0, 200.0)] {
            assert_within_bound(&mut renderer, &spec(on(path), looking_from(&terrain, x, y, clearance)));
        }
    }
}

#[test]
fn edited_ground_is_watertight_also_while_it_changes_and_only_its_own_tiles_are_filled() {
    let (terrain, gpu) = (downs(), gpu!());
    let mut renderer = renderer(&gpu, &terrain);
    for path in runnable(BOUNDED_PATHS) {
        edit(&terrain, &format!("{EARTHWORKS}\nholes = [{{ center = [30, -20], radius = 9 }}]"));
        let settings = Settings { culling: false, max_error: 3.0, ..on(path) };
        assert_watertight(&mut renderer, &spec(settings, looking_from(&terrain, 12.0, -70.0, 4.0)));
        // Straight down, where any gap would show as sky.
        let from_above = spec(on(path), overhead(1.5));
        edit(&terrain, "");
        renderer.settle(&from_above).unwrap();
        for frame in 0..12 {
            edit(
                &terrain,
                &format!(
                    "sculpts = [{{ tool = 'raise', points = [[{frame}, 0]], radius = 40, height = {} }}]",
                    3 * frame
                ),
            );
            renderer.draw_and_wait(&from_above).unwrap();
            assert!(renderer.depth().unwrap().values.iter().all(|depth| depth.is_finite()), "{path}, frame {frame}");
        }
    }
    let (terrain, wide) =
        (flow(), spec(on(Path::Tess), Camera::looking_at(DVec3::new(0.0, -900.0, 900.0), DVec3::Y * 3e3, 60.0)));
    let mut renderer = crate::testing::renderer(&gpu, &terrain);
    let mut filled = || renderer.settle(&wide).unwrap().iter().map(|frame| frame.tiles_filled).sum::<usize>();
    let all = filled();
    edit(&terrain, "sculpts = [{ tool = 'raise', points = [[700, 1900]], radius = 30, height = 1 }]");
    let again = filled();
    assert!(again > 0 && again * 3 < all, "{again} of {all}");
}

#[test]
fn a_hole_is_round_and_cuts_nothing_else_on_every_path_with_and_without_the_wireframe() {
    let terrain = plain(4000.0);
    let mut renderer = renderer(&gpu!(), &terrain);
    edit(&terrain, "holes = [{ center = [12, 4], radius = 15 }]");
    for (path, wireframe) in runnable(BOUNDED_PATHS).into_iter().flat_map(|path| [(path, false), (path, true)]) {
        // A pixel is 0.6 m.
        let depth = renderer.depth_of(&spec(Settings { wireframe, ..on(path) }, overhead(1.0)));
        let wrong = (0..depth.values.len()).filter(|at| {
            let outside = (DVec2::new((at % 320) as f64 - 159.5, 89.5 - (at / 320) as f64) * 0.6)
                .distance(DVec2::new(12.0, 4.0))
                - 15.0;
            outside.abs() > 0.6 && depth.values[*at].is_finite() != (outside > 0.0)
        });
        assert_eq!(wrong.count(), 0, "{path} {wireframe}");
    }
}

#[test]
fn a_hole_is_black_under_its_rim_and_lets_the_sky_through_above_it() {
    let terrain = plain(4000.0);
    let mut renderer = renderer(&gpu!(), &terrain);
    edit(
        &terrain,
        "holes = [{ center = [0, 0], radius = 30 }]\nsculpts = [{ tool = 'raise', points = [[0, 0]], radius = 25, height = 40 }]",
    );
    let camera = Camera::looking_at(DVec3::new(0.0, -45.0, 15.0), DVec3::Z * 15.0, 60.0);
    for spec in [natural(barren(), 12.0, camera), FrameSpec { size: [192, 108].into(), ..spec(on(Path::Tin), camera) }]
    {
        // The horizon is in row 54, the far rim in 73 and the near one out of the picture.
        let picture = renderer.picture_of(&spec);
        let blue = [50, 68, 78, 100].map(|row| picture.at(96, row)[2]);
        assert!(blue[0] > 100 && blue[1] > 10 && blue[2] < 3 && blue[3] < 3, "{blue:?}");
    }
}

#[test]
fn a_cave_leaves_no_gap_is_dark_inside_and_digging_meshes_only_what_it_touches() {
    let terrain = downs();
    let mut renderer = renderer(&gpu!(), &terrain);
    let ground = terrain.height(DVec2::ZERO);
    let tunnel = format!("[[caves]]\nradius = 6\npoints = [[0, -8, {}], [0, 40, -45], [0, 300, -45]]", ground + 3.0);
    edit(&terrain, &tunnel);
    for (path, height) in runnable(BOUNDED_PATHS).into_iter().zip([14.0, 30.0, 60.0, 25.0, 200.0]) {
        let camera = Camera::looking_at(DVec3::new(3.0, -0.8 * height, ground + height), DVec3::Z * ground, 40.0);
        let depth = renderer.depth_of(&spec(on(path), camera));
        assert!(depth.values.iter().all(|depth| depth.is_finite()), "{path}");
        assert!(f64::from(depth.at(160, 90)) > camera.eye.distance(DVec3::Z * ground) + 5.0, "{path}");
    }
    let inside =
        natural(barren(), 12.0, Camera::looking_at(DVec3::new(0.0, 150.0, -45.0), DVec3::new(0.0, 300.0, -45.0), 60.0));
    let mean = |picture: Plane<[u8; 4]>| {
        picture.values.iter().map(|pixel| f64::from(pixel[1])).sum::<f64>() / picture.values.len() as f64
    };
    let (day, night) =
        (mean(renderer.picture_of(&FrameSpec { camera: overhead(1.0), ..inside })), mean(renderer.picture_of(&inside)));
    assert!(night * 3.0 < day && renderer.depth().unwrap().values.iter().all(|depth| *depth < 160.0), "{night} {day}");

    edit(&terrain, &format!("{tunnel}\n[[caves]]\nradius = 6\npoints = [[6, 170, -45]]"));
    renderer.settle(&inside).unwrap();
    let [meshed, all] = renderer.kinds.tiled.solids.chunks_meshed();
    assert!(meshed > 0 && meshed * 2 < all, "{meshed} of {all}");
}

/// Across the middle of the picture, 0.05 m to a pixel.
fn section(renderer: &mut Offscreen, path: Path, seconds: f64) -> Vec<f32> {
    let spec = FrameSpec { seconds, ..spec(on(path), overhead(0.05 / 0.6)) };
    renderer.depth_of(&spec).row(90).iter().map(|depth| spec.camera.eye.z as f32 - depth).collect()
}

#[test]
fn an_impact_has_a_rim_springs_back_or_stays_and_is_the_same_at_any_frame_rate() {
    let terrain = plain(400.0);
    let mut renderer = renderer(&gpu!(), &terrain);
    let strike = |soil| Some(Arc::new(Play::impact(DVec2::ZERO, 2.0, soil, 0.0)));
    let extremes = |heights: Vec<f32>| {
        heights.into_iter().fold([0f32; 2], |[low, high], height| [low.min(height), high.max(height)])
    };
    for path in runnable(BOUNDED_PATHS) {
        renderer.play = strike(Soil::Turf);
        let [low, high] = extremes(section(&mut renderer, path, 0.2));
        assert!(if path == Path::Tin { high - low < 0.01 } else { low < -0.75 && high > 0.22 }, "{path}: {low} {high}");
    }
    let [low, high] = extremes(section(&mut renderer, Path::Tess, 3.0));
    assert!(high - low < 0.01, "{low} {high}");

    let [slow, fast] = [1, 37].map(|frames| {
        renderer.play = strike(Soil::Mud);
        (1..=frames)
            .map(|frame| section(&mut renderer, Path::Tess, 0.504 * f64::from(frame) / f64::from(frames)))
            .fold(Vec::new(), |_, last| last)
    });
    assert!(slow == fast && extremes(slow)[0] < -0.55);
    // The tiles take the dent over, and it is neither lost nor doubled.
    let sprung = section(&mut renderer, Path::Tess, 4.0);
    let sculpts = Vec::from_iter(renderer.play.as_ref().unwrap().dent()).into();
    terrain.edit(EditList { sculpts, ..Default::default() }).unwrap();
    let kept = section(&mut renderer, Path::Tess, 4.1);
    assert!(sprung.iter().zip(&kept).all(|(a, b)| (a - b).abs() < 0.06) && (extremes(kept)[0] + 0.495).abs() < 0.04);
}

#[test]
fn roads_coats_decals_and_objects_show_where_they_lie_clear_the_plants_and_go_without_a_trace() {
    let (folder, terrain) = (tempfile::tempdir().unwrap(), plain(400.0));
    image::RgbImage::from_fn(8, 8, |x, _| if x < 4 { [230, 0, 0] } else { [0, 0, 230] }.into())
        .save(folder.path().join("flag.png"))
        .unwrap();
    let text = "roads = [{ width = 6, points = [[-100, 0], [100, 0]] }, { width = 6, points = [[0, -100], [0, 100]] }]
        decals = [{ image = 'flag.png', center = [-10, 7], size = [4, 4], rotation = 90 }]
        coats = [{ layer = 'snow', points = [[10, 8]], radius = 3 }]
        objects = [{ center = [10, -7], scale = 2 }]
        communities = [{ name = 'c', species = [{ name = 's', kind = 'rock', radius = 1.2, rules = { density = 0.4 } }] }]";
    let mut renderer = renderer_with(&gpu!(), &terrain, &content(text, folder.path(), &terrain));
    let spec = natural(Look { displacement: false, ..barren() }, 12.0, overhead(0.2));
    let (edits, picture) = (terrain.edits(), renderer.picture_of(&spec));
    let at = |x: f64, y: f64| picture.at((96.0 + 5.0 * x) as usize, (54.0 - 5.0 * y) as usize).map(i32::from);
    let is_grey = |[red, green, blue, _]: [i32; 4]| (red - green).abs() < 14 && (green - blue).abs() < 14;
    assert!(is_grey(at(-12.0, 1.5)) && is_grey(at(1.5, 8.0)) && !is_grey(at(-16.0, -8.0)), "{:?}", at(-12.0, 1.5));
    let brightest = |x: f64| (0..4).map(|row| at(x, 2.35 + 0.2 * f64::from(row))[1]).max().unwrap();
    assert!(
        brightest(-12.0) > at(-12.0, 1.5)[1] + 30 && brightest(1.0) < at(-12.0, 1.5)[1] + 15,
        "an edge line, but not on the crossing"
    );
    assert!(
        at(-10.0, 6.0)[0] > 2 * at(-10.0, 6.0)[2]
            && at(-10.0, 8.0)[2] > 2 * at(-10.0, 8.0)[0]
            && at(10.0, 8.0)[2] > 190
    );
    assert!(spec.camera.eye.z as f32 - renderer.depth().unwrap().at(148, 91) > 0.5);

    let stony =
        FrameSpec { settings: Settings { look: Look { plants: true, ..spec.settings.look }, ..spec.settings }, ..spec };
    let mut stones_on_road = || {
        renderer.depth_of(&stony).values[192 * 42..192 * 66]
            .iter()
            .filter(|&&depth| depth < spec.camera.eye.z as f32 - 0.1)
            .count()
    };
    assert_eq!(stones_on_road(), 0);
    edit(&terrain, "");
    assert!(stones_on_road() > 20);
    let bare = renderer.picture_of(&spec);
    assert!(!is_grey(bare.at(36, 46).map(i32::from)));
    terrain.swap_edits(edits);
    assert!(crate::testing::difference(&renderer.picture_of(&spec), &picture) < 0.1);

    // A decal alone, laid and taken away under plants that are there already.
    let mut stones_in_middle = |text: &str| {
        edit(&terrain, text);
        let depth = renderer.depth_of(&stony).crop([56, 34].into(), [80, 40].into());
        depth.values.iter().filter(|&&depth| depth < spec.camera.eye.z as f32 - 0.1).count()
    };
    let decal = "decals = [{ image = 'none.png', center = [0, 0], size = [9, 17], rotation = 90 }]";
    let [before, under_decal, after] = ["", decal, ""].map(&mut stones_in_middle);
    assert!(before > 20 && under_decal == 0 && after == before, "{before} {under_decal} {after}");
}

#[test]
fn objects_and_added_rock_cast_shadows_from_off_screen_which_go_when_they_do() {
    let terrain = plain(400.0);
    let bald = "communities = [{ name = 'c', species = [{ name = 's', kind = 'rock', radius = 1, rules = { density = 0 } }] }]";
    let mut renderer = renderer_with(&gpu!(), &terrain, &content(bald, "".as_ref(), &terrain));
    // The sun is in the west, and the picture ends at x = -19.
    let spec = natural(Look { plants: true, ..barren() }, 17.0, overhead(0.2));
    let mut green = |text: &str| {
        edit(&terrain, text);
        let picture = renderer.picture_of(&spec);
        (0..40).map(|x| u32::from(picture.at(x, 48)[1])).sum::<u32>()
    };
    let open = green("");
    for caster in [
        "objects = [{ center = [-34, 0], scale = 9 }]",
        "caves = [{ points = [[-34, 0, 5]], radius = 6, fill = true }]",
    ] {
        let [shaded, after] = [caster, ""].map(&mut green);
        assert!(shaded * 10 < open * 9 && after.abs_diff(open) * 100 < open, "{caster}: {open} {shaded} {after}");
    }
}

#[test]
fn every_one_of_a_thousand_holes_is_cut() {
    let terrain = plain(400.0);
    let middles =
        Vec::from_iter((0..1024).map(|index| DVec2::new((index % 32).into(), (index / 32).into()) * 10.0 - 155.0));
    let holes = middles.iter().map(|middle| format!("{{ center = [{}, {}], radius = 3.5 }},", middle.x, middle.y));
    edit(&terrain, &format!("holes = [{}]", String::from_iter(holes)));
    let eye = DVec3::Z * (terrain.height(DVec2::ZERO) + 160.0);
    let camera = Camera::looking_at(eye, eye - DVec3::Z, 90.0);
    let depth = renderer(&gpu!(), &terrain).depth_of(&FrameSpec::new(
        on(crate::testing::usual_path()),
        camera,
        [320; 2].into(),
    ));
    for middle in middles.iter().map(|middle| (middle + 160.0).as_usizevec2()) {
        assert!(
            depth.at(middle.x, middle.y).is_infinite() && depth.at(middle.x + 4, middle.y + 4).is_finite(),
            "{middle}"
        );
    }
}
