//! What a user can do about a Vulkan failure.

use ash::vk;
use gpu_allocator::AllocationError;

pub const NO_DRIVER: &str = "no Vulkan driver was found. Install your GPU's driver, or Mesa's software driver \
    (lavapipe); on Linux, tools/run does this";

/// Advice for the failures that are no fault of the program.
pub fn advice(error: &anyhow::Error) -> Option<&'static str> {
    const MEMORY: &str = "Out of memory: lower --size or --cache-tiles, or close other programs that use the GPU.";
    const LOST: &str = "The GPU stopped responding and was reset. Start again with a smaller --size or a larger \
        --max-error or --edge; if it keeps happening, update the driver.";
    error.chain().find_map(|cause| match (cause.downcast_ref(), cause.downcast_ref()) {
        (Some(&vk::Result::ERROR_OUT_OF_DEVICE_MEMORY | &vk::Result::ERROR_OUT_OF_HOST_MEMORY), _)
        | (_, Some(AllocationError::OutOfMemory)) => Some(MEMORY),
        (Some(&vk::Result::ERROR_DEVICE_LOST), _) => Some(LOST),
        _ => None,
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
