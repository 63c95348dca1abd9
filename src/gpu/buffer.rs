//! Buffers and their memory.

use std::ops::Range;
use std::sync::Arc;

use anyhow::{Result, ensure};
use ash::vk::{self, BufferUsageFlags as Use};
use bytemuck::Pod;
pub use gpu_allocator::MemoryLocation as Memory;
use gpu_allocator::vulkan::Allocation;

use super::{Commands, Gpu, Usage};

pub struct Buffer {
    gpu: Arc<Gpu>,
    pub(super) raw: vk::Buffer,
    allocation: Allocation,
    size: usize,
}

impl Buffer {
    pub fn new(gpu: &Arc<Gpu>, name: &str, size: usize, usage: vk::BufferUsageFlags, memory: Memory) -> Result<Self> {
        let (device, families) = (&gpu.raw, Vec::from_iter(gpu.queues.iter().map(|queue| queue.family)));
        let mut info = vk::BufferCreateInfo::default().size(size as u64).usage(usage);
        // Sharing costs a buffer nothing, and spares handing it from queue to queue.
        if families.len() > 1 {
            info = info.sharing_mode(vk::SharingMode::CONCURRENT).queue_family_indices(&families);
        }
        // SAFETY: the buffer is new, and is bound once to memory that meets its requirements.
        unsafe {
            let raw = device.create_buffer(&info, None)?;
            let mut buffer = Self { gpu: gpu.clone(), raw, allocation: Allocation::default(), size };
            buffer.allocation = gpu.allocate(name, device.get_buffer_memory_requirements(raw), memory, true)?;
            device.bind_buffer_memory(raw, buffer.allocation.memory(), buffer.allocation.offset())?;
            gpu.name(raw, name);
            Ok(buffer)
        }
    }

    /// Room for `count` values that shaders read or write, and that may be indices or indirect arguments.
    pub fn storage<T>(gpu: &Arc<Gpu>, name: &str, count: usize, memory: Memory) -> Result<Self> {
        let (size, most) = (count * size_of::<T>(), gpu.adapter.limits.max_storage_buffer_range as usize);
        ensure!(
            size <= most,
            "the {name} would take {} MiB, and {} allows {}",
            size >> 20,
            gpu.adapter.name,
            most >> 20
        );
        let usage =
            Use::STORAGE_BUFFER | Use::INDEX_BUFFER | Use::INDIRECT_BUFFER | Use::TRANSFER_SRC | Use::TRANSFER_DST;
        Self::new(gpu, name, size, usage, memory)
    }

    /// The same in the device's memory, filled with `values`. Waits for the copy.
    pub fn holding<T: Pod>(gpu: &Arc<Gpu>, name: &str, values: &[T]) -> Result<Self> {
        let buffer = Self::storage::<T>(gpu, name, values.len(), Memory::GpuOnly)?;
        let mut staging = Self::new(gpu, name, buffer.size, Use::TRANSFER_SRC, Memory::CpuToGpu)?;
        staging.write(0, values);
        Commands::run(gpu, |commands| {
            commands.copy(&staging, &buffer, [(0, 0..buffer.size)]);
            commands.barrier(Usage::COPY_TO, Usage::DRAWN);
        })?;
        Ok(buffer)
    }

    /// In bytes.
    pub fn size(&self) -> usize {
        self.size
    }

    /// Copies `values` in, starting at the `first` of their type. The GPU must not be using the buffer.
    pub fn write<T: Pod>(&mut self, first: usize, values: &[T]) {
        let bytes: &[u8] = bytemuck::cast_slice(values);
        let mapped = self.allocation.mapped_slice_mut().expect("only host-visible buffers are written");
        mapped[first * size_of::<T>()..][..bytes.len()].copy_from_slice(bytes);
    }

    /// The whole buffer. The GPU must have finished writing it.
    pub fn read<T: Pod>(&self) -> &[T] {
        bytemuck::cast_slice(&self.allocation.mapped_slice().expect("only host-visible buffers are read")[..self.size])
    }
}

impl Commands {
    /// Each region is an offset in `from` and a range of `to`, in bytes.
    pub fn copy(&self, from: &Buffer, to: &Buffer, regions: impl IntoIterator<Item = (usize, Range<usize>)>) {
        let regions =
            Vec::from_iter(regions.into_iter().filter(|(_, target)| !target.is_empty()).map(|(source, target)| {
                assert!(source + target.len() <= from.size && target.end <= to.size);
                vk::BufferCopy { src_offset: source as u64, dst_offset: target.start as u64, size: target.len() as u64 }
            }));
        if !regions.is_empty() {
            // SAFETY: the regions lie within the buffers, which outlive the commands.
            unsafe { self.gpu.raw.cmd_copy_buffer(self.raw, from.raw, to.raw, &regions) };
        }
    }

    pub fn zero(&self, buffer: &Buffer, bytes: Range<usize>) {
        assert!(bytes.end <= buffer.size);
        // SAFETY: the range lies within the buffer, which outlives the commands.
        unsafe { self.gpu.raw.cmd_fill_buffer(self.raw, buffer.raw, bytes.start as u64, bytes.len() as u64, 0) };
    }

    /// For a few values, which travel in the commands themselves.
    pub fn update<T: Pod>(&self, buffer: &Buffer, offset: usize, values: &[T]) {
        assert!(offset + size_of_val(values) <= buffer.size);
        // SAFETY: the values fit in the buffer, which outlives the commands.
        unsafe { self.gpu.raw.cmd_update_buffer(self.raw, buffer.raw, offset as u64, bytemuck::cast_slice(values)) };
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        // SAFETY: no pending command uses it (the module's rule).
        unsafe { self.gpu.raw.destroy_buffer(self.raw, None) };
        self.gpu.free(std::mem::take(&mut self.allocation));
    }
}
