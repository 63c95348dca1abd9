//! What each feature of the natural style costs a steady frame: the frame is timed with it and without.

use std::collections::BTreeMap;

use anyhow::Result;

use super::probe::Probe;
use super::setup::Renderers;
use super::stages::Stage;
use super::timing::{Effort, Rounds, time};
use super::{Interval, Route};
use crate::base::Progress;
use crate::gpu::Adapter;
use crate::render::uses_mesh_shader;
use crate::scene::{Grass, Look, Materials, Settings};

const SECONDS_FOR_A_FEATURE: f64 = 3.0;

/// The name of each feature that is on, the option that leaves it out, and the settings then.
pub fn without_each(base: Settings, adapter: &Adapter) -> Vec<(&'static str, &'static str, Settings)> {
    let (look, by_mesh) = (base.look, uses_mesh_shader(&base.look, adapter));
    let all = [
        (
            look.materials == Materials::Virtual,
            "virtual_texture",
            "--materials=direct",
            Look { materials: Materials::Direct, ..look },
        ),
        (look.shadows, "shadows", "--no-shadows", Look { shadows: false, ..look }),
        (look.clouds > 0.0, "clouds", "--clouds=0", Look { clouds: 0.0, ..look }),
        (true, "water", "--water=none", Look { water_surface: false, ..look }),
        (look.has_reflections(), "reflections", "--no-reflections", Look { reflections: false, ..look }),
        (look.has_mist(), "mist", "--mist=0", Look { mist: 0.0, ..look }),
        (look.has_canopy(), "canopy", "--no-canopy", Look { canopy: false, ..look }),
        (look.detail, "detail", "--no-detail", Look { detail: false, ..look }),
        (look.has_parallax(), "parallax", "--no-parallax", Look { parallax: false, ..look }),
        (base.displaces(), "displacement", "--no-displacement", Look { displacement: false, ..look }),
        (look.plants, "plants", "--no-plants", Look { plants: false, ..look }),
        (
            base.has_grass(),
            if by_mesh { "grass_by_mesh_shader" } else { "grass_by_instances" },
            "--grass=none",
            Look { grass: Grass::None, ..look },
        ),
        (look.has_antialiasing(), "antialiasing", "--no-antialiasing", Look { antialiasing: false, ..look }),
    ];
    let on = all.into_iter().filter(|feature| feature.0 && base.is_natural());
    on.map(|(_, name, option, look)| (name, option, Settings { look, ..base })).collect()
}

#[derive(Default, serde::Serialize)]
pub struct Features {
    /// Negative for one that saves time.
    #[serde(rename = "features")]
    pub costs: BTreeMap<&'static str, Stage>,
    /// How many times as long the shading pass and the frame take with `--materials direct`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub direct_over_virtual: Option<BTreeMap<&'static str, Interval>>,
}

/// After an error, `features` holds those that were finished.
pub fn estimate(
    renderers: &mut Renderers,
    route: &Route,
    effort: Effort,
    features: &mut Features,
    progress: &Progress,
) -> Result<()> {
    let (base, adapter) = (route.base.settings, &renderers.gpu.adapter);
    let mut pairs =
        Vec::from_iter(without_each(base, adapter).into_iter().map(|(name, _, without)| (name, [base, without])));
    // Direct blending has no grass and no displacement, so its rival goes without them too.
    let flat = Settings { look: Look { grass: Grass::None, displacement: false, ..base.look }, ..base };
    pairs.iter_mut().filter(|pair| pair.0 == "virtual_texture").for_each(|pair| pair.1[0] = flat);
    if base.has_grass() && adapter.features.mesh_shader {
        let (name, grass) = if uses_mesh_shader(&base.look, adapter) {
            ("grass_by_instances", Grass::Instanced)
        } else {
            ("grass_by_mesh_shader", Grass::Mesh)
        };
        pairs.push((name, [grass, Grass::None].map(|grass| Settings { look: Look { grass, ..base.look }, ..base })));
    }
    let effort = Effort { seconds: SECONDS_FOR_A_FEATURE, ..effort };
    let drawing_ms = |timing: &Rounds| timing.means(|frame| frame.detail.drawing_ms() / frame.draws as f64);
    for (index, &(name, pair)) in pairs.iter().enumerate() {
        progress.set_message(format!("timing the cost of {}", name.replace('_', " ")));
        let variants = pair.map(|settings| (settings.into(), Probe::Whole));
        let timings = time(renderers, route, &variants, effort, &progress.part(index, pairs.len()))?;
        let (with, without) = (drawing_ms(&timings[0]), drawing_ms(&timings[1]));
        let ms = Interval::of(with.iter().zip(&without).map(|(with, without)| with - without));
        features.costs.insert(name, Stage { ms, estimate: true, lost_in_noise: ms.low <= 0.0 && ms.high >= 0.0 });
        if name == "virtual_texture" {
            let shading = Interval::of_ratios(&timings[1].pass_rounds("shading"), &timings[0].pass_rounds("shading"));
            features.direct_over_virtual =
                Some([("shading", shading), ("frame", Interval::of_ratios(&without, &with))].into());
        }
    }
    Ok(())
}
