//! The holes and caves' mouths that a view's shaders cut out of the ground.

use glam::{Vec2, Vec3Swizzles};

use super::solids::{Solids, covers_a_pixel};
use super::view::ActiveView;
use crate::edits::Edits;
use crate::layout::{self, CAVE_CUT};
use crate::lod::Disc;

/// No more than this many are listed without a group around them.
const FEW: usize = 6;

/// Adds them as a tree, depth first, so that a shader can pass over all that are far from its point.
fn list_in_groups(openings: &mut [layout::Opening], listed: &mut Vec<layout::Opening>) {
    if openings.len() <= FEW {
        return listed.extend_from_slice(openings);
    }
    let ends = openings.iter().flat_map(|opening| [opening.start.xy(), (opening.start + opening.step).xy()]);
    let (low, high) = ends.fold((Vec2::MAX, Vec2::MIN), |(low, high), end| (low.min(end), high.max(end)));
    let widest = openings.iter().map(|opening| opening.radius).fold(0.0, f32::max);
    let (first, start, radius) = (listed.len(), low.midpoint(high).extend(0.0), low.distance(high) / 2.0);
    listed.push(layout::Opening { start, radius, widest, ..bytemuck::Zeroable::zeroed() });

    let (axis, half) = ((high - low).max_position(), openings.len() / 2);
    openings.select_nth_unstable_by(half, |a, b| a.start[axis].total_cmp(&b.start[axis]));
    let (one, other) = openings.split_at_mut(half);
    list_in_groups(one, listed);
    list_in_groups(other, listed);
    listed[first].members = (listed.len() - first - 1) as u32;
}

#[derive(Default)]
pub struct Openings {
    pub listed: Vec<layout::Opening>,
    /// Around each, with room for the triangles that it cuts.
    pub discs: Vec<Disc>,
}

impl Openings {
    /// `edits` are those that the tiles show.
    pub fn near(view: &ActiveView, edits: &Edits, solids: &Solids) -> Self {
        if !view.plan.variant.edits {
            return Self::default();
        }
        let (eye, focal) = (view.camera.eye, view.camera.focal());
        // The ground opens over a cave only once its rock is there.
        let all = edits.openings.iter().filter(|opening| opening.is_hole()).chain(solids.cave_mouths());
        let (mut openings, mut near) = (Self::default(), Vec::new());
        for opening in all.filter(|opening| covers_a_pixel(opening.radius, opening.line.distance(eye), focal)) {
            let (from, to) = (opening.line.from.truncate(), opening.line.to.truncate());
            let radius = f64::from(CAVE_CUT + 1.5) * opening.radius + from.distance(to) / 2.0;
            openings.discs.push(Disc { centre: from.midpoint(to), radius });
            near.push(layout::Opening {
                start: (opening.line.from - eye).as_vec3(),
                radius: opening.radius as f32,
                step: (opening.line.to - opening.line.from).as_vec3(),
                daylight: opening.daylight.unwrap_or(-1.0) as f32,
                widest: opening.radius as f32,
                ..bytemuck::Zeroable::zeroed()
            });
        }
        list_in_groups(&mut near, &mut openings.listed);
        openings
    }
}
