//! Runs the placement shaders on a batch of plots: beside the frames, and as few steps at a time as is asked.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use glam::{UVec2, UVec3};

use crate::gpu::{Buffer, Commands, Gpu, Memory, Queue, Shader, Timings, Usage};
use crate::layout::*;
use crate::plants::{Flora, Job, PATTERN};
use crate::render::PLACEMENT;
use crate::render::pipelines::Pipelines;
use crate::render::sets::PlacementSet;

pub const MOST_JOBS: usize = 16;
/// Enough for any one job.
const MOST_WORDS: usize = 4 << 20;
pub const SHADERS: [&str; 3] = ["placement/scatter.comp", "placement/seed.comp", "placement/flood.comp"];

pub struct Placer {
    /// On a host's device there is none, and the steps go into the frames' commands.
    queue: Option<Queue>,
    species: Buffer,
    rules: Buffer,
    pattern: Buffer,
    jobs: Buffer,
    steps: Buffer,
    words: Buffer,
    fields: Buffer,
    bins: Buffer,
    placed: Buffer,
    counts: Buffer,
    counted: Buffer,
    kept: Buffer,
    batch: Vec<Job>,
    next_step: u32,
    running: Option<Running>,
}

/// Steps that are recorded, and not yet collected.
struct Running {
    /// Of single jobs.
    steps: usize,
    timings: Timings,
}

/// What some steps have done.
#[derive(Default)]
pub struct Progress {
    pub ms: f64,
    pub steps: usize,
    /// The whole batch, after its last step.
    pub finished: Vec<(Job, Vec<Plant>)>,
}

impl Placer {
    /// There is at least one species.
    pub fn new(gpu: &Arc<Gpu>, flora: &Flora) -> Result<Self> {
        use Memory::{CpuToGpu, GpuOnly, GpuToCpu};
        let each = |count: u32| MOST_JOBS * count as usize;
        Ok(Self {
            queue: Queue::beside_frames(gpu)?,
            species: Buffer::mapped_with(gpu, "species", &flora.species, CpuToGpu)?,
            rules: Buffer::mapped_with(gpu, "species' rules", &flora.rules, CpuToGpu)?,
            pattern: Buffer::mapped_with(gpu, "Poisson pattern", &PATTERN, CpuToGpu)?,
            jobs: Buffer::new::<PlacementJob>(gpu, "placement jobs", MOST_JOBS, CpuToGpu)?,
            steps: Buffer::new::<PlacementStep>(gpu, "placement steps", each(MOST_SPECIES), CpuToGpu)?,
            words: Buffer::new::<u32>(gpu, "habitats and paint", MOST_WORDS, CpuToGpu)?,
            fields: Buffer::new::<UVec2>(gpu, "distance fields", each(FIELD_PLANES * PLANE_TEXELS), GpuOnly)?,
            bins: Buffer::new::<UVec2>(gpu, "plant bins", each(FIELD_SIDE * FIELD_SIDE), GpuOnly)?,
            placed: Buffer::new::<Plant>(gpu, "placed plants", each(MOST_PLACED), GpuOnly)?,
            counts: Buffer::new::<UVec2>(gpu, "plant counts", MOST_JOBS, GpuOnly)?,
            counted: Buffer::new::<UVec2>(gpu, "plant counts, read back", MOST_JOBS, GpuToCpu)?,
            kept: Buffer::new::<Plant>(gpu, "kept plants", each(MOST_KEPT), GpuToCpu)?,
            batch: Vec::new(),
            next_step: 0,
            running: None,
        })
    }

    #[cfg(feature = "cli")]
    pub fn is_idle(&self) -> bool {
        self.batch.is_empty()
    }

    /// Starts about `budget` steps of single jobs, unless the last are still running. A new batch takes as many
    /// of the `waiting` as that pays for.
    pub fn advance(
        &mut self,
        frame: Option<&Commands>,
        pipelines: &Pipelines,
        waiting: &mut VecDeque<Job>,
        budget: usize,
    ) -> Result<()> {
        if self.running.is_some() || self.batch.is_empty() && waiting.is_empty() {
            return Ok(());
        }
        if self.batch.is_empty() {
            self.take(waiting, budget);
        }
        let count = (budget / self.batch.len()).clamp(1, MOST_SPECIES as usize) as u32;
        let steps = self.next_step..self.last_step().min(self.next_step + count);

        let beside = self.queue.as_mut().map(Queue::begin).transpose()?;
        let commands = beside.as_ref().or(frame).context("a host's device places plants only within its frames")?;
        commands.pass(PLACEMENT, || self.record(commands, pipelines, steps.clone()))?;
        let timings = commands.timings()?;
        if let (Some(queue), Some(commands)) = (&mut self.queue, beside) {
            queue.submit(commands)?;
        }
        let of_job = |job: &Job| (steps.start..steps.end.min(job.header.steps)).len();
        self.running = Some(Running { steps: self.batch.iter().map(of_job).sum(), timings });
        self.next_step = steps.end;
        Ok(())
    }

    fn last_step(&self) -> u32 {
        self.batch.iter().map(|job| job.header.steps).max().unwrap_or(0)
    }

