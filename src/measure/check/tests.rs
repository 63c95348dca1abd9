//! The check itself, on steps with known faults.

use super::*;
use crate::render::{Fault, PLANTED_FAULT};
use crate::testing::gpu;

#[test]
fn a_planted_crack_is_found_and_pictured() {
    let gpu = gpu!();
    let mut checker = Checker::new(|| Ok(gpu.clone())).unwrap();
    let step = steps(Scale::Small).into_iter().find(|step| step.name == "audit-flow-tess-grid").unwrap();
    let [(sound, _), (cracked, pictures)] = [None, Some(Fault::Cracks)].map(|fault| {
        PLANTED_FAULT.set(fault);
        checker.run(&step)
    });
    assert_eq!([sound.outcome, cracked.outcome], [Outcome::Right, Outcome::Wrong], "{sound:?} {cracked:?}");
    assert!(pictures[0].pixels.values.contains(&[255, 0, 255, 255]), "{cracked:?}");
}

#[test]
fn after_a_panic_or_a_lost_device_the_next_step_has_a_new_device() {
    let (gpu, opened) = (gpu!(), std::cell::Cell::new(0));
    let open = || {
        opened.update(|count| count + 1);
        Ok(gpu.clone())
    };
    let mut checker = Checker::new(open).unwrap();
    let steps = [
        Step::new("panics", |_| panic!("on purpose")),
        Step::new("loses", |_| Err(ash::vk::Result::ERROR_DEVICE_LOST.into())),
        Step::new("lacks", |_| anyhow::bail!(Unsupported("a feature".into()))),
        Step::new("passes", |_| Ok(String::new())),
    ];
    let found = steps.map(|step| checker.run(&step).0);
    let outcomes = found.each_ref().map(|finding| finding.outcome);
    assert_eq!(outcomes, [Outcome::Failed, Outcome::Failed, Outcome::Skipped, Outcome::Right]);
    assert!(found[0].finding.contains("on purpose") && found[1].finding.contains("was lost") && opened.get() == 3);
}
