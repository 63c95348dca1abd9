//! A window's surface, and the images presented to it.

use std::sync::Arc;

use anyhow::{Context, Result};
use ash::{khr, vk};
use glam::UVec2;
#[cfg(feature = "viewer")]
use winit::raw_window_handle::{HasDisplayHandle, HasWindowHandle};

use super::image::ImageRef;
use super::{Adapter, Gpu, Instance, PresentSync};

pub struct Surface {
    api: khr::surface::Instance,
    raw: vk::SurfaceKHR,
    _instance: Arc<Instance>,
    /// It holds the window.
    window_size: Box<dyn Fn() -> UVec2>,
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
        // SAFETY: a swapchain owns its surface, and is destroyed first.
        unsafe { self.api.destroy_surface(self.raw, None) };
    }
}

pub struct Acquired {
    index: u32,
    pub image: ImageRef,
    pub sync: PresentSync,
}

pub struct Swapchain {
    gpu: Arc<Gpu>,
    api: khr::swapchain::Device,
    raw: vk::SwapchainKHR,
    format: vk::SurfaceFormatKHR,
    /// Each image has its own semaphore for presenting: only its next acquisition frees it.
    images: Vec<(ImageRef, vk::Semaphore)>,
    acquire_semaphores: Vec<vk::Semaphore>,
    /// The window's size and vsync that the images were made for; `None` once they are stale.
    built_for: Option<(UVec2, bool)>,
    surface: Surface,
}

impl Swapchain {
    pub fn new(gpu: &Arc<Gpu>, surface: Surface, frames_in_flight: usize) -> Result<Self> {
        // SAFETY: the adapter and the surface come from one instance.
        let formats = unsafe { surface.api.get_physical_device_surface_formats(gpu.adapter.raw, surface.raw) }?;
        let format = formats
            .into_iter()
            .find(|found| matches!(found.format, vk::Format::B8G8R8A8_SRGB | vk::Format::R8G8B8A8_SRGB))
            .context("the display has no 8-bit sRGB format. Set it to 24-bit colour")?;
        let api = khr::swapchain::Device::new(&gpu.instance.raw, &gpu.raw);
        // One more than the frames in flight, since an image is acquired before the oldest is awaited.
        let acquire_semaphores = (0..=frames_in_flight).map(|_| semaphore(gpu)).collect::<Result<_>>()?;
        Ok(Self {
            gpu: gpu.clone(),
            api,
            raw: Default::default(),
            format,
            images: Vec::new(),
            acquire_semaphores,
            built_for: None,
            surface,
        })
    }

    pub fn format(&self) -> vk::Format {
        self.format.format
    }

    /// The next image, which must then be presented. `None` while the window has no area.
    pub fn acquire(&mut self, vsync: bool) -> Result<Option<Acquired>> {
        let size = (self.surface.window_size)();
        let wanted = (size, vsync);
        if self.built_for != Some(wanted) && !self.rebuild(wanted)? {
            return Ok(None);
        }
        let acquired = self.acquire_semaphores[0];
        // SAFETY: the submission that last waited on this semaphore has finished.
        let result = unsafe { self.api.acquire_next_image(self.raw, u64::MAX, acquired, vk::Fence::null()) };
        if result == Err(vk::Result::ERROR_OUT_OF_DATE_KHR) {
            self.built_for = None;
            return Ok(None);
        }
        // A suboptimal image still signals the semaphore, so it is used; presenting it says so again.
        let (index, _suboptimal) = result.context("acquiring the window's image")?;
        self.acquire_semaphores.rotate_left(1);
        let (image, rendered) = self.images[index as usize];
        Ok(Some(Acquired { index, image, sync: PresentSync { acquired: Some(acquired), rendered: Some(rendered) } }))
    }

