//! Opens a scene for a command, and tells the user what there is to know about it.

use std::path::Path;

use anyhow::Result;

use super::flights::flights;
use super::terminal::with_notices;
use crate::api::renderer_for;
use crate::edits::Terrain;
use crate::measure::Route;
use crate::render::{FrameSpec, Offscreen, SRGB};
use crate::scene::content::Content;
use crate::scene::{InvalidValue, Scene, Style, World};

/// A wrong value in a scene file is refused in the words that refuse it as an option.
pub fn named(name: &Path) -> Result<Scene> {
    Scene::named(name).map_err(|mut error| {
        if let Some(invalid) = error.downcast_mut::<InvalidValue>()
            && let Err(refusal) = super::parse(["orogen", &invalid.option])
        {
            let text = refusal.to_string();
            let cause = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
            invalid.cause = Vec::from_iter(cause.split_whitespace()).join(" ");
        }
        error
    })
}

pub fn open(scene: &Scene) -> Result<World> {
    with_notices(|notices| scene.open(notices))
}

pub fn open_terrain(scene: &Scene) -> Result<(Terrain, Content)> {
    let (terrain, content) = with_notices(|notices| scene.open_terrain(notices))?;
    content.remember_model_parts();
    Ok((terrain, content))
}

pub fn open_for_measuring(scene: &Scene, default_frames: usize, default_style: Style) -> Result<(Offscreen, Route)> {
    let mut world = open(scene)?;
    if !scene.style_named {
        world.settings.style = default_style;
    }
    let flights = flights(scene, &world, if scene.camera.is_placed() { "view" } else { "mix" })?;
    let (renderer, settings) = renderer_for(scene, &world, SRGB)?;
    let spec = FrameSpec::new(settings, world.camera, world.size);
    Ok((renderer, Route::new(spec, flights, scene.frames.unwrap_or(default_frames))))
}
