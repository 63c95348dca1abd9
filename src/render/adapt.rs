//! Remakes what the settings or the size have outdated, between frames.

use anyhow::{Result, ensure};

use super::edited::Edited;
use super::frame::Frame;
use super::natural::Natural;
use super::plants::Plants;
use super::targets::Targets;
use super::tiles::Tiles;
use super::{Renderer, Shot, paths};
use crate::gpu::Usage;
use crate::terrain::Shape;

impl Renderer {
    /// Remakes whatever a change of size or settings has outdated. A steady frame finds nothing.
    pub fn adapt_to(&mut self, shot: &Shot) -> Result<()> {
        let grid = match &self.terrain.shape {
            Shape::Grid(grid) if paths::reads_source(&shot.settings) && self.grid_texture.is_none() => {
                Some(grid.clone())
            }
            _ => None,
        };
        let (resized, stale_tiles) = (self.targets.color.size != shot.size, !self.tiles.suit(&shot.settings));
        let stale_path = !self.paths.get(&shot.settings.path).is_some_and(|path| path.suits(&shot.settings));
        let stale_natural = shot.is_natural()
            && (stale_tiles || !self.natural.as_ref().is_some_and(|natural| natural.suits(&shot.settings)));
        let new_plants = shot.has_plants() && self.plants.is_none() && !self.scenery.content.communities().is_empty();
        let (edits, play) = (self.terrain.edits(), self.play.clone());
        let stale_edited = (shot.reshaped || Edited::is_needed(&edits, play.as_ref()))
            && !self.edited.as_ref().is_some_and(|edited| edited.suits(&edits, play.as_ref()));
        let adapter = &self.gpu.adapter;
        ensure!(
            !shot.reshaped || adapter.features.clip_distance,
            "{} lacks clip distances, which holes, caves and springs need",
            adapter.name
        );
        if !resized && !new_plants && !stale_edited && !stale_tiles && !stale_path && !stale_natural && grid.is_none() {
            return Ok(());
        }
        self.gpu.count_stall().idle_waits += 1;
        self.wait()?;
        if resized {
            self.targets = Targets::new(&self.gpu, shot.size, self.targets.color.format)?;
        }
        if stale_tiles {
            self.tiles = Tiles::new(&self.gpu, &self.terrain, &self.tiles.edits, &shot.settings)?;
        }
        self.natural.take_if(|_| stale_tiles || stale_natural);
        match &mut self.natural {
            Some(natural) if resized => natural.resize(&self.gpu, &self.targets)?,
            empty if stale_natural => {
                *empty = Some(Natural::new(
                    &self.gpu,
                    &self.terrain,
                    &self.scenery,
                    &self.tiles,
                    &self.targets,
                    &shot.settings,
                )?)
            }
            _ => {}
        }
        if new_plants {
            self.plants = Some(Plants::new(&self.gpu, &self.pipelines, &self.terrain, &self.scenery)?);
        }
        self.plants.iter_mut().filter(|_| stale_natural).for_each(Plants::forget_shadows);
        if stale_edited {
            let edited = self.edited.take().map_or_else(|| Edited::new(&self.gpu, &self.terrain), Ok)?;
            self.edited.insert(edited).adapt(&self.gpu, &self.scenery, &edits, play.as_ref())?;
        }
        if stale_path {
            self.paths.insert(shot.settings.path, paths::new(&self.gpu, &self.terrain, &shot.settings)?);
        }
        if let Some(grid) = grid {
            self.grid_texture = Some(paths::classic::grid_texture(&self.gpu, &grid)?);
        }
        self.bind_shared();
        Ok(())
    }

    pub(super) fn bind_shared(&self) {
        for frame @ Frame { bindings, .. } in &self.frames {
            self.natural.iter().for_each(|natural| natural.bind(frame, &self.targets));
            self.plants.iter().for_each(|plants| plants.bind(frame));
            self.edited.iter().for_each(|edited| edited.bind(frame));
            self.grass.bind(bindings);
            self.tiles.bind(bindings);
            self.targets.bind(bindings);
            self.sky.bind(bindings);
            if let Some(texture) = &self.grid_texture {
                bindings.image(crate::layout::BINDING_GRID, texture, Usage::SAMPLED, Some(&self.targets.nearest));
            }
        }
    }

    /// Makes every pipeline again. If one fails, all stay as they were.
    #[cfg(feature = "hot-reload")]
    pub fn remake_pipelines(&mut self, settings: &crate::scene::Settings) -> Result<()> {
        self.wait()?;
        let tiles = Tiles::new(&self.gpu, &self.terrain, &self.tiles.edits, settings)?;
        self.plants = None;
        self.pipelines.remake()?;
        (self.tiles, self.natural) = (tiles, None);
        self.bind_shared();
        Ok(())
    }
}
