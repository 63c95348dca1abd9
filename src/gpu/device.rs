//! The logical device, its queue and its memory.

use std::ffi::CString;
use std::mem::ManuallyDrop;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result};
use ash::ext::{debug_utils, mesh_shader};
use ash::vk;
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme, Allocator, AllocatorCreateDesc};
use gpu_allocator::{AllocationSizes, MemoryLocation};

use super::{Adapter, Instance, Surface};

pub(super) struct Queue {
    pub family: u32,
    raw: Mutex<vk::Queue>,
}

impl Queue {
    pub fn lock(&self) -> MutexGuard<'_, vk::Queue> {
        self.raw.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// How often the device has done what no steady frame should.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
pub struct Stalls {
    pub allocations: u64,
    pub pipelines: u64,
    pub idle_waits: u64,
}

impl Stalls {
    /// With those between two readings.
    pub fn plus(self, after: Self, before: Self) -> Self {
        Self {
            allocations: self.allocations + after.allocations - before.allocations,
            pipelines: self.pipelines + after.pipelines - before.pipelines,
            idle_waits: self.idle_waits + after.idle_waits - before.idle_waits,
        }
    }
}

pub struct Gpu {
    stalls: Mutex<Stalls>,
    pub(super) raw: ash::Device,
    pub(super) mesh: mesh_shader::Device,
    pub(super) debug: Option<debug_utils::Device>,
    /// The one that draws comes first.
    pub(super) queues: Vec<Queue>,
    /// Indices into those: zero unless the device has a family apart for the job.
    pub(super) transfer_queue: usize,
    pub(super) compute_queue: usize,
    pub(super) timestamp_bits: u32,
    pub(super) allocator: ManuallyDrop<Arc<Mutex<Allocator>>>,
    pub adapter: Adapter,
    pub instance: Arc<Instance>,
}

impl Gpu {
    /// Enables exactly the features that `adapter` lists.
    pub fn new(instance: Arc<Instance>, adapter: Adapter, surface: Option<&Surface>) -> Result<Arc<Self>> {
        let (queue_family, timestamp_bits) = adapter.queue_family(&instance, surface)?;
        let features = adapter.features;
        let core = vk::PhysicalDeviceFeatures::default()
            .tessellation_shader(features.tessellation)
            .geometry_shader(features.geometry_shader)
            .vertex_pipeline_stores_and_atomics(features.vertex_stores)
            .shader_clip_distance(features.clip_distance)
            .pipeline_statistics_query(features.statistics);
        let mut modern = vk::PhysicalDeviceVulkan13Features::default()
            .dynamic_rendering(true)
            .synchronization2(true)
            // `discard` compiles to this.
            .shader_demote_to_helper_invocation(true)
            .maintenance4(true);
        let mut mesh = vk::PhysicalDeviceMeshShaderFeaturesEXT::default()
            .task_shader(true)
            .mesh_shader(true)
            .mesh_shader_queries(features.mesh_statistics);
        let mut extensions = Vec::from_iter(surface.map(|_| ash::khr::swapchain::NAME.as_ptr()));
        let [transfer, compute] = adapter.side_families(&instance, timestamp_bits);
        let families = [queue_family].into_iter().chain(transfer).chain(compute);
        let queues =
            Vec::from_iter(families.clone().map(|family| {
                vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])
            }));
        let mut info =
            vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_features(&core).push_next(&mut modern);
        if features.mesh_shader {
            extensions.push(mesh_shader::NAME.as_ptr());
            info = info.push_next(&mut mesh);
        }
        // SAFETY: the adapter reported each feature, and Vulkan 1.3 requires those in `modern`.
        let raw = unsafe { instance.raw.create_device(adapter.raw, &info.enabled_extension_names(&extensions), None) }
            .with_context(|| format!("cannot open {}", adapter.name))?;
        let allocator = Allocator::new(&AllocatorCreateDesc {
            instance: instance.raw.clone(),
            device: raw.clone(),
            physical_device: adapter.raw,
            debug_settings: Default::default(),
            buffer_device_address: false,
            allocation_sizes: AllocationSizes::new(64 << 20, 32 << 20),
        })?;
        let queue = |family| {
            // SAFETY: the device was created with one queue of each of these families.
            Queue { family, raw: Mutex::new(unsafe { raw.get_device_queue(family, 0) }) }
        };
        Ok(Arc::new(Self {
            mesh: mesh_shader::Device::new(&instance.raw, &raw),
            debug: instance.has_debug_utils.then(|| debug_utils::Device::new(&instance.raw, &raw)),
            transfer_queue: transfer.is_some().into(),
            compute_queue: compute.map_or(0, |_| queues.len() - 1),
            queues: families.map(queue).collect(),
            allocator: ManuallyDrop::new(Arc::new(Mutex::new(allocator))),
            stalls: Mutex::default(),
            timestamp_bits,
            raw,
            adapter,
            instance,
        }))
    }

    pub(super) fn queue(&self) -> MutexGuard<'_, vk::Queue> {
        self.queues[0].lock()
    }

    fn allocator(&self) -> MutexGuard<'_, Allocator> {
        self.allocator.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn stalls(&self) -> Stalls {
        *self.count_stall()
    }

    pub fn count_stall(&self) -> MutexGuard<'_, Stalls> {
        self.stalls.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn wait_idle(&self) -> Result<()> {
        self.count_stall().idle_waits += 1;
        let _queues = Vec::from_iter(self.queues.iter().map(Queue::lock));
        // SAFETY: every queue is locked.
        Ok(unsafe { self.raw.device_wait_idle() }?)
    }

    /// Bytes in live buffers and images.
    pub fn memory_in_use(&self) -> u64 {
        self.allocator().generate_report().total_allocated_bytes
    }

    pub(super) fn allocate(
        &self,
        name: &str,
        requirements: vk::MemoryRequirements,
        location: MemoryLocation,
        linear: bool,
    ) -> Result<Allocation> {
        self.count_stall().allocations += 1;
        let allocation_scheme = AllocationScheme::GpuAllocatorManaged;
        self.allocator()
            .allocate(&AllocationCreateDesc { name, requirements, location, linear, allocation_scheme })
            .with_context(|| format!("cannot allocate {} MiB for the {name}", requirements.size >> 20))
    }

    pub(super) fn free(&self, allocation: Allocation) {
        // Only a foreign allocation can fail to be freed.
        let _ = self.allocator().free(allocation);
    }

    /// Names an object in RenderDoc, Nsight and validation messages.
    pub(super) fn name(&self, object: impl vk::Handle, name: &str) {
        if let (Some(debug), Ok(name)) = (&self.debug, CString::new(name)) {
            let info = vk::DebugUtilsObjectNameInfoEXT::default().object_handle(object).object_name(&name);
            // SAFETY: the object belongs to this device. A missing name harms nothing.
            let _ = unsafe { debug.set_debug_utils_object_name(&info) };
        }
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        // SAFETY: every object holds this `Gpu`, so none is left, and the allocator is not used again.
        unsafe {
            ManuallyDrop::drop(&mut self.allocator);
            self.raw.destroy_device(None);
        }
    }
}