    pub fn present(&mut self, acquired: Acquired) -> Result<()> {
        let (swapchains, indices) = ([self.raw], [acquired.index]);
        let info = vk::PresentInfoKHR::default()
            .wait_semaphores(acquired.sync.rendered.as_slice())
            .swapchains(&swapchains)
            .image_indices(&indices);
        // SAFETY: the image was acquired, and the queue is locked.
        match unsafe { self.api.queue_present(*self.gpu.queue(), &info) } {
            Ok(false) => {}
            Ok(true) | Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => self.built_for = None,
            Err(error) => return Err(error).context("presenting to the window"),
        }
        Ok(())
    }

    fn rebuild(&mut self, (window_size, vsync): (UVec2, bool)) -> Result<bool> {
        let (surface, adapter) = (&self.surface, self.gpu.adapter.raw);
        // SAFETY: the adapter and the surface come from one instance.
        let (allowed, modes) = unsafe {
            (
                surface.api.get_physical_device_surface_capabilities(adapter, surface.raw)?,
                surface.api.get_physical_device_surface_present_modes(adapter, surface.raw)?,
            )
        };
        let vector = |extent: vk::Extent2D| UVec2::new(extent.width, extent.height);
        let size = window_size.max(vector(allowed.min_image_extent)).min(vector(allowed.max_image_extent));
        if size.min(window_size).min_element() == 0 {
            return Ok(false);
        }
        let unsynced = [vk::PresentModeKHR::IMMEDIATE, vk::PresentModeKHR::MAILBOX];
        let mode = unsynced.into_iter().find(|mode| !vsync && modes.contains(mode)).unwrap_or(vk::PresentModeKHR::FIFO);
        let most_images = if allowed.max_image_count == 0 { u32::MAX } else { allowed.max_image_count };
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(surface.raw)
            .min_image_count((allowed.min_image_count + 1).min(most_images))
            .image_format(self.format.format)
            .image_color_space(self.format.color_space)
            .image_extent(vk::Extent2D { width: size.x, height: size.y })
            .image_array_layers(1)
            .image_usage(vk::ImageUsageFlags::COLOR_ATTACHMENT | vk::ImageUsageFlags::TRANSFER_DST)
            .pre_transform(allowed.current_transform)
            .composite_alpha(vk::CompositeAlphaFlagsKHR::OPAQUE)
            .present_mode(mode)
            .clipped(true)
            .old_swapchain(self.raw);
        self.gpu.wait_idle()?;
        // SAFETY: the values are within what the surface allows.
        let raw = unsafe { self.api.create_swapchain(&info, None) }.context("creating the window's swapchain")?;
        self.destroy_images();
        self.raw = raw;
        // SAFETY: the swapchain was just created.
        for raw in unsafe { self.api.get_swapchain_images(raw) }? {
            let mut image = ImageRef { layers: 1, raw, view: vk::ImageView::null(), format: self.format.format, size };
            image.create_view(&self.gpu)?;
            self.images.push((image, semaphore(&self.gpu)?));
        }
        self.built_for = Some((window_size, vsync));
        Ok(true)
    }

    fn destroy_images(&mut self) {
        // SAFETY: both callers have waited for the device.
        unsafe {
            for (image, rendered) in self.images.drain(..) {
                self.gpu.raw.destroy_image_view(image.view, None);
                self.gpu.raw.destroy_semaphore(rendered, None);
            }
            self.api.destroy_swapchain(self.raw, None);
        }
    }
}

impl Drop for Swapchain {
    fn drop(&mut self) {
        let _ = self.gpu.wait_idle();
        self.destroy_images();
        for &semaphore in &self.acquire_semaphores {
            // SAFETY: the device is idle.
            unsafe { self.gpu.raw.destroy_semaphore(semaphore, None) };
        }
    }
}

fn semaphore(gpu: &Gpu) -> Result<vk::Semaphore> {
    // SAFETY: plain creation.
    Ok(unsafe { gpu.raw.create_semaphore(&Default::default(), None) }?)
}
