//! The layout that all pipelines share, and the pipelines made so far.

use std::cell::RefCell;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use anyhow::Result;
use ash::vk::DescriptorType as Kind;
use rustc_hash::FxHashMap;

use crate::gpu::{BindingLayout, Gpu, GraphicsDesc, Pipeline, Shader};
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
    (BINDING_ERRORS, Kind::COMBINED_IMAGE_SAMPLER),
    (BINDING_ERRORS_OUT, Kind::STORAGE_IMAGE),
    (BINDING_INDICES, Kind::STORAGE_BUFFER),
    (BINDING_DIAMONDS, Kind::STORAGE_BUFFER),
    (BINDING_BISECTION, Kind::STORAGE_BUFFER),
    (BINDING_BOXES, Kind::STORAGE_BUFFER),
];

#[derive(Clone, PartialEq, Eq, Hash)]
enum Desc {
    Graphics(GraphicsDesc),
    Compute(Shader),
}

/// Each is made the first time it is asked for.
pub struct Pipelines {
    pub layout: Arc<BindingLayout>,
    made: RefCell<FxHashMap<Desc, Arc<Pipeline>>>,
}

impl Pipelines {
    pub fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        Ok(Self { layout: BindingLayout::new(gpu, BINDINGS)?, made: RefCell::default() })
    }

    fn make(&self, desc: &Desc) -> Result<Arc<Pipeline>> {
        Ok(Arc::new(match desc {
            Desc::Graphics(desc) => Pipeline::graphics(&self.layout, desc)?,
            Desc::Compute(shader) => Pipeline::compute(&self.layout, shader.clone())?,
        }))
    }

    #[cfg(feature = "hot-reload")]
    pub fn remake(&self) -> Result<()> {
        let remade =
            self.made.borrow().keys().map(|desc| Ok((desc.clone(), self.make(desc)?))).collect::<Result<_>>()?;
        self.made.replace(remade);
        Ok(())
    }

    fn get(&self, desc: Desc) -> Result<Arc<Pipeline>> {
        Ok(match self.made.borrow_mut().entry(desc) {
            Entry::Occupied(entry) => entry.get().clone(),
            Entry::Vacant(entry) => {
                let pipeline = self.make(entry.key())?;
                entry.insert(pipeline).clone()
            }
        })
    }

    pub fn graphics(&self, desc: GraphicsDesc) -> Result<Arc<Pipeline>> {
        self.get(Desc::Graphics(desc))
    }

    pub fn compute(&self, shader: Shader) -> Result<Arc<Pipeline>> {
        self.get(Desc::Compute(shader))
    }
}
