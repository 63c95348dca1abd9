//! The images that are presented to a window.

use std::sync::Arc;

use anyhow::{Context, Result};
use ash::{khr, vk};
use glam::UVec2;

use super::device::lock;
use super::queue::{Semaphore, Semaphores};
use super::transient::Recycler;
use super::{Gpu, Image, Surface};

/// At acquiring an image, in one frame.
const ATTEMPTS: usize = 3;

/// An image of the window, to draw on and then present.
pub struct Acquired {
    chain: Arc<Chain>,
    index: u32,
    pub image: Image,
    acquired: Option<Arc<Semaphore>>,
    rendered: Arc<Semaphore>,
}

impl Acquired {
    /// For the next of the submissions that draw to it. The first waits for the image, and the last releases it.
    pub fn semaphores(&mut self, last: bool) -> Semaphores {
        Semaphores { wait: self.acquired.take(), signal: last.then(|| self.rendered.clone()) }
    }
}

/// One generation of a swapchain. Its images keep it alive.
struct Chain {
    api: khr::swapchain::Device,
    raw: vk::SwapchainKHR,
    _surface: Arc<Surface>,
    _gpu: Arc<Gpu>,
}

impl Drop for Chain {
    fn drop(&mut self) {
        // SAFETY: no image of it is left, and `Swapchain` has waited for its presentations.
        unsafe { self.api.destroy_swapchain(self.raw, None) };
    }
}

pub struct Swapchain {
    gpu: Arc<Gpu>,
    api: khr::swapchain::Device,
    chain: Option<Arc<Chain>>,
    format: vk::SurfaceFormatKHR,
    /// Each image has its own semaphore for presenting: only its next acquisition frees it.
    images: Vec<(Image, Arc<Semaphore>)>,
    acquire_semaphores: Recycler<Semaphore>,
    /// The window's size and vsync that the images were made for; `None` once they are stale.
    built_for: Option<(UVec2, bool)>,
    surface: Arc<Surface>,
}

impl Swapchain {
    pub fn new(gpu: &Arc<Gpu>, surface: Surface) -> Result<Self> {
        // SAFETY: the adapter and the surface come from one instance.
        let formats = unsafe { surface.api.get_physical_device_surface_formats(gpu.adapter.raw, surface.raw) }?;
        let format = formats
            .into_iter()
            .find(|found| matches!(found.format, vk::Format::B8G8R8A8_SRGB | vk::Format::R8G8B8A8_SRGB))
            .context("the display has no 8-bit sRGB format. Set it to 24-bit colour")?;
        Ok(Self {
            gpu: gpu.clone(),
            api: khr::swapchain::Device::new(&gpu.instance.raw, &gpu.raw),
            chain: None,
            format,
            images: Vec::new(),
            acquire_semaphores: Recycler::default(),
            built_for: None,
            surface: surface.into(),
        })
    }

    pub fn format(&self) -> vk::Format {
        self.format.format
    }

    /// The next image, which must then be presented. `None` while the window has no area.
    pub fn acquire(&mut self, vsync: bool) -> Result<Option<Acquired>> {
        // A window that is being resized may outdate even images that were just made.
        for _ in 0..ATTEMPTS {
            let wanted = ((self.surface.window_size)(), vsync);
            if self.built_for != Some(wanted) && !self.rebuild(wanted)? {
                break;
            }
            if let Some(acquired) = self.acquire_unless_outdated()? {
                return Ok(Some(acquired));
            }
        }
        Ok(None)
    }

    fn acquire_unless_outdated(&mut self) -> Result<Option<Acquired>> {
        let chain = self.chain.clone().expect("it has been built");
        let acquired = self.acquire_semaphores.take(|| Semaphore::new(&self.gpu))?;
        // SAFETY: the submission that last waited on this semaphore has finished, or it would still hold it.
        let result = unsafe { self.api.acquire_next_image(chain.raw, u64::MAX, acquired.raw, vk::Fence::null()) };
        if result == Err(vk::Result::ERROR_OUT_OF_DATE_KHR) {
            self.built_for = None;
            return Ok(None);
        }
        // A suboptimal image still signals the semaphore, so it is used; presenting it says so again.
        let (index, _suboptimal) = result.context("acquiring the window's image")?;
        let (image, rendered) = self.images[index as usize].clone();
        Ok(Some(Acquired { chain, index, image, acquired: Some(acquired), rendered }))
    }

    pub fn present(&mut self, acquired: Acquired) -> Result<()> {
        let (swapchains, indices, rendered) = ([acquired.chain.raw], [acquired.index], [acquired.rendered.raw]);
        let info =
            vk::PresentInfoKHR::default().wait_semaphores(&rendered).swapchains(&swapchains).image_indices(&indices);
        // SAFETY: the image was acquired, and the queue is locked.
        match unsafe { self.api.queue_present(*lock(&self.gpu.own_queues()?.all[0].raw), &info) } {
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
            .old_swapchain(self.chain.as_ref().map(|chain| chain.raw).unwrap_or_default());
        self.gpu.wait_idle()?;
        // SAFETY: the values are within what the surface allows.
        let raw = unsafe { self.api.create_swapchain(&info, None) }.context("creating the window's swapchain")?;
        let chain = Arc::new(Chain { api: self.api.clone(), raw, _surface: surface.clone(), _gpu: self.gpu.clone() });
        self.images.clear();
        self.chain = Some(chain.clone());
        // SAFETY: the swapchain was just created.
        for raw in unsafe { self.api.get_swapchain_images(raw) }? {
            // SAFETY: it is the chain's image, made as `info` says.
            let image =
                unsafe { Image::within(&self.gpu, chain.clone(), raw, info.image_format, size, info.image_usage) }?;
            self.images.push((image, Semaphore::new(&self.gpu)?.into()));
        }
        self.built_for = Some((window_size, vsync));
        Ok(true)
    }
}

impl Drop for Swapchain {
    fn drop(&mut self) {
        // Presenting has no fence to wait for.
        let _ = self.gpu.wait_idle();
    }
}
