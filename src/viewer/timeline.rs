//! The flight that is being made: its keys, their undo, and playing it.

use glam::DVec3;

use super::state::{Job, State};
use crate::scene::{Camera, Curve, FlightKey, Keyframes};

/// Seconds from the last key to one that is added after it.
const USUAL_GAP: f64 = 5.0;
/// The least between two keys.
const LEAST_GAP: f64 = 0.05;
const UNDOS_KEPT: usize = 200;
const COURSE_POINTS: u32 = 200;

#[derive(Default)]
pub struct Timeline {
    flight: Keyframes,
    /// Tells this state of the flight from every other that it has had.
    revision: u64,
    revisions: u64,
    done: Vec<(Keyframes, u64)>,
    undone: Vec<(Keyframes, u64)>,
    /// Whether the next change belongs to the last one, as while a key is dragged.
    is_changing: bool,
    /// The time of day at which the last key was added.
    last_hour: Option<f64>,
    /// Where the eye goes.
    pub course: Vec<DVec3>,
    /// Seconds.
    pub playhead: f64,
    pub selected: Option<usize>,
    pub is_playing: bool,
    pub is_shown: bool,
}

impl Timeline {
    pub fn flight(&self) -> &Keyframes {
        &self.flight
    }

    pub fn keys(&self) -> &[FlightKey] {
        &self.flight.keys
    }

    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn start(&self) -> f64 {
        self.keys().first().map_or(0.0, |key| key.time)
    }

    pub fn end(&self) -> f64 {
        self.keys().last().map_or(0.0, |key| key.time)
    }

    fn change(&mut self, change: impl FnOnce(&mut Keyframes)) {
        let before = self.flight.clone();
        change(&mut self.flight);
        if self.flight == before {
            return;
        }
        if !std::mem::replace(&mut self.is_changing, true) {
            self.done.push((before, self.revision));
            self.done.drain(..self.done.len().saturating_sub(UNDOS_KEPT));
        }
        self.undone.clear();
        self.revisions += 1;
        self.revision = self.revisions;
        self.trace_course();
    }

    /// Keeps every state of the flight over ground that is stretched about the origin.
    pub fn follow_ground(&mut self, by: DVec3) {
        if by == DVec3::ONE {
            return;
        }
        let others = self.done.iter_mut().chain(&mut self.undone).map(|(flight, revision)| (flight, revision));
        for (flight, revision) in others.chain([(&mut self.flight, &mut self.revision)]) {
            flight.keys.iter_mut().for_each(|key| key.camera.eye *= by);
            if !flight.keys.is_empty() {
                self.revisions += 1;
                *revision = self.revisions;
            }
        }
        self.trace_course();
    }

    /// The next change is undone by itself.
    pub fn end_change(&mut self) {
        self.is_changing = false;
    }

    /// The flight as it is now is where undoing ends.
    pub fn forget_changes(&mut self) {
        self.done.clear();
    }

    fn trace_course(&mut self) {
        let (start, seconds) = (self.start(), self.end() - self.start());
        let eye =
            |point: u32| Some(self.flight.at(start + seconds * f64::from(point) / f64::from(COURSE_POINTS))?.0.eye);
        self.course = (0..=COURSE_POINTS).filter_map(eye).collect();
    }

    pub fn can_step(&self, back: bool) -> bool {
        !if back { &self.done } else { &self.undone }.is_empty()
    }

    /// Undoes a change, or does it again.
    pub fn step(&mut self, back: bool) {
        let (from, to) = if back { (&mut self.done, &mut self.undone) } else { (&mut self.undone, &mut self.done) };
        let Some((flight, revision)) = from.pop() else { return };
        to.push((std::mem::replace(&mut self.flight, flight), std::mem::replace(&mut self.revision, revision)));
        (self.selected, self.is_changing) = (None, false);
        self.playhead = self.playhead.min(self.end());
        self.trace_course();
    }

    pub fn replace(&mut self, flight: Keyframes) {
        self.end_change();
        self.change(|own| *own = flight);
        self.end_change();
        (self.playhead, self.selected, self.is_playing) = (self.start(), None, false);
    }

