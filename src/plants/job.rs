//! All that placing one plot takes, gathered on a worker thread. `glsl/placement/job.glsl` reads it.

use std::sync::{Arc, PoisonError, RwLock};

use anyhow::Result;
use glam::{DVec2, I64Vec2, USizeVec2};

use super::footprints::{Footprint, ModelSizes};
use super::habitat::Habitat;
use super::painting::{PaintedMap, Painting};
use super::{Climate, Community, Flora, Plot};
use crate::base::Region;
use crate::edits::EditList;
use crate::layout::*;
use crate::terrain::Terrain;

/// Points of the habitat around the window: for the flood from the shore, which reaches 15.
const SHORE_APRON: i32 = 18;

pub struct Job {
    pub plot: Plot,
    /// Its offsets count from the start of the two lists below.
    pub header: PlacementJob,
    pub steps: Vec<PlacementStep>,
    /// The heights, then each map that is painted here.
    pub words: Vec<u32>,
}

#[cfg(feature = "cli")]
impl Job {
    /// Lanes that its steps run, which is a little more than the points that they try.
    pub fn candidates(&self) -> usize {
        self.steps.iter().map(|step| step.across.pow(2) as usize * PATTERN_POINTS as usize).sum()
    }
}

pub struct Planner {
    pub flora: Flora,
    pub habitat: Habitat,
    altitude_per_metre: f64,
    painting: Arc<RwLock<Painting>>,
    model_sizes: ModelSizes,
}

impl Planner {
    pub fn new(
        terrain: &Terrain,
        communities: &[Community],
        climate: Climate,
        painting: Arc<RwLock<Painting>>,
        model_sizes: ModelSizes,
    ) -> Self {
        Self {
            flora: Flora::new(&climate.in_season(communities), terrain.settings.seed),
            habitat: Habitat::new(terrain),
            altitude_per_metre: climate.altitude_per_metre(terrain),
            painting,
            model_sizes,
        }
    }

    /// Takes out those that stand in the way of roads, holes, caves, objects and decals.
    pub fn clear(&self, plot: Plot, plants: &mut Vec<Plant>) {
        let (edits, region) = (self.habitat.terrain.edits(), self.flora.region(plot));
        let (is_in_the_way, footprints) =
            (edits.clearing(region), Footprint::near(region, &edits.list, &self.model_sizes));
        plants.retain(|plant| {
            let foot = (region.low + plant.offset()).extend(plant.height.into());
            let radius = f64::from(plant.radius()) / f64::from(RADIUS_UNITS);
            !is_in_the_way(foot, radius) && !footprints.iter().any(|footprint| footprint.clears(foot, radius))
        });
    }

    /// Where the objects and decals of two lists clear different plants.
    pub fn changed_footprints(&self, old: &EditList, new: &EditList) -> Vec<Region> {
        Footprint::changes(old, new, &self.model_sizes)
    }

    pub fn plan(&self, plot: Plot, water_level: f32) -> Result<Job> {
        let (flora, terrain, unit_shift) = (&self.flora, &self.habitat.terrain, PLANT_UNITS.ilog2());
        let tier = &flora.tiers[plot.tier];
        let (community, margins, span) =
            (&flora.communities[tier.community], flora.margins(tier), PLANT_UNITS << tier.shift);
        // The window is the plot and its margin, out to whole cells of every grid that it uses.
        let inset = (margins[0] as u32).next_multiple_of(8 * PLANT_UNITS as u32) as i32;
        let (corner, side) = (plot.index * i64::from(span) - i64::from(inset), span + 2 * inset);

        let community_rules = flora.species.len() + tier.community;
        let by_shore = (tier.largest..tier.own.end)
            .chain([community_rules])
            .any(|index| flora.rules[index].used >> BY_WATER_DISTANCE & 1 == 1);
        let (ground_shift, apron) = (self.habitat.shift + unit_shift, if by_shore { SHORE_APRON } else { 0 });
        let ground_side = (side >> ground_shift) + 1 + 2 * apron;
        let heights = self.habitat.window((corner >> ground_shift) - i64::from(apron), ground_side as usize).values;
        terrain.check()?;
        let wet = heights.iter().filter(|&&height| height < water_level).count();

        let mut words = Vec::from_iter(heights.iter().map(|height| height.to_bits()));
        let painting = self.painting.read().unwrap_or_else(PoisonError::into_inner);
        let paint_side = (side >> PAINT_SHIFT) + 2;
        let mut add_map = |map: Option<&PaintedMap>| {
            let Some(map) = map.filter(|map| map.touches(flora.region(plot).grown(f64::from(inset / PLANT_UNITS))))
            else {
                return 0;
            };
            let (first, texels) =
                (words.len() as u32, map.window((corner >> PAINT_SHIFT) - 1, USizeVec2::splat(paint_side as usize)));
            words.extend(texels.values.as_flattened().as_chunks().0.iter().map(|&pair| u32::from_le_bytes(pair)));
            first
        };
        let placement_map = add_map(painting.map(&community.name, None));
        let steps = (tier.largest..).zip(&community.species).zip(margins).map(|((index, species), margin)| {
            let Species { pitch, jitter, .. } = flora.species[index];
            let [first, last] = [inset - margin - jitter, inset + span + margin + jitter]
                .map(|offset| (corner + i64::from(offset)).div_euclid(I64Vec2::splat(pitch.into())));
            PlacementStep {
                first_tile: first.as_uvec2(),
                offset: (first * i64::from(pitch) - corner).as_ivec2(),
                across: (last - first).max_element() as i32 + 1,
                margin,
                species: index as u32,
                clean_map: add_map(painting.map(&community.name, Some(&species.name))),
            }
        });
        let steps = Vec::from_iter(steps);

        let edge = |sign: f64| {
            let metres =
                terrain.region().map_or(DVec2::INFINITY * sign, |all| if sign < 0.0 { all.low } else { all.high });
            let units = (metres * f64::from(PLANT_UNITS)).trunc() - corner.as_dvec2();
            units.clamp(DVec2::NEG_ONE, DVec2::splat(side.into())).as_ivec2()
        };
        // Half the largest radius, so that two steps of the flood reach whatever a candidate could touch.
        let field_texel = (side as u32)
            .div_ceil(FIELD_SIDE)
            .max(flora.species[tier.largest].radius / (2 * RADIUS_UNITS / PLANT_UNITS) as u32);
        let (field_shift, [low, _]) = (field_texel.next_power_of_two().ilog2(), terrain.usual_range());
        let header = PlacementJob {
            noise_corner: (corner / (PLANT_UNITS / NOISE_POINTS as i32) as i64).as_uvec2(),
            ground_low: edge(-1.0),
            ground_high: edge(1.0),
            inset,
            span,
            ground_shift: ground_shift as i32,
            ground_side,
            apron,
            has_shore: (by_shore && wet > 0 && wet < heights.len()).into(),
            field_shift: field_shift as i32,
            field_side: (side as u32).div_ceil(1 << field_shift) as i32,
            paint_side,
            placement_map,
            community_rules: community_rules as u32,
            first_word: 0,
            first_step: 0,
            steps: steps.len() as u32,
            largest: tier.largest as u32,
            first_kept: tier.own.start as u32,
            water_level,
            lowland: low as f32,
            altitude_per_metre: self.altitude_per_metre as f32,
            padding: 0,
        };
        Ok(Job { plot, header, steps, words })
    }
}
