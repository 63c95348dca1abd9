//! How plants and grass are drawn.

use glam::{DVec2, DVec3};

use crate::plants::painting::{Dab, MapName};
use crate::render::FrameSpec;
use crate::render::plants::draw::{CRAMPED_LISTS, Cramped};
use crate::scene::{Camera, Grass, History, Look};
use crate::testing::{barren, content, difference, gpu, natural, overhead, plain, renderer, renderer_with};

const WOOD: &str = "[[communities]]
name = 'wood'
rules = { density = 0 }
species = [{ name = 'fir', kind = 'conifer', radius = 4, height = 25 }]";

fn planted() -> Look {
    Look { plants: true, ..barren() }
}

fn dab(middle: DVec2, radius: f64) -> (MapName, Dab) {
    (
        MapName { community: "wood".into(), species: None },
        Dab { middle, radius, strength: 1.0, falloff: 0.5, value: Some(1.0) },
    )
}

#[test]
fn a_painted_wood_comes_up_in_a_few_frames_casts_shadows_and_goes_with_undo() {
    let terrain = plain(2000.0);
    let content = content(WOOD, "".as_ref(), &terrain);
    let (mut renderer, spec) = (renderer_with(&gpu!(), &terrain, &content), natural(planted(), 16.0, overhead(1.5)));
    let (before, mut history, (name, dab)) =
        (renderer.picture_of(&spec), History::default(), dab(DVec2::new(-40.0, 40.0), 24.0));
    history.dab(&mut content.painting_mut(), &name, dab).unwrap();
    renderer.repaint("wood", dab.region());
    let steps = renderer.settle(&spec).unwrap();
    let placed: usize = steps.iter().map(|step| step.plants.plots_placed).sum();
    assert!(steps.len() <= 5 && placed == 1, "{placed} plots in {} steps", steps.len());

    let (depth, after) = (renderer.depth_of(&spec), renderer.picture_of(&spec));
    let tallest = spec.camera.eye.z as f32 - depth.values.iter().copied().fold(f32::MAX, f32::min);
    assert!((12.0..27.0).contains(&tallest), "{tallest}");
    // East of the wood, on open ground.
    let green = |picture: &crate::base::Plane<[u8; 4]>| (90..100).map(|x| u32::from(picture.at(x, 20)[1])).sum::<u32>();
    assert!(green(&after) * 10 < green(&before) * 9, "{} {}", green(&after), green(&before));

    for (community, region) in history.step(&mut content.painting_mut(), &terrain, true).unwrap() {
        renderer.repaint(&community, region);
    }
    assert!(renderer.picture_of(&spec) == before);
}

#[test]
fn shadow_maps_are_drawn_again_in_slices_and_none_is_seen_half_drawn() {
    let terrain = plain(2000.0);
    let content = content(WOOD, "".as_ref(), &terrain);
    let (name, dab) = dab(DVec2::new(-40.0, 40.0), 40.0);
    History::default().dab(&mut content.painting_mut(), &name, dab).unwrap();
    let mut renderer = renderer_with(&gpu!(), &terrain, &content);
    let [morning, evening] =
        [8.0, 16.0].map(|time| natural(Look { antialiasing: false, ..planted() }, time, overhead(1.5)));
    let still = renderer.picture_of(&evening);
    renderer.picture_of(&morning);

    let (mut pictures, mut slices) = (Vec::new(), [0; 3]);
    loop {
        let drawn = renderer.draw_and_wait(&evening).unwrap().plants.shadow_slices;
        assert!(drawn.iter().sum::<u32>() <= 8 && pictures.len() < 100, "{drawn:?}");
        if drawn == [0; 3] && pictures.len() > 3 {
            break;
        }
        slices = [0, 1, 2].map(|index| slices[index] + drawn[index]);
        pictures.push((renderer.picture().unwrap(), slices.map(|count| count / 16)));
    }
    assert_eq!(slices[1..], [16; 2]);
    for pair in pictures.windows(2).filter(|pair| pair[0].1 == pair[1].1) {
        assert!(pair[0].0 == pair[1].0, "the picture changed while no map was finished");
    }
    let [first, last] = [0, pictures.len() - 1].map(|frame| difference(&pictures[frame].0, &still));
    assert!(first > 0.5 && last < 0.02, "{first} at first, and {last} at last");
}

#[test]
fn trees_go_from_meshes_to_impostors_to_a_tint_and_sway() {
    let terrain = plain(8000.0);
    let content = content(WOOD, "".as_ref(), &terrain);
    let (name, dab) = dab(DVec2::ZERO, 25.0);
    History::default().dab(&mut content.painting_mut(), &name, dab).unwrap();
    let mut renderer = renderer_with(&gpu!(), &terrain, &content);
    let from = |metres: f64| {
        natural(planted(), 12.0, Camera::looking_at(DVec3::new(0.0, -metres, 0.3 * metres), DVec3::Z * 8.0, 30.0))
    };
    let [near, middle, far] = [35.0, 300.0, 3000.0].map(|metres| renderer.still(&from(metres)).unwrap().plants);
    assert!(
        near.meshes > 0 && middle.meshes == 0 && middle.impostors > 5 && far.meshes + far.impostors == 0,
        "{near:?} {middle:?} {far:?}"
    );
    let [now, later] = [0.0, 1.0].map(|seconds| renderer.depth_of(&FrameSpec { seconds, ..from(35.0) }));
    assert!(now.values.iter().zip(&later.values).filter(|(a, b)| a != b).count() > 1000);
}

#[test]
fn grass_from_the_mesh_shader_and_from_instances_is_the_same_grass() {
    let mut renderer = renderer(&gpu!(), &plain(400.0));
    let camera = Camera::looking_at(DVec3::Z * 0.8, DVec3::Y * 2.0, 60.0);
    let [none, mesh, instanced] = [Grass::None, Grass::Mesh, Grass::Instanced]
        .map(|grass| renderer.picture_of(&natural(Look { grass, ..barren() }, 12.0, camera)));
    let (added, apart) = (difference(&none, &mesh), difference(&mesh, &instanced));
    assert!(added > 2.0 && apart < 0.1, "{added} {apart}");
}

#[test]
fn full_lists_keep_the_largest_plants_in_whatever_order_they_come() {
    let terrain = plain(2000.0);
    let content = content(WOOD, "".as_ref(), &terrain);
    let (name, dab) = dab(DVec2::ZERO, 60.0);
    History::default().dab(&mut content.painting_mut(), &name, dab).unwrap();
    let mut renderer = renderer_with(&gpu!(), &terrain, &content);
    let camera = Camera::looking_at(DVec3::new(0.0, -90.0, 30.0), DVec3::Z * 10.0, 12.0);
    let spec = natural(Look { antialiasing: false, ..planted() }, 12.0, camera);
    let wanted = renderer.still(&spec).unwrap().plants.meshes;
    let room = wanted as u32 / 5;
    let [forward, backward] = [false, true].map(|backward| {
        CRAMPED_LISTS.set(Some(Cramped { room, backward }));
        let meshes = renderer.still(&spec).unwrap().plants.meshes;
        assert!((1..=2 * room as usize).contains(&meshes), "{meshes} of {wanted}");
        renderer.depth().unwrap()
    });
    assert!(forward == backward);
}
