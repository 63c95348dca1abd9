//! What the driver has made of a pipeline, through `VK_KHR_pipeline_executable_properties`.

use std::collections::BTreeMap;

use anyhow::Result;
use ash::khr::pipeline_executable_properties as extension;
use ash::vk::{self, PipelineExecutableStatisticFormatKHR as Format, ShaderStageFlags as Stage};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Pipeline;
use super::adapter::text;

const STAGE_NAMES: [(Stage, &str); 8] = [
    (Stage::VERTEX, "vertex"),
    (Stage::TESSELLATION_CONTROL, "tess_control"),
    (Stage::TESSELLATION_EVALUATION, "tess_eval"),
    (Stage::GEOMETRY, "geometry"),
    (Stage::TASK_EXT, "task"),
    (Stage::MESH_EXT, "mesh"),
    (Stage::FRAGMENT, "fragment"),
    (Stage::COMPUTE, "compute"),
];

/// One program on the GPU. A driver may merge several stages into it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Executable {
    pub pipeline: String,
    pub stages: Vec<String>,
    /// By the driver's own names.
    pub statistics: BTreeMap<String, Value>,
}

impl Pipeline {
    /// If the driver does not say, there is one for the whole pipeline, without statistics.
    pub fn executables(&self) -> Result<Vec<Executable>> {
        let executable = |stages: Stage, statistics| Executable {
            pipeline: self.name.clone(),
            stages: STAGE_NAMES
                .iter()
                .filter(|(stage, _)| stages.contains(*stage))
                .map(|&(_, name)| name.into())
                .collect(),
            statistics,
        };
        if !self.has_statistics {
            return Ok(vec![executable(self.stages, BTreeMap::new())]);
        }

        let device = extension::Device::new(&self.gpu.instance.raw, &self.gpu.raw);
        let info = vk::PipelineInfoKHR::default().pipeline(self.raw);
        let mut executables = Vec::new();
        // SAFETY: the feature is enabled, and the pipeline is alive.
        for (index, properties) in (0..).zip(unsafe { device.get_pipeline_executable_properties(&info) }?) {
            let info = vk::PipelineExecutableInfoKHR::default().pipeline(self.raw).executable_index(index);
            // SAFETY: the pipeline has this executable, and was made with its statistics captured.
            let statistics = unsafe { device.get_pipeline_executable_statistics(&info) }?;
            let named = statistics.iter().map(|statistic| (text(statistic.name_as_c_str()), value(statistic)));
            executables.push(executable(properties.stages, named.collect()));
        }
        Ok(executables)
    }
}

fn value(statistic: &vk::PipelineExecutableStatisticKHR) -> Value {
    // SAFETY: the format says which member of the union the driver wrote.
    unsafe {
        match statistic.format {
            Format::BOOL32 => (statistic.value.b32 != 0).into(),
            Format::INT64 => statistic.value.i64.into(),
            Format::UINT64 => statistic.value.u64.into(),
            Format::FLOAT64 => statistic.value.f64.into(),
            _ => Value::Null,
        }
    }
}
