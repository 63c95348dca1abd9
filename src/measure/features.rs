//! What each feature of the natural style costs a steady frame: the frame is timed with it and without.

use std::collections::BTreeMap;

use anyhow::Result;
use indicatif::ProgressBar;

use super::stages::Stage;
use super::timing::time_interleaved;
use super::{Course, Interval};
use crate::render::{FrameReport, Probe, Renderer};
use crate::scene::{Look, Materials, Settings};

/// The name of each feature that is on, the option that leaves it out, and the settings then.
pub fn without_each(base: Settings) -> Vec<(&'static str, &'static str, Settings)> {
    let look = base.look;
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
        (look.has_parallax(), "parallax", "--no-parallax", Look { parallax: false, ..look }),
        (base.displaces(), "displacement", "--no-displacement", Look { displacement: false, ..look }),
        (look.has_antialiasing(), "antialiasing", "--no-antialiasing", Look { antialiasing: false, ..look }),
    ];
    let on = all.into_iter().filter(|feature| feature.0 && base.is_natural());
    on.map(|(_, name, option, look)| (name, option, Settings { look, ..base })).collect()
}

#[derive(Default)]
pub struct Features {
    /// Negative for one that saves time.
    pub costs: BTreeMap<&'static str, Stage>,
    /// How many times as long the shading pass and the frame take with `--materials direct`.
    pub direct_over_virtual: Option<BTreeMap<&'static str, Interval>>,
}

pub fn estimate(renderer: &mut Renderer, course: &Course, rounds: usize, progress: &ProgressBar) -> Result<Features> {
    let mut features = Features::default();
    for (name, _, without) in without_each(course.base.settings) {
        progress.set_message(format!("timing the cost of {}", name.replace('_', " ")));
        let variants = [course.base.settings, without].map(|settings| (settings, Probe::None));
        let timings = time_interleaved(renderer, course, &variants, rounds, progress)?;
        let paired = |value: fn(&FrameReport) -> f64, combine: fn(f64, f64) -> f64| {
            Interval::of(
                timings[0]
                    .means(value)
                    .into_iter()
                    .zip(timings[1].means(value))
                    .map(|(with, without)| combine(with, without)),
            )
        };
        let ms = paired(FrameReport::drawing_ms, |with, without| with - without);
        features.costs.insert(name, Stage { ms, estimate: true, lost_in_noise: ms.low <= 0.0 && ms.high >= 0.0 });
        if name == "virtual_texture" {
            let ratio = |value| paired(value, |paged, direct| direct / paged);
            features.direct_over_virtual = Some(
                [("shading", ratio(|frame| frame.pass_ms("shading"))), ("frame", ratio(FrameReport::drawing_ms))]
                    .into(),
            );
        }
    }
    Ok(features)
}
