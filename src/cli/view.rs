//! `orogen view`.

use std::path::Path;

use anyhow::Result;

use super::options::SceneOptions;
use crate::viewer::Launch;

fn launch(options: &SceneOptions) -> Result<Launch> {
    let (terrain, scenery, shot) = options.open()?;
    let flights = options.flights.flights(&terrain, &shot, options.camera.placed(), "view")?;
    Ok(Launch {
        scenery,
        scenery_arguments: options.scenery.arguments(),
        terrain,
        shot,
        replay: flights.into_iter().flat_map(|flight| flight.cameras).collect(),
        scene: options.terrain.scene(),
        path_named: options.draw.path.is_some(),
        device: options.device.device.clone(),
        validate: options.device.validate,
    })
}

pub fn run(options: &SceneOptions) -> Result<()> {
    crate::viewer::run(launch(options)?, |path: &Path| launch(&super::options_for(path)?))
}
