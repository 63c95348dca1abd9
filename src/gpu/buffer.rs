//! Buffers and their memory.

use std::sync::Arc;

use anyhow::Result;
use ash::vk;
use bytemuck::Pod;
pub use gpu_allocator::MemoryLocation as Memory;
use gpu_allocator::vulkan::Allocation;

use super::Gpu;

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

    /// Room for `count` values that shaders read or write.
    pub fn storage<T>(gpu: &Arc<Gpu>, name: &str, count: usize, memory: Memory) -> Result<Self> {
        Self::new(
            gpu,
            name,
            count * size_of::<T>(),
            vk::BufferUsageFlags::STORAGE_BUFFER | vk::BufferUsageFlags::TRANSFER_DST,
            memory,
        )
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

impl Drop for Buffer {
    fn drop(&mut self) {
        // SAFETY: no pending command uses it (the module's rule).
        unsafe { self.gpu.raw.destroy_buffer(self.raw, None) };
        self.gpu.free(std::mem::take(&mut self.allocation));
    }
}
