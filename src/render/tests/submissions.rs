//! How frames reach the device's queues.

use std::io::Write;

use glam::DVec3;

use crate::gpu::{CommandCounts, Gpu};
use crate::render::{Frame, FrameReport, FrameSpec, Pace, Plan};
use crate::scene::{Camera, Look, Quality};
use crate::terrain::Terrain;
use crate::testing::{barren, difference, downs, edit, gpu, natural, renderer};

fn on_foot(terrain: &Terrain) -> FrameSpec {
    let eye = DVec3::Z * (terrain.height(glam::DVec2::ZERO) + 2.0);
    let look = Look { quality: Quality::Low, ..Default::default() };
    natural(look, 9.0, Camera::looking_at(eye, eye + DVec3::Y, Camera::DEFAULT_FOV))
}

#[test]
fn a_picture_drawn_in_bands_is_the_same_and_takes_a_submission_for_each() {
    let (gpu, terrain) = (gpu!(), downs());
    let mut adapter = gpu.adapter.clone();
    adapter.most_pixels_per_submission = 192 * 25;
    let banding = Gpu::new(gpu.instance.clone(), adapter, None).unwrap();
    let [(whole, few), (banded, many)] = [gpu, banding].map(|gpu| {
        let (mut renderer, spec) = (renderer(&gpu, &terrain), on_foot(&terrain));
        let picture = renderer.picture_of(&spec);
        let before = gpu.submissions()[0];
        renderer.draw_and_wait(&spec).unwrap();
        (picture, gpu.submissions()[0] - before)
    });
    assert!(whole.values == banded.values, "{}", difference(&whole, &banded));
    assert!(few == 1 && many >= 10, "{few} {many}");
}

/// It reads nothing back, so `tools/check-drivers` can run it on RADV without a card, which has a second family.
#[test]
fn loading_uses_every_queue_that_the_device_has() {
    let (gpu, terrain) = (gpu!(), downs());
    let mut adapter = gpu.adapter.clone();
    adapter.copies_on_compute_family = true;
    let copying = Gpu::new(gpu.instance.clone(), adapter, None).unwrap();
    for (gpu, job) in [(gpu, "placing plants"), (copying, "uploading tiles")] {
        let (mut renderer, spec) = (renderer(&gpu, &terrain), on_foot(&terrain));
        for _ in 0..12 {
            renderer.submit(&spec).unwrap();
            renderer.wait_for_workers();
        }
        renderer.queue.wait().unwrap();
        let submissions = gpu.submissions();
        writeln!(std::io::stderr(), "submissions to each of {} queues, {job}: {submissions:?}", submissions.len())
            .unwrap();
        assert!(!submissions.contains(&0));
    }
}

#[test]
fn a_loaded_frame_has_few_dispatches_and_barriers() {
    let (gpu, terrain) = (gpu!(), downs());
    let (mut renderer, mut natural) = (renderer(&gpu, &terrain), on_foot(&terrain));
    natural.settings.look.quality = Quality::Medium;
    let bare = renderer.still(&natural.ground_only()).unwrap().commands;
    assert_eq!(bare, CommandCounts { dispatches: 5, draws: 3, barriers: 9 });
    let FrameReport { commands, passes, .. } = renderer.still(&natural).unwrap();
    for name in ["requests", "clouds", "plants", "grass", "antialiasing"] {
        assert!(passes.iter().any(|pass| pass.name == name), "the frame has no {name}");
    }
    assert!(commands.barriers <= 21 && commands.dispatches <= 10, "{commands:?}");
}

#[test]
fn a_live_frame_goes_on_as_before_while_its_pipelines_are_made() {
    let (gpu, terrain) = (gpu!(), downs());
    let (mut renderer, mut spec) = (renderer(&gpu, &terrain), FrameSpec { pace: Pace::Live, ..on_foot(&terrain) });
    spec.settings.look = Look { quality: Quality::Low, ..barren() };
    renderer.still(&spec).unwrap();
    let held_up = renderer.time_making_pipelines();
    let mut comes_late = |spec: &FrameSpec, shows: fn(&Frame, &Plan) -> bool| {
        for is_made in [false, true] {
            renderer.draw_and_wait(spec).unwrap();
            let (frame, views) = renderer.current.as_ref().unwrap();
            assert_eq!(shows(frame, &views[0].plan), is_made);
            assert!(is_made || !renderer.is_settled());
            renderer.pipelines.wait_for_background().unwrap();
        }
        assert_eq!(renderer.time_making_pipelines(), held_up);
    };
    spec.settings.look.quality = Quality::Medium;
    comes_late(&spec, |frame, _| frame.settings.look.quality == Quality::Medium);
    edit(&terrain, "holes = [{ center = [0, 30], radius = 5 }]");
    comes_late(&spec, |_, plan| plan.variant.edits);
}
