//! Plants: keeps the plots in range of any view placed, and lists for each view those to draw and to cast shadows from.

mod cascades;
pub(super) mod draw;
mod library;
mod placer;
mod plots;
mod range;
#[cfg(feature = "cli")]
mod scatter;
mod shadows;

use std::collections::VecDeque;
use std::sync::Arc;

use anyhow::Result;
use glam::Vec3Swizzles;

use self::cascades::Cascade;
use self::library::Library;
use self::placer::{MOST_JOBS, Placer};
use self::plots::{POOL_PLANTS, Plots};
use self::range::{Found, Ranges, Search};
#[cfg(feature = "cli")]
pub use self::scatter::scatter;
use self::shadows::{Casting, Changes, ShadowMaps};
use super::budget::Budget;
use super::frame::Context;
use super::loader::Loader;
use super::view::{ActiveView, PerView};
use super::{Frame, FrameReport, Pace, Pass};
use crate::base::Region;
use crate::edits::EditList;
use crate::gpu::{Buffer, Commands, Memory, Usage};
use crate::layout::*;
use crate::lod::Bounds;
use crate::plants::{Climate, Job, Planner, Plot, Tier};
use crate::scene::OpenContent;
use crate::terrain::Terrain;

/// Plots in one view, or in one shadow map.
const MOST_LISTED: usize = 1 << 15;
/// Plants that come into view late grow over this many seconds, and do not pop.
const GROWING_SECONDS: f64 = 0.5;
/// What a frame adds to their age while the caller's clock stands still or runs back.
const PAUSED_FRAME_SECONDS: f64 = 1.0 / 60.0;
/// As for a picture no taller than this, since their number grows with its square.
const MOST_ROWS: f64 = 1440.0;

pub struct Plants {
    climate: Climate,
    /// Its objects and decals are those that the plots have made room for.
    cleared_for: EditList,
    placer: Placer,
    planner: Arc<Planner>,
    library: Library,
    loader: Loader<Plot, Job>,
    waiting: VecDeque<Job>,
    budget: Budget,
    /// For slices of each cascade's shadow map.
    shadow_budgets: [Budget; CASCADES as usize],
    ranges: Ranges,
    plots: Plots,
    water_level: f32,
    /// The seconds by which plants grow, which only ever increase; and the caller's, in the last frame.
    clock: f64,
    last_seconds: f64,
    /// The revision of the caves and objects, which cast into the shadow maps too.
    solids: Option<u64>,
    /// Every placed plant.
    pool: Buffer,
    /// Each view in turn culls its plants into these lists, and counts them in these arguments.
    visible: Buffer,
    draws: Buffer,
    views: PerView<ViewPlants>,
    settled: bool,
}

#[derive(Default)]
struct ViewPlants {
    /// This frame's, near to far.
    in_view: Vec<PlotDraw>,
    shadow_maps: Option<ShadowMaps>,
}

/// A plot in range that has plants.
struct Grown {
    draw: PlotDraw,
    bounds: Bounds,
    near_view: bool,
}

/// A plot in range that is to be placed. Its fields are in the order of urgency, least first.
struct Missing {
    off_screen: bool,
    /// What is being painted comes before what has only come into range.
    is_new: bool,
    /// In millionths of its range.
    distance: u32,
    plot: Plot,
}

/// The focal length by which a view's plants are sized.
fn plant_focal(view: &ActiveView) -> f32 {
    (view.picture_focal() * (MOST_ROWS / f64::from(view.given.area.size.y)).min(1.0)) as f32
}

impl Plants {
    /// The content has at least one species.
    pub fn new(commands: &Commands, terrain: &Terrain, content: &Arc<OpenContent>, climate: Climate) -> Result<Self> {
        let (gpu, planner) = (&commands.gpu, content.planner(terrain, climate));
        let library = Library::new(commands, &planner.flora, content)?;
        let most_visible = library.impostor_list() * MESHES_PER_LIST + MOST_IMPOSTORS;
        Ok(Self {
            climate,
            cleared_for: terrain.edits().list.clone(),
            placer: Placer::new(gpu, &planner.flora)?,
            planner: planner.into(),
            loader: Loader::default(),
            waiting: VecDeque::new(),
            budget: Budget::default(),
            shadow_budgets: Default::default(),
            ranges: Ranges::default(),
            plots: Plots::default(),
            water_level: 0.0,
            clock: 0.0,
            last_seconds: 0.0,
            solids: None,
            pool: Buffer::new::<Plant>(gpu, "plants", POOL_PLANTS as usize, Memory::GpuOnly)?,
            visible: Buffer::new::<VisiblePlant>(gpu, "plants in view", most_visible as usize, Memory::GpuOnly)?,
            draws: Buffer::new::<DrawArguments>(gpu, "plant draws", library.empty_draws.len(), Memory::GpuOnly)?,
            library,
            views: PerView::default(),
            settled: false,
        })
    }

    pub fn suit(&self, climate: Climate) -> bool {
        Climate { snow_line: self.climate.snow_line, ..climate } == self.climate
    }