    /// At the playhead. If a key is there already, the new one follows it. Keys leave the time of day to the scene
    /// until one is added at another hour than the one before.
    fn add(&mut self, camera: Camera, hour: f64) -> Result<(), &'static str> {
        let (keys, playhead) = (self.keys(), self.playhead);
        let index = keys.partition_point(|key| key.time < playhead + LEAST_GAP);
        let (before, after) = (keys[..index].last(), keys.get(index));
        let time = match (before.filter(|key| key.time > playhead - LEAST_GAP), after) {
            _ if keys.is_empty() => 0.0,
            (None, _) => playhead,
            (Some(there), None) => there.time + USUAL_GAP,
            (Some(there), Some(next)) if next.time - there.time >= 2.0 * LEAST_GAP => (there.time + next.time) / 2.0,
            _ => return Err("There is no room for another key here"),
        };
        if time > Keyframes::MAX_SECONDS {
            return Err("A flight may last an hour");
        }
        let has_hours = keys.iter().any(|key| key.hour.is_some());
        let earlier_hour = self.last_hour.replace(hour).filter(|&last| last != hour && !has_hours);
        let hour = (has_hours || earlier_hour.is_some() && !self.keys().is_empty()).then_some(hour);
        self.end_change();
        self.change(|flight| {
            flight.keys.iter_mut().for_each(|key| key.hour = key.hour.or(earlier_hour));
            flight.keys.insert(index, FlightKey { time, camera, hour, ease: Default::default() });
        });
        self.end_change();
        (self.playhead, self.selected) = (time, Some(index));
        Ok(())
    }

    /// It stays between its neighbours.
    pub fn set_key(&mut self, index: usize, mut key: FlightKey) {
        let keys = self.keys();
        if key.time != keys[index].time {
            let earliest = keys[..index].last().map_or(0.0, |before| before.time + LEAST_GAP);
            let latest = keys.get(index + 1).map_or(Keyframes::MAX_SECONDS, |after| after.time - LEAST_GAP);
            key.time = if earliest <= latest { key.time.clamp(earliest, latest) } else { keys[index].time };
        }
        self.playhead = key.time;
        self.change(|flight| flight.keys[index] = key);
    }

    pub fn remove_selected(&mut self) {
        let Some(index) = self.selected.take() else { return };
        self.end_change();
        self.change(|flight| _ = flight.keys.remove(index));
        self.end_change();
        self.playhead = self.playhead.min(self.end());
    }

    pub fn set_curve(&mut self, curve: Curve) {
        self.change(|flight| flight.curve = curve);
    }

    /// Spreads the keys, so that the flight lasts this long.
    pub fn stretch(&mut self, seconds: f64) {
        let (start, end) = (self.start(), self.end());
        let seconds = seconds.min(Keyframes::MAX_SECONDS - start);
        let stretched = |time: f64| start + (time - start) / (end - start) * seconds;
        if end > start && seconds > 0.0 {
            self.playhead = stretched(self.playhead.max(start));
            self.change(|flight| flight.keys.iter_mut().for_each(|key| key.time = stretched(key.time)));
        }
    }

    /// The camera and the time of day at the playhead.
    pub fn shot(&self) -> Option<(Camera, Option<f64>)> {
        self.flight.at(self.playhead)
    }

    /// `None` unless it is playing.
    pub fn advance(&mut self, seconds: f64) -> Option<(Camera, Option<f64>)> {
        if !self.is_playing {
            return None;
        }
        self.playhead = (self.playhead + seconds).min(self.end());
        self.is_playing = self.playhead < self.end();
        self.shot()
    }
}

impl State {
    /// While it does, Delete and Undo are about its keys.
    pub fn shows_timeline(&self) -> bool {
        self.timeline.is_shown && self.layout.job == Job::Explore
    }

    pub fn show_timeline(&mut self) {
        let is_shown = self.layout.is_shown;
        self.take_job(Job::Explore);
        (self.timeline.is_shown, self.layout.is_shown) = (true, is_shown);
    }

    pub fn add_key(&mut self) {
        self.show_timeline();
        self.timeline.is_playing = false;
        match self.timeline.add(self.spec.camera, self.spec.settings.time) {
            Ok(()) => {
                self.outbox.say(format!("A key at {:.1} s. Fly on, and press K for the next", self.timeline.playhead))
            }
            Err(why) => self.outbox.say(why),
        }
    }

    pub fn play_or_pause(&mut self) {
        let timeline = &mut self.timeline;
        if timeline.keys().len() < 2 {
            return self.outbox.say("A flight needs two keys. K adds this view as one");
        }
        if timeline.playhead >= timeline.end() {
            timeline.playhead = timeline.start();
        }
        timeline.is_playing ^= true;
    }

    /// Shows what the flight does at the playhead.
    pub fn preview(&mut self) {
        if let Some(shot) = self.timeline.shot() {
            self.move_to(shot.0);
            self.show_shot(shot);
        }
    }
}

#[test]
fn keys_are_added_in_order_kept_apart_and_a_whole_drag_is_one_undo() {
    let (mut timeline, camera) = (Timeline::default(), Camera::looking_at(DVec3::ZERO, DVec3::Y, 60.0));
    let times = |timeline: &Timeline| Vec::from_iter(timeline.keys().iter().map(|key| key.time));
    (0..3).for_each(|_| timeline.add(camera, 9.0).unwrap());
    for playhead in [0.0, 8.0] {
        timeline.playhead = playhead;
        timeline.add(camera, 9.0).unwrap();
    }
    assert_eq!(times(&timeline), [0.0, 2.5, 5.0, 8.0, 10.0]);
    let revision = timeline.revision();
    for time in [3.0, 4.0, 7.0] {
        timeline.set_key(1, FlightKey { time, ..timeline.keys()[1] });
    }
    assert_eq!(times(&timeline)[1], 5.0 - LEAST_GAP);
    timeline.step(true);
    assert_eq!((times(&timeline)[1], timeline.revision()), (2.5, revision));
    timeline.stretch(20.0);
    assert_eq!(times(&timeline), [0.0, 5.0, 10.0, 16.0, 20.0]);
    assert!(!timeline.can_step(false) && timeline.revision() != revision);

    assert!(timeline.keys().iter().all(|key| key.hour.is_none()));
    timeline.playhead = 20.0;
    timeline.add(camera, 18.0).unwrap();
    assert_eq!([0, 4, 5].map(|index| timeline.keys()[index].hour), [9.0, 9.0, 18.0].map(Some));
}
