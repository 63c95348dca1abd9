//! Films and numbered sequences.

use std::process::Command;

use serde_json::{Value, json};

use super::common::{Desk, assert_fails, skip};
use super::names;

const RENDER: &str = "render perlin --perlin-size 65 --bare --cache-tiles 64 --size 64x36 --flight a.flight";

/// With a flight of one second, from noon to one o'clock.
fn desk() -> Option<Desk> {
    let desk = Desk::with_gpu()?;
    let key =
        |time, x| format!("{{ time = {time}, eye = [{x}, 0, 4000], target = [0, 5000, 0], hour = {} }}", 12 + time);
    desk.write("a.flight", format!("version = 2\nkeys = [{}, {}]", key(0, 0), key(1, 900)));
    Some(desk)
}

fn run_tool(desk: &Desk, program: &str, arguments: &str) -> Option<Vec<u8>> {
    let output = Command::new(program).args(arguments.split(' ')).current_dir(desk.0.path()).output().ok()?;
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Some(output.stdout)
}

#[test]
fn a_film_has_the_frames_and_the_colours_of_the_sequence() {
    let Some(desk) = desk() else { return };
    if ["ffmpeg", "ffprobe"].iter().any(|program| run_tool(&desk, program, "-version").is_none()) {
        return skip("needs ffmpeg and ffprobe");
    }
    // Strong colours, which the wrong matrix would shift.
    let render = format!("{RENDER} --show height --fps 7.5");
    assert_eq!(desk.json(&format!("{render} -o film.mp4"))["seconds"], 7.0 / 7.5);
    assert_eq!(names(&desk), ["a.flight", "film.mp4"]);

    let listing = run_tool(&desk, "ffprobe", "-v error -count_frames -show_streams -of json film.mp4").unwrap();
    let stream = &serde_json::from_slice::<Value>(&listing).unwrap()["streams"][0];
    let expected = json!({
        "codec_name": "h264", "pix_fmt": "yuv420p", "width": 64, "height": 36, "nb_read_frames": "8",
        "r_frame_rate": "15/2", "color_range": "tv", "color_space": "bt709", "color_primaries": "bt709",
        "color_transfer": "bt709",
    });
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(&stream[key], value, "{key}");
    }
    let film = std::fs::read(desk.0.path().join("film.mp4")).unwrap();
    let place_of = |name: &[u8]| film.windows(4).position(|bytes| bytes == name).unwrap();
    assert!(place_of(b"moov") < place_of(b"mdat"), "the index must come first");

    desk.json(&format!("{render} -o f.png"));
    let decode = "-v error -i film.mp4 -sws_flags accurate_rnd+full_chroma_int -f rawvideo -pix_fmt rgb24 -";
    let decoded = run_tool(&desk, "ffmpeg", decode).unwrap();
    let drawn = Vec::from_iter((0..8).flat_map(|frame| desk.picture(&format!("f-{frame:04}.png")).1));
    for channel in 0..3 {
        let pairs = decoded.iter().zip(&drawn).skip(channel).step_by(3);
        let errors = Vec::from_iter(pairs.map(|(&decoded, &drawn)| f64::from(decoded) - f64::from(drawn)));
        let shift = errors.iter().sum::<f64>() / errors.len() as f64;
        let noise = errors.iter().map(|error| error.abs()).sum::<f64>() / errors.len() as f64;
        assert!(shift.abs() < 1.5 && noise < 8.0, "channel {channel}: {shift}, {noise}");
    }
}

#[test]
#[cfg(unix)]
fn a_film_that_ffmpeg_leaves_unfinished_without_a_word_replaces_nothing() {
    use std::os::unix::fs::PermissionsExt;
    let Some(desk) = desk() else { return };
    // A box that claims 99 bytes.
    let script = "#!/bin/sh\nfor last; do :; done\n[ $last = -encoders ] && exit\ncat >/dev/null\nprintf '\\0\\0\\0cmoov' >\"${last#file:}\"";
    desk.write("ffmpeg", script);
    std::fs::set_permissions(desk.0.path().join("ffmpeg"), std::fs::Permissions::from_mode(0o755)).unwrap();
    desk.write("film.mp4", "older");
    let mut command = desk.command(&format!("{RENDER} --fps 2 -o film.mp4"));
    assert_fails(command.env("OROGEN_FFMPEG", "./ffmpeg").output().unwrap(), 1, "did not finish the file");
    assert_eq!((desk.read("film.mp4").as_str(), desk.drafts()), ("older", 0));
}

#[test]
fn a_shorter_sequence_leaves_no_tail_of_a_longer_one() {
    let Some(desk) = desk() else { return };
    desk.write("a-2026.png", "no frame");
    desk.json(&format!("{RENDER} --frames 5 -o a.png --depth a.npy"));
    desk.write("a-0002.png", "a user's own");
    desk.json(&format!("{RENDER} --frames 2 -o a.png --depth a.npy"));
    assert_eq!(
        names(&desk),
        ["a-0000.npy", "a-0000.png", "a-0001.npy", "a-0001.png", "a-0002.png", "a-2026.png", "a.flight"]
    );
}

#[test]
fn a_film_that_cannot_be_made_is_refused_before_the_terrain_is_opened() {
    let desk = Desk::new();
    for (options, status, cause) in [
        ("--flight low -o a.mp4", 1, "apt install ffmpeg"),
        ("--flight low --size 63x36 -o a.mp4", 2, "--size 64x36"),
        ("-o a.mp4", 2, "needs a --flight"),
        ("--fps 30 -o a.png", 2, "needs a --flight"),
        ("--flight low --fps 30/0 -o a.png", 2, "30000/1001"),
    ] {
        let mut command = desk.command(&format!("render absent.tif {options}"));
        assert_fails(command.env("PATH", desk.0.path()).env_remove("OROGEN_FFMPEG").output().unwrap(), status, cause);
    }
}

