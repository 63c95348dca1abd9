//! A host's view, and how it becomes the renderer's.

use anyhow::{Context, Result, bail, ensure};
use ash::vk::Format;
use glam::{DMat4, DVec3, Mat4, UVec2};

use crate::gpu::{Adapter, Area};
use crate::render::{self, ColorOutput, DepthOutput};
use crate::scene::{Camera, Perspective, ranges};

pub(in crate::api) const MAX_VIEWS: usize = 16;
/// The tangent of the furthest that a pixel may look from the view axis: 89.9 degrees.
const WIDEST_TANGENT: f64 = 573.0;
/// Pixels per unit of tangent: half a degree over the tallest picture, with some to spare.
const LONGEST_FOCAL: f64 = 2e6;

const FLOAT_FORMATS: [Format; 3] =
    [Format::R16G16B16A16_SFLOAT, Format::R32G32B32A32_SFLOAT, Format::B10G11R11_UFLOAT_PACK32];
const DISPLAY_FORMATS: [Format; 6] = [
    Format::R8G8B8A8_SRGB,
    Format::B8G8R8A8_SRGB,
    Format::R8G8B8A8_UNORM,
    Format::B8G8R8A8_UNORM,
    Format::A2B10G10R10_UNORM_PACK32,
    Format::A2R10G10B10_UNORM_PACK32,
];
const DEPTH_FORMATS: [Format; 5] = [
    Format::D32_SFLOAT,
    Format::D32_SFLOAT_S8_UINT,
    Format::X8_D24_UNORM_PACK32,
    Format::D24_UNORM_S8_UINT,
    Format::D16_UNORM,
];

/// One camera's matrices, and the images that it is drawn into. Start from [`View::new`], and set a format or both.
///
/// Matrices are column-major. They take metres off `origin` (x east, y north, z up) to Vulkan's clip space, in which
/// y points down and depth runs from 0 to 1. They may roll, mirror, and be off centre or oblique. A view with colour
/// needs a perspective; one with depth alone may be orthographic.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct View {
    /// The point that the matrices count from. Keep it near the eye, so that their 32 bits are enough.
    pub origin: [f64; 3],
    /// The view matrix.
    pub view_from_world: [f32; 16],
    /// The projection.
    pub clip_from_view: [f32; 16],
    /// The top left corner of its rectangle in the images, in pixels.
    pub offset: [u32; 2],
    /// The rectangle's width and height.
    pub size: [u32; 2],
    /// `UNDEFINED` for depth alone. Otherwise RGBA or BGRA of 8 bits (sRGB or UNORM) or 10, or one of the float
    /// formats `R16G16B16A16`, `R32G32B32A32` and `B10G11R11`. A UNORM image gets sRGB's numbers.
    pub color_format: Format,
    /// Whether colour is ready for a display. If not, it is exposed linear light, and the format must be a float one.
    pub tone_mapped: bool,
    /// `UNDEFINED` for colour alone. Any depth format will do. A stencil is left as it is.
    pub depth_format: Format,
    /// Whether the projection gives nearer points greater depths.
    pub reversed_depth: bool,
    /// For depth alone: the index of the view whose levels of detail to draw, so that a shadow map has the ground that
    /// is seen. `None` is its own if it has a perspective, and otherwise the first view's.
    pub levels_from: Option<usize>,
}

impl View {
    /// With no formats yet, tone-mapped, with ordinary depth, and at the images' corner.
    pub fn new(origin: [f64; 3], view_from_world: [f32; 16], clip_from_view: [f32; 16], size: [u32; 2]) -> Self {
        Self {
            origin,
            view_from_world,
            clip_from_view,
            offset: [0; 2],
            size,
            color_format: Format::UNDEFINED,
            tone_mapped: true,
            depth_format: Format::UNDEFINED,
            reversed_depth: false,
            levels_from: None,
        }
    }

    /// For metres off `point`.
    fn clip_from_world(&self, point: DVec3) -> DMat4 {
        let [view, projection] =
            [self.view_from_world, self.clip_from_view].map(|matrix| Mat4::from_cols_array(&matrix).as_dmat4());
        projection * view * DMat4::from_translation(point - DVec3::from(self.origin))
    }

