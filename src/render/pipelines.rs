//! The layout that all pipelines share, and the graphics pipelines made so far.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use anyhow::Result;
use ash::vk::DescriptorType as Kind;
use rustc_hash::FxHashMap;

use crate::gpu::{BindingLayout, Gpu, GraphicsDesc, Pipeline};
use crate::layout::*;

const BINDINGS: &[(u32, Kind)] = &[
    (BINDING_FRAME, Kind::UNIFORM_BUFFER),
    (BINDING_PATCHES, Kind::STORAGE_BUFFER),
    (BINDING_PAGES, Kind::STORAGE_BUFFER),
    (BINDING_TILE_JOBS, Kind::STORAGE_BUFFER),
    (BINDING_TILE_SAMPLES, Kind::STORAGE_BUFFER),
    (BINDING_TILE_CELLS, Kind::STORAGE_BUFFER),
    (BINDING_HEIGHTS, Kind::COMBINED_IMAGE_SAMPLER),
    (BINDING_SURFACE, Kind::COMBINED_IMAGE_SAMPLER),
    (BINDING_HEIGHTS_OUT, Kind::STORAGE_IMAGE),
    (BINDING_SURFACE_OUT, Kind::STORAGE_IMAGE),
    (BINDING_DEPTH, Kind::COMBINED_IMAGE_SAMPLER),
    (BINDING_WIRE, Kind::COMBINED_IMAGE_SAMPLER),
    (BINDING_CLOUDS, Kind::COMBINED_IMAGE_SAMPLER),
    (BINDING_CAPTURE, Kind::STORAGE_BUFFER),
    (BINDING_GRID, Kind::COMBINED_IMAGE_SAMPLER),
];

pub struct Pipelines {
    pub layout: Arc<BindingLayout>,
    made: FxHashMap<GraphicsDesc, Pipeline>,
}

impl Pipelines {
    pub fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        Ok(Self { layout: BindingLayout::new(gpu, BINDINGS)?, made: FxHashMap::default() })
    }

    #[cfg(feature = "hot-reload")]
    pub fn remake(&mut self) -> Result<()> {
        let remade = self.made.keys().map(|desc| Ok((desc.clone(), Pipeline::graphics(&self.layout, desc)?)));
        self.made = remade.collect::<Result<_>>()?;
        Ok(())
    }

    /// Makes it the first time it is asked for.
    pub fn get(&mut self, desc: GraphicsDesc) -> Result<&Pipeline> {
        Ok(match self.made.entry(desc) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let pipeline = Pipeline::graphics(&self.layout, entry.key())?;
                entry.insert(pipeline)
            }
        })
    }
}
