//! Whether a device draws rightly: many small steps, each held against what the CPU works out.

mod bench;
mod edits;
mod ground;
mod plants;
mod specimens;
mod style;
#[cfg(test)]
mod tests;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Result, anyhow};
use serde::Serialize;

use self::bench::Bench;
pub use self::bench::Picture;
use crate::base::interrupt::Interrupted;
use crate::gpu::{Adapter, Failure, Gpu, Unsupported};

/// It says what it found, or fails with [`Wrong`] if the device drew wrongly.
type Work = Box<dyn Fn(&mut Bench) -> Result<String>>;

pub struct Step {
    pub name: String,
    work: Work,
}

impl Step {
    fn new(name: impl Into<String>, work: impl Fn(&mut Bench) -> Result<String> + 'static) -> Self {
        Self { name: name.into(), work: Box::new(work) }
    }
}

/// How much the audits and the comparison draw.
#[derive(Clone, Copy, PartialEq)]
pub enum Scale {
    /// For a software rasteriser.
    Small,
    Full,
}

/// All that there are. Those that need the same land follow each other.
pub fn steps(scale: Scale) -> Vec<Step> {
    [ground::steps(scale), style::steps(), plants::steps(), edits::steps()].into_iter().flatten().collect()
}

/// What the device drew is not what it should be.
#[derive(Debug)]
struct Wrong(String);

impl std::fmt::Display for Wrong {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Wrong {}

/// The `finding` gives what was measured beside what is right, so it serves either way.
fn judged(is_right: bool, finding: String) -> Result<String> {
    if is_right { Ok(finding) } else { Err(Wrong(finding).into()) }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Right,
    Wrong,
    /// An error kept it from an answer.
    Failed,
    /// The device lacks a feature.
    Skipped,
    /// It was interrupted, or the program died in it.
    Unfinished,
}

#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub name: String,
    pub outcome: Outcome,
    pub finding: String,
    pub seconds: f64,
    /// Their files, within the check's folder.
    pub pictures: Vec<String>,
}

impl Finding {
    pub fn unfinished(name: &str) -> Self {
        let finding = "it did not finish".into();
        Self { name: name.into(), outcome: Outcome::Unfinished, finding, seconds: 0.0, pictures: Vec::new() }
    }

    /// Does some work, which neither an error nor a panic gets out of.
    pub fn of(name: &str, work: impl FnOnce() -> Result<String>) -> Self {
        let started = Instant::now();
        let done = catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
            let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
            Err(anyhow!("the program panicked: {}", message.unwrap_or("it gave no reason")))
        });
        let outcome = match &done {
            Ok(_) => Outcome::Right,
            Err(error) if error.is::<Wrong>() => Outcome::Wrong,
            Err(error) if error.is::<Unsupported>() => Outcome::Skipped,
            Err(error) if error.is::<Interrupted>() => Outcome::Unfinished,
            Err(_) => Outcome::Failed,
        };
        let finding = done.unwrap_or_else(|error| match Failure::behind(&error) {
            Some(Failure::DeviceLost) => format!("the device was lost: {error:#}"),
            _ => format!("{error:#}"),
        });
        Self { outcome, finding, seconds: started.elapsed().as_secs_f64(), ..Self::unfinished(name) }
    }
}

/// Runs steps one after another, so that none spoils the next.
pub struct Checker<Open> {
    pub adapter: Adapter,
    open: Open,
    bench: Option<Bench>,
}

impl<Open: Fn() -> Result<Arc<Gpu>>> Checker<Open> {
    /// It opens the device again after a step has failed, since that may have lost it.
    pub fn new(open: Open) -> Result<Self> {
        let gpu = open()?;
        Ok(Self { adapter: gpu.adapter.clone(), open, bench: Some(Bench::new(gpu)) })
    }

    pub fn run(&mut self, step: &Step) -> (Finding, Vec<Picture>) {
        let finding = Finding::of(&step.name, || {
            let bench = match &mut self.bench {
                Some(bench) => bench,
                none => none.insert(Bench::new((self.open)()?)),
            };
            let found = (step.work)(bench);
            bench.gpu.instance.check_validation().and(found)
        });
        let pictures = self.bench.as_mut().map(Bench::take_pictures).unwrap_or_default();
        if finding.outcome == Outcome::Failed {
            self.bench = None;
        }
        (finding, pictures)
    }
}
