//! What a user can do about a Vulkan failure.

use ash::vk;
use gpu_allocator::AllocationError;

pub const NO_DRIVER: &str = "no Vulkan driver was found. Install your GPU's driver, or Mesa's software driver \
    (lavapipe); on Linux, tools/run does this";

/// The device lacks a feature, or has too low a limit.
#[derive(Debug)]
pub struct Unsupported(pub String);

impl std::fmt::Display for Unsupported {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// The failures that are no fault of the program.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Failure {
    OutOfMemory,
    DeviceLost,
}

impl Failure {
    pub fn behind(error: &anyhow::Error) -> Option<Self> {
        error.chain().find_map(|cause| match (cause.downcast_ref(), cause.downcast_ref()) {
            (Some(&vk::Result::ERROR_OUT_OF_DEVICE_MEMORY | &vk::Result::ERROR_OUT_OF_HOST_MEMORY), _)
            | (_, Some(AllocationError::OutOfMemory)) => Some(Self::OutOfMemory),
            (Some(&vk::Result::ERROR_DEVICE_LOST), _) => Some(Self::DeviceLost),
            _ => None,
        })
    }
}

#[cfg(feature = "cli")]
pub fn advice(error: &anyhow::Error) -> Option<&'static str> {
    if error.is::<Unsupported>() {
        return Some("`orogen devices` lists what each device can run.");
    }
    Some(match Failure::behind(error)? {
        Failure::OutOfMemory => {
            "Out of memory: lower --size or --cache-tiles, or close other programs that use the GPU."
        }
        Failure::DeviceLost => {
            "The GPU stopped responding and was reset. Start again with a smaller --size or a larger --max-error or \
             --edge; if it keeps happening, update the driver."
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn advice_finds_the_cause_under_any_context() {
        let wrapped = |error: anyhow::Error| advice(&error.context("drawing").context("rendering"));
        assert!(wrapped(vk::Result::ERROR_DEVICE_LOST.into()).unwrap().contains("reset"));
        assert!(wrapped(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY.into()).unwrap().contains("--cache-tiles"));
        assert!(wrapped(AllocationError::OutOfMemory.into()).unwrap().contains("--cache-tiles"));
        assert_eq!(wrapped(vk::Result::ERROR_UNKNOWN.into()), None);
    }
}
