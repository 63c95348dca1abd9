//! Opens a scene for a command, and tells the user what there is to know about it.

use anyhow::Result;

use super::flights::flights;
use super::terminal::with_notices;
use crate::base::input;
use crate::formats::{remember_files, remember_sources};
use crate::measure::Route;
use crate::render::renderer_for;
use crate::render::{FrameSpec, Offscreen, SRGB};
use crate::scene::content::Content;
use crate::scene::{OpenScene, Scene, Style};
use crate::terrain::Terrain;

pub fn open(scene: &Scene) -> Result<OpenScene> {
    let opened = with_notices(|notices| scene.open(notices))?;
    remember_unread_inputs(scene)?;
    Ok(opened)
}

/// So that no output replaces the terrain of a `--content` scene, or a source of a VRT that the command does not read.
pub fn remember_unread_inputs(scene: &Scene) -> Result<()> {
    if let Some(other) = scene.content.as_deref().filter(|_| scene.content != scene.file) {
        Scene::named(other)?.terrain.source.path().into_iter().for_each(remember_files);
    }
    input::remembered().iter().for_each(|file| remember_sources(file));
    Ok(())
}

pub fn open_terrain(scene: &Scene) -> Result<(Terrain, Content)> {
    let (terrain, content) = with_notices(|notices| scene.open_terrain(notices))?;
    content.remember_model_parts();
    remember_unread_inputs(scene)?;
    Ok((terrain, content))
}

pub fn open_for_measuring(scene: &Scene, default_frames: usize, default_style: Style) -> Result<(Offscreen, Route)> {
    let mut opened = open(scene)?;
    if !scene.gives("style") {
        opened.settings.style = default_style;
    }
    let flights = flights(scene, &opened, if scene.camera.is_placed() { "view" } else { "mix" })?;
    let (renderer, settings) = renderer_for(scene, &opened, SRGB)?;
    let spec = FrameSpec::new(settings, opened.camera, opened.size);
    Ok((renderer, Route::new(spec, flights, scene.frames.map_or(default_frames, |frames| frames as usize))))
}
