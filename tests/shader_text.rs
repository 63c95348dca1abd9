//! What can be told from the shaders' text: their width, calls whose result GLSL leaves undefined, and whether the
//! tutorial still quotes them truly.

#[path = "shader_text/tutorial.rs"]
mod tutorial;

use std::fs;
use std::path::{Path, PathBuf};

const MAX_COLUMNS: usize = 120;

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            files.extend(files_under(&path));
        } else {
            files.push(path);
        }
    }
    files
}

#[test]
fn no_line_of_a_shader_is_too_long() {
    let files = files_under(&Path::new(env!("CARGO_MANIFEST_DIR")).join("glsl"));
    assert!(!files.is_empty());

    let mut too_long = Vec::new();
    for file in files {
        // An editor's swap file is not text, and no shader.
        let Ok(text) = fs::read_to_string(&file) else { continue };
        for (index, line) in text.lines().enumerate() {
            let columns = line.chars().count();
            if columns > MAX_COLUMNS {
                too_long.push(format!("{}:{}: {columns} columns", file.display(), index + 1));
            }
        }
    }
    assert!(too_long.is_empty(), "longer than {MAX_COLUMNS} columns:\n{}", too_long.join("\n"));
}

/// The arguments of every call of a function, each with the place of the call.
fn calls(function: &str) -> Vec<(String, Vec<String>)> {
    let mut calls = Vec::new();
    for file in files_under(&Path::new(env!("CARGO_MANIFEST_DIR")).join("glsl")) {
        let Ok(text) = fs::read_to_string(&file) else { continue };
        for (start, name) in text.match_indices(&format!("{function}(")) {
            let (mut arguments, mut depth) = (vec![String::new()], 0);
            for letter in text[start + name.len()..].chars() {
                match (letter, depth) {
                    (')', 0) => break,
                    (',', 0) => arguments.push(String::new()),
                    (' ', _) => {}
                    _ => arguments.last_mut().unwrap().push(letter),
                }
                depth += i32::from(letter == '(') - i32::from(letter == ')');
            }
            calls.push((format!("{}:{}", file.display(), text[..start].lines().count()), arguments));
        }
    }
    calls
}

#[test]
fn every_smoothstep_has_its_edges_in_order() {
    let calls = [calls("smoothstep"), calls("fade_out")].concat();
    assert!(calls.len() > 50);
    for (place, arguments) in calls {
        let [low, high] = [&arguments[0], &arguments[1]];
        // Both are numbers, or both are multiples of one name.
        let factor = |edge: &str| edge.split('*').next().unwrap().parse::<f64>().unwrap_or(1.0);
        let comparable = (low.parse::<f64>().is_ok() && high.parse::<f64>().is_ok())
            || low.rsplit('*').next() == high.rsplit('*').next();
        assert!(!comparable || factor(low) < factor(high), "{place}: use fade_out for a step that falls");
    }
}

#[test]
fn no_power_is_taken_of_a_bare_difference() {
    let calls = calls("pow");
    assert!(calls.len() > 10);
    for (place, arguments) in calls {
        let is_held = ["max(", "clamp(", "abs("].iter().any(|guard| arguments[0].starts_with(guard));
        assert!(is_held || !arguments[0].contains('-'), "{place}: rounding may make this base negative");
    }
}