    /// Has the plots placed again that a change to a community's maps can reach.
    #[cfg(feature = "cli")]
    pub fn repaint(&mut self, community: &str, region: Region) {
        for plot in self.planner.flora.plots_affected(community, region) {
            self.plots.invalidate(plot);
        }
    }

    /// The ground, or what is in the way on it, has changed there.
    pub fn follow(&mut self, region: Region) {
        self.planner.habitat.forget(region);
        self.ranges = Ranges::default();
        // A plant reads the ground a cell of its habitat away, and keeps its radius clear.
        let (flora, region) = (&self.planner.flora, region.grown(12.0));
        let reach = |tier: &Tier| {
            f64::from(
                flora.margins(tier)[0] / PLANT_UNITS
                    + (flora.species[tier.largest].radius / RADIUS_UNITS as u32) as i32,
            )
        };
        let reached = Vec::from_iter(flora.tiers.iter().map(|tier| region.grown(reach(tier))));
        self.plots.invalidate_where(|plot| flora.region(plot).touches(reached[plot.tier]));
    }

    fn follow_footprints(&mut self) {
        let old = std::mem::replace(&mut self.cleared_for, self.planner.habitat.terrain.edits().list.clone());
        for region in self.planner.changed_footprints(&old, &self.cleared_for) {
            self.follow(region);
        }
    }

    /// Takes in what has been placed, asks for what is missing, and lists what each view draws. `solids` is the
    /// revision of the caves and objects, if there are any.
    pub fn update(
        &mut self,
        context: &Context,
        views: &[ActiveView],
        solids: Option<u64>,
        report: &mut FrameReport,
    ) -> Result<()> {
        let views = Vec::from_iter(views.iter().filter(|view| view.plan.has(Pass::Plants)));
        let water_level = context.frame.settings.look.water.on(&self.planner.habitat.terrain).0 as f32;
        if self.water_level != water_level {
            self.water_level = water_level;
            self.plots.invalidate_where(|_| true);
        }
        self.follow_footprints();
        if self.solids != solids {
            self.solids = solids;
            self.outdate_shadows(|_| true);
        }
        let elapsed = context.frame.seconds - self.last_seconds;
        self.clock += if elapsed > 0.0 { elapsed.min(GROWING_SECONDS) } else { PAUSED_FRAME_SECONDS };
        self.last_seconds = context.frame.seconds;
        self.plots.begin_frame();
        self.take_placed(context, report)?;

        let mut missing = Vec::new();
        let grown = Vec::from_iter(views.iter().map(|view| self.search(context.frame, view, &mut missing)));
        let urgent = self.place(context, missing)?;
        report.plants.in_range = grown.iter().flatten().map(|plot| plot.draw.count as usize).sum();
        report.plants.plots_waiting = urgent + self.plots.pending();
        report.plants.overflowed = self.plots.overflowed;
        self.settled = report.plants.plots_waiting + report.cache.misses == 0;

        let changes = Changes {
            ground_refined: report.tiles_filled > 0,
            is_loading: !self.settled,
            has_solids: solids.is_some(),
        };
        for (view, grown) in views.into_iter().zip(grown) {
            let ViewPlants { in_view, shadow_maps } = self.views.entry(view);
            let from_lod_eye =
                |plot: &Grown| Bounds { centre: plot.bounds.centre - view.uniforms.lod_eye, ..plot.bounds };
            let seen = grown.iter().filter(|plot| !view.uniforms.lod.excludes(&from_lod_eye(plot)));
            let mut seen = Vec::from_iter(seen);
            seen.sort_by_cached_key(|plot| plot.bounds.distance().to_bits());
            *in_view = seen.into_iter().map(|plot| plot.draw).take(MOST_LISTED).collect();
            let shadow_maps = match shadow_maps {
                Some(maps) => maps,
                none => none.insert(ShadowMaps::new(context.commands)?),
            };
            let scene = Casting { view, grown: &grown, changes };
            shadow_maps.select(context.frame, scene, &self.shadow_budgets, &mut report.plants.shadow_slices);
        }
        Ok(())
    }

    fn outdate_shadows(&mut self, has_changed: impl Fn(&Cascade) -> bool) {
        for maps in self.views.iter_mut().flat_map(|view| &mut view.shadow_maps) {
            maps.outdate_where(|_, cascade| has_changed(cascade));
        }
    }

    /// Moves the plants of finished plots into the pool.
    fn take_placed(&mut self, context: &Context, report: &mut FrameReport) -> Result<()> {
        let (commands, frame) = (context.commands, context.frame);
        let progress = self.placer.collect(frame.pace == Pace::Loading)?;
        self.budget.learn(0.0, progress.ms, progress.steps);
        report.plants.placement_ms = progress.ms;
        report.plants.plots_placed = progress.finished.len();
        if progress.finished.is_empty() {
            return Ok(());
        }
        commands.barrier(Usage::DRAWN.or(Usage::COMPUTE).or(Usage::COPY_TO), Usage::COPY_TO);
        for (job, mut plants) in progress.finished {
            self.planner.clear(job.plot, &mut plants);
            let born = if frame.pace == Pace::Live { self.clock } else { f64::MIN };
            let range = self.plots.finish(job.plot, &plants, born);
            commands.write(&self.pool, range.start as usize, &plants[..range.len()])?;
            let region = self.planner.flora.region(job.plot);
            self.outdate_shadows(|cascade| cascade.may_be_shaded_from(region));
        }
        commands.barrier(Usage::COPY_TO, Usage::DRAWN);
        Ok(())
    }

