//! Recent frames: a stacked graph of GPU time per pass, and the counters.

use std::collections::VecDeque;

use egui::{Align2, Color32, FontId, Rect, Sense, Ui, pos2, vec2};

use crate::base::grouped;
use crate::render::FrameReport;
use crate::scene::Path;

const FRAMES_KEPT: usize = 120;
/// Figures are averaged over this many, to be readable.
const FRAMES_AVERAGED: usize = 20;
const PASSES: [(&str, Color32); 12] = [
    ("geometry", Color32::from_rgb(240, 150, 60)),
    ("shading", Color32::from_rgb(90, 160, 235)),
    ("clouds", Color32::from_rgb(240, 240, 250)),
    ("plants", Color32::from_rgb(60, 160, 110)),
    ("plant_culling", Color32::from_rgb(200, 200, 200)),
    ("plant_shadows", Color32::from_rgb(130, 130, 190)),
    ("grass", Color32::from_rgb(210, 220, 100)),
    ("tiles", Color32::from_rgb(120, 200, 120)),
    ("antialiasing", Color32::from_rgb(150, 210, 235)),
    ("overlay", Color32::from_rgb(255, 110, 90)),
    ("pages", Color32::from_rgb(220, 130, 200)),
    ("shadows", Color32::from_rgb(170, 160, 235)),
];

#[derive(Default)]
pub struct FrameHistory {
    /// Newest first.
    frames: VecDeque<FrameReport>,
    seconds_per_frame: f64,
}

impl FrameHistory {
    pub fn add(&mut self, reports: Vec<FrameReport>, seconds: f64) {
        for report in reports {
            self.frames.push_front(report);
        }
        self.frames.truncate(FRAMES_KEPT);
        // Smoothed over about half a second.
        self.seconds_per_frame += (seconds - self.seconds_per_frame) * (2.0 * seconds).min(1.0);
    }

    pub fn frames_per_second(&self) -> f64 {
        self.seconds_per_frame.max(1e-6).recip()
    }

    pub fn latest(&self, path: Path) -> Option<&FrameReport> {
        self.frames.iter().find(|frame| frame.path == path)
    }

    pub fn mean(&self, path: Path, value: impl Fn(&FrameReport) -> f64) -> f64 {
        let recent = self.frames.iter().filter(|frame| frame.path == path).take(FRAMES_AVERAGED);
        recent.clone().map(value).sum::<f64>() / recent.count().max(1) as f64
    }

    pub fn show_times(&self, ui: &mut Ui, path: Path) {
        let (area, _) = ui.allocate_exact_size(vec2(ui.available_width(), 56.0), Sense::hover());
        let painter = ui.painter_at(area);
        painter.rect_filled(area, 3.0, super::theme::WELL);
        let top = self.frames.iter().map(FrameReport::frame_ms).fold(0.01, f64::max) * 1.1;
        let width = area.width() / FRAMES_KEPT as f32;
        for (age, frame) in self.frames.iter().enumerate() {
            let mut corner = pos2(area.right() - age as f32 * width, area.bottom());
            for (name, color) in PASSES {
                let height = (frame.pass_ms(name) / top) as f32 * area.height();
                painter.rect_filled(Rect::from_two_pos(corner, corner - vec2(width, height)), 0.0, color);
                corner.y -= height;
            }
        }
        painter.text(
            area.left_top() + vec2(4.0, 2.0),
            Align2::LEFT_TOP,
            format!("{top:.1} ms"),
            FontId::proportional(10.0),
            Color32::WHITE,
        );

        egui::Grid::new("times").min_col_width(120.0).min_row_height(0.0).spacing([8.0, 1.0]).show(ui, |ui| {
            for (name, color) in
                PASSES.into_iter().filter(|(name, _)| self.frames.iter().any(|frame| frame.pass_ms(name) > 0.0))
            {
                ui.colored_label(color, name.replace('_', " "));
                ui.monospace(format!("{:8.2} ms", self.mean(path, |frame| frame.pass_ms(name))));
                ui.end_row();
            }
            let cpu = self.mean(path, |frame| (frame.cpu.selection + frame.cpu.recording).as_secs_f64() * 1e3);
            row(ui, "GPU frame", format!("{:8.2} ms", self.mean(path, FrameReport::frame_ms)));
            row(ui, "CPU", format!("{cpu:8.2} ms"));
        });
    }

    pub fn show_counters(&self, ui: &mut Ui, path: Path) {
        let Some(frame) = self.latest(path) else { return };
        egui::Grid::new("counters").min_col_width(120.0).min_row_height(0.0).spacing([8.0, 1.0]).show(ui, |ui| {
            let counters = frame
                .counters
                .iter()
                .flat_map(|counters| [("triangles", counters.triangles)].into_iter().chain(counters.named()));
            let tiles = [
                ("patches", frame.patches),
                ("tiles in use", frame.cache.hits),
                ("tiles loading", frame.cache.misses),
                ("plants drawn", frame.plants.meshes + frame.plants.impostors),
                ("plots loading", frame.plants.plots_waiting),
            ];
            for (name, count) in
                counters.chain(tiles.map(|(name, count)| (name, count as u64))).filter(|&(_, count)| count > 0)
            {
                row(ui, &name.replace('_', " "), format!("{:>11}", grouped(count)));
            }
        });
    }
}

fn row(ui: &mut Ui, name: &str, value: String) {
    ui.label(name);
    ui.monospace(value);
    ui.end_row();
}
