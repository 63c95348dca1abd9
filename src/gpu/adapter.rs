//! Physical devices: what each can do, and which to use.

use anyhow::{Context, Result, bail, ensure};
use ash::vk;

use super::error::NO_DRIVER;
use super::{Area, Features, Instance, Surface};

#[derive(Clone)]
pub struct Adapter {
    pub(super) raw: vk::PhysicalDevice,
    pub index: usize,
    pub name: String,
    /// Its name and its version.
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    pub driver: String,
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    pub driver_version: String,
    pub kind: vk::PhysicalDeviceType,
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    pub api_version: u32,
    /// Changes with the driver, whose compiled pipelines it names.
    pub pipeline_cache_id: u128,
    pub features: Features,
    /// Whether the driver says what it has compiled. A host's device is never asked.
    pub has_executable_statistics: bool,
    pub limits: vk::PhysicalDeviceLimits,
    /// Bytes of its own memory that this process could take when it was described.
    pub memory_budget: u64,
    pub preferred_mesh_invocations: u32,
    /// Whether it prefers mesh workgroups too small to give each of 128 triangles an invocation, as NVIDIA's do.
    pub prefers_small_meshlets: bool,
    /// A driver workaround. lavapipe indexes its tessellator's output with 16 bits: past 65,000
    /// vertices in one draw, it silently loses ground. Well before that, clipping takes quadratic time.
    pub max_tessellated_vertices_per_draw: Option<u32>,
    /// A driver workaround. lavapipe takes coverage from vertices rounded to its subpixel grid, but depth
    /// from unrounded ones, so a triangle seen edge on gets depths far beyond its own. Shaders round first.
    pub round_vertices_to_subpixels: Option<u32>,
    /// A driver workaround. lavapipe clips at the viewport's edges, where a GPU has a guard band. That makes new vertices,
    /// which no shader can round.
    lacks_guard_band: bool,
    /// A driver workaround. lavapipe asks for mesh workgroups of 128, but runs one eight lanes at a time and pays
    /// for every switch.
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    narrows_mesh_workgroups: bool,
    /// A driver workaround. Debian 12's lavapipe compiles a shader anew with the values of its uniforms, through a table
    /// that a fourth uniform buffer overruns. It leaves storage buffers alone.
    pub(super) reads_uniforms_as_storage: bool,
    /// A driver workaround. SwiftShader applies clip distances just before the fragment shader, and only if there is one.
    pub(super) needs_fragment_shader_to_clip: bool,
    /// Whether keeping shaders within their buffers costs nothing, since the device checks every access anyway.
    pub(super) has_free_robustness: bool,
    /// A larger picture is shaded in bands. Windows resets a GPU that spends two seconds on one submission.
    pub most_pixels_per_submission: u32,
    /// No driver that runs without a card has a family that only copies, so a test lets the compute family stand in.
    #[cfg(test)]
    pub copies_on_compute_family: bool,
}

/// Of its largest heap of its own. A driver that does not tell the budget gives the heap's size.
fn memory_budget(instance: &ash::Instance, raw: vk::PhysicalDevice, tells_budget: bool) -> u64 {
    let mut budgets = vk::PhysicalDeviceMemoryBudgetPropertiesEXT::default();
    // SAFETY: `raw` came from this instance, and the device knows the struct if it has the extension.
    let memory = unsafe {
        if tells_budget {
            let mut properties = vk::PhysicalDeviceMemoryProperties2::default().push_next(&mut budgets);
            instance.get_physical_device_memory_properties2(raw, &mut properties);
        }
        instance.get_physical_device_memory_properties(raw)
    };
    let heaps = memory.memory_heaps_as_slice().iter().zip(budgets.heap_budget);
    let own = heaps.filter(|(heap, _)| heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL));
    own.map(|(heap, budget)| if tells_budget { budget } else { heap.size }).max().unwrap_or(0)
}

pub(super) fn text(name: Result<&std::ffi::CStr, std::ffi::FromBytesUntilNulError>) -> String {
    name.unwrap_or_default().to_string_lossy().into_owned()
}

impl Adapter {
    pub fn all(instance: &Instance) -> Result<Vec<Self>> {
        // SAFETY: the instance is alive.
        let devices = unsafe { instance.raw.enumerate_physical_devices() }.unwrap_or_default();
        ensure!(!devices.is_empty(), NO_DRIVER);
        devices.into_iter().enumerate().map(|(index, raw)| Self::describe(instance, index, raw)).collect()
    }

    /// # Safety
    ///
    /// `raw` came from this instance.
    pub unsafe fn borrowed(instance: &Instance, raw: vk::PhysicalDevice) -> Result<Self> {
        Ok(Self { has_executable_statistics: false, ..Self::describe(instance, 0, raw)? })
    }

