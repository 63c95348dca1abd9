//! Times several shots against each other.

use anyhow::{Result, ensure};

use crate::render::{FrameReport, Renderer, Shot};

/// Each shot's frames. The shots take turns, so that a drifting clock slows them all alike, and each
/// is drawn beforehand, so that neither loading nor shader compilation is timed.
pub fn time_interleaved(
    renderer: &mut Renderer,
    shots: &[Shot],
    rounds: usize,
    tick: impl Fn(),
) -> Result<Vec<Vec<FrameReport>>> {
    for shot in shots {
        let timed = !renderer.still(shot)?.passes.is_empty();
        ensure!(timed, "{} has no timestamp queries, so it cannot be timed", renderer.gpu.adapter.name);
    }
    let mut frames = vec![Vec::new(); shots.len()];
    for round in 0..=rounds {
        let order = (0..shots.len()).map(|turn| (turn + round) % shots.len());
        for index in order.clone() {
            renderer.record(&shots[index])?;
            renderer.submit(None)?;
        }
        renderer.wait()?;
        // The first round only warms up.
        for (index, report) in order.zip(renderer.take_reports()).filter(|_| round > 0) {
            frames[index].push(report);
        }
        tick();
    }
    Ok(frames)
}
