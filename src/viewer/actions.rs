//! What the keys and the panel's buttons do.

use winit::keyboard::KeyCode;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    /// By its place in the list of paths.
    Path(usize),
    Split,
    NextLod,
    Wireframe,
    Boxes,
    NextView,
    Normals,
    Record,
    Freeze,
    RunClock,
    Vsync,
    Fullscreen,
    Screenshot,
    SaveScene,
    CopyView,
    /// Of a group.
    NextTool(usize),
    EndRoad,
    /// Larger or smaller.
    Resize(bool),
    Undo,
    Redo,
    SaveAndQuit,
    DiscardAndQuit,
    /// The answers to a scene that has changed on disk.
    SaveCopy,
    Overwrite,
    Home,
    GoTo,
    Panel,
    Help,
    Back,
}

/// Keys are named by their place on a US keyboard.
pub const KEYS: &[(KeyCode, &str, Action, &str)] = &[
    (KeyCode::Digit1, "1", Action::Path(0), "Tessellation"),
    (KeyCode::Digit2, "2", Action::Path(1), "Mesh shaders"),
    (KeyCode::Digit3, "3", Action::Path(2), "Classic"),
    (KeyCode::Digit4, "4", Action::Path(3), "CDLOD"),
    (KeyCode::Digit5, "5", Action::Path(4), "Binary triangle tree"),
    (KeyCode::Digit6, "6", Action::Path(5), "TIN"),
    (KeyCode::KeyB, "B", Action::Split, "Split screen of two paths"),
    (KeyCode::KeyL, "L", Action::NextLod, "Next rule for levels"),
    (KeyCode::KeyX, "X", Action::Wireframe, "Wireframe"),
    (KeyCode::KeyO, "O", Action::Boxes, "Outline the nodes"),
    (KeyCode::KeyI, "I", Action::NextView, "Next inspection view"),
    (KeyCode::KeyN, "N", Action::Normals, "Analytic or numeric normals"),
    (KeyCode::KeyF, "F", Action::Freeze, "Freeze levels and culling"),
    (KeyCode::KeyT, "T", Action::RunClock, "Run the day and night"),
    (KeyCode::KeyV, "V", Action::Vsync, "Vsync"),
    (KeyCode::KeyC, "C", Action::CopyView, "Copy the view as options"),
    (KeyCode::KeyR, "R", Action::Record, "Record a flight, or save it"),
    (KeyCode::KeyP, "P", Action::NextTool(0), "Next tool for plants"),
    (KeyCode::KeyG, "G", Action::NextTool(1), "Next tool for the ground"),
    (KeyCode::KeyH, "H", Action::NextTool(2), "Roads, decals, objects, holes"),
    (KeyCode::KeyJ, "J", Action::NextTool(3), "Caves, balls, impacts"),
    (KeyCode::Enter, "Enter", Action::EndRoad, "End the road"),
    (KeyCode::BracketLeft, "[", Action::Resize(false), "Smaller brush"),
    (KeyCode::BracketRight, "]", Action::Resize(true), "Larger brush"),
    (KeyCode::KeyZ, "Z", Action::Undo, "Undo a stroke"),
    (KeyCode::KeyY, "Y", Action::Redo, "Redo it"),
    (KeyCode::F2, "F2", Action::SaveScene, "Save the scene"),
    (KeyCode::F12, "F12", Action::Screenshot, "Screenshot"),
    (KeyCode::F11, "F11", Action::Fullscreen, "Fullscreen"),
    (KeyCode::Home, "Home", Action::Home, "Back to the first view"),
    (KeyCode::Slash, "/", Action::GoTo, "Go to a place"),
    (KeyCode::Tab, "Tab", Action::Panel, "Show or hide the panel"),
    (KeyCode::F1, "F1", Action::Help, "This help"),
    (KeyCode::Escape, "Esc", Action::Back, "Leave the tool, help or fullscreen, then quit"),
];

pub const FLIGHT_KEYS: &[(&str, &str)] = &[
    ("Drag, arrows", "Look"),
    ("W A S D", "Fly"),
    ("E or Space, Q", "Up, down"),
    ("Shift", "Faster"),
    ("Wheel", "Set the speed"),
];

/// While it asks whether to save, these are all the keys there are.
pub const ANSWER_KEYS: [(KeyCode, Action); 3] =
    [(KeyCode::Enter, Action::SaveAndQuit), (KeyCode::Delete, Action::DiscardAndQuit), (KeyCode::Escape, Action::Back)];

/// The same while it asks about a scene that has changed on disk.
pub const CONFLICT_KEYS: [(KeyCode, Action); 3] =
    [(KeyCode::Enter, Action::SaveCopy), (KeyCode::Delete, Action::Overwrite), (KeyCode::Escape, Action::Back)];