    /// The plots in a view's range that have plants. Adds those that are to be placed to `missing`.
    fn search(&mut self, frame: &Frame, view: &ActiveView, missing: &mut Vec<Missing>) -> Vec<Grown> {
        let (flora, terrain, eye) = (&self.planner.flora, &self.planner.habitat.terrain, view.camera.eye);
        let search =
            Search { terrain, eye, view_index: view.index, view: &view.frustum, patient: frame.pace == Pace::Loading };
        let mut grown = Vec::new();
        for (index, tier) in flora.tiers.iter().enumerate() {
            let species = &self.library.species[tier.own.clone()];
            let extent = species.iter().map(|species| species.extent).fold(0.0, f32::max);
            let reach =
                (extent * plant_focal(view) / frame.settings.look.quality.plant_pixels().x).min(species[0].farthest);
            for Found { index: at, distance, near_view } in
                self.ranges.search(&search, index, tier.shift, reach, extent)
            {
                let plot = Plot { tier: index, index: at };
                let (resident, wanted) = self.plots.visit(plot);
                if wanted && (near_view || frame.pace == Pace::Live) {
                    let distance = (distance / reach * 1e6) as u32;
                    missing.push(Missing { off_screen: !near_view, is_new: resident.is_none(), distance, plot });
                }
                let Some(resident) = resident.filter(|resident| !resident.plants.is_empty()) else { continue };
                let (region, age) = (flora.region(plot), (self.clock - resident.born) / GROWING_SECONDS);
                let draw = PlotDraw {
                    corner: (region.low - eye.xy()).as_vec2(),
                    first: resident.plants.start,
                    count: resident.plants.len() as u32,
                    grown: if frame.pace == Pace::Live { age.clamp(0.0, 1.0) as f32 } else { 1.0 },
                    padding: 0,
                };
                let heights = [resident.heights[0] - 2.0, resident.heights[1] + extent];
                grown.push(Grown { draw, near_view, bounds: range::bounds(region.grown(extent.into()), heights, eye) });
            }
        }
        grown
    }

    /// Starts on the most pressing plots, and has the placer go on. Returns how many that are missing are near a view.
    fn place(&mut self, context: &Context, mut missing: Vec<Missing>) -> Result<usize> {
        let pace = context.frame.pace;
        let urgent = missing.iter().filter(|plot| !plot.off_screen).count();
        // Those off screen wait until nothing else does.
        let room = match pace {
            _ if urgent > 0 => (2 * MOST_JOBS).saturating_sub(self.plots.pending()).min(urgent),
            Pace::Live => (MOST_JOBS / 4).saturating_sub(self.plots.pending()),
            Pace::Steady | Pace::Loading => 0,
        };
        let urgency = |plot: &Missing| (plot.off_screen, plot.is_new, plot.distance);
        if room < missing.len() {
            missing.select_nth_unstable_by_key(room, urgency);
            missing.truncate(room);
        }
        missing.sort_by_key(urgency);
        for Missing { plot, .. } in missing {
            if self.plots.start(plot) {
                let (planner, water_level) = (self.planner.clone(), self.water_level);
                self.loader.start(plot, move || planner.plan(plot, water_level));
            }
        }
        if pace == Pace::Loading {
            self.loader.wait();
        }
        while let Some((_, job)) = self.loader.take() {
            self.waiting.push_back(job?);
        }

        let most = MOST_JOBS * MOST_SPECIES as usize;
        // Whoever paints is waiting for the result.
        let share = self.budget.items(most, context.frame.interval_ms) * if self.plots.is_replacing() { 2 } else { 1 };
        // After a cut, a full picture matters more than an even pace.
        let budget = if pace == Pace::Loading { most } else { share.max(urgent.saturating_sub(4 * MOST_JOBS) / 4) };
        self.placer.advance(Some(context.commands), context.pipelines, &mut self.waiting, budget)?;
        Ok(urgent)
    }

    pub fn learn(&mut self, report: &FrameReport) {
        self.budget.learn(report.drawing_ms(), 0.0, 0);
        // Where a frame drew several cascades, each is blamed for all their time, and soon learns better.
        for (budget, slices) in self.shadow_budgets.iter_mut().zip(report.plants.shadow_slices) {
            budget.learn(report.drawing_ms(), report.pass_ms("plant_shadows"), slices as usize);
        }
    }

    /// Whether the last frame had every plot that it wanted.
    pub fn are_settled(&self) -> bool {
        self.settled
    }
}
