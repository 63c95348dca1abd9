//! Users' own models: the triangles of a glTF scene, with their base colours.

mod accessor;
mod file;
#[cfg(test)]
mod tests;

use std::path::Path;

use anyhow::{Context, Result, ensure};
use glam::{Affine2, Mat3, Mat4, Vec2, Vec3, Vec3Swizzles, Vec4, Vec4Swizzles};
use gltf::Semantic;
use gltf::material::AlphaMode;
use gltf::mesh::Mode;
use image::{Rgba, RgbaImage};

use self::accessor::Accessor;
use self::file::File;
use super::{MAX_TEXTURE_SIDE, Mesh, Model};
use crate::base::color::srgb;
use crate::formats::{decode_image, shrunk};
use crate::layout::ModelVertex;

const MOST_TRIANGLES: usize = 200_000;
const MOST_TEXTURES: usize = 7;

/// What gives a material its colour.
struct BaseColor<'a> {
    factor: Vec3,
    texture: Option<gltf::texture::Info<'a>>,
    /// Texels with less alpha are cut out.
    cutoff: u8,
}

impl<'a> BaseColor<'a> {
    fn of(material: &gltf::Material<'a>) -> Self {
        let (factor, texture) = match (material.pbr_specular_glossiness(), material.pbr_metallic_roughness()) {
            (Some(glossy), _) => (glossy.diffuse_factor(), glossy.diffuse_texture()),
            (None, metallic) => (metallic.base_color_factor(), metallic.base_color_texture()),
        };
        let is_cut_out = texture.is_some() && material.alpha_mode() != AlphaMode::Opaque;
        let cutoff = if is_cut_out { (255.0 * material.alpha_cutoff().unwrap_or(0.5)) as u8 } else { 0 };
        Self { factor: Vec4::from(factor).xyz(), texture, cutoff }
    }

    /// Which of a mesh's texture coordinates it takes, and how it moves them.
    fn mapping(&self) -> (u32, Affine2) {
        let Some(texture) = &self.texture else { return (0, Affine2::IDENTITY) };
        let Some(by) = texture.texture_transform() else { return (texture.tex_coord(), Affine2::IDENTITY) };
        let moved = Affine2::from_scale_angle_translation(by.scale().into(), -by.rotation(), by.offset().into());
        (by.tex_coord().unwrap_or(texture.tex_coord()), moved)
    }
}

fn triangle_count(mode: Mode, corners: usize) -> usize {
    match mode {
        Mode::Triangles => corners / 3,
        Mode::TriangleStrip | Mode::TriangleFan => corners.saturating_sub(2),
        _ => 0,
    }
}

/// Where a triangle's corners stand in the list of them.
fn corners_of(mode: Mode, triangle: usize) -> [usize; 3] {
    match mode {
        Mode::TriangleStrip => [triangle, triangle + 1 + triangle % 2, triangle + 2 - triangle % 2],
        Mode::TriangleFan => [triangle + 1, triangle + 2, 0],
        _ => [0, 1, 2].map(|corner| 3 * triangle + corner),
    }
}

/// Each vertex's, from the triangles around it.
fn smooth_normals(positions: &[Vec3], triangles: &[[usize; 3]]) -> Vec<Vec3> {
    let mut normals = vec![Vec3::ZERO; positions.len()];
    for triangle in triangles {
        let [a, b, c] = triangle.map(|index| positions[index]);
        for &index in triangle {
            normals[index] += (b - a).cross(c - a);
        }
    }
    normals
}

struct Reader<'a> {
    file: &'a File,
    mesh: Mesh,
    /// By the image and the alpha's cutoff.
    textures: Vec<((Option<usize>, u8), RgbaImage)>,
    /// A primitive without any counts as one, so that no file takes long.
    triangles_left: usize,
}

