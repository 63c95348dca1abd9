use glam::{DVec2, DVec3, Vec3Swizzles};

use super::*;
use crate::scene::Site;
use crate::terrain::Resample;
use crate::testing::{cliffs_and_spikes, flow, grid};

fn keyframes(text: &str) -> Result<Keyframes> {
    Keyframes::parse(text, &flow(), Fall::NONE)
}

fn parse(text: &str) -> Result<Vec<Camera>> {
    Ok(Flight::through("", &keyframes(text)?).cameras)
}

#[test]
fn built_in_flights_stay_over_and_above_any_ground() {
    let tiny = grid([2, 2], [0.01; 2], Resample::Cubic, |column, _| column as f32 * 0.002);
    let strip = grid([900, 3], [5.0; 2], Resample::Bilinear, |column, _| (column % 90) as f32 - 400.0);
    for terrain in [flow(), cliffs_and_spikes(Resample::Cubic), tiny, strip] {
        let site = Site::find(&terrain, DVec2::ZERO);
        for name in BUILT_IN {
            let cameras = Flight::built_in(name, &terrain, &site, 60.0).unwrap().cameras;
            assert_ne!(cameras[0], cameras[1]);
            for Camera { eye, .. } in cameras {
                assert!(
                    eye.z > terrain.height(eye.xy())
                        && terrain.half_extent().is_none_or(|half| eye.xy().abs().cmple(half).all()),
                    "{name}"
                );
            }
        }
    }
}

#[test]
fn a_recording_at_any_rate_replays_at_the_fixed_step_turning_the_short_way() {
    let flown = |time: f64| Camera {
        eye: DVec3::new(30.0 * time, -1e7, 5.0),
        heading: 3.0 + time,
        pitch: -0.2,
        roll: 0.0,
        fov: 40.0,
    };
    let mut recording = Recording::default();
    (0..=7).for_each(|frame| assert!(recording.add(flown(f64::from(frame) / 7.0), 1.0 / 7.0)));
    let text = recording.to_toml();
    let cameras = parse(&text).unwrap();
    assert_eq!(cameras.len(), 61);
    for (step, camera) in cameras.iter().enumerate() {
        assert!(camera.target().distance(flown(step as f64 / 60.0).target()) < 0.1, "step {step}");
    }
    assert_eq!(parse(&format!("\u{feff}{}\r\n\r\n", text.replace('\n', "\r\n"))).unwrap(), cameras);
}

#[test]
fn mistakes_are_named_with_their_line() {
    let file = |second: &str| {
        format!("version = 1\nkeys = [\n{{ time = 1, eye = [0, 0, 9], target = [0, 1, 9] }},\n{{ {second} }}]")
    };
    let newer = |second: &str| file(second).replace("version = 1", "version = 2");
    for (text, cause) in [
        (file("time = 1, eye = [0, 0, 9], target = [1, 1, 1]"), "line 4: time must rise"),
        (file("time = 9e9, eye = [0, 0, 9], target = [1, 1, 1]"), "line 4: time must be from"),
        (file("time = 2, eye = [0, nan, 9], target = [1, 1, 1]"), "line 4: eye and target must"),
        (file("time = 2, eye = [0, 0, 9], taget = [1, 1, 1]"), "taget"),
        ("version = 3\nspline = 1".into(), "version 3"),
        (
            file("time = 2, eye = [0, 0, 9], heading = 0, roll = 5"),
            "line 4: `roll`, `hour` and `ease` need `version = 2`",
        ),
        ("version = 1\ncurve = 'smooth'\nkeys = []".into(), "`curve` needs `version = 2`"),
        (newer("time = 2, eye = [0, 0, 9], heading = 0, hour = 25"), "line 4: hour is 25"),
        (newer("time = 2, eye = [0, 0, 9], heading = 0, roll = nan"), "line 4: roll is NaN"),
        (newer("time = 2, eye = [0, 0, 9], heading = 0, ease = 'slow'"), "`none`, `in`, `out`, `both`"),
        (newer("time = 1.0000000001, eye = [0, 0, 9], heading = 0"), "line 4: the keys of a smooth curve"),
        ("version = 1\nkeys = []".into(), "no keys"),
    ] {
        let message = parse(&text).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}
