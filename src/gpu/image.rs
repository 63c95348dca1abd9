//! Two-dimensional images, and moving their texels to and from the CPU.

use std::sync::Arc;

use anyhow::{Result, ensure};
use ash::vk;
use bytemuck::Pod;
use glam::UVec2;
use gpu_allocator::vulkan::Allocation;

use super::{Buffer, Commands, Gpu, Memory, Usage};

/// An image and its view, owned by an [`Image`] or a swapchain.
#[derive(Clone, Copy)]
pub struct ImageRef {
    pub(super) raw: vk::Image,
    pub(super) view: vk::ImageView,
    pub format: vk::Format,
    pub size: UVec2,
    pub(super) layers: u32,
}

impl ImageRef {
    fn aspect(&self) -> vk::ImageAspectFlags {
        if self.format == vk::Format::D32_SFLOAT { vk::ImageAspectFlags::DEPTH } else { vk::ImageAspectFlags::COLOR }
    }

    pub(super) fn range(&self) -> vk::ImageSubresourceRange {
        vk::ImageSubresourceRange::default()
            .aspect_mask(self.aspect())
            .level_count(vk::REMAINING_MIP_LEVELS)
            .layer_count(self.layers)
    }

    pub(super) fn mip(&self, level: u32) -> vk::ImageSubresourceLayers {
        vk::ImageSubresourceLayers::default().aspect_mask(self.aspect()).mip_level(level).layer_count(self.layers)
    }

    fn copy_region(&self, level: u32, offset: usize) -> vk::BufferImageCopy {
        let size = (self.size >> level).max(UVec2::ONE);
        vk::BufferImageCopy::default()
            .buffer_offset(offset as u64)
            .image_subresource(self.mip(level))
            .image_extent(vk::Extent3D { width: size.x, height: size.y, depth: 1 })
    }

    pub(super) fn create_view(&mut self, gpu: &Gpu) -> Result<()> {
        let info = vk::ImageViewCreateInfo::default()
            .image(self.raw)
            .view_type(if self.layers > 1 { vk::ImageViewType::TYPE_2D_ARRAY } else { vk::ImageViewType::TYPE_2D })
            .format(self.format)
            .subresource_range(self.range());
        // SAFETY: the image is alive and has memory.
        self.view = unsafe { gpu.raw.create_image_view(&info, None) }?;
        Ok(())
    }
}

pub struct Image {
    gpu: Arc<Gpu>,
    image: ImageRef,
    allocation: Allocation,
}

impl std::ops::Deref for Image {
    type Target = ImageRef;

    fn deref(&self) -> &ImageRef {
        &self.image
    }
}

impl Image {
    pub fn new(
        gpu: &Arc<Gpu>,
        name: &str,
        size: UVec2,
        format: vk::Format,
        usage: vk::ImageUsageFlags,
    ) -> Result<Self> {
        Self::with_mips(gpu, name, size, format, usage, [1, 1])
    }

    fn with_mips(
        gpu: &Arc<Gpu>,
        name: &str,
        size: UVec2,
        format: vk::Format,
        usage: vk::ImageUsageFlags,
        [mips, layers]: [u32; 2],
    ) -> Result<Self> {
        let most = gpu.adapter.limits.max_image_dimension2_d;
        ensure!(
            size.max_element() <= most,
            "the {name} would be {}x{}, and {} allows {most} a side",
            size.x,
            size.y,
            gpu.adapter.name
        );
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(format)
            .extent(vk::Extent3D { width: size.x, height: size.y, depth: 1 })
            .mip_levels(mips)
            .array_layers(layers)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(usage);
        let device = &gpu.raw;
        // SAFETY: the image is new, and is bound once to memory that meets its requirements.
        unsafe {
            let raw = device.create_image(&info, None)?;
            let image = ImageRef { raw, view: vk::ImageView::null(), format, size, layers };
            let mut owner = Self { gpu: gpu.clone(), image, allocation: Allocation::default() };
            owner.allocation = gpu.allocate(name, device.get_image_memory_requirements(raw), Memory::GpuOnly, false)?;
            device.bind_image_memory(raw, owner.allocation.memory(), owner.allocation.offset())?;
            owner.image.create_view(gpu)?;
            gpu.name(raw, name);
            Ok(owner)
        }
    }

