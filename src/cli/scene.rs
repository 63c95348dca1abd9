//! Opens a scene for a command, and tells the user what there is to know about it.

use anyhow::Result;

use super::flights::flights;
use super::terminal::with_notices;
use crate::measure::Route;
use crate::render::renderer_for;
use crate::render::{FrameSpec, Offscreen, SRGB};
use crate::scene::content::Content;
use crate::scene::{OpenScene, Scene, Style};
use crate::terrain::Terrain;

pub fn open(scene: &Scene) -> Result<OpenScene> {
    with_notices(|notices| scene.open(notices))
}

pub fn open_terrain(scene: &Scene) -> Result<(Terrain, Content)> {
    let (terrain, content) = with_notices(|notices| scene.open_terrain(notices))?;
    content.remember_model_parts();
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
