//! The tile cache on the GPU: choosing what a frame needs from it, and filling what is missing.

mod atlas;
mod loader;

use std::sync::Arc;

use anyhow::Result;
use glam::{UVec3, Vec3};

use self::atlas::Atlas;
use self::loader::Loader;
use super::frame::{CELLS_PER_TILE, Frame, MAX_PATCHES, SAMPLES_PER_TILE};
use super::{FrameReport, Shot, uniforms};
use crate::gpu::{BindingLayout, Bindings, Gpu, Pipeline, Shader, Usage};
use crate::layout::{self, APRON_CELLS, APRON_SAMPLES, CellBounds, Patch, TILE_HEIGHTS, TILE_TEXELS, TileJob};
use crate::scene::{Normals, Settings};
use crate::terrain::{PageTable, Quadtree, Shape, Survey, Terrain, TileCache};

pub const TILES_PER_FRAME: usize = 16;
/// Lighting tiles are chosen as for a picture no taller than this, and for a lens no longer: their
/// number grows with the square of either.
const MAX_LIGHTING_ROWS: f64 = 1200.0;
const MAX_LIGHTING_FOCAL: f64 = 6000.0;

/// What makes a tile's samples.
enum Producer {
    /// Compute shaders, which also measure the cells for the CPU to read back.
    Flow {
        samples: Pipeline,
        cells: Pipeline,
    },
    Grid(Loader),
}

pub struct Tiles {
    terrain: Terrain,
    made_for: (u32, u8, Normals),
    atlas: Atlas,
    cache: TileCache,
    quadtree: Quadtree,
    pages: PageTable,
    producer: Producer,
    store: Pipeline,
    #[cfg(test)]
    pub fault: fn(usize, &mut Patch),
}

fn baked_in(settings: &Settings) -> (u32, u8, Normals) {
    (settings.cache_tiles, settings.patch_cells, settings.normals)
}

impl Tiles {
    pub fn new(gpu: &Arc<Gpu>, layout: &Arc<BindingLayout>, terrain: &Terrain, settings: &Settings) -> Result<Self> {
        let compute = |file| Pipeline::compute(layout, Shader::new(file));
        Ok(Self {
            terrain: terrain.clone(),
            made_for: baked_in(settings),
            atlas: Atlas::new(gpu, settings.cache_tiles)?,
            cache: TileCache::new(settings.cache_tiles as usize, settings.patch_cells.into()),
            quadtree: Quadtree::default(),
            pages: PageTable::new(terrain.lattice.unit.max_element(), 0.4 * uniforms::style_scale(terrain)),
            producer: match &terrain.shape {
                Shape::Flow(_) => Producer::Flow {
                    samples: compute("tiles/flow_samples.comp")?,
                    cells: compute("tiles/flow_cells.comp")?,
                },
                Shape::Grid(grid) => Producer::Grid(Loader::new(grid.clone())),
            },
            store: compute("tiles/store.comp")?,
            #[cfg(test)]
            fault: |_, _| (),
        })
    }

    /// Whether the tiles held are right for these settings.
    pub fn suit(&self, settings: &Settings) -> bool {
        self.made_for == baked_in(settings)
    }

    pub fn bind(&self, bindings: &Bindings) {
        self.atlas.bind(bindings);
    }

