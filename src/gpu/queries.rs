//! Timestamps around named passes, and the driver's own counts of shader invocations.

use std::cell::{Cell, RefCell};
use std::ffi::CString;
use std::sync::Arc;

use anyhow::Result;
use ash::vk::{self, QueryPipelineStatisticFlags as Count};
use serde::{Deserialize, Serialize};

use super::{Commands, Gpu};

const MAX_PASSES: u32 = 32;

struct Pool {
    gpu: Arc<Gpu>,
    raw: vk::QueryPool,
    size: u32,
}

impl Pool {
    fn new(gpu: &Arc<Gpu>, kind: vk::QueryType, size: u32, counts: Count) -> Result<Self> {
        let info = vk::QueryPoolCreateInfo::default().query_type(kind).query_count(size).pipeline_statistics(counts);
        // SAFETY: callers ask only for queries whose features are enabled.
        Ok(Self { gpu: gpu.clone(), raw: unsafe { gpu.raw.create_query_pool(&info, None) }?, size })
    }

    fn reset(&self, commands: &Commands) {
        // SAFETY: the commands are being recorded, outside any rendering.
        unsafe { self.gpu.raw.cmd_reset_query_pool(commands.raw, self.raw, 0, self.size) };
    }

    /// The first `count` queries of a finished submission, with `N` values to each.
    fn results<const N: usize>(&self, count: usize) -> Result<Vec<[u64; N]>> {
        let mut results = vec![[0; N]; count];
        let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
        // SAFETY: the queries were written, and each element has room for one query's values.
        unsafe { self.gpu.raw.get_query_pool_results(self.raw, 0, &mut results, flags) }?;
        Ok(results)
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        // SAFETY: no pending command uses it (the module's rule).
        unsafe { self.gpu.raw.destroy_query_pool(self.raw, None) };
    }
}

#[derive(Clone, Copy, Debug)]
pub struct PassTime {
    pub name: &'static str,
    /// On the GPU's own clock.
    pub start_ms: f64,
    pub ms: f64,
}

/// Naming a pass gives it a timer and a label in debuggers.
pub struct Timers {
    pool: Pool,
    names: RefCell<Vec<&'static str>>,
}

impl Timers {
    pub fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        Ok(Self {
            pool: Pool::new(gpu, vk::QueryType::TIMESTAMP, 2 * MAX_PASSES, Count::empty())?,
            names: RefCell::default(),
        })
    }

    pub fn reset(&mut self, commands: &Commands) {
        self.pool.reset(commands);
        self.names.get_mut().clear();
    }

    pub fn pass<T>(&self, commands: &Commands, name: &'static str, record: impl FnOnce() -> T) -> T {
        let gpu = &self.pool.gpu;
        let first = 2 * self.names.borrow().len() as u32;
        let timed = gpu.timestamp_bits > 0 && first < self.pool.size;
        let stamp = |query| {
            if timed {
                // SAFETY: the query was reset, and the queue has timestamps.
                unsafe {
                    gpu.raw.cmd_write_timestamp2(
                        commands.raw,
                        vk::PipelineStageFlags2::ALL_COMMANDS,
                        self.pool.raw,
                        query,
                    )
                };
            }
        };
        if let Some(debug) = &gpu.debug {
            let label = CString::new(name).unwrap_or_default();
            // SAFETY: the commands are being recorded.
            unsafe {
                debug.cmd_begin_debug_utils_label(commands.raw, &vk::DebugUtilsLabelEXT::default().label_name(&label))
            };
        }
        stamp(first);
        let result = record();
        stamp(first + 1);
        if let Some(debug) = &gpu.debug {
            // SAFETY: the label began above.
            unsafe { debug.cmd_end_debug_utils_label(commands.raw) };
        }
        self.names.borrow_mut().extend(timed.then_some(name));
        result
    }

    /// Call once the commands have finished.
    pub fn read(&self) -> Result<Vec<PassTime>> {
        let names = self.names.borrow();
        if names.is_empty() {
            return Ok(Vec::new());
        }
        let gpu = &self.pool.gpu;
        let stamps = self.pool.results::<1>(2 * names.len())?.into_flattened();
        let valid = u64::MAX >> (64 - gpu.timestamp_bits);
        let ms = |from: u64, to: u64| {
            (to.wrapping_sub(from) & valid) as f64 * f64::from(gpu.adapter.limits.timestamp_period) / 1e6
        };
        let passes = names.iter().zip(stamps.chunks(2));
        Ok(passes
            .map(|(name, pair)| PassTime {
                name,
                start_ms: ms(0, stamps[0]) + ms(stamps[0], pair[0]),
                ms: ms(pair[0], pair[1]),
            })
            .collect())
    }
}