    fn take(&mut self, waiting: &mut VecDeque<Job>, budget: usize) {
        let (mut words, mut steps) = (0, 0);
        while let Some(job) = waiting.pop_front_if(|job| {
            self.batch.is_empty()
                || self.batch.len() < MOST_JOBS
                    && words + job.words.len() <= MOST_WORDS
                    && steps + job.steps.len() <= budget
        }) {
            self.jobs.write(
                self.batch.len(),
                &[PlacementJob { first_word: words as u32, first_step: steps as u32, ..job.header }],
            );
            self.steps.write(steps, &job.steps);
            self.words.write(words, &job.words);
            (words, steps) = (words + job.words.len(), steps + job.steps.len());
            self.batch.push(job);
        }
        self.next_step = 0;
    }

    fn record(&self, commands: &Commands, pipelines: &Pipelines, steps: Range<u32>) -> Result<()> {
        let set = commands.set(&PlacementSet {
            jobs: &self.jobs,
            steps: &self.steps,
            words: &self.words,
            all_species: &self.species,
            species_rules: &self.rules,
            pattern: &self.pattern,
            fields: &self.fields,
            bins: &self.bins,
            placed: &self.placed,
            counts: &self.counts,
            kept: &self.kept,
        })?;
        let (jobs, [scatter, seed, flood]) = (self.batch.len(), SHADERS);
        let most = |side: &dyn Fn(&Job) -> i32| self.batch.iter().map(side).max().unwrap_or(0) as u32;
        let run = |shader, groups: u32, pushed| {
            if groups > 0 {
                commands.bind(&pipelines.compute(Shader::new(shader))?, &[&set]);
                commands.push(pushed);
                commands.dispatch(UVec3::new(groups, groups, jobs as u32));
                commands.barrier(Usage::COMPUTE, Usage::COMPUTE);
            }
            anyhow::Ok(())
        };
        // There and back between two planes, so that it ends in the one that it was seeded in.
        let spread = |step, side: u32, plane, jumps: &[[u32; 2]]| {
            run(seed, side.div_ceil(8), [step, 0, plane, 0])?;
            jumps.iter().try_for_each(|&[far, near]| {
                run(flood, side.div_ceil(8), [step, plane, SPARE_PLANE, far])?;
                run(flood, side.div_ceil(8), [step, SPARE_PLANE, plane, near])
            })
        };

        if steps.start == 0 {
            let (plane, texel) = (PLANE_TEXELS as usize, size_of::<UVec2>());
            commands.barrier(Usage::NOTHING, Usage::COPY_TO);
            commands.zero(&self.counts, 0..self.counts.size());
            commands.zero(&self.bins, 0..jobs * self.bins.size() / MOST_JOBS);
            for (first, job) in (0..).step_by(FIELD_PLANES as usize * plane).zip(&self.batch) {
                commands.zero(&self.fields, first * texel..(first + job.header.field_side.pow(2) as usize) * texel);
            }
            commands.barrier(Usage::COPY_TO, Usage::COMPUTE);
            spread(
                SHORE_STEP,
                most(&|job| job.header.ground_side * job.header.has_shore as i32),
                SHORE_PLANE,
                &[[8, 4], [2, 1]],
            )?;
        }
        for step in steps.clone() {
            run(scatter, most(&|job| job.steps.get(step as usize).map_or(0, |step| step.across)), [step, 0, 0, 0])?;
            spread(
                step,
                most(&|job| if step + 1 < job.header.steps { job.header.field_side } else { 0 }),
                0,
                &[[2, 1]],
            )?;
        }
        if steps.end == self.last_step() {
            commands.barrier(Usage::COMPUTE, Usage::COPY_FROM);
            commands.copy(&self.counts, &self.counted, [(0, 0..self.counts.size())]);
            commands.barrier(Usage::NOTHING, Usage::HOST_READ);
        }
        Ok(())
    }

    /// What the last steps did, if they have finished. On a queue of its own, it can `wait` for that.
    pub fn collect(&mut self, wait: bool) -> Result<Progress> {
        match &mut self.queue {
            Some(queue) if wait => queue.wait()?,
            Some(queue) => queue.poll()?,
            None => {}
        }
        let Some(Running { steps, timings }) =
            self.running.take_if(|running| running.timings.completion.has_finished())
        else {
            return Ok(Progress::default());
        };
        let ms = timings.read()?.iter().filter(|pass| pass.name == PLACEMENT).map(|pass| pass.ms).sum();
        let mut progress = Progress { ms, steps, finished: Vec::new() };
        if self.next_step == self.last_step() {
            let results = self.counted.read::<UVec2>().iter().zip(self.kept.read::<Plant>().chunks(MOST_KEPT as usize));
            for (job, (counts, kept)) in self.batch.drain(..).zip(results) {
                ensure!(
                    counts.x <= MOST_PLACED && counts.y <= MOST_KEPT,
                    "more than {MOST_KEPT} plants crowd into one plot. Split their community in two"
                );
                // They were appended in whatever order the threads came.
                let mut plants = kept[..counts.y as usize].to_vec();
                plants.sort_unstable_by_key(|plant| plant.place);
                progress.finished.push((job, plants));
            }
        }
        Ok(progress)
    }
}