#[test]
fn a_flights_hour_sets_the_light_on_the_day_of_the_date() {
    let Some(desk) = desk() else { return };
    let place = "eye = [0, 0, 4000], heading = 0";
    let keys = format!("{{ time = 0, {place}, hour = 23 }}, {{ time = 1, {place}, hour = 7 }}");
    desk.write("a.flight", format!("version = 2\nkeys = [{keys}]"));
    let flown = desk.json(&format!("{RENDER} --date 2026-03-01T12:00Z --fps 1 -o f.png"));
    let still =
        "render perlin --perlin-size 65 --bare --cache-tiles 64 --size 64x36 --eye 0,0,4000 --heading 0 -o still.png";
    let next_morning = desk.json(&format!("{still} --date 2026-03-02T07:00Z"));
    let moon = |result: &Value| result["moon"]["azimuth"].as_f64().unwrap();
    assert!(flown["hour"] == 7.0 && (moon(&flown) - moon(&next_morning)).abs() < 1e-3, "{flown}");
    let light = |name| desk.picture(name).1.into_iter().map(f64::from).sum::<f64>();
    assert!(light("f-0001.png") > 2.0 * light("f-0000.png"));
}

#[cfg(unix)]
mod cut_short {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    use std::process::Stdio;

    use super::*;

    /// Returns whether there is such a process.
    fn signal(number: i32, process: u32) -> bool {
        // SAFETY: it takes no pointers. Starting a shell instead could take as long as the render.
        unsafe { libc::kill(process as i32, number) == 0 }
    }

    fn interrupt_once_there_is(desk: &Desk, file: &str, mut command: Command) {
        let mut child = command.stderr(Stdio::null()).spawn().unwrap();
        while !desk.0.path().join(file).exists() {
            assert!(child.try_wait().unwrap().is_none());
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        assert!(signal(libc::SIGINT, child.id()));
        assert_eq!(child.wait().unwrap().code(), Some(130));
    }

    /// Renders a film with a script in ffmpeg's place, which writes a little and then does this.
    fn film_with_encoder(desk: &Desk, action: &str) -> Command {
        let start = "[ \"$2\" = -encoders ] && exit\nfor last; do :; done\necho half >\"${last#file:}\"";
        desk.write("encoder", format!("#!/bin/sh\n{start}\n{action}\n"));
        let script = desk.0.path().join("encoder");
        std::fs::set_permissions(&script, std::fs::Permissions::from_mode(0o755)).unwrap();
        let mut command = desk.command(&format!("{RENDER} -o film.mp4"));
        command.env("OROGEN_FFMPEG", script);
        command
    }

    #[test]
    fn a_film_that_stops_leaves_the_old_one_and_no_draft_or_child() {
        let Some(desk) = desk() else { return };
        desk.write("film.mp4", "before");
        for reading in [":", "cat >/dev/null"] {
            let mut command = film_with_encoder(&desk, &format!("{reading}; echo the disk is full >&2; exit 3"));
            assert_fails(command.args(["--frames", "3"]).output().unwrap(), 1, "the disk is full");
            assert_eq!((desk.read("film.mp4").as_str(), desk.drafts()), ("before", 0));
        }
        interrupt_once_there_is(&desk, "id", film_with_encoder(&desk, "echo $$ >new; mv new id; exec sleep 60"));
        assert_eq!((desk.read("film.mp4").as_str(), desk.drafts()), ("before", 0));
        assert!(!signal(0, desk.read("id").trim().parse().unwrap()), "the encoder still runs");
    }

    #[test]
    fn a_sequence_resumes_only_its_own_whole_frames() {
        let Some(desk) = desk() else { return };
        let render = |scene: &str, name: &str| {
            desk.write("a.toml", format!("version = 2\nterrain = {{ source = 'perlin', perlin_size = 65 }}\n{scene}"));
            desk.command(&format!(
                "render a.toml --bare --cache-tiles 64 --size 64x36 --flight a.flight --fps 40 -o {name}.png"
            ))
        };
        let finish = |mut command: Command| {
            let output = command.output().unwrap();
            assert!(output.status.success());
            String::from_utf8(output.stderr).unwrap()
        };
        let frames = |name: &str| Vec::from_iter((0..41).map(|frame| desk.picture(&format!("{name}-{frame:04}.png"))));
        // Filtering rounds differently where a tile lies elsewhere in the cache.
        let is_as_whole = |name: &str| {
            let bytes = |name| frames(name).into_iter().flat_map(|(_, bytes)| bytes);
            bytes(name).zip(bytes("whole")).all(|(one, other)| one.abs_diff(other) <= 1)
        };
        let first_file = || desk.0.path().join("f-0000.png").metadata().unwrap().ino();
        finish(render("", "whole"));

        interrupt_once_there_is(&desk, "f-0004.png", render("", "f"));
        let kept = first_file();
        desk.write("f-0001.png", "written by something else");
        std::fs::remove_file(desk.0.path().join("f-0002.png")).unwrap();
        assert!(finish(render("", "f")).contains("resuming"));
        assert!(first_file() == kept && is_as_whole("f"));
        assert!(!names(&desk).iter().any(|name| name.starts_with('.')));

        let hill = "sculpts = [{ tool = 'raise', points = [[0, 5000]], radius = 2000, height = 1500 }]";
        interrupt_once_there_is(&desk, "g-0004.png", render(hill, "g"));
        let with_hill = desk.picture("g-0000.png");
        assert!(finish(render("", "g")).contains("starts anew"));
        assert!(desk.picture("g-0000.png") != with_hill && is_as_whole("g"));
    }
}
