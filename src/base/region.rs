//! A rectangle on the map.

use glam::{DVec2, I64Vec2, USizeVec2};
use serde::{Deserialize, Serialize};

/// The furthest that anything may lie from the origin: metres, on any axis.
pub const REACH: f64 = 1e10;

/// In metres. A file gives it as `[X0, Y0, X1, Y1]`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "[f64; 4]", into = "[f64; 4]")]
pub struct Region {
    pub low: DVec2,
    pub high: DVec2,
}

impl Region {
    pub fn around(middle: DVec2, reach: f64) -> Self {
        Self { low: middle - reach, high: middle + reach }
    }

    #[inline]
    pub fn holds(&self, point: DVec2) -> bool {
        self.low.cmple(point).all() && point.cmple(self.high).all()
    }

    /// Those that it touches, of a grid with this many to a metre.
    pub fn squares(self, per_metre: f64) -> impl Iterator<Item = I64Vec2> {
        let [low, high] = [self.low, self.high].map(|corner| (corner * per_metre).floor().as_i64vec2());
        (low.y..=high.y).flat_map(move |y| (low.x..=high.x).map(move |x| I64Vec2::new(x, y)))
    }

    /// Those that it holds of `count` points, which lie `step` apart from `first`.
    pub fn points(self, first: DVec2, step: DVec2, count: USizeVec2) -> impl Iterator<Item = USizeVec2> {
        let start = ((self.low - first) / step).ceil().as_usizevec2();
        let end = (((self.high - first) / step).floor() + 1.0).as_usizevec2().min(count);
        (start.y..end.y).flat_map(move |y| (start.x..end.x).map(move |x| USizeVec2::new(x, y)))
    }

    pub fn size(&self) -> DVec2 {
        self.high - self.low
    }

    pub fn middle(&self) -> DVec2 {
        (self.low + self.high) / 2.0
    }

    /// About the origin.
    pub fn scaled(&self, by: DVec2) -> Self {
        Self { low: self.low * by, high: self.high * by }
    }

    /// How far outside it a point lies, along the axis where that is furthest. Negative within it.
    pub fn beyond(&self, point: DVec2) -> f64 {
        (self.low - point).max(point - self.high).max_element()
    }

    pub fn touches(&self, other: Self) -> bool {
        self.low.cmple(other.high).all() && other.low.cmple(self.high).all()
    }

    pub fn and(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    pub fn grown(&self, by: f64) -> Self {
        Self { low: self.low - by, high: self.high + by }
    }
}

impl TryFrom<[f64; 4]> for Region {
    type Error = &'static str;

    fn try_from(numbers @ [x0, y0, x1, y1]: [f64; 4]) -> Result<Self, Self::Error> {
        let region = Self { low: DVec2::new(x0.min(x1), y0.min(y1)), high: DVec2::new(x0.max(x1), y0.max(y1)) };
        let sound = numbers.iter().all(|number| number.abs() <= REACH) && region.size().min_element() > 0.0;
        sound.then_some(region).ok_or("a region needs a width and a height, within 1e10 m of the origin")
    }
}

impl From<Region> for [f64; 4] {
    fn from(Region { low, high }: Region) -> Self {
        [low.x, low.y, high.x, high.y]
    }
}