    fn describe(instance: &Instance, index: usize, raw: vk::PhysicalDevice) -> Result<Self> {
        let instance = &instance.raw;
        // SAFETY: `raw` came from this instance.
        let (basic, extensions) = unsafe {
            (instance.get_physical_device_properties(raw), instance.enumerate_device_extension_properties(raw)?)
        };
        let vulkan_1_3 = basic.api_version >= vk::API_VERSION_1_3;
        let has = |name| extensions.iter().any(|found| found.extension_name_as_c_str() == Ok(name));
        let has_mesh = has(ash::ext::mesh_shader::NAME);

        let mut driver = vk::PhysicalDeviceDriverProperties::default();
        let mut mesh_limits = vk::PhysicalDeviceMeshShaderPropertiesEXT::default();
        let mut mesh = vk::PhysicalDeviceMeshShaderFeaturesEXT::default();
        let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut driver);
        let mut features = vk::PhysicalDeviceFeatures2::default();
        if has_mesh {
            properties = properties.push_next(&mut mesh_limits);
            features = features.push_next(&mut mesh);
        }
        if vulkan_1_3 {
            // SAFETY: the device knows every struct in both chains.
            unsafe {
                instance.get_physical_device_properties2(raw, &mut properties);
                instance.get_physical_device_features2(raw, &mut features);
            }
        }
        let core = features.features;
        let lavapipe = driver.driver_id == vk::DriverId::MESA_LLVMPIPE;
        let mesh_shader = mesh.task_shader == vk::TRUE && mesh.mesh_shader == vk::TRUE;
        Ok(Self {
            raw,
            index,
            name: text(basic.device_name_as_c_str()),
            driver: format!("{} {}", text(driver.driver_name_as_c_str()), text(driver.driver_info_as_c_str())),
            driver_version: text(driver.driver_info_as_c_str()),
            kind: basic.device_type,
            api_version: basic.api_version,
            pipeline_cache_id: u128::from_be_bytes(basic.pipeline_cache_uuid),
            features: Features {
                vulkan_1_3,
                tessellation: core.tessellation_shader == vk::TRUE,
                geometry_shader: core.geometry_shader == vk::TRUE,
                mesh_shader,
                vertex_stores: core.vertex_pipeline_stores_and_atomics == vk::TRUE,
                clip_distance: core.shader_clip_distance == vk::TRUE,
                statistics: core.pipeline_statistics_query == vk::TRUE,
                mesh_statistics: mesh_shader && mesh.mesh_shader_queries == vk::TRUE,
            },
            // The extension's one feature is required of any device that has it.
            has_executable_statistics: has(ash::khr::pipeline_executable_properties::NAME),
            limits: basic.limits,
            memory_budget: memory_budget(instance, raw, vulkan_1_3 && has(ash::ext::memory_budget::NAME)),
            preferred_mesh_invocations: if lavapipe {
                8
            } else {
                mesh_limits.max_preferred_mesh_work_group_invocations
            },
            prefers_small_meshlets: mesh_limits.max_preferred_mesh_work_group_invocations < 128,
            max_tessellated_vertices_per_draw: lavapipe.then_some(13_000),
            round_vertices_to_subpixels: lavapipe.then_some(1 << basic.limits.sub_pixel_precision_bits),
            lacks_guard_band: lavapipe,
            narrows_mesh_workgroups: lavapipe && mesh_shader,
            // Those with mesh shaders are newer than the fault.
            reads_uniforms_as_storage: lavapipe && !has_mesh,
            needs_fragment_shader_to_clip: driver.driver_id == vk::DriverId::GOOGLE_SWIFTSHADER,
            has_free_robustness: lavapipe || driver.driver_id == vk::DriverId::MESA_RADV,
            most_pixels_per_submission: 3840 * 2160,
            #[cfg(test)]
            copies_on_compute_family: false,
        })
    }

    /// The device that `wanted` names by index or by part of its name, or else the best one.
    pub fn choose(instance: &Instance, wanted: Option<&str>, surface: Option<&Surface>) -> Result<Self> {
        let all = Self::all(instance)?;
        let index = wanted.and_then(|text| text.parse::<usize>().ok()).filter(|&index| index < all.len());
        let chosen = all
            .iter()
            .filter(|adapter| match (index, wanted) {
                (Some(index), _) => adapter.index == index,
                (None, Some(text)) => text.len() > 2 && adapter.name.to_lowercase().contains(&text.to_lowercase()),
                (None, None) => true,
            })
            .min_by_key(|adapter| {
                let usable = adapter.features.vulkan_1_3 && adapter.queue_family(instance, surface).is_ok();
                (!usable, adapter.kind_name().0, !adapter.features.mesh_shader)
            });
        let Some(chosen) = chosen else {
            let names: Vec<_> = all.iter().map(|adapter| format!("{} ({})", adapter.index, adapter.name)).collect();
            bail!("no device matches --device {}. There is {}", wanted.unwrap_or_default(), names.join(", "));
        };
        ensure!(chosen.features.vulkan_1_3, "{} does not support Vulkan 1.3. Update its driver", chosen.name);
        Ok(chosen.clone())
    }

    /// The rank of this kind of device, best first, and its name.
    pub fn kind_name(&self) -> (u8, &'static str) {
        match self.kind {
            vk::PhysicalDeviceType::DISCRETE_GPU => (0, "discrete"),
            vk::PhysicalDeviceType::INTEGRATED_GPU => (1, "integrated"),
            vk::PhysicalDeviceType::VIRTUAL_GPU => (2, "virtual"),
            vk::PhysicalDeviceType::CPU => (4, "software"),
            _ => (3, "other"),
        }
    }

    /// The most patches, none tessellated past `max_level`, that one draw or instance may have.
    pub fn patches_per_batch(&self, max_level: u32) -> Option<u32> {
        self.max_tessellated_vertices_per_draw.map(|most| (most / (max_level + 1).pow(2)).max(1))
    }

    /// How many times as large as an area its viewport should be, for triangles not to be clipped at its edges.
    pub fn guard_band(&self, area: Area) -> u32 {
        let room = self.limits.max_viewport_dimensions[0] / 2 / (area.corner + area.size).max_element().max(1);
        if self.lacks_guard_band { 1 << room.clamp(1, 16).ilog2() } else { 1 }
    }

    /// Those in effect, in words for a report.
    #[cfg(feature = "cli")]
    pub fn workarounds(&self) -> Vec<String> {
        let mut all = Vec::new();
        if let Some(most) = self.max_tessellated_vertices_per_draw {
            all.push(format!("tess and classic draw their patches in batches of at most {most} vertices"));
        }
        if let Some(steps) = self.round_vertices_to_subpixels {
            all.push(format!("shaders round each vertex to 1/{steps} of a pixel"));
        }
        if self.lacks_guard_band {
            all.push("the ground's viewport is enlarged, in place of a guard band".into());
        }
        if self.narrows_mesh_workgroups {
            let lanes = self.preferred_mesh_invocations;
            all.push(format!("mesh workgroups have {lanes} invocations, fewer than the driver asks for"));
        }
        if self.reads_uniforms_as_storage {
            all.push("shaders read most of their uniforms from storage buffers".into());
        }
        if self.needs_fragment_shader_to_clip {
            all.push("ground with holes is drawn with an empty fragment shader".into());
        }
        all
    }

    #[cfg(feature = "cli")]
    pub fn is_software(&self) -> bool {
        self.kind == vk::PhysicalDeviceType::CPU
    }

    pub fn queue_families(&self, instance: &Instance) -> Vec<vk::QueueFamilyProperties> {
        // SAFETY: `raw` came from this instance.
        unsafe { instance.raw.get_physical_device_queue_family_properties(self.raw) }
    }

    /// A family that only copies, the device's DMA engine; and one that computes but does not draw, with timestamps.
    pub(super) fn side_families(&self, instance: &Instance, timestamp_bits: u32) -> [Option<u32>; 2] {
        use vk::QueueFlags as Does;
        let families = self.queue_families(instance);
        let copies = families.iter().position(|family| family.queue_flags & !Does::SPARSE_BINDING == Does::TRANSFER);
        let computes = families.iter().position(|family| {
            family.queue_flags & (Does::GRAPHICS | Does::COMPUTE) == Does::COMPUTE
                && family.timestamp_valid_bits == timestamp_bits
        });
        #[cfg(test)]
        let (copies, computes) = if self.copies_on_compute_family { (computes, None) } else { (copies, computes) };
        [copies, computes].map(|index| index.map(|index| index as u32))
    }

    /// A family that draws, computes and presents, and the valid bits of its timestamps.
    pub fn queue_family(&self, instance: &Instance, surface: Option<&Surface>) -> Result<(u32, u32)> {
        let families = self.queue_families(instance);
        (0..)
            .zip(families)
            .find(|(index, family)| {
                family.queue_flags.contains(vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE)
                    && surface.is_none_or(|surface| surface.supports(self, *index))
            })
            .map(|(index, family)| (index, family.timestamp_valid_bits))
            .with_context(|| format!("{} cannot draw here. Choose another with --device", self.name))
    }
}
