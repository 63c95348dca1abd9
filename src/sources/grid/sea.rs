//! Tells the voids that are sea from those that are gaps in the land.
//!
//! A void is all the missing samples that touch each other. Each block finds its own parts of them, and those are
//! joined across the blocks' borders, so the grid never has to be in memory.

use anyhow::Result;
use glam::{DVec2, USizeVec2};
use rayon::prelude::*;

use super::store::{BLOCK, Kind, Store};
use crate::base::Plane;
use crate::formats::{Ellipsoid, Raster, Stored, Voids};
use crate::sources::TerrainSettings;

/// A void is sea if this much of its rim lies near sea level. The rest may be cliffs, or a border with land.
const LEAST_COASTAL_SHARE: f64 = 0.25;
/// It must also reach the grid's edge, or take up this much of the grid: in a delta, every pond has a low rim.
const LEAST_INLAND_SEA: f64 = 0.01;
const VALID: u16 = u16::MAX;

/// In stored values.
#[derive(Clone, Copy)]
pub struct SeaLevel {
    pub level: f32,
    /// A coast's last sample may lie this far from it.
    tolerance: f32,
}

impl SeaLevel {
    /// Only a map of the Earth has one.
    pub fn of(raster: &Raster, settings: &TerrainSettings) -> Option<Self> {
        let place = raster.georeference.as_ref().filter(|place| place.crs.body() == Ellipsoid::EARTH)?;
        let Stored::Heights { scale, offset } = raster.stored else { return None };
        // The coarser the grid, the further inland that sample is.
        let metres = (5.0 + 0.05 * DVec2::max_element(place.spacing(raster.size))).min(100.0);
        let (level, tolerance) = ((0.0 - offset / scale) as f32, (metres / scale.abs()) as f32);
        (level.is_finite() && settings.voids == Voids::Auto).then_some(Self { level, tolerance })
    }
}

/// In samples.
#[derive(Clone, Copy, Default)]
struct Void {
    area: u64,
    rim: u64,
    coast: u64,
    reaches_edge: bool,
}

impl Void {
    fn and(self, other: Self) -> Self {
        Self {
            area: self.area + other.area,
            rim: self.rim + other.rim,
            coast: self.coast + other.coast,
            reaches_edge: self.reaches_edge || other.reaches_edge,
        }
    }

    fn is_vast(&self, grid: USizeVec2) -> bool {
        self.area as f64 >= LEAST_INLAND_SEA * grid.element_product() as f64
    }

    fn is_sea(&self, grid: USizeVec2) -> bool {
        (self.reaches_edge || self.is_vast(grid)) && self.coast as f64 >= LEAST_COASTAL_SHARE * self.rim as f64
    }
}

/// A block's parts of voids, and for each sample the number of the one that it is in.
fn label(store: &Store, corner: USizeVec2, sea: Option<SeaLevel>) -> Result<(Vec<Void>, Plane<u16>)> {
    let size = (store.size - corner).min(USizeVec2::splat(BLOCK));
    let heights = store.window((Kind::Raw, 0), corner.as_i64vec2() - 1, size + 2)?;
    let (mut voids, mut labels, mut frontier) = (Vec::new(), Plane::from_fn(size, |_, _| VALID), Vec::new());
    for seed in (0..size.y).flat_map(|y| (0..size.x).map(move |x| (x, y))) {
        if !heights.at(seed.0 + 1, seed.1 + 1).is_nan() || labels.at(seed.0, seed.1) != VALID {
            continue;
        }
        let mut void = Void::default();
        labels.values[seed.1 * size.x + seed.0] = voids.len() as u16;
        frontier.push(seed);
        while let Some((x, y)) = frontier.pop() {
            let sample = corner + USizeVec2::new(x, y);
            void.area += 1;
            void.reaches_edge |= sample.min_element() == 0 || (store.size - sample).min_element() == 1;
            // The neighbours, counted as in `heights`.
            for (x, y) in [(x, y + 1), (x + 2, y + 1), (x + 1, y), (x + 1, y + 2)] {
                let height = heights.at(x, y);
                if !height.is_nan() {
                    void.rim += 1;
                    void.coast += u64::from(sea.is_some_and(|sea| (height - sea.level).abs() <= sea.tolerance));
                } else if (1..=size.x).contains(&x) && (1..=size.y).contains(&y) && labels.at(x - 1, y - 1) == VALID {
                    labels.values[(y - 1) * size.x + x - 1] = voids.len() as u16;
                    frontier.push((x - 1, y - 1));
                }
            }
        }
        voids.push(void);
    }
    Ok((voids, labels))
}

