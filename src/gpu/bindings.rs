//! One descriptor set, shared by every pipeline, and samplers.

use std::sync::Arc;

use anyhow::Result;
use ash::vk;

use super::{Buffer, Gpu, Image, Usage};

/// The push constants that any shader may read.
pub type Pushed = [u32; 4];

pub struct BindingLayout {
    pub(super) gpu: Arc<Gpu>,
    kinds: Vec<(u32, vk::DescriptorType)>,
    set_layout: vk::DescriptorSetLayout,
    pub(super) pipeline_layout: vk::PipelineLayout,
}

impl BindingLayout {
    pub fn new(gpu: &Arc<Gpu>, kinds: &[(u32, vk::DescriptorType)]) -> Result<Arc<Self>> {
        let bindings = Vec::from_iter(kinds.iter().map(|&(binding, kind)| {
            let stages = vk::ShaderStageFlags::ALL;
            vk::DescriptorSetLayoutBinding::default()
                .binding(binding)
                .descriptor_type(kind)
                .descriptor_count(1)
                .stage_flags(stages)
        }));
        let mut layout = Self {
            gpu: gpu.clone(),
            kinds: kinds.to_vec(),
            set_layout: Default::default(),
            pipeline_layout: Default::default(),
        };
        // SAFETY: the create infos point at locals that live through the calls.
        unsafe {
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            layout.set_layout = gpu.raw.create_descriptor_set_layout(&info, None)?;
            let sets = [layout.set_layout];
            let pushed = [vk::PushConstantRange::default()
                .stage_flags(vk::ShaderStageFlags::ALL)
                .size(size_of::<Pushed>() as u32)];
            let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&sets).push_constant_ranges(&pushed);
            layout.pipeline_layout = gpu.raw.create_pipeline_layout(&info, None)?;
        }
        Ok(Arc::new(layout))
    }
}

impl Drop for BindingLayout {
    fn drop(&mut self) {
        // SAFETY: sets and pipelines hold their layout, so none is left.
        unsafe {
            self.gpu.raw.destroy_pipeline_layout(self.pipeline_layout, None);
            self.gpu.raw.destroy_descriptor_set_layout(self.set_layout, None);
        }
    }
}

/// Set bindings only while no pending commands use them.
pub struct Bindings {
    pub(super) layout: Arc<BindingLayout>,
    pool: vk::DescriptorPool,
    pub(super) set: vk::DescriptorSet,
}

impl Bindings {
    pub fn new(layout: &Arc<BindingLayout>) -> Result<Self> {
        let device = &layout.gpu.raw;
        let sizes =
            Vec::from_iter(layout.kinds.iter().map(|&(_, ty)| vk::DescriptorPoolSize { ty, descriptor_count: 1 }));
        // SAFETY: the pool is sized for exactly this one set.
        unsafe {
            let pool = device.create_descriptor_pool(
                &vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes),
                None,
            )?;
            let mut bindings = Self { layout: layout.clone(), pool, set: Default::default() };
            let sets = [layout.set_layout];
            bindings.set = device.allocate_descriptor_sets(
                &vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&sets),
            )?[0];
            Ok(bindings)
        }
    }

    pub fn buffer(&self, binding: u32, buffer: &Buffer) {
        let info = [vk::DescriptorBufferInfo::default().buffer(buffer.raw).range(vk::WHOLE_SIZE)];
        self.update(binding, vk::WriteDescriptorSet::default().buffer_info(&info));
    }

    /// With a sampler for a texture, and without for a storage image.
    pub fn image(&self, binding: u32, image: &Image, usage: Usage, sampler: Option<&Sampler>) {
        let sampler = sampler.map(|sampler| sampler.raw).unwrap_or_default();
        let info = [vk::DescriptorImageInfo { sampler, image_view: image.view, image_layout: usage.layout }];
        self.update(binding, vk::WriteDescriptorSet::default().image_info(&info));
    }

    fn update(&self, binding: u32, write: vk::WriteDescriptorSet) {
        let &(_, kind) =
            self.layout.kinds.iter().find(|(number, _)| *number == binding).expect("a binding of the layout");
        let write = write.dst_set(self.set).dst_binding(binding).descriptor_type(kind);
        // SAFETY: no pending command uses the set (the type's rule).
        unsafe { self.layout.gpu.raw.update_descriptor_sets(&[write], &[]) };
    }
}

impl Drop for Bindings {
    fn drop(&mut self) {
        // SAFETY: no pending command uses it (the module's rule).
        unsafe { self.layout.gpu.raw.destroy_descriptor_pool(self.pool, None) };
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Filter {
    Nearest,
    Linear,
    /// Linear within the nearest mip level, and repeating where the others clamp.
    Tiling,
    /// The same between mip levels too.
    Trilinear,
    /// Between mip levels too, and clamped.
    Mipmapped,
}

pub struct Sampler {
    gpu: Arc<Gpu>,
    raw: vk::Sampler,
}

impl Sampler {
    pub fn new(gpu: &Arc<Gpu>, filter: Filter) -> Result<Self> {
        let texels = if filter == Filter::Nearest { vk::Filter::NEAREST } else { vk::Filter::LINEAR };
        let info = vk::SamplerCreateInfo::default().mag_filter(texels).min_filter(texels);
        let clamp = vk::SamplerAddressMode::CLAMP_TO_EDGE;
        let info = match filter {
            Filter::Tiling => info.max_lod(vk::LOD_CLAMP_NONE),
            Filter::Trilinear => info.mipmap_mode(vk::SamplerMipmapMode::LINEAR).max_lod(vk::LOD_CLAMP_NONE),
            Filter::Mipmapped => info
                .mipmap_mode(vk::SamplerMipmapMode::LINEAR)
                .max_lod(vk::LOD_CLAMP_NONE)
                .address_mode_u(clamp)
                .address_mode_v(clamp),
            _ => info.address_mode_u(clamp).address_mode_v(clamp),
        };
        // SAFETY: the info is complete and needs no feature.
        Ok(Self { gpu: gpu.clone(), raw: unsafe { gpu.raw.create_sampler(&info, None) }? })
    }
}

impl Drop for Sampler {
    fn drop(&mut self) {
        // SAFETY: no pending command uses it (the module's rule).
        unsafe { self.gpu.raw.destroy_sampler(self.raw, None) };
    }
}
