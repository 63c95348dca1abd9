//! Holds the source to its layers: imports point down, and only the top two talk to the user.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// From the top. Those on one line may import each other, one way only.
const LAYERS: &[&[&str]] = &[
    &["cli", "fuzzing"],
    &["viewer"],
    &["measure"],
    &["export"],
    &["api"],
    &["render"],
    &["gpu"],
    &["scene"],
    &["plants", "lod"],
    &["terrain"],
    &["edits"],
    &["sources"],
    &["formats"],
    &["base"],
    &["layout"],
];
const USER_FACING: [&str; 2] = ["cli", "viewer"];
const ONLY_USER_FACING: [&str; 9] =
    ["clap", "clap_complete", "indicatif", "ctrlc", "print!", "println!", "eprint!", "eprintln!", "dbg!"];

fn depth(module: &str) -> Option<usize> {
    LAYERS.iter().position(|layer| layer.contains(&module))
}

/// Without comments and without the items that only tests see, whose ends rustfmt's indents give away.
fn product_code(source: &str) -> String {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let mut code = String::new();
    let mut test_item_indent = None;
    for line in source.lines().filter(|line| !line.trim_start().starts_with("//")) {
        match test_item_indent {
            Some(start) if indent(line) == start && line.ends_with([';', '}', ',']) => test_item_indent = None,
            Some(_) => {}
            None if ["#[cfg(test)]", "#[test]"].contains(&line.trim()) => test_item_indent = Some(indent(line)),
            None => code += &format!("{line}\n"),
        }
    }
    code
}

fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// The first names of the paths that start here: one, or those of a `{group}`.
fn first_names(text: &str) -> Vec<&str> {
    fn first_name(path: &str) -> &str {
        path.trim_start().split(|letter| !is_in_name(letter)).next().unwrap_or_default()
    }
    if !text.starts_with('{') {
        return vec![first_name(text)];
    }
    let (mut names, mut nesting) = (Vec::new(), 0);
    for (at, letter) in text.char_indices() {
        nesting += i32::from(letter == '{') - i32::from(letter == '}');
        if nesting == 0 {
            break;
        }
        if nesting == 1 && ['{', ','].contains(&letter) {
            names.push(first_name(&text[at + 1..]));
        }
    }
    names.retain(|name| !name.is_empty());
    names
}

/// `files` are their paths within `src`, and their text.
fn violations(files: &[(PathBuf, String)]) -> Vec<String> {
    let mut found = Vec::new();
    let mut imports = BTreeSet::new();
    for (file, source) in files {
        let stem = file.with_extension("");
        let path = Vec::from_iter(stem.iter().map(|part| part.to_str().unwrap()).filter(|&part| part != "mod"));
        let (module, file) = (path[0], file.display());
        if ["lib", "main", "testing"].contains(&module) || path.contains(&"tests") {
            continue;
        }
        let Some(own_depth) = depth(module) else {
            found.push(format!("{file} is in no layer"));
            continue;
        };
        let code = product_code(source);
        for root in ["crate::".to_owned(), "super::".repeat(path.len())] {
            for other in code.split(&root).skip(1).flat_map(first_names) {
                if depth(other).is_none_or(|depth| depth < own_depth) {
                    found.push(format!("{file} imports {other}, which is not below it"));
                }
                imports.insert((module.to_owned(), other.to_owned()));
            }
        }
        if !USER_FACING.contains(&module) {
            let words = BTreeSet::from_iter(code.split(|letter| !is_in_name(letter) && letter != '!'));
            let used = ONLY_USER_FACING.iter().filter(|word| words.contains(*word));
            found.extend(used.map(|word| format!("{file} uses {word}")));
        }
    }
    for (one, other) in &imports {
        if one < other && imports.contains(&(other.clone(), one.clone())) {
            found.push(format!("{one} and {other} import each other"));
        }
    }
    found
}

fn rust_files(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in folder.read_dir().unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            files.extend(rust_files(&path));
        } else if path.extension().is_some_and(|end| end == "rs") {
            files.push(path);
        }
    }
    files
}

#[test]
fn the_source_keeps_to_its_layers() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let read =
        |file: PathBuf| (file.strip_prefix(&source).unwrap().to_owned(), std::fs::read_to_string(&file).unwrap());
    let files = Vec::from_iter(rust_files(&source).into_iter().map(read));
    assert!(files.len() > LAYERS.len());
    assert_eq!(violations(&files), [""; 0]);
}

#[test]
fn each_kind_of_violation_is_found() {
    let check = |files: &[(&str, &str)]| {
        violations(&Vec::from_iter(files.iter().map(|&(file, text)| (file.into(), text.into())))).join("; ")
    };
    let upward = "sources/mod.rs imports edits, which is not below it";
    for text in [
        "use crate::edits::Terrain;",
        "use super::edits::Terrain;",
        "use crate::{\n    base::{Plane, Region},\n    edits,\n};",
        "#[cfg(test)]\nmod tests;\nfn open() -> crate::edits::Terrain {}",
        "#[test]\nfn works() {\n    crate::cli::main();\n}\nuse crate::edits;",
    ] {
        assert_eq!(check(&[("sources/mod.rs", text)]), upward, "{text}");
    }
    let one_way = ("lod/tin/mod.rs", "use super::super::plants::Flora;");
    assert_eq!(check(&[one_way]), "");
    assert_eq!(check(&[one_way, ("plants/flora.rs", "use crate::lod::Tile;")]), "lod and plants import each other");
    assert_eq!(check(&[("api.rs", "#[derive(clap::Args)]")]), "api.rs uses clap");
    assert_eq!(check(&[("measure/audit.rs", "eprintln!();")]), "measure/audit.rs uses eprintln!");
    assert_eq!(check(&[("output.rs", "")]), "output.rs is in no layer");
    assert_eq!(check(&[("cli/mod.rs", "println!();"), ("lod/tests.rs", "use crate::cli;")]), "");
}