/// What is kept of a block while the others are read.
struct Outline {
    /// The labels along its west, south, east and north sides.
    sides: [Vec<u16>; 4],
    /// The parts that may be sea or go on in another block, by rising label.
    parts: Vec<(u16, Void)>,
    /// The area of the largest of the rest.
    largest_other: u64,
}

fn outline(store: &Store, corner: USizeVec2, sea: Option<SeaLevel>) -> Result<Outline> {
    let (voids, labels) = label(store, corner, sea)?;
    let column = |x| Vec::from_iter((0..labels.size.y).map(|y| labels.at(x, y)));
    let sides = [column(0), labels.row(0).into(), column(labels.size.x - 1), labels.row(labels.size.y - 1).into()];
    let mut is_on_side = vec![false; voids.len()];
    sides.iter().flatten().filter(|&&label| label != VALID).for_each(|&label| is_on_side[usize::from(label)] = true);
    let (parts, others): (Vec<_>, Vec<_>) = (0..)
        .zip(voids)
        .partition(|(label, void): &(u16, Void)| is_on_side[usize::from(*label)] || void.is_vast(store.size));
    Ok(Outline { sides, parts, largest_other: others.iter().map(|(_, void)| void.area).max().unwrap_or(0) })
}

/// Which parts belong together: each points to another, until one points to itself.
struct Unions(Vec<usize>);

impl Unions {
    fn root(&mut self, mut part: usize) -> usize {
        while self.0[part] != part {
            self.0[part] = self.0[self.0[part]];
            part = self.0[part];
        }
        part
    }

    fn join(&mut self, one: usize, other: usize) {
        let root = self.root(one);
        self.0[root] = self.root(other);
    }
}

/// Puts the sea into `Kind::Shore`. Returns its area, and that of the largest other void.
/// `blocks` are the corners of those that have voids, row by row.
pub fn flood(store: &Store, blocks: &[USizeVec2], sea: Option<SeaLevel>) -> Result<[u64; 2]> {
    let outlines = blocks.par_iter().map(|&corner| outline(store, corner, sea)).collect::<Result<Vec<_>>>()?;
    let mut first_parts = vec![0];
    first_parts.extend(outlines.iter().scan(0, |count, outline| {
        *count += outline.parts.len();
        Some(*count)
    }));
    let part_of = |block: usize, label: u16| {
        Some(first_parts[block] + outlines[block].parts.binary_search_by_key(&label, |part| part.0).ok()?)
    };

    let mut unions = Unions((0..first_parts[blocks.len()]).collect());
    for (block, corner) in blocks.iter().enumerate() {
        for (side, step) in USizeVec2::AXES.into_iter().enumerate() {
            let next = *corner + step * BLOCK;
            let Ok(next) = blocks.binary_search_by_key(&(next.y, next.x), |corner| (corner.y, corner.x)) else {
                continue;
            };
            for (&own, &theirs) in outlines[block].sides[side + 2].iter().zip(&outlines[next].sides[side]) {
                if let Some((own, theirs)) = part_of(block, own).zip(part_of(next, theirs)) {
                    unions.join(own, theirs);
                }
            }
        }
    }
    let roots = Vec::from_iter((0..unions.0.len()).map(|part| unions.root(part)));
    let mut voids = vec![Void::default(); roots.len()];
    for (&root, (_, part)) in roots.iter().zip(outlines.iter().flat_map(|outline| &outline.parts)) {
        voids[root] = voids[root].and(*part);
    }

    let is_sea = |part: usize| voids[roots[part]].is_sea(store.size);
    blocks.par_iter().enumerate().try_for_each(|(block, &corner)| {
        let Some(sea) = sea.filter(|_| (first_parts[block]..first_parts[block + 1]).any(is_sea)) else { return Ok(()) };
        let (own, labels) = label(store, corner, None)?;
        let floods = Vec::from_iter((0..own.len() as u16).map(|label| part_of(block, label).is_some_and(is_sea)));
        let mut heights = store.window((Kind::Raw, 0), corner.as_i64vec2(), labels.size)?;
        for (height, &label) in heights.values.iter_mut().zip(&labels.values) {
            if label != VALID && floods[usize::from(label)] {
                *height = sea.level;
            }
        }
        store.put((Kind::Shore, 0), corner, &heights)
    })?;
    let (seas, gaps): (Vec<Void>, Vec<Void>) = voids.iter().partition(|void| void.is_sea(store.size));
    let largest_gap =
        gaps.iter().map(|void| void.area).chain(outlines.iter().map(|outline| outline.largest_other)).max();
    Ok([seas.iter().map(|void| void.area).sum(), largest_gap.unwrap_or(0)])
}
