//! A window's surface.

use std::sync::Arc;

#[cfg(feature = "viewer")]
use anyhow::Result;
use ash::{khr, vk};
#[cfg(feature = "viewer")]
use winit::raw_window_handle::{HasDisplayHandle, HasWindowHandle};

use super::{Adapter, Instance};

pub struct Surface {
    pub(super) api: khr::surface::Instance,
    pub(super) raw: vk::SurfaceKHR,
    _instance: Arc<Instance>,
    /// It holds the window.
    #[cfg(feature = "viewer")]
    pub(super) window_size: Box<dyn Fn() -> glam::UVec2 + Send + Sync>,
}

impl Surface {
    /// Those of the instance that a display needs.
    #[cfg(feature = "viewer")]
    pub fn extensions(display: &impl HasDisplayHandle) -> Result<Vec<&'static std::ffi::CStr>> {
        let names = ash_window::enumerate_required_extensions(display.display_handle()?.as_raw())?;
        // SAFETY: ash-window's names are static C strings.
        Ok(names.iter().map(|&name| unsafe { std::ffi::CStr::from_ptr(name) }).collect())
    }

    #[cfg(feature = "viewer")]
    pub fn new(instance: &Arc<Instance>, window: &Arc<winit::window::Window>) -> Result<Self> {
        let (display, handle) = (window.display_handle()?.as_raw(), window.window_handle()?.as_raw());
        // SAFETY: the surface holds the window and the instance, so both outlive it.
        let raw = unsafe { ash_window::create_surface(&instance.entry, &instance.raw, display, handle, None) }?;
        let api = khr::surface::Instance::new(&instance.entry, &instance.raw);
        let window = window.clone();
        Ok(Self {
            api,
            raw,
            _instance: instance.clone(),
            window_size: Box::new(move || <[u32; 2]>::from(window.inner_size()).into()),
        })
    }

    pub(super) fn supports(&self, adapter: &Adapter, queue_family: u32) -> bool {
        // SAFETY: the adapter and the surface come from one instance.
        unsafe { self.api.get_physical_device_surface_support(adapter.raw, queue_family, self.raw) }.unwrap_or(false)
    }
}

impl Drop for Surface {
    fn drop(&mut self) {
        // SAFETY: every swapchain holds its surface, so none is left.
        unsafe { self.api.destroy_surface(self.raw, None) };
    }
}