    /// A texture ready to sample, from one list of texels per mip level; an array if they hold several. Waits for the copy.
    pub fn texture<T: Pod>(
        gpu: &Arc<Gpu>,
        name: &str,
        size: UVec2,
        format: vk::Format,
        mips: &[Vec<T>],
    ) -> Result<Self> {
        let usage = vk::ImageUsageFlags::SAMPLED | vk::ImageUsageFlags::TRANSFER_DST;
        let image = Self::with_mips(
            gpu,
            name,
            size,
            format,
            usage,
            [mips.len() as u32, mips[0].len() as u32 / size.element_product()],
        )?;
        let bytes = mips.iter().map(|mip| size_of_val(&mip[..])).sum();
        let mut staging = Buffer::new(gpu, name, bytes, vk::BufferUsageFlags::TRANSFER_SRC, Memory::CpuToGpu)?;
        let (mut regions, mut first) = (Vec::new(), 0);
        for (level, mip) in (0..).zip(mips) {
            staging.write(first, mip);
            regions.push(image.copy_region(level, first * size_of::<T>()));
            first += mip.len();
        }
        Commands::run(gpu, |commands| {
            commands.transition(&image, Usage::NOTHING, Usage::COPY_TO);
            // SAFETY: the regions lie within the buffer and the image, which outlive the wait.
            unsafe {
                gpu.raw.cmd_copy_buffer_to_image(commands.raw, staging.raw, image.raw, Usage::COPY_TO.layout, &regions)
            };
            commands.transition(&image, Usage::COPY_TO, Usage::SAMPLED);
        })?;
        Ok(image)
    }

    /// The texels, each a `T`, of an image last used as `usage` and left ready for it. Waits for the copy.
    pub fn download<T: Pod>(&self, usage: Usage) -> Result<Vec<T>> {
        let bytes = self.size.x as usize * self.size.y as usize * size_of::<T>();
        let buffer = Buffer::new(&self.gpu, "download", bytes, vk::BufferUsageFlags::TRANSFER_DST, Memory::GpuToCpu)?;
        Commands::run(&self.gpu, |commands| {
            commands.transition(self, usage, Usage::COPY_FROM);
            let region = [self.copy_region(0, 0)];
            // SAFETY: the buffer holds the whole image, and both outlive the wait.
            unsafe {
                self.gpu.raw.cmd_copy_image_to_buffer(
                    commands.raw,
                    self.raw,
                    Usage::COPY_FROM.layout,
                    buffer.raw,
                    &region,
                )
            };
            commands.transition(self, Usage::COPY_FROM, usage);
            commands.barrier(Usage::COPY_TO, Usage::HOST_READ);
        })?;
        Ok(buffer.read().to_vec())
    }
}

impl Drop for Image {
    fn drop(&mut self) {
        // SAFETY: no pending command uses it (the module's rule).
        unsafe {
            self.gpu.raw.destroy_image_view(self.view, None);
            self.gpu.raw.destroy_image(self.raw, None);
        }
        self.gpu.free(std::mem::take(&mut self.allocation));
    }
}

/// From each layer's mip levels to each level's layers, as [`Image::texture`] takes an array.
pub fn by_level<T: Copy>(layers: &[impl AsRef<[Vec<T>]>]) -> Vec<Vec<T>> {
    (0..layers[0].as_ref().len())
        .map(|level| Vec::from_iter(layers.iter().map(|mips| &mips.as_ref()[level][..])).concat())
        .collect()
}
