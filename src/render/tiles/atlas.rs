//! The images that hold every cached tile side by side, and the buffers of their patches' bounds and errors.

use anyhow::{Context, Result};
use ash::vk::{Format, ImageUsageFlags as Use};
use bytemuck::Pod;
use glam::UVec2;

use crate::gpu::{Buffer, Commands, Filter, Image, Memory, Usage};
use crate::layout::{APRON_CELLS, PatchBounds, TILE_CELLS, TILE_HEIGHTS, TILE_TEXELS, VertexErrors};
use crate::lod::{Slot, Tile};

pub struct Atlas {
    /// Columns and rows.
    pub slots: UVec2,
    pub heights: Image,
    pub surface: Image,
    pub errors: Image,
    pub bounds: Buffer,
    pub vertex_errors: Buffer,
}

/// Copies what each tile has for its patches into that tile's slot of a buffer.
fn store<'a, I>(commands: &Commands, buffer: &Buffer, tiles: &[(Slot, &'a Tile)], of: fn(&'a Tile) -> I) -> Result<()>
where
    I: Iterator<Item: Pod>,
{
    let values = Vec::from_iter(tiles.iter().flat_map(|(_, tile)| of(tile)));
    let bytes = size_of_val(&values[..]) / tiles.len();
    let regions = tiles.iter().enumerate().map(|(index, (slot, _))| (index * bytes, slot * bytes..(slot + 1) * bytes));
    commands.copy(&commands.stage(&values)?, buffer, regions);
    Ok(())
}

impl Atlas {
    pub fn new(commands: &Commands, tiles: u32, patch_cells: u8) -> Result<Self> {
        let columns = (tiles - 1).isqrt() + 1;
        let slots = UVec2::new(columns, tiles.div_ceil(columns));
        let image = |name, side: i32, format| {
            Image::new(
                &commands.gpu,
                name,
                slots * side as u32,
                format,
                Use::STORAGE | Use::SAMPLED | Use::TRANSFER_DST,
            )
            .with_context(|| format!("cannot hold --cache-tiles {tiles}"))
        };
        let patches = tiles as usize * (TILE_CELLS as usize / usize::from(patch_cells)).pow(2);
        let atlas = Self {
            slots,
            heights: image("height atlas", TILE_HEIGHTS, Format::R32G32_UINT)?,
            surface: image("surface atlas", TILE_TEXELS, Format::R16G16B16A16_SFLOAT)?.filtered(Filter::Linear),
            errors: image("error atlas", APRON_CELLS, Format::R32_SFLOAT)?,
            bounds: Buffer::new::<PatchBounds>(&commands.gpu, "patches' bounds", patches, Memory::GpuOnly)?,
            vertex_errors: Buffer::new::<VertexErrors>(&commands.gpu, "vertices' errors", patches, Memory::GpuOnly)?,
        };
        commands.transition(&atlas.heights, Usage::NOTHING, Usage::SAMPLED_STORAGE);
        commands.transition(&atlas.errors, Usage::NOTHING, Usage::SAMPLED_STORAGE);
        // Filtering reads a neighbouring slot at weight zero, which would not tame a stray NaN.
        commands.clear(&atlas.surface, Usage::SAMPLED_STORAGE);
        Ok(atlas)
    }

    pub fn store_bounds(&self, commands: &Commands, tiles: &[(Slot, &Tile)]) -> Result<()> {
        if tiles.is_empty() {
            return Ok(());
        }
        commands.barrier(Usage::DRAWN, Usage::COPY_TO);
        store(commands, &self.bounds, tiles, |tile| tile.patches.iter().copied())?;
        store(commands, &self.vertex_errors, tiles, Tile::vertex_errors)?;
        commands.barrier(Usage::COPY_TO, Usage::DRAWN);
        Ok(())
    }

    /// A slot's column and row.
    #[inline]
    pub fn place(&self, slot: Slot) -> UVec2 {
        UVec2::new(slot as u32 % self.slots.x, slot as u32 / self.slots.x)
    }
}