    /// Writes the frame's patches and page table. Geometry asks first, so it is lighting that goes
    /// short when the cache is full.
    pub fn select(&mut self, shot: &Shot, uniforms: &mut layout::Frame, frame: &mut Frame, report: &mut FrameReport) {
        let (lattice, settings, origin) =
            (&self.terrain.lattice, &shot.settings, uniforms::origin(&self.terrain.lattice, shot));
        self.cache.begin_frame();

        let eye = shot.frozen.unwrap_or(shot.camera).eye;
        let occlude = settings.cull && !settings.plain_culling && self.terrain.is_under(eye);
        let survey = Survey { lattice, eye, view: &uniforms.lod, view_distance: settings.view_distance, occlude };
        self.quadtree.select(survey, &mut self.cache, settings.patch_cells.into(), MAX_PATCHES);
        for (index, (node, neighbours)) in self.quadtree.patches().enumerate() {
            let tile = self.cache.tile(node.slot);
            let patch = Patch {
                centre: node.bounds.centre,
                level: node.level,
                half_size: node.bounds.half_size,
                coarsest: node.coarsest,
                errors: Vec3::from_slice(&tile.patch(node.corner).errors[1..]),
                newborn: node.is_newborn().into(),
                neighbours,
                corner: (node.corner - origin).as_ivec2(),
                texel: self.atlas.place(node.slot).as_ivec2() * TILE_HEIGHTS + tile.cell(node.corner),
            };
            let patch = &mut [patch];
            #[cfg(test)]
            (self.fault)(index, &mut patch[0]);
            frame.patches.write(index, patch);
        }
        frame.patch_count = (self.quadtree.patches().len() - self.quadtree.counts.behind_horizon) as u32;

        // Lighting follows the camera even while the geometry is frozen.
        let view = uniforms::lod_view(settings, &shot.camera, shot.size);
        let focal = (shot.camera.focal(shot.size) * (MAX_LIGHTING_ROWS / f64::from(shot.size.y)).min(1.0))
            .min(MAX_LIGHTING_FOCAL);
        let survey = Survey { eye: shot.camera.eye, view: &view, ..survey };
        self.pages.select(survey, focal as f32, &mut self.cache, |slot| self.atlas.place(slot));
        frame.pages.write(0, &self.pages.entries);

        uniforms.patch_count = frame.patch_count;
        uniforms.page_scale = self.pages.scale;
        uniforms.finest_page_level = self.pages.finest_level.min(uniforms.top_level);
        uniforms.surface_texel = self.atlas.surface.size.as_vec2().recip();
        (report.patches, report.selection, report.cache) =
            (frame.patch_count as usize, self.quadtree.counts, self.cache.usage);
    }

    /// Records the filling of some missing tiles, which later frames will draw. Returns how many.
    pub fn fill(&mut self, shot: &Shot, frame: &mut Frame) -> Result<usize> {
        let tiles = match &mut self.producer {
            Producer::Flow { .. } => {
                let tiles = self.cache.reserve(TILES_PER_FRAME);
                frame.measured.extend(tiles.iter().map(|&(_, slot)| slot));
                tiles
            }
            Producer::Grid(loader) => {
                let mut tiles = Vec::new();
                for (key, slot, data) in loader.take(TILES_PER_FRAME) {
                    let data = data?;
                    frame.upload.staging.write(tiles.len() * SAMPLES_PER_TILE, &data.samples);
                    self.cache.finish(slot, &data.cells);
                    tiles.push((key, slot));
                }
                if !tiles.is_empty() {
                    let bytes = tiles.len() * SAMPLES_PER_TILE * size_of::<layout::TileSample>();
                    frame.upload.send(bytes, &frame.tile_samples, &mut frame.commands)?;
                }
                loader.start(self.cache.reserve(2 * TILES_PER_FRAME - loader.outstanding()));
                tiles
            }
        };
        if tiles.is_empty() {
            return Ok(0);
        }
        let origin = uniforms::origin(&self.terrain.lattice, shot);
        for (index, &(key, slot)) in tiles.iter().enumerate() {
            let job = TileJob {
                corner: (key.corner() - origin).as_ivec2(),
                slot: self.atlas.place(slot).as_ivec2(),
                level: key.level,
                padding: 0,
            };
            frame.tile_jobs.write(index, &[job]);
        }

        let Frame { commands, bindings, timers, .. } = frame;
        let run = |pipeline, side: i32| {
            let groups = (side as u32).div_ceil(8);
            commands.bind(pipeline, bindings);
            commands.dispatch(UVec3::new(groups, groups, tiles.len() as u32));
        };
        timers.pass(commands, "tiles", || {
            commands.barrier(Usage::SAMPLED_STORAGE, Usage::COMPUTE);
            if let Producer::Flow { samples, .. } = &self.producer {
                run(samples, APRON_SAMPLES);
            }
            commands.barrier(Usage::COMPUTE, Usage::COMPUTE);
            if let Producer::Flow { cells, .. } = &self.producer {
                run(cells, APRON_CELLS);
            }
            run(&self.store, TILE_TEXELS);
            commands.barrier(Usage::COMPUTE, Usage::SAMPLED_STORAGE);
            commands.barrier(Usage::COMPUTE, Usage::HOST_READ);
        });
        Ok(tiles.len())
    }

    /// Takes in the bounds that a finished frame measured.
    pub fn collect(&mut self, frame: &mut Frame) {
        for (slot, cells) in frame.measured.drain(..).zip(frame.tile_cells.read::<CellBounds>().chunks(CELLS_PER_TILE))
        {
            self.cache.finish(slot, cells);
        }
    }

    /// Returns once the workers have cut every tile asked of them.
    pub fn wait_for_loads(&mut self) {
        if let Producer::Grid(loader) = &mut self.producer {
            loader.wait();
        }
    }
}
