//! Thin owning wrappers over ash. Nothing here knows about terrain, and all `unsafe` is here.
//!
//! Every object holds the [`Gpu`] that made it, so the device outlives it. One rule is left to the
//! caller, and checked by the validation layer in every test: an object must outlive the commands
//! that use it. Dropping [`Commands`] waits for them, so owners declare theirs first.
#![allow(unsafe_code)]

mod adapter;
mod barrier;
mod bindings;
mod buffer;
mod commands;
mod device;
mod draws;
mod error;
#[cfg(feature = "hot-reload")]
pub mod glsl;
mod image;
mod instance;
#[cfg(feature = "viewer")]
mod overlay;
mod pipeline;
mod pipeline_cache;
mod queries;
mod shaders;
mod swapchain;
#[cfg(test)]
mod tests;
mod transfer;

pub use adapter::{Adapter, Features};
pub use barrier::Usage;
pub use bindings::{BindingLayout, Bindings, Filter, Sampler};
pub use buffer::{Buffer, Memory};
pub use commands::{Attachments, Commands, Depth, PresentSync};
pub use device::{Gpu, Stalls};
pub use error::advice;
pub use image::{Image, by_level};
pub use instance::Instance;
#[cfg(feature = "viewer")]
pub use overlay::Overlay;
pub use pipeline::{DepthTest, GraphicsDesc, Pipeline, Topology};
pub use pipeline_cache::PipelineCache;
pub use queries::{Counters, PassTime, Statistics, Timers};
pub use shaders::Shader;
pub use swapchain::{Surface, Swapchain};
pub use transfer::Upload;
