//! The features that orogen uses, and how a device is asked for them.

use std::ffi::CStr;

use ash::vk;

/// The optional features that orogen uses where it finds them.
#[derive(Clone, Copy, Debug, Default)]
pub struct Features {
    pub vulkan_1_3: bool,
    pub tessellation: bool,
    pub geometry_shader: bool,
    pub mesh_shader: bool,
    pub statistics: bool,
    pub mesh_statistics: bool,
    /// Storage writes from the stages before rasterisation.
    pub vertex_stores: bool,
    pub clip_distance: bool,
}

impl Features {
    #[cfg(feature = "cli")]
    pub fn can_capture(&self) -> bool {
        self.geometry_shader && self.vertex_stores
    }

    pub fn extensions(&self) -> Vec<&'static CStr> {
        Vec::from_iter(self.mesh_shader.then_some(ash::ext::mesh_shader::NAME))
    }

    /// Switches these on, and whatever of Vulkan 1.3 orogen always needs. What is on already stays on.
    pub fn enable(
        &self,
        core: &mut vk::PhysicalDeviceFeatures,
        vulkan_1_3: &mut vk::PhysicalDeviceVulkan13Features,
        mesh: &mut vk::PhysicalDeviceMeshShaderFeaturesEXT,
    ) {
        core.tessellation_shader |= u32::from(self.tessellation);
        core.geometry_shader |= u32::from(self.geometry_shader);
        core.vertex_pipeline_stores_and_atomics |= u32::from(self.vertex_stores);
        core.shader_clip_distance |= u32::from(self.clip_distance);
        core.pipeline_statistics_query |= u32::from(self.statistics);

        vulkan_1_3.dynamic_rendering = vk::TRUE;
        vulkan_1_3.synchronization2 = vk::TRUE;
        // `discard` compiles to this.
        vulkan_1_3.shader_demote_to_helper_invocation = vk::TRUE;
        vulkan_1_3.maintenance4 = vk::TRUE;

        mesh.task_shader |= u32::from(self.mesh_shader);
        mesh.mesh_shader |= u32::from(self.mesh_shader);
        mesh.mesh_shader_queries |= u32::from(self.mesh_statistics);
    }
}
