//! Temporal anti-aliasing and upscaling.

use ash::vk::ImageUsageFlags;
use glam::{DVec3, UVec2};

use crate::base::Plane;
use crate::gpu::{Image, Usage};
use crate::render::{FrameSpec, HDR, Offscreen, SRGB};
use crate::scene::{Camera, Look, Quality};
use crate::testing::{barren, content, difference, downs, gpu, natural, plain, renderer, renderer_with};

fn forest() -> Option<Offscreen> {
    let (terrain, trees) = (plain(600.0), "{ name = 'fir', kind = 'conifer', radius = 3, height = 20 }");
    let text = format!("communities = [{{ name = 'wood', species = [{trees}] }}]");
    Some(renderer_with(&crate::testing::limited_gpu(|_| ())?, &terrain, &content(&text, ".".as_ref(), &terrain)))
}

fn over_the_trees(look: Look, heading: f64) -> FrameSpec {
    let camera = Camera { eye: DVec3::Z * 70.0, heading, pitch: -0.6, roll: 0.0, fov: 45.0 };
    natural(Look { plants: true, ..look }, 15.0, camera)
}

/// As the window draws it: one frame, on top of those before.
fn next_frame(renderer: &mut Offscreen, spec: &FrameSpec) -> Plane<[u8; 4]> {
    renderer.draw_and_wait(spec).unwrap();
    renderer.picture().unwrap()
}

#[test]
fn a_slow_pan_over_a_forest_flickers_a_third_as_much_and_a_cut_leaves_no_ghost() {
    let Some(mut renderer) = forest() else { return };
    let [smoothed, plain] = [true, false].map(|antialiasing| {
        let spec = |step: i32| over_the_trees(Look { antialiasing, ..barren() }, 0.001 * f64::from(step));
        renderer.still(&spec(0)).unwrap();
        let frames = Vec::from_iter((1..12).map(|step| next_frame(&mut renderer, &spec(step))));
        // What steady motion does not explain: a frame against the mean of its two neighbours.
        let unsteady = |[before, now, after]: &[Plane<[u8; 4]>; 3]| {
            let mean = |x, y| std::array::from_fn(|channel| before.at(x, y)[channel].midpoint(after.at(x, y)[channel]));
            difference(now, &Plane::from_fn(now.size, mean))
        };
        frames[4..].array_windows().map(unsteady).sum::<f64>()
    });
    println!("flicker {smoothed:.2} against {plain:.2}");
    assert!(3.0 * smoothed < plain, "{smoothed} against {plain}");

    let (trees, bare) = (over_the_trees(barren(), 0.0), natural(barren(), 15.0, over_the_trees(barren(), 0.0).camera));
    let expected = renderer.picture_of(&bare);
    // How far the second frame of the bare ground is from its still, after each of the two.
    let [noise, ghost] = [bare, trees].map(|before| {
        renderer.still(&before).unwrap();
        next_frame(&mut renderer, &bare);
        difference(&next_frame(&mut renderer, &bare), &expected)
    });
    let whole = difference(&renderer.picture_of(&trees), &expected);
    assert!(ghost - noise < 0.1 * whole, "{ghost} of {whole}, with {noise} of noise");
}

#[test]
fn the_noise_of_live_clouds_averages_out() {
    let mut renderer = renderer(&gpu!(), &downs());
    let camera = Camera::looking_at(DVec3::Z * 80.0, DVec3::new(0.0, 900.0, 300.0), 25.0);
    let spec = natural(Look { clouds: 0.3, ..barren() }, 9.0, camera);
    renderer.still(&spec).unwrap();
    let frames = Vec::from_iter((0..14).map(|_| next_frame(&mut renderer, &spec)));
    let shimmer = frames[9..].array_windows().map(|[before, after]| difference(before, after)).sum::<f64>() / 4.0;
    let clouds = difference(&frames[13], &renderer.picture_of(&natural(Look { clouds: 0.0, ..barren() }, 9.0, camera)));
    println!("shimmer {shimmer:.2}, of {clouds:.2} that the clouds change");
    assert!(shimmer < 0.05 * clouds, "{shimmer} of {clouds}");
}

#[test]
fn without_later_frames_anti_aliasing_still_smooths_the_clouds() {
    let mut renderer = renderer(&gpu!(), &downs());
    let camera = Camera::looking_at(DVec3::Z * 80.0, DVec3::new(0.0, 900.0, 300.0), 15.0);
    let cloudy = Look { clouds: 0.3, ..barren() };
    let best = renderer.picture_of(&natural(Look { quality: Quality::High, ..cloudy }, 9.0, camera));
    // With boxes, as in a host, no frames are added up. The camera sees only the sky, and so no box.
    let [smoothed, raw] = [true, false].map(|antialiasing| {
        let mut spec = natural(Look { antialiasing, ..cloudy }, 9.0, camera);
        spec.settings.boxes = true;
        difference(&renderer.picture_of(&spec), &best)
    });
    println!("{smoothed:.2} from the best picture, against {raw:.2}");
    assert!(smoothed < 0.8 * raw, "{smoothed} against {raw}");
}

