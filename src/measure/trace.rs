//! Frames as a timeline in the Trace Event format, which Perfetto opens.

use serde_json::{Value, json};

use crate::render::FrameReport;

const CPU: u32 = 1;
const GPU: u32 = 2;

pub fn trace(frames: &[FrameReport], device: &str) -> Value {
    let name_track = |track: u32, name: &str| json!({ "ph": "M", "name": "thread_name", "pid": 1, "tid": track, "args": { "name": name } });
    let span = |track: u32, name: &str, start_ms: f64, ms: f64| json!({ "ph": "X", "name": name, "pid": 1, "tid": track, "ts": start_ms * 1e3, "dur": ms * 1e3 });
    let mut events = vec![name_track(CPU, "CPU"), name_track(GPU, &format!("GPU: {device}"))];

    let Some(origin) = frames.iter().map(|frame| frame.started).min() else { return json!({ "traceEvents": events }) };
    let since_origin = |instant: std::time::Instant| (instant - origin).as_secs_f64() * 1e3;
    // The two clocks share no zero. This is the earliest that lets no frame start before it was recorded.
    let recorded = |frame: &FrameReport| {
        since_origin(frame.started + frame.cpu.waiting + frame.cpu.selection + frame.cpu.recording)
    };
    let gpu_offset = frames
        .iter()
        .filter_map(|frame| Some(recorded(frame) - frame.passes.first()?.start_ms))
        .fold(f64::MIN, f64::max);
    for frame in frames {
        let mut start = frame.started;
        for (name, duration) in
            [("waiting", frame.cpu.waiting), ("selection", frame.cpu.selection), ("recording", frame.cpu.recording)]
        {
            events.push(span(CPU, name, since_origin(start), duration.as_secs_f64() * 1e3));
            start += duration;
        }
        events.extend(frame.passes.iter().map(|pass| span(GPU, pass.name, pass.start_ms + gpu_offset, pass.ms)));
    }
    json!({ "traceEvents": events, "displayTimeUnit": "ms" })
}
