//! Tells a double click from two single ones, also where a frame takes longer than a double click may.

use std::time::{Duration, Instant};

use glam::DVec2;

const LONGEST_GAP: Duration = Duration::from_millis(450);
const FURTHEST_PIXELS: f64 = 6.0;

#[derive(Default)]
pub struct Clicks {
    /// When the latest frame began. Events carry no time and wait for its end, so they may have happened this early.
    pub frame_start: Option<Instant>,
    first: Option<(Instant, DVec2)>,
}

impl Clicks {
    /// Takes a click that is heard `now`, and returns whether it completes a double click.
    pub fn add(&mut self, pixel: DVec2, now: Instant) -> bool {
        let earliest = self.frame_start.unwrap_or(now);
        let is_double = self.first.is_some_and(|(time, first_pixel)| {
            earliest.saturating_duration_since(time) < LONGEST_GAP && first_pixel.distance(pixel) < FURTHEST_PIXELS
        });
        self.first = (!is_double).then_some((now, pixel));
        is_double
    }
}

#[test]
fn a_slow_frame_does_not_part_a_double_click() {
    let start = Instant::now();
    let at = |ms| start + Duration::from_millis(ms);
    let is_double = |frame_start_ms, heard_ms, pixels_away| {
        let mut clicks = Clicks::default();
        assert!(!clicks.add(DVec2::ZERO, start));
        clicks.frame_start = Some(at(frame_start_ms));
        clicks.add(DVec2::X * pixels_away, at(heard_ms))
    };
    assert!(is_double(190, 200, 2.0));
    assert!(is_double(1, 900, 2.0), "the second came during a frame of 0.9 s");
    assert!(!is_double(890, 900, 2.0), "frames were quick, so it did come late");
    assert!(!is_double(190, 200, 20.0));
}