/// Shader invocations, straight from pipeline statistics.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Counters {
    pub vertex: u64,
    pub tess_control: u64,
    pub tess_eval: u64,
    pub geometry: u64,
    pub task: u64,
    pub mesh: u64,
    pub fragment: u64,
    /// Generated, before clipping.
    #[serde(skip)]
    pub triangles: u64,
}

impl Counters {
    /// The stages, in the order in which they run.
    pub fn named(&self) -> [(&'static str, u64); 7] {
        let Self { vertex, tess_control, tess_eval, geometry, task, mesh, fragment, .. } = *self;
        [
            ("vertex", vertex),
            ("tess_control", tess_control),
            ("tess_eval", tess_eval),
            ("geometry", geometry),
            ("task", task),
            ("mesh", mesh),
            ("fragment", fragment),
        ]
    }
}

/// A mesh draw may not run under the vertex pipeline's counters, nor the reverse, so each has pools
/// of its own.
pub struct Statistics {
    vertex: Option<Pool>,
    mesh: Option<[Pool; 2]>,
    counted_mesh: Cell<bool>,
}

impl Statistics {
    pub fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        let features = gpu.adapter.features;
        let counting =
            |counts| Pool::new(gpu, vk::QueryType::PIPELINE_STATISTICS, 1, counts | Count::FRAGMENT_SHADER_INVOCATIONS);
        let vertex = Count::VERTEX_SHADER_INVOCATIONS
            | Count::GEOMETRY_SHADER_INVOCATIONS
            | Count::CLIPPING_INVOCATIONS
            | Count::TESSELLATION_CONTROL_SHADER_PATCHES
            | Count::TESSELLATION_EVALUATION_SHADER_INVOCATIONS;
        let mesh = || {
            anyhow::Ok([
                counting(Count::TASK_SHADER_INVOCATIONS_EXT | Count::MESH_SHADER_INVOCATIONS_EXT)?,
                Pool::new(gpu, vk::QueryType::MESH_PRIMITIVES_GENERATED_EXT, 1, Count::empty())?,
            ])
        };
        Ok(Self {
            vertex: features.statistics.then(|| counting(vertex)).transpose()?,
            mesh: (features.statistics && features.mesh_statistics).then(mesh).transpose()?,
            counted_mesh: false.into(),
        })
    }

    /// Counts what `record` renders.
    pub fn count(&self, commands: &Commands, mesh: bool, record: impl FnOnce()) {
        self.counted_mesh.set(mesh);
        let pools = if mesh { self.mesh.as_slice().as_flattened() } else { self.vertex.as_slice() };
        for pool in pools {
            pool.reset(commands);
            // SAFETY: the query was just reset, and no other of its type is active.
            unsafe { pool.gpu.raw.cmd_begin_query(commands.raw, pool.raw, 0, vk::QueryControlFlags::empty()) };
        }
        record();
        for pool in pools {
            // SAFETY: the query began above.
            unsafe { pool.gpu.raw.cmd_end_query(commands.raw, pool.raw, 0) };
        }
    }

    /// Call once counted commands have finished. `None` if the device cannot count.
    pub fn read(&self) -> Result<Option<Counters>> {
        // Values come in the order of their flags' bits.
        Ok(match (self.counted_mesh.get(), &self.vertex, &self.mesh) {
            (false, Some(pool), _) => {
                let [vertex, geometry, triangles, fragment, tess_control, tess_eval] = pool.results(1)?[0];
                Some(Counters { vertex, geometry, triangles, fragment, tess_control, tess_eval, ..Counters::default() })
            }
            (true, _, Some([invocations, primitives])) => {
                let ([fragment, task, mesh], [triangles]) = (invocations.results(1)?[0], primitives.results(1)?[0]);
                Some(Counters { fragment, task, mesh, triangles, ..Counters::default() })
            }
            _ => None,
        })
    }
}
