//! What the window asks before any work is lost.

use egui::{Context, Modal};

use super::widgets::note;
use crate::viewer::actions::{Action, Answer};
use crate::viewer::files::Question;
use crate::viewer::state::State;

fn ago(time: std::time::SystemTime) -> String {
    match time.elapsed().unwrap_or_default().as_secs() / 60 {
        0..2 => "a moment ago".into(),
        minutes @ 2..120 => format!("{minutes} minutes ago"),
        minutes @ 120..2880 => format!("{} hours ago", minutes / 60),
        minutes => format!("{} days ago", minutes / 1440),
    }
}

pub fn show(context: &Context, state: &mut State) {
    let name = state.name();
    let (question, detail, labels) = match &state.files.question {
        None => return,
        Some(Question::Unsaved(_)) if state.document.scene.is_none() => (
            "Save your work as a scene?".into(),
            format!("Your changes are lost otherwise. {name} itself is never written to."),
            ["Save", "Discard", "Cancel"],
        ),
        Some(Question::Unsaved(_)) => {
            (format!("Save the changes to {name}?"), "They are lost otherwise.".into(), ["Save", "Discard", "Cancel"])
        }
        Some(Question::Conflict(..)) => (
            format!("{name} has changed on disk"),
            "Another program has written it since it was opened here.".into(),
            ["Save a copy", "Overwrite it", "Cancel"],
        ),
        Some(Question::Recover(backup)) => (
            format!("Recover the changes to {}?", backup.about.name),
            format!("A window closed without saving them. They are from {}.", ago(backup.written)),
            ["Recover", "Discard", "Later"],
        ),
    };
    Modal::new("question".into()).show(context, |ui| {
        ui.set_width(400.0);
        ui.heading(question);
        note(ui, detail);
        ui.add_space(8.0);
        ui.horizontal(|ui| {
            let answers = [(Answer::Keep, "Enter"), (Answer::Discard, "Delete"), (Answer::Cancel, "Esc")];
            for (label, (answer, key)) in labels.into_iter().zip(answers) {
                if ui.add(egui::Button::new(format!("{label} ({key})")).selected(answer == Answer::Keep)).clicked() {
                    state.act(Action::Answer(answer));
                }
            }
        });
    });
}
