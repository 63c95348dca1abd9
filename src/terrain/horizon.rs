//! Occlusion culling by a horizon that rises as the ground is swept from near to far.
//!
//! Everything under a patch's lowest point is solid, and a ray from above the ground that gets there
//! has hit something on the way. It keeps nothing between frames, so a camera cut cannot fool it.

use glam::{Vec2, Vec3Swizzles};

use super::lod::Bounds;
use crate::layout::{LodView, NEAR};

const COLUMNS: usize = 512;
/// The horizon spans at most this tangent to either side. Wider views look down, where little hides.
const WIDEST: f32 = 4.0;

/// A box in the terms of rays: along one, both its column and height over depth stay the same. Depth
/// runs along the heading.
#[derive(Clone, Copy)]
struct Outline {
    near: f32,
    far: f32,
    left: f32,
    right: f32,
    /// The steepest ray that can touch it, and the steepest that is sure to pass under it.
    top: f32,
    bottom: f32,
}

/// Kept from frame to frame for its allocations only.
#[derive(Default)]
pub struct Horizon {
    outlines: Vec<Outline>,
    by_near: Vec<u64>,
    by_far: Vec<u64>,
}

/// Sorts as the positive float does, and carries an index.
fn sort_key(distance: f32, index: usize) -> u64 {
    u64::from(distance.to_bits()) << 32 | index as u64
}

impl Horizon {
    /// Drops the items that others hide, and counts them. Each has a box, which may be all ground or not.
    pub fn retain_visible<T>(
        &mut self,
        view: &LodView,
        items: &mut Vec<T>,
        describe: impl Fn(&T) -> (Bounds, bool),
    ) -> usize {
        let (count, mut hidden) = (items.len(), vec![false; items.len()]);
        let boxes = items
            .iter()
            .map(describe)
            .enumerate()
            .filter_map(|(index, (bounds, solid))| solid.then_some((index, bounds)));
        self.cull(view, boxes, |index| hidden[index] = true);
        let mut hidden = hidden.into_iter();
        items.retain(|_| hidden.next() == Some(false));
        count - items.len()
    }

    /// Calls `hide` with the index of each box that nearer ones hide. The eye must be over the ground,
    /// and all of each box's footprint must be ground.
    pub fn cull(&mut self, view: &LodView, boxes: impl Iterator<Item = (usize, Bounds)>, mut hide: impl FnMut(usize)) {
        self.outlines.clear();
        self.by_near.clear();
        self.by_far.clear();
        let half_width = view.widest_bearing.min(WIDEST);
        for (index, Bounds { centre, half_size }) in boxes {
            let corners = [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]]
                .map(|signs| centre.xy() + half_size.xy() * Vec2::from(signs));
            let depths = glam::Vec4::from(corners.map(|corner| corner.dot(view.heading)));
            let (near, far) = (depths.min_element(), depths.max_element());
            if near <= NEAR {
                continue;
            }
            let columns = (glam::Vec4::from(corners.map(|corner| corner.perp_dot(view.heading))) / depths / half_width
                + 1.0)
                * (COLUMNS as f32 / 2.0);
            let (high, low) = (centre.z + half_size.z, centre.z - half_size.z);
            let (left, right) = (columns.min_element(), columns.max_element());
            if view.widest_bearing <= WIDEST || left >= 0.0 && right < COLUMNS as f32 {
                self.by_near.push(sort_key(near, index));
            }
            self.by_far.push(sort_key(far, index));
            let outline = Outline {
                near,
                far,
                left,
                right,
                top: (high / near).max(high / far),
                bottom: (low / near).min(low / far),
            };
            self.outlines.resize(index + 1, outline);
        }
        self.by_near.sort_unstable();
        self.by_far.sort_unstable();

        let mut horizon = [f32::MIN; COLUMNS];
        let columns = |left: f32, right: f32| (left as usize).min(COLUMNS)..(right.max(left) as usize).min(COLUMNS);
        let mut occluders = self.by_far.iter().map(|&key| self.outlines[key as u32 as usize]).peekable();
        for index in self.by_near.iter().map(|&key| key as u32 as usize) {
            let outline = self.outlines[index];
            // An occluder counts for the columns that it fills, and a hidden box for all that it touches.
            while let Some(occluder) = occluders.next_if(|occluder| occluder.far <= outline.near) {
                horizon[columns(occluder.left + 1.0, occluder.right)]
                    .iter_mut()
                    .for_each(|height| *height = height.max(occluder.bottom));
            }
            let touched = &horizon[columns(outline.left, outline.right + 1.0)];
            if !touched.is_empty() && touched.iter().all(|&height| outline.top < height) {
                hide(index);
            }
        }
    }
}
