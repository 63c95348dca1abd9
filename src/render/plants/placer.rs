//! Runs the placement shaders on a batch of plots: beside the frames, and as few steps at a time as is asked.

use std::sync::Arc;

use anyhow::{Result, ensure};
use glam::{UVec2, UVec3};

use crate::gpu::{Bindings, Buffer, Commands, Gpu, Memory, Shader, Timers, Usage};
use crate::layout::*;
use crate::plants::{Flora, Job, PATTERN};
use crate::render::pipelines::Pipelines;

pub const MOST_JOBS: usize = 16;
/// Enough for any one job.
const MOST_WORDS: usize = 4 << 20;
pub const SHADERS: [&str; 3] = ["placement/scatter.comp", "placement/seed.comp", "placement/flood.comp"];

pub struct Placer {
    // First, so that dropping waits for the GPU before the buffers go.
    commands: Commands,
    timers: Timers,
    bindings: Bindings,
    _constant: [Buffer; 4],
    jobs: Buffer,
    steps: Buffer,
    words: Buffer,
    fields: Buffer,
    bins: Buffer,
    counts: Buffer,
    counted: Buffer,
    kept: Buffer,
    batch: Vec<Job>,
    next_step: u32,
    /// The steps of single jobs that were submitted and are not yet collected.
    running: usize,
}

/// What a submission has done.
#[derive(Default)]
pub struct Progress {
    pub ms: f64,
    pub steps: usize,
    /// The whole batch, after its last step.
    pub finished: Vec<(Job, Vec<Plant>)>,
}

impl Placer {
    /// There is at least one species.
    pub fn new(gpu: &Arc<Gpu>, pipelines: &Pipelines, flora: &Flora) -> Result<Self> {
        let bindings = Bindings::new(&pipelines.layout)?;
        let bound = |binding, buffer: Result<Buffer>| buffer.inspect(|buffer| bindings.buffer(binding, buffer));
        let each = |count: u32| MOST_JOBS * count as usize;
        Ok(Self {
            commands: Commands::beside_frames(gpu)?,
            timers: Timers::new(gpu)?,
            _constant: [
                bound(BINDING_SPECIES, Buffer::holding(gpu, "species", &flora.species))?,
                bound(BINDING_RULES, Buffer::holding(gpu, "species' rules", &flora.rules))?,
                bound(BINDING_PATTERN, Buffer::holding(gpu, "Poisson pattern", &PATTERN))?,
                bound(
                    BINDING_PLACED,
                    Buffer::storage::<Plant>(gpu, "placed plants", each(MOST_PLACED), Memory::GpuOnly),
                )?,
            ],
            jobs: bound(
                BINDING_PLACEMENT_JOBS,
                Buffer::storage::<PlacementJob>(gpu, "placement jobs", MOST_JOBS, Memory::CpuToGpu),
            )?,
            steps: bound(
                BINDING_PLACEMENT_STEPS,
                Buffer::storage::<PlacementStep>(gpu, "placement steps", each(MOST_SPECIES), Memory::CpuToGpu),
            )?,
            words: bound(
                BINDING_PLACEMENT_WORDS,
                Buffer::storage::<u32>(gpu, "habitats and paint", MOST_WORDS, Memory::CpuToGpu),
            )?,
            fields: bound(
                BINDING_FIELDS,
                Buffer::storage::<UVec2>(gpu, "distance fields", each(FIELD_PLANES * PLANE_TEXELS), Memory::GpuOnly),
            )?,
            bins: bound(
                BINDING_BINS,
                Buffer::storage::<UVec2>(gpu, "plant bins", each(FIELD_SIDE * FIELD_SIDE), Memory::GpuOnly),
            )?,
            counts: bound(
                BINDING_PLANT_COUNTS,
                Buffer::storage::<UVec2>(gpu, "plant counts", MOST_JOBS, Memory::GpuOnly),
            )?,
            counted: Buffer::storage::<UVec2>(gpu, "plant counts, read back", MOST_JOBS, Memory::GpuToCpu)?,
            kept: bound(
                BINDING_PLANTS,
                Buffer::storage::<Plant>(gpu, "kept plants", each(MOST_KEPT), Memory::GpuToCpu),
            )?,
            bindings,
            batch: Vec::new(),
            next_step: 0,
            running: 0,
        })
    }

    pub fn is_idle(&self) -> bool {
        self.batch.is_empty()
    }

    /// Submits about `budget` steps of single jobs, unless the last are still running. A new batch takes as many
    /// of the `waiting` as that pays for.
    pub fn advance(
        &mut self,
        pipelines: &Pipelines,
        waiting: &mut std::collections::VecDeque<Job>,
        budget: usize,
    ) -> Result<()> {
        if self.running > 0 || self.batch.is_empty() && waiting.is_empty() {
            return Ok(());
        }
        self.commands.begin()?;
        self.timers.reset(&self.commands);
        if self.batch.is_empty() {
            self.take(waiting, budget);
        }
        let steps = self.next_step
            ..self.last_step().min(self.next_step + (budget / self.batch.len()).clamp(1, MOST_SPECIES as usize) as u32);
        self.timers.pass(&self.commands, "placement", || self.record(pipelines, steps.clone()))?;
        self.running = self.batch.iter().map(|job| (steps.start..steps.end.min(job.header.steps)).len()).sum();
        self.next_step = steps.end;
        self.commands.submit(None)
    }

    fn last_step(&self) -> u32 {
        self.batch.iter().map(|job| job.header.steps).max().unwrap_or(0)
    }

    fn take(&mut self, waiting: &mut std::collections::VecDeque<Job>, budget: usize) {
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

    fn record(&self, pipelines: &Pipelines, steps: std::ops::Range<u32>) -> Result<()> {
        let (commands, jobs, [scatter, seed, flood]) = (&self.commands, self.batch.len(), SHADERS);
        let most = |side: &dyn Fn(&Job) -> i32| self.batch.iter().map(side).max().unwrap_or(0) as u32;
        let run = |shader, groups: u32, pushed| {
            if groups > 0 {
                commands.bind(&*pipelines.compute(Shader::new(shader))?, &self.bindings);
                commands.push(&self.bindings, pushed);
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

    /// What the last submission did, if it has finished or the caller can `wait`.
    pub fn collect(&mut self, wait: bool) -> Result<Progress> {
        if self.running == 0 || !wait && !self.commands.has_finished()? {
            return Ok(Progress::default());
        }
        self.commands.wait()?;
        let ms = self.timers.read()?.iter().map(|pass| pass.ms).sum();
        let mut progress = Progress { ms, steps: std::mem::take(&mut self.running), finished: Vec::new() };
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
