//! Spreads the filling of a cache over frames, so that none takes much longer than the rest.

/// Of the time that a frame takes without filling.
const SHARE: f64 = 0.12;

/// Learns from the GPU's own timestamps.
#[derive(Default)]
pub struct Budget {
    frame_ms: f64,
    item_ms: f64,
}

impl Budget {
    /// A frame that took `frame_ms` besides the `filling_ms` that it spent on `items`.
    pub fn learn(&mut self, frame_ms: f64, filling_ms: f64, items: usize) {
        // Quick to fall and slow to rise, since a hiccup only ever makes a time longer.
        let follow = |mean: f64, new: f64| {
            if mean == 0.0 { new } else { mean + (new - mean) * if new < mean { 0.3 } else { 0.05 } }
        };
        if frame_ms > 0.0 {
            self.frame_ms = follow(self.frame_ms, frame_ms);
        }
        if items > 0 {
            self.item_ms = follow(self.item_ms, filling_ms / items as f64);
        }
    }

    /// Never none, and all of `most` until it has learnt.
    pub fn items(&self, most: usize) -> usize {
        if self.frame_ms * self.item_ms == 0.0 {
            most
        } else {
            ((SHARE * self.frame_ms / self.item_ms) as usize).clamp(1, most)
        }
    }
}

#[test]
fn filling_gets_its_share_of_a_frame_whatever_the_device() {
    for (frame_ms, item_ms, items) in [(0.5, 0.01, 6), (60.0, 2.0, 3), (1.0, 5.0, 1), (30.0, 0.01, 16), (0.0, 0.0, 16)]
    {
        let mut budget = Budget::default();
        (0..9).for_each(|_| budget.learn(frame_ms * 1.01, 2.0 * item_ms, 2));
        assert_eq!(budget.items(16), items);
    }
}
