//! The ways in which a patch is cut into triangles.

use crate::layout::{ERROR_STEP, OBLONG_STEP};

/// It decides when a patch splits, and what its edges share. The order is that of `PatchBounds::split_errors`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scheme {
    /// A grid with as many rows as columns.
    Square,
    /// A grid whose columns and rows have levels of their own.
    Oblong,
    Bisected,
}

impl Scheme {
    /// The factor by which a demand grows while a level fades in.
    pub fn error_step(self) -> f32 {
        if self == Self::Oblong { OBLONG_STEP } else { ERROR_STEP }
    }
}
