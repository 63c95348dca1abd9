//! Tells the owner of a version 1 scene what its terrain would be if it were read as it is today.

use glam::DVec2;

use crate::edits::Terrain;
use crate::formats::{self, Raster, ReadOptions, Stored};

fn differences(old: &Raster, new: &Raster, terrain: &Terrain) -> Vec<String> {
    let (settings, mut found) = (&terrain.settings, Vec::new());
    if old.size != new.size {
        found.push(format!("it has {}x{} samples, not {}x{}", new.size.x, new.size.y, old.size.x, old.size.y));
    }
    let kept = terrain.grid().map_or(DVec2::ONE, |grid| grid.units.spacing);
    if let (None, Some(spacing)) = (settings.spacing, new.own_spacing())
        && (spacing / kept - 1.0).abs().max_element() > 1e-6
    {
        let factor = spacing / kept;
        found.push(format!(
            "its samples are {:.3} x {:.3} m apart, not {:.3} x {:.3}, so every x needs multiplying by {:.6} and every y by {:.6}",
            spacing.x, spacing.y, kept.x, kept.y, factor.x, factor.y
        ));
    }
    if let (true, Stored::Heights { scale, offset }, Some(grid)) =
        (old.stored != new.stored, new.stored, terrain.grid())
    {
        let factor = settings.height_scale.unwrap_or(scale) / grid.units.scale;
        let shift = settings.height_offset.unwrap_or(offset) - grid.units.offset * factor;
        if (factor, shift) != (1.0, 0.0) {
            found
                .push(format!("its heights differ, so every z needs multiplying by {factor:.6}, and {shift:.3} added"));
        }
    }
    let doubtful_voids = terrain.grid().is_some_and(|grid| {
        let [low, high] = grid.range();
        low <= -9999.0 || high >= 32_767.0 || grid.summary.largest_gap > grid.summary.valid / 20
    });
    if found.is_empty() && (new.files.len() != old.files.len() || doubtful_voids && old.georeference.is_some()) {
        found.push("its voids may differ: stray ones are found, and those on a coast are sea".into());
    }
    found
}

/// `None` if nothing would change.
pub fn advice(terrain: &Terrain) -> Option<String> {
    let (path, options) = (terrain.settings.source.path()?, terrain.settings.read_options());
    let old = options.uncorrected.then(|| formats::open(path, &options).ok())??;
    let new = formats::open(path, &ReadOptions { uncorrected: false, ..options }).ok()?;
    let found = differences(&old, &new, terrain);
    (!found.is_empty()).then(|| {
        format!(
            "the scene has version 1, so {} is read as it was then, and the edits and the camera stay on their ground. \
            To upgrade, write `version = 2`. Then {}",
            path.display(),
            found.join("; and ")
        )
    })
}
