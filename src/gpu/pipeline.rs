//! Graphics and compute pipelines.

use std::sync::Arc;

use anyhow::{Context, Result};
use ash::vk;

use super::{BindingLayout, Gpu, PipelineCache, Shader};

/// Depth is reversed: greater is nearer, and the sky is zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum DepthTest {
    #[default]
    KeepNearest,
    /// For a draw at depth zero, which writes none: only where something has been drawn.
    WhereDrawn,
    /// Writes no depth either. At depth zero, that is only where nothing has been drawn.
    InFront,
    Everywhere,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Topology {
    #[default]
    Triangles,
    Lines,
    /// Of this many control points.
    Patches(u32),
}

/// All that differs between this program's graphics pipelines.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct GraphicsDesc {
    pub shaders: Vec<Shader>,
    /// Specialization constants, from id 0.
    pub constants: Vec<u32>,
    pub topology: Topology,
    pub color: Option<vk::Format>,
    pub depth: DepthTest,
    pub two_sided: bool,
}

pub struct Pipeline {
    layout: Arc<BindingLayout>,
    pub(super) raw: vk::Pipeline,
    pub(super) bind_point: vk::PipelineBindPoint,
}

impl Pipeline {
    pub fn graphics(layout: &Arc<BindingLayout>, cache: &PipelineCache, desc: &GraphicsDesc) -> Result<Self> {
        let gpu = &layout.gpu;
        let modules = desc.shaders.iter().map(|shader| Module::new(gpu, shader)).collect::<Result<Vec<_>>>()?;
        let entries = Vec::from_iter((0..desc.constants.len() as u32).map(|id| vk::SpecializationMapEntry {
            constant_id: id,
            offset: 4 * id,
            size: 4,
        }));
        let constants =
            vk::SpecializationInfo::default().map_entries(&entries).data(bytemuck::cast_slice(&desc.constants));
        let stages = Vec::from_iter(modules.iter().map(|module| module.stage_info().specialization_info(&constants)));

        let no_attributes = vk::PipelineVertexInputStateCreateInfo::default();
        let (topology, patch_points) = match desc.topology {
            Topology::Triangles => (vk::PrimitiveTopology::TRIANGLE_LIST, 0),
            Topology::Lines => (vk::PrimitiveTopology::LINE_LIST, 0),
            Topology::Patches(points) => (vk::PrimitiveTopology::PATCH_LIST, points),
        };
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(topology);
        let tessellation = vk::PipelineTessellationStateCreateInfo::default().patch_control_points(patch_points);
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let raster = vk::PipelineRasterizationStateCreateInfo::default()
            .cull_mode(if desc.two_sided { vk::CullModeFlags::NONE } else { vk::CullModeFlags::BACK })
            .front_face(vk::FrontFace::COUNTER_CLOCKWISE)
            .line_width(1.0);
        let one_sample =
            vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let depth = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(true)
            .depth_write_enable(desc.depth == DepthTest::KeepNearest)
            .depth_compare_op(match desc.depth {
                DepthTest::KeepNearest => vk::CompareOp::GREATER,
                DepthTest::WhereDrawn => vk::CompareOp::LESS,
                DepthTest::InFront => vk::CompareOp::GREATER_OR_EQUAL,
                DepthTest::Everywhere => vk::CompareOp::ALWAYS,
            });
        let opaque = desc
            .color
            .map(|_| vk::PipelineColorBlendAttachmentState::default().color_write_mask(vk::ColorComponentFlags::RGBA));
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(opaque.as_slice());
        let dynamic = vk::PipelineDynamicStateCreateInfo::default()
            .dynamic_states(&[vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR]);
        let mut formats = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(desc.color.as_slice())
            .depth_attachment_format(vk::Format::D32_SFLOAT);
        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .vertex_input_state(&no_attributes)
            .input_assembly_state(&assembly)
            .tessellation_state(&tessellation)
            .viewport_state(&viewport)
            .rasterization_state(&raster)
            .multisample_state(&one_sample)
            .depth_stencil_state(&depth)
            .color_blend_state(&blend)
            .dynamic_state(&dynamic)
            .layout(layout.pipeline_layout)
            .push_next(&mut formats);
        // SAFETY: the modules and every state struct live through the call.
        let created = unsafe { gpu.raw.create_graphics_pipelines(cache.raw, &[info], None) };
        Self::finish(layout, created, vk::PipelineBindPoint::GRAPHICS, &desc.shaders)
    }

    pub fn compute(layout: &Arc<BindingLayout>, cache: &PipelineCache, shader: Shader) -> Result<Self> {
        let module = Module::new(&layout.gpu, &shader)?;
        let info = vk::ComputePipelineCreateInfo::default().stage(module.stage_info()).layout(layout.pipeline_layout);
        // SAFETY: the module lives through the call.
        let created = unsafe { layout.gpu.raw.create_compute_pipelines(cache.raw, &[info], None) };
        Self::finish(layout, created, vk::PipelineBindPoint::COMPUTE, &[shader])
    }

    fn finish(
        layout: &Arc<BindingLayout>,
        created: Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)>,
        bind_point: vk::PipelineBindPoint,
        shaders: &[Shader],
    ) -> Result<Self> {
        let name = Vec::from_iter(shaders.iter().map(Shader::name)).join(" + ");
        let raw = created.map_err(|(_, error)| error).with_context(|| format!("the driver refused {name}"))?[0];
        layout.gpu.name(raw, &name);
        layout.gpu.count_stall().pipelines += 1;
        Ok(Self { layout: layout.clone(), raw, bind_point })
    }
}

impl Drop for Pipeline {
    fn drop(&mut self) {
        // SAFETY: no pending command uses it (the module's rule).
        unsafe { self.layout.gpu.raw.destroy_pipeline(self.raw, None) };
    }
}

struct Module<'a> {
    gpu: &'a Gpu,
    raw: vk::ShaderModule,
    stage: vk::ShaderStageFlags,
}

impl<'a> Module<'a> {
    fn new(gpu: &'a Gpu, shader: &Shader) -> Result<Self> {
        let code = shader.spirv()?;
        // SAFETY: shaderc produced the code.
        let raw = unsafe { gpu.raw.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&code), None) }?;
        gpu.name(raw, &shader.name());
        Ok(Self { gpu, raw, stage: shader.stage() })
    }

    fn stage_info(&self) -> vk::PipelineShaderStageCreateInfo<'_> {
        vk::PipelineShaderStageCreateInfo::default().stage(self.stage).module(self.raw).name(c"main")
    }
}

impl Drop for Module<'_> {
    fn drop(&mut self) {
        // SAFETY: pipelines do not need their modules once created.
        unsafe { self.gpu.raw.destroy_shader_module(self.raw, None) };
    }
}
