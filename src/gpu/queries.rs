//! Timestamps around named passes.

use std::ffi::CString;
use std::sync::{Arc, Mutex};

use anyhow::Result;
use ash::vk::{self, QueryPipelineStatisticFlags as Count};

use super::device::lock;
use super::{Commands, Completion, Gpu};

/// In one frame: enough for sixteen views with every pass. Any more go untimed.
const MAX_PASSES: u32 = 320;

pub(super) struct QueryPool {
    gpu: Arc<Gpu>,
    pub raw: vk::QueryPool,
    size: u32,
}

impl QueryPool {
    pub fn new(gpu: &Arc<Gpu>, kind: vk::QueryType, size: u32, counts: Count) -> Result<Self> {
        let info = vk::QueryPoolCreateInfo::default().query_type(kind).query_count(size).pipeline_statistics(counts);
        // SAFETY: callers ask only for queries whose features are enabled.
        Ok(Self { gpu: gpu.clone(), raw: unsafe { gpu.raw.create_query_pool(&info, None) }?, size })
    }

    pub fn reset(self: &Arc<Self>, commands: &Commands) {
        commands.keep(self.clone());
        // SAFETY: the commands are being recorded, and keep the pool.
        unsafe { self.gpu.raw.cmd_reset_query_pool(commands.outside_rendering(), self.raw, 0, self.size) };
    }

    /// The first `count` queries of a finished submission, with `N` values to each. It never waits.
    pub fn results<const N: usize>(&self, count: usize) -> Result<Vec<[u64; N]>> {
        let mut results = vec![[0; N]; count];
        // SAFETY: the pool has that many queries, and each element has room for one query's values.
        unsafe { self.gpu.raw.get_query_pool_results(self.raw, 0, &mut results, vk::QueryResultFlags::TYPE_64) }?;
        Ok(results)
    }
}

impl Drop for QueryPool {
    fn drop(&mut self) {
        // SAFETY: commands keep the pools that they use.
        unsafe { self.gpu.raw.destroy_query_pool(self.raw, None) };
    }
}

#[derive(Clone, Copy, Debug)]
pub struct PassTime {
    pub name: &'static str,
    /// On the GPU's own clock.
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    pub start_ms: f64,
    pub ms: f64,
}

/// The times of all the passes in some commands, those still to be recorded included.
#[derive(Clone)]
pub struct Timings {
    pool: Arc<QueryPool>,
    names: Arc<Mutex<Vec<&'static str>>>,
    pub completion: Completion,
}

impl Commands {
    pub fn timings(&self) -> Result<Timings> {
        if let Some(timings) = self.timings.get() {
            return Ok(timings.clone());
        }
        let make = || QueryPool::new(&self.gpu, vk::QueryType::TIMESTAMP, 2 * MAX_PASSES, Count::empty());
        let pool = self.transients.timestamps.take(make)?;
        pool.reset(self);
        Ok(self.timings.get_or_init(|| Timings { pool, names: Arc::default(), completion: self.completion() }).clone())
    }

    /// Naming a pass gives it a timer, and a label in debuggers.
    pub fn pass<T>(&self, name: &'static str, record: impl FnOnce() -> Result<T>) -> Result<T> {
        let (gpu, timings) = (&self.gpu, self.timings()?);
        let first = 2 * lock(&timings.names).len() as u32;
        let timed = gpu.timestamp_bits > 0 && first < timings.pool.size;
        if timed {
            lock(&timings.names).push(name);
        }
        let stamp = |query| {
            if timed {
                let stage = vk::PipelineStageFlags2::ALL_COMMANDS;
                // SAFETY: the query was reset and is written once, and the queue has timestamps.
                unsafe { gpu.raw.cmd_write_timestamp2(self.outside_rendering(), stage, timings.pool.raw, query) };
            }
        };
        self.begin_label(name);
        stamp(first);
        let result = record();
        stamp(first + 1);
        self.end_label();
        result
    }

    pub(super) fn begin_label(&self, name: &'static str) {
        let Some(debug) = &self.gpu.debug else { return };
        self.labels.borrow_mut().push(name);
        let name = CString::new(name).unwrap_or_default();
        let label = vk::DebugUtilsLabelEXT::default().label_name(&name);
        // SAFETY: the commands are being recorded.
        unsafe { debug.cmd_begin_debug_utils_label(self.outside_rendering(), &label) };
    }

    /// Ends the innermost, if any is open, and returns its name.
    pub(super) fn end_label(&self) -> Option<&'static str> {
        let (debug, name) = self.gpu.debug.as_ref().zip(self.labels.borrow_mut().pop())?;
        // SAFETY: the label began in this command buffer.
        unsafe { debug.cmd_end_debug_utils_label(self.outside_rendering()) };
        Some(name)
    }
}

impl Timings {
    /// Once the commands have finished. Empty if the device has no timestamps.
    pub fn read(&self) -> Result<Vec<PassTime>> {
        assert!(self.completion.has_finished());
        let names = lock(&self.names).clone();
        if names.is_empty() {
            return Ok(Vec::new());
        }
        let gpu = &self.pool.gpu;
        let stamps = match self.pool.results::<1>(2 * names.len()) {
            // A host has recorded the frame, and then not submitted all of it.
            Err(error) if error.downcast_ref() == Some(&vk::Result::NOT_READY) => return Ok(Vec::new()),
            stamps => stamps?.into_flattened(),
        };
        let valid = u64::MAX >> (64 - gpu.timestamp_bits);
        let ms = |from: u64, to: u64| {
            (to.wrapping_sub(from) & valid) as f64 * f64::from(gpu.adapter.limits.timestamp_period) / 1e6
        };
        let passes = names.iter().zip(stamps.chunks(2)).map(|(name, pair)| PassTime {
            name,
            start_ms: ms(0, stamps[0]) + ms(stamps[0], pair[0]),
            ms: ms(pair[0], pair[1]),
        });
        Ok(passes.collect())
    }
}