    /// `None` if it is orthographic.
    fn perspective(&self) -> Result<Option<Perspective>> {
        let origin = DVec3::from(self.origin);
        let matrix = self.clip_from_world(origin);
        ensure!(Camera::in_reach(origin), "its origin must lie within 1e10 m of the world's");
        ensure!(matrix.is_finite() && matrix.determinant() != 0.0, "its matrices must be finite, and have inverses");
        ensure!(self.size.iter().all(|side| ranges::PICTURE_SIDE.contains(side)), "a side must have 1 to 16384 pixels");
        let Some(camera) = Perspective::from_matrix(origin, matrix, self.size.into()) else { return Ok(None) };

        ensure!(Camera::in_reach(camera.eye), "its eye must lie within 1e10 m of the world's origin");
        let is_drawable =
            camera.focal() <= LONGEST_FOCAL && camera.corner_rays().iter().all(|ray| ray.length() <= WIDEST_TANGENT);
        ensure!(is_drawable, "its field of view is too wide or too narrow. Are the matrices column-major?");
        // Depth is a constant, plus this over the distance.
        let is_reversed = self.clip_from_world(camera.eye).w_axis.z > 0.0;
        let agrees = self.depth_format == Format::UNDEFINED || is_reversed == self.reversed_depth;
        ensure!(agrees, "`reversed_depth` is {}, but the projection says otherwise", self.reversed_depth);
        Ok(Some(camera))
    }

    fn color(&self) -> Result<Option<ColorOutput>> {
        let (format, tone_mapped) = (self.color_format, self.tone_mapped);
        if format == Format::UNDEFINED {
            return Ok(None);
        }
        if !FLOAT_FORMATS.contains(&format) {
            ensure!(DISPLAY_FORMATS.contains(&format), "colour cannot be drawn in the format {format:?}");
            ensure!(tone_mapped, "linear light needs a float format, which {format:?} is not");
        }
        Ok(Some(ColorOutput { format, tone_mapped }))
    }

    /// `cameras` are those of all the frame's views, and `own` is this one's.
    fn resolve(
        &self,
        own: Option<Perspective>,
        cameras: &[Option<Perspective>],
        adapter: &Adapter,
    ) -> Result<render::ViewSpec> {
        let area = Area { corner: self.offset.into(), size: self.size.into() };
        let most = UVec2::new(adapter.limits.max_framebuffer_width, adapter.limits.max_framebuffer_height);
        ensure!(
            area.corner.saturating_add(area.size).cmple(most).all(),
            "its rectangle must end within {}x{} pixels",
            most.x,
            most.y
        );

        let color = self.color()?;
        let camera = match (self.levels_from, own) {
            (None, Some(own)) => own,
            (None, None) if color.is_some() => bail!("colour needs a perspective projection"),
            (Some(_), _) if color.is_some() => bail!("`levels_from` is only for a view with depth alone"),
            (other, _) => {
                let other = other.unwrap_or(0);
                let camera = cameras.get(other).copied().flatten();
                camera.with_context(|| {
                    format!("it takes its levels from view {other}, which must be one with a perspective")
                })?
            }
        };
        let depth = match self.depth_format {
            Format::UNDEFINED if color.is_none() => bail!("it needs a colour format, a depth format or both"),
            Format::UNDEFINED => None,
            format if DEPTH_FORMATS.contains(&format) => Some(DepthOutput {
                format,
                reversed: self.reversed_depth,
                clip_from_world: self.clip_from_world(camera.eye),
            }),
            format => bail!("{format:?} is no depth format"),
        };
        Ok(render::ViewSpec { camera, frozen: None, area, color, depth })
    }
}

pub fn resolve(views: &[View], adapter: &Adapter) -> Result<Vec<render::ViewSpec>> {
    ensure!((1..=MAX_VIEWS).contains(&views.len()), "a frame has 1 to {MAX_VIEWS} views");
    let mut cameras = Vec::new();
    for (index, view) in views.iter().enumerate() {
        cameras.push(view.perspective().with_context(|| format!("view {index}"))?);
    }
    let resolve = |(index, view): (usize, &View)| {
        view.resolve(cameras[index], &cameras, adapter).with_context(|| format!("view {index}"))
    };
    views.iter().enumerate().map(resolve).collect()
}