impl Reader<'_> {
    fn layer(&mut self, color: &BaseColor) -> Result<u32> {
        let image = color.texture.as_ref().map(|info| info.texture().source());
        let key = (image.as_ref().map(gltf::Image::index), color.cutoff);
        if let Some(known) = self.textures.iter().position(|texture| texture.0 == key) {
            return Ok(known as u32);
        }
        ensure!(self.textures.len() < MOST_TEXTURES, "it has more than {MOST_TEXTURES} textures");
        let mut texture = match image {
            None => RgbaImage::from_pixel(1, 1, Rgba([255; 4])),
            Some(image) => {
                let decoded = self.file.image(&image).and_then(|bytes| decode_image(&bytes));
                decoded.with_context(|| format!("cannot read its image {}", image.index()))?.into_rgba8()
            }
        };
        texture.pixels_mut().for_each(|pixel| pixel[3] = if pixel[3] >= color.cutoff { 255 } else { 0 });
        self.textures.push((key, shrunk(texture, MAX_TEXTURE_SIDE)));
        Ok(self.textures.len() as u32 - 1)
    }

    /// The vertices that its triangles use, and the triangles by their places among those.
    fn triangles(&mut self, primitive: &gltf::Primitive, vertex_count: usize) -> Result<(Vec<usize>, Vec<[usize; 3]>)> {
        let indices = primitive.indices().map(|indices| Accessor::new(self.file, &indices, &[1])).transpose()?;
        let count = triangle_count(primitive.mode(), indices.as_ref().map_or(vertex_count, |indices| indices.count));
        let left = self.triangles_left.checked_sub(count.max(1));
        self.triangles_left = left.with_context(|| format!("it has more than {MOST_TRIANGLES} triangles"))?;

        let vertex = |corner| indices.as_ref().map_or(Ok(corner), |indices| Ok(indices.get(corner)?.x as usize));
        let corners = (0..count).flat_map(|triangle| corners_of(primitive.mode(), triangle));
        let corners = corners.map(vertex).collect::<Result<Vec<_>>>()?;
        let mut used = corners.clone();
        used.sort_unstable();
        used.dedup();
        let renumbered = |triangle: &[usize; 3]| triangle.map(|vertex| used.partition_point(|&other| other < vertex));
        let triangles = corners.as_chunks().0.iter().map(renumbered).collect();
        Ok((used, triangles))
    }

    fn primitive(&mut self, primitive: &gltf::Primitive, transform: Mat4) -> Result<()> {
        let file = self.file;
        let attribute = |name, components: &[usize]| {
            primitive.get(&name).map(|accessor| Accessor::new(file, &accessor, components)).transpose()
        };
        let positions = attribute(Semantic::Positions, &[3])?.context("a mesh of it has no positions")?;
        let (used, triangles) = self.triangles(primitive, positions.count)?;
        if triangles.is_empty() {
            return Ok(());
        }
        let read = |accessor: Accessor| -> Result<Vec<Vec3>> {
            used.iter().map(|&vertex| Ok(accessor.get(vertex)?.xyz().as_vec3())).collect()
        };

        let positions = read(positions)?;
        let normals = match attribute(Semantic::Normals, &[3])? {
            Some(normals) => read(normals)?,
            None => smooth_normals(&positions, &triangles),
        };
        let base = BaseColor::of(&primitive.material());
        let (layer, (uv_set, uv_transform)) = (self.layer(&base)?, base.mapping());
        let uvs = attribute(Semantic::TexCoords(uv_set), &[2])?.map(read).transpose()?;
        // Colours are fractions, whether or not the file says so.
        let colors =
            attribute(Semantic::Colors(0), &[3, 4])?.map(|colors| read(colors.into_fractions())).transpose()?;

        let first = self.mesh.vertices.len();
        self.mesh.triangles.extend(triangles.iter().map(|triangle| triangle.map(|index| (first + index) as u32)));
        let normal_matrix = Mat3::from_mat4(transform).inverse().transpose();
        for (index, (position, normal)) in positions.into_iter().zip(normals).enumerate() {
            let position = transform.transform_point3(position);
            let uv = uv_transform.transform_point2(uvs.as_ref().map_or(Vec2::ZERO, |uvs| uvs[index].xy()));
            let is_sound = position.abs().cmplt(Vec3::splat(1e6)).all() && uv.abs().cmplt(Vec2::splat(1e6)).all();
            ensure!(is_sound, "a mesh of it is damaged: a vertex is out of all range");
            let color = base.factor * colors.as_ref().map_or(Vec3::ONE, |colors| colors[index]);
            let color = color.map(srgb).extend(0.0);
            self.mesh.vertices.push(ModelVertex::new(position, normal_matrix * normal, 0.9, uv, color, layer));
        }
        Ok(())
    }
}

impl Model {
    pub fn read(path: &Path) -> Result<Self> {
        let model = File::open(path).and_then(|file| read_scene(&file));
        model.with_context(|| format!("cannot read the model {}", path.display()))
    }

    /// Makes inputs of its buffers and images, for a command that does not read it.
    #[cfg(feature = "cli")]
    pub fn remember_parts(path: &Path) {
        File::open(path).iter().for_each(File::remember_images);
    }
}

fn read_scene(file: &File) -> Result<Model> {
    file.remember_images();
    let document = &file.document;
    let mut reader = Reader { file, mesh: Mesh::default(), textures: Vec::new(), triangles_left: MOST_TRIANGLES };
    let scene = document.default_scene().or(document.scenes().next()).context("it has no scene")?;
    // glTF has y up.
    let upright = Mat4::from_rotation_x(std::f32::consts::FRAC_PI_2);
    let mut nodes = Vec::from_iter(scene.nodes().map(|node| (node, upright)));
    let mut reached = nodes.len();
    while let Some((node, outer)) = nodes.pop() {
        reached += node.children().len();
        ensure!(reached <= document.nodes().len(), "its nodes form a ring");
        let transform = outer * Mat4::from_cols_array_2d(&node.transform().matrix());
        for primitive in node.mesh().iter().flat_map(gltf::Mesh::primitives) {
            reader.primitive(&primitive, transform)?;
        }
        nodes.extend(node.children().map(|child| (child, transform)));
    }
    ensure!(!reader.mesh.triangles.is_empty(), "it has no triangles");
    ensure!(
        reader.mesh.vertices.iter().any(|vertex| vertex.position.z > 0.0),
        "it lies wholly below its origin, and so under the ground"
    );
    Ok(Model::new(reader.mesh, reader.textures.into_iter().map(|texture| texture.1).collect()))
}
