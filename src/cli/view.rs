//! `orogen view`.

use std::path::Path;

use anyhow::Result;

use super::flights::flights;
use super::options::SceneOptions;
use super::{scene, scenery};
use crate::render::FrameSpec;
use crate::scene::Scene;
use crate::viewer::{Launch, WindowOptions};

fn launch(scene: Scene) -> Result<Launch> {
    let world = scene::open(&scene)?;
    let flights = flights(&scene, &world, "view")?;
    Ok(Launch {
        spec: FrameSpec::new(world.settings, world.camera, world.size),
        terrain: world.terrain,
        scenery: world.scenery,
        scenery_arguments: scenery::arguments(&scene),
        replay: flights.into_iter().flat_map(|flight| flight.cameras).collect(),
        scene: scene.file,
        scene_fingerprint: scene.fingerprint,
        path_named: scene.path_named,
    })
}

pub fn run(options: &SceneOptions) -> Result<()> {
    let scene = options.scene()?;
    let window = WindowOptions {
        name: scene.terrain.source.to_string(),
        size: scene.camera.size,
        device: scene.device.clone(),
        validate: scene.validate,
    };
    crate::viewer::run(window, || launch(scene), |path: &Path| launch(scene::named(path)?))
}
