//! What each colour of the pages stands for. No colour has two meanings on one page.

use plotters::style::RGBColor;

use crate::base::Choice;
use crate::measure::setup::Contender;
use crate::measure::stages::STAGES;
use crate::scene::Path;

pub type Color = RGBColor;

pub const INK: Color = RGBColor(60, 66, 78);
/// Okabe and Ito's colours and then Paul Tol's, which the colour-blind can tell apart.
const PALETTE: [Color; 12] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(51, 34, 136),
    RGBColor(136, 34, 85),
    RGBColor(17, 119, 51),
    RGBColor(170, 68, 153),
    RGBColor(153, 153, 51),
    RGBColor(68, 170, 153),
];

/// The parts of a frame are grey.
pub const GEOMETRY: Color = RGBColor(112, 119, 130);
pub const REST_OF_FRAME: Color = RGBColor(208, 211, 216);
/// The stages are violet, light and dark by turns so that neighbours stand apart.
pub const OF_STAGES: [Color; STAGES.len()] = [
    RGBColor(226, 220, 240),
    RGBColor(74, 50, 110),
    RGBColor(176, 160, 214),
    RGBColor(122, 92, 178),
    RGBColor(38, 24, 60),
    RGBColor(205, 194, 230),
];

/// A path keeps its colour from page to page. With other shaders, it has a darker one.
pub fn color_of(Contender { path, folder }: &Contender) -> Color {
    PALETTE[*path as usize + if folder.is_some() { Path::ALL.len() } else { 0 }]
}

/// Never a blue or an orange, which stand for tess and mesh in the chart that the runs share.
pub fn color_of_run(index: usize) -> Color {
    const USABLE: [usize; 7] = [2, 7, 10, 3, 8, 9, 11];
    PALETTE[USABLE[index % USABLE.len()]]
}

pub fn css(RGBColor(red, green, blue): Color) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

#[test]
fn the_colours_of_tess_and_mesh_mean_nothing_else() {
    let others = Vec::from_iter((0..20).map(color_of_run).chain(OF_STAGES).chain([GEOMETRY, REST_OF_FRAME]));
    assert!([Path::Tess, Path::Mesh].iter().all(|&path| !others.contains(&color_of(&path.into()))));
}
