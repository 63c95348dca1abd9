//! A two-dimensional array.

use glam::{U16Vec4, USizeVec2};
use rayon::prelude::*;

#[derive(Clone, Debug, PartialEq)]
pub struct Plane<T> {
    pub size: USizeVec2,
    /// Row by row.
    pub values: Vec<T>,
}

impl<T: Copy + Send + Sync> Plane<T> {
    pub fn from_fn(size: USizeVec2, value: impl Fn(usize, usize) -> T) -> Self {
        let mut values = Vec::with_capacity(size.element_product());
        for y in 0..size.y {
            values.extend((0..size.x).map(|x| value(x, y)));
        }
        Self { size, values }
    }

    /// [`Self::from_fn`] on all cores.
    pub fn from_fn_parallel(size: USizeVec2, value: impl Fn(usize, usize) -> T + Sync) -> Self
    where
        T: Default,
    {
        let mut values = vec![T::default(); size.element_product()];
        values.par_chunks_mut(size.x).enumerate().for_each(|(y, row)| {
            row.iter_mut().enumerate().for_each(|(x, slot)| *slot = value(x, y));
        });
        Self { size, values }
    }

    pub fn at(&self, x: usize, y: usize) -> T {
        self.values[y * self.size.x + x]
    }

    pub fn row(&self, y: usize) -> &[T] {
        &self.values[y * self.size.x..][..self.size.x]
    }

    /// Beyond an edge, the edge's value.
    pub fn clamped(&self, x: i64, y: i64) -> T {
        self.at(x.clamp(0, self.size.x as i64 - 1) as usize, y.clamp(0, self.size.y as i64 - 1) as usize)
    }

    /// Itself and its halvings, down to a side of one. Its sides are powers of two.
    pub fn mips(self, mean: impl Fn([T; 4]) -> T) -> Vec<Self> {
        let halve = |mip: &Self| {
            let four =
                |x: usize, y: usize| [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(dx, dy)| mip.at(2 * x + dx, 2 * y + dy));
            (mip.size.min_element() > 1).then(|| Self::from_fn(mip.size / 2, |x, y| mean(four(x, y))))
        };
        std::iter::successors(Some(self), halve).collect()
    }

    pub fn paste(&mut self, corner: USizeVec2, part: &Self) {
        for y in 0..part.size.y {
            self.values[(corner.y + y) * self.size.x + corner.x..][..part.size.x].copy_from_slice(part.row(y));
        }
    }

    pub fn crop(&self, corner: USizeVec2, size: USizeVec2) -> Self {
        Self::from_fn(size, |x, y| self.at(corner.x + x, corner.y + y))
    }
}

impl Plane<[u8; 4]> {
    pub fn byte_mips(self) -> Vec<Self> {
        self.mips(|four| {
            ((four.iter().map(|&texel| U16Vec4::from(texel.map(u16::from))).sum::<U16Vec4>() + 2) / 4)
                .as_u8vec4()
                .into()
        })
    }
}