#[test]
fn a_still_has_the_same_bytes_whatever_came_before_and_the_depth_of_the_pixels_middles() {
    let mut renderer = renderer(&gpu!(), &downs());
    let camera = Camera::looking_at(DVec3::new(0.0, -900.0, 80.0), DVec3::ZERO, 60.0);
    let spec = natural(Look { clouds: 0.5, ..barren() }, 9.0, camera);
    let (picture, depth) = (renderer.picture_of(&spec), renderer.depth().unwrap());
    for _ in 0..3 {
        next_frame(&mut renderer, &FrameSpec { seconds: 40.0, ..spec });
    }
    assert!(renderer.picture_of(&spec) == picture);
    assert!(renderer.depth_of(&natural(Look { antialiasing: false, ..spec.settings.look }, 9.0, camera)) == depth);
}

#[test]
fn half_the_scale_draws_a_quarter_of_the_pixels_and_nearly_the_same_picture() {
    let Some(mut renderer) = forest() else { return };
    let full = renderer.picture_of(&over_the_trees(barren(), 0.0));
    let aliased = renderer.picture_of(&over_the_trees(Look { antialiasing: false, ..barren() }, 0.0));
    let mut renderer = renderer_with(&renderer.gpu, &renderer.terrain, &renderer.content);
    let scaled = renderer.picture_of(&over_the_trees(Look { render_scale: 0.5, ..barren() }, 0.0));
    assert_eq!(renderer.targets[0].depth.as_ref().unwrap().size().to_array(), [96, 54]);
    assert_eq!((scaled.size, renderer.depth().unwrap().size), (full.size, full.size));
    assert!(
        difference(&scaled, &full) < difference(&aliased, &full),
        "{}, {}",
        difference(&scaled, &full),
        difference(&aliased, &full)
    );
}

#[test]
fn a_frame_is_added_up_straight_into_a_part_of_a_window() {
    let (gpu, corner) = (gpu!(), UVec2::new(32, 10));
    let camera = Camera::looking_at(DVec3::new(0.0, -900.0, 80.0), DVec3::ZERO, 60.0);
    let spec = |step| natural(barren(), 9.0, Camera { heading: 0.004 * f64::from(step), ..camera });
    let (size, usage) = (spec(0).size, ImageUsageFlags::COLOR_ATTACHMENT | ImageUsageFlags::TRANSFER_SRC);
    let window = Image::new(&gpu, "window", size + 2 * corner, SRGB, usage).unwrap();
    let [mut alone, mut placed] = [(); 2].map(|()| renderer(&gpu, &downs()));
    alone.settle(&spec(0)).unwrap();
    placed.settle(&spec(0)).unwrap();
    for step in 0..4 {
        alone.draw_and_wait(&spec(step)).unwrap();
        let commands = placed.record_into(&spec(step), &window, corner).unwrap();
        assert_eq!(placed.finish(commands).unwrap().passes.last().unwrap().name, "antialiasing");
    }
    let pixels = placed.queue.run(|commands| commands.read_image::<[u8; 4]>(&window, Usage::COLOR_TARGET)).unwrap();
    let whole = Plane { size: window.size().as_usizevec2(), values: pixels.get().unwrap().to_vec() };
    let part = Plane::from_fn(size.as_usizevec2(), |x, y| whole.at(x + corner.x as usize, y + corner.y as usize));
    let off = difference(&part, &alone.picture().unwrap());
    assert!(off < 0.05, "{off}");
}

/// Stores that round toward zero would lose about a percent over so many samples.
#[test]
fn a_long_history_is_no_darker_than_a_short_one() {
    let mut renderer = Offscreen::new(&gpu!(), &downs(), &Default::default(), HDR).unwrap();
    let spec = natural(barren(), 12.0, Camera::looking_at(DVec3::Z * 80.0, DVec3::new(0.0, 900.0, 900.0), 20.0));
    let [short, long] = [3, 96].map(|samples| {
        renderer.still_with(&spec, samples).unwrap();
        renderer.picture::<[f32; 4]>().unwrap().values.iter().map(|pixel| f64::from(pixel[2])).sum::<f64>()
    });
    assert!((long / short - 1.0).abs() < 0.001, "{long} against {short}");
}
