//! A flight as it is flown in the window.

use super::{Curve, Ease, FRAME_RATE, FlightKey, Keyframes};
use crate::scene::Camera;

#[derive(Default)]
pub struct Recording {
    keys: Vec<FlightKey>,
    seconds: f64,
}

impl Recording {
    /// Returns false once the flight is as long as a file may be.
    pub fn add(&mut self, camera: Camera, seconds: f64) -> bool {
        self.seconds += if self.keys.is_empty() { 0.0 } else { seconds };
        let is_due = self.keys.last().is_none_or(|last| self.seconds - last.time >= 1.5 / FRAME_RATE);
        if is_due && self.seconds <= Keyframes::MAX_SECONDS {
            // More digits would only fill the file.
            let time = (self.seconds * 1e4).round() / 1e4;
            self.keys.push(FlightKey { time, camera, hour: None, ease: Ease::None });
        }
        self.seconds < Keyframes::MAX_SECONDS
    }

    pub fn to_toml(&self) -> String {
        Keyframes { keys: self.keys.clone(), curve: Curve::Straight }.to_toml()
    }
}
