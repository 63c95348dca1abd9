//! The driver's own counts of shader invocations.

use std::sync::Arc;

use anyhow::Result;
use ash::vk::{self, QueryPipelineStatisticFlags as Count};
use serde::{Deserialize, Serialize};

use super::queries::QueryPool;
use super::transient::Recycler;
use super::{Commands, Completion};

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

#[cfg(feature = "cli")]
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

/// A mesh draw may not run under the vertex pipeline's counters, nor the reverse, so each has pools of its own.
#[derive(Default)]
pub(super) struct CounterPools {
    vertex: Recycler<QueryPool>,
    mesh: Recycler<QueryPool>,
    mesh_primitives: Recycler<QueryPool>,
}

/// Counts that are on their way.
pub struct Statistics {
    /// The vertex pipeline's; or the mesh pipeline's invocations and its primitives. None if the device cannot count.
    pools: Vec<Arc<QueryPool>>,
    completion: Completion,
}

impl Commands {
    /// Counts what `record` renders, which is all through `mesh` shaders or not at all.
    pub fn count(&self, mesh: bool, record: impl FnOnce() -> Result<()>) -> Result<Statistics> {
        let pools = self.counter_pools(mesh)?;
        assert!(!self.counting.replace(true), "counts do not nest");
        for pool in &pools {
            pool.reset(self);
            // SAFETY: the query was just reset, and no other of its type is active.
            unsafe { self.gpu.raw.cmd_begin_query(self.outside_rendering(), pool.raw, 0, Default::default()) };
        }
        let recorded = record();
        for pool in &pools {
            // SAFETY: the query began above.
            unsafe { self.gpu.raw.cmd_end_query(self.outside_rendering(), pool.raw, 0) };
        }
        self.counting.set(false);
        recorded.map(|()| Statistics { pools, completion: self.completion() })
    }

    fn counter_pools(&self, mesh: bool) -> Result<Vec<Arc<QueryPool>>> {
        let (gpu, pools) = (&self.gpu, &self.transients.counters);
        if !gpu.adapter.features.statistics || mesh && !gpu.adapter.features.mesh_statistics {
            return Ok(Vec::new());
        }
        let counting = |counts| {
            QueryPool::new(gpu, vk::QueryType::PIPELINE_STATISTICS, 1, counts | Count::FRAGMENT_SHADER_INVOCATIONS)
        };
        if mesh {
            let invocations = || counting(Count::TASK_SHADER_INVOCATIONS_EXT | Count::MESH_SHADER_INVOCATIONS_EXT);
            let primitives = || QueryPool::new(gpu, vk::QueryType::MESH_PRIMITIVES_GENERATED_EXT, 1, Count::empty());
            return Ok(vec![pools.mesh.take(invocations)?, pools.mesh_primitives.take(primitives)?]);
        }
        let vertex = Count::VERTEX_SHADER_INVOCATIONS
            | Count::GEOMETRY_SHADER_INVOCATIONS
            | Count::CLIPPING_INVOCATIONS
            | Count::TESSELLATION_CONTROL_SHADER_PATCHES
            | Count::TESSELLATION_EVALUATION_SHADER_INVOCATIONS;
        Ok(vec![pools.vertex.take(|| counting(vertex))?])
    }
}

impl Statistics {
    /// Once the commands have finished. `None` if the device cannot count.
    pub fn read(&self) -> Result<Option<Counters>> {
        assert!(self.completion.has_finished());
        // Values come in the order of their flags' bits.
        Ok(match &self.pools[..] {
            [pool] => {
                let [vertex, geometry, triangles, fragment, tess_control, tess_eval] = pool.results(1)?[0];
                Some(Counters { vertex, geometry, triangles, fragment, tess_control, tess_eval, ..Counters::default() })
            }
            [invocations, primitives] => {
                let ([fragment, task, mesh], [triangles]) = (invocations.results(1)?[0], primitives.results(1)?[0]);
                Some(Counters { fragment, task, mesh, triangles, ..Counters::default() })
            }
            _ => None,
        })
    }
}
