//! What each frame in flight has to itself.

use std::sync::Arc;

use anyhow::Result;
use ash::vk;

use super::FrameReport;
use super::tiles::TILES_PER_FRAME;
use crate::gpu::{BindingLayout, Bindings, Buffer, Commands, Gpu, Memory, Statistics, Timers, Upload};
use crate::layout::{self, APRON_CELLS, APRON_SAMPLES, CellBounds, Patch, TileJob, TileSample};
use crate::terrain::{PageTable, Slot};

pub const MAX_PATCHES: usize = 1 << 17;
pub const SAMPLES_PER_TILE: usize = (APRON_SAMPLES * APRON_SAMPLES) as usize;
pub const CELLS_PER_TILE: usize = (APRON_CELLS * APRON_CELLS) as usize;

pub struct Frame {
    // First, so that dropping waits for the GPU before the buffers go.
    pub commands: Commands,
    pub bindings: Bindings,
    pub timers: Timers,
    pub statistics: Statistics,
    pub uniforms: Buffer,
    pub patches: Buffer,
    pub patch_count: u32,
    pub pages: Buffer,
    pub tile_jobs: Buffer,
    pub upload: Upload,
    pub tile_samples: Buffer,
    pub tile_cells: Buffer,
    /// The tiles whose bounds this frame leaves in `tile_cells`.
    pub measured: Vec<Slot>,
    /// The report that awaits the GPU's figures, and whether invocations were counted.
    pub pending: Option<(FrameReport, bool)>,
}

impl Frame {
    pub fn new(gpu: &Arc<Gpu>, layout: &Arc<BindingLayout>) -> Result<Self> {
        let frame = Self {
            commands: Commands::new(gpu)?,
            bindings: Bindings::new(layout)?,
            timers: Timers::new(gpu)?,
            statistics: Statistics::new(gpu)?,
            uniforms: Buffer::new(
                gpu,
                "frame uniforms",
                size_of::<layout::Frame>(),
                vk::BufferUsageFlags::UNIFORM_BUFFER,
                Memory::CpuToGpu,
            )?,
            patches: Buffer::storage::<Patch>(gpu, "patch list", MAX_PATCHES, Memory::CpuToGpu)?,
            patch_count: 0,
            pages: Buffer::storage::<u32>(gpu, "page table", PageTable::LEN, Memory::CpuToGpu)?,
            tile_jobs: Buffer::storage::<TileJob>(gpu, "tile jobs", TILES_PER_FRAME, Memory::CpuToGpu)?,
            tile_samples: Buffer::storage::<TileSample>(
                gpu,
                "tile samples",
                TILES_PER_FRAME * SAMPLES_PER_TILE,
                Memory::GpuOnly,
            )?,
            tile_cells: Buffer::storage::<CellBounds>(
                gpu,
                "tile bounds",
                TILES_PER_FRAME * CELLS_PER_TILE,
                Memory::GpuToCpu,
            )?,
            upload: Upload::new(gpu, TILES_PER_FRAME * SAMPLES_PER_TILE * size_of::<TileSample>())?,
            measured: Vec::new(),
            pending: None,
        };
        frame.bindings.buffer(layout::BINDING_FRAME, &frame.uniforms);
        frame.bindings.buffer(layout::BINDING_PATCHES, &frame.patches);
        frame.bindings.buffer(layout::BINDING_PAGES, &frame.pages);
        frame.bindings.buffer(layout::BINDING_TILE_JOBS, &frame.tile_jobs);
        frame.bindings.buffer(layout::BINDING_TILE_SAMPLES, &frame.tile_samples);
        frame.bindings.buffer(layout::BINDING_TILE_CELLS, &frame.tile_cells);
        Ok(frame)
    }
}
