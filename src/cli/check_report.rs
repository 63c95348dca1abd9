//! What `orogen check` has found so far, as JSON and in Markdown.

use serde::Serialize;

use super::comparison_text::add_answers;
use super::markdown::Markdown;
use crate::gpu::{Adapter, built_in_hash};
use crate::measure::check::{Finding, Outcome};
use crate::measure::{Answers, SOFTWARE_NOTICE};

/// From the worst, each with its heading.
const OUTCOMES: [(Outcome, &str); 5] = [
    (Outcome::Wrong, "Drawn wrongly"),
    (Outcome::Failed, "Stopped by an error"),
    (Outcome::Unfinished, "Not finished"),
    (Outcome::Skipped, "Skipped"),
    (Outcome::Right, "Right"),
];

#[derive(Serialize)]
pub struct Report {
    /// Whether every step has finished, and each that the device can run is right.
    pub draws_rightly: bool,
    pub verdict: String,
    pub answers: Answers,
    device: String,
    driver: String,
    software: bool,
    workarounds: Vec<String>,
    system: String,
    program: &'static str,
    commit: Option<&'static str>,
    shader_hash: String,
    /// Whether the user has left steps out.
    partial: bool,
    steps: Vec<Finding>,
}

impl Report {
    /// Each step is unfinished until it is recorded.
    pub fn new<'a>(adapter: &Adapter, steps: impl Iterator<Item = &'a str>, partial: bool) -> Self {
        let mut report = Self {
            draws_rightly: false,
            verdict: String::new(),
            answers: Answers::default(),
            device: adapter.name.clone(),
            driver: adapter.driver.clone(),
            software: adapter.is_software(),
            workarounds: adapter.workarounds(),
            system: format!("{} {}", std::env::consts::OS, std::env::consts::ARCH),
            program: concat!("orogen ", env!("CARGO_PKG_VERSION")),
            commit: super::COMMIT.get().copied(),
            shader_hash: built_in_hash(),
            partial,
            steps: steps.map(Finding::unfinished).collect(),
        };
        (report.draws_rightly, report.verdict) = verdict(&report.steps);
        report
    }

    pub fn record(&mut self, step: usize, finding: Finding) {
        self.steps[step] = finding;
        (self.draws_rightly, self.verdict) = verdict(&self.steps);
    }

    /// Without the steps that are right.
    pub fn summary(&self) -> String {
        self.text(&OUTCOMES[..OUTCOMES.len() - 1])
    }

    pub fn in_full(&self) -> String {
        self.text(&OUTCOMES)
    }

    fn text(&self, listed: &[(Outcome, &str)]) -> String {
        let mut text = Markdown::default();
        text.heading("Verdict");
        text.paragraph(&format!("{} with {}, on {}, by {}", self.device, self.driver, self.system, self.program));
        let partial = self.partial.then(|| "Only the steps that --only names were run.".into());
        text.list([self.verdict.clone()].into_iter().chain(partial).chain(self.answers.sentences()));
        add_answers(&mut text, &self.answers);
        if self.software {
            text.paragraph(SOFTWARE_NOTICE);
        }
        for &(outcome, heading) in listed {
            let steps = Vec::from_iter(self.steps.iter().filter(|step| step.outcome == outcome));
            if !steps.is_empty() {
                text.heading(heading);
                text.list(steps.iter().map(|step| format!("{}: {}.", step.name, step.finding)));
            }
        }
        text.into_text()
    }
}

/// Whether the device is shown to draw rightly, and the same in words.
fn verdict(steps: &[Finding]) -> (bool, String) {
    let [wrong, failed, unfinished, skipped, right] =
        OUTCOMES.map(|(outcome, _)| steps.iter().filter(|step| step.outcome == outcome).count());
    let counts = [
        (right, "right"),
        (wrong, "wrong"),
        (failed, "stopped by an error"),
        (unfinished, "not finished"),
        (skipped, "skipped"),
    ];
    let counts =
        Vec::from_iter(counts.iter().filter(|(count, _)| *count > 0).map(|(count, word)| format!("{count} {word}")));
    let draws_rightly = right > 0 && wrong + failed + unfinished == 0;
    let judgement = match (draws_rightly, wrong) {
        (true, _) => "draws rightly",
        (false, 0) => "is not shown to draw rightly",
        (false, _) => "DRAWS WRONGLY",
    };
    (draws_rightly, format!("This device {judgement}. Steps: {}.", counts.join(", ")))
}

#[test]
fn only_a_skipped_step_leaves_the_verdict_good() {
    let beside_a_right_one =
        |outcome| verdict(&[Outcome::Right, outcome].map(|outcome| Finding { outcome, ..Finding::unfinished("") }));
    assert_eq!(OUTCOMES.map(|(outcome, _)| beside_a_right_one(outcome).0), [false, false, false, true, true]);
    assert_eq!(beside_a_right_one(Outcome::Wrong).1, "This device DRAWS WRONGLY. Steps: 1 right, 1 wrong.");
}
