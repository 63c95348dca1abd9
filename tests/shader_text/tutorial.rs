//! Holds `docs/tutorial.md` to the sources that it quotes.
//!
//! A `glsl` or `rust` block starts with `// PATH`, and a line `// ...` in it stands for any number of lines. A `diff`
//! block starts with `--- PATH`, and quotes the lines that it removes or keeps.

use std::fs;
use std::path::Path;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const GAP: &str = "// ...";

fn tutorial() -> String {
    fs::read_to_string(Path::new(ROOT).join("docs/tutorial.md")).unwrap()
}

/// A fenced block of code.
struct Block<'a> {
    line: usize,
    language: &'a str,
    lines: Vec<&'a str>,
}

fn blocks(page: &str) -> Vec<Block<'_>> {
    let (mut blocks, mut lines) = (Vec::new(), (1..).zip(page.lines()));
    while let Some((line, text)) = lines.next() {
        if let Some(language) = text.trim().strip_prefix("```") {
            let lines = lines.by_ref().map(|(_, text)| text).take_while(|text| text.trim() != "```").collect();
            blocks.push(Block { line, language, lines });
        }
    }
    blocks
}

/// Fails unless the block names a file and `read` finds its lines there, in order, or it is of a kind that quotes none.
fn check(block: &Block, read: impl Fn(&str) -> Option<String>) -> Result<(), String> {
    let rest = block.lines.iter().skip(1);
    let (marker, quoted): (_, Vec<_>) = match block.language {
        "sh" | "text" => return Ok(()),
        "glsl" | "rust" => ("// ", rest.map(|line| line.trim()).collect()),
        "diff" => {
            let kept = rest.filter(|line| !line.starts_with('+'));
            ("--- ", kept.map(|line| line.strip_prefix('-').unwrap_or(line).trim()).collect())
        }
        other => return Err(format!("`{other}` is not a language that this test knows")),
    };
    let file = block.lines.first().and_then(|line| line.trim().strip_prefix(marker));
    let (file, source) = file.zip(file.and_then(read)).ok_or(format!("it does not start with `{marker}A_FILE`"))?;
    if quoted.iter().all(|line| line.is_empty() || *line == GAP) {
        return Err(format!("it quotes nothing of {file}"));
    }

    let source = Vec::from_iter(source.lines().map(str::trim));
    let mut unread = &source[..];
    for run in quoted.split(|line| *line == GAP).filter(|run| !run.is_empty()) {
        let start = unread.windows(run.len()).position(|lines| lines == run);
        let start = start.ok_or_else(|| format!("{file} no longer has, in this order:\n{}", run.join("\n")))?;
        unread = &unread[start + run.len()..];
    }
    Ok(())
}

#[test]
fn its_excerpts_and_the_lines_to_change_are_in_their_files() {
    let page = tutorial();
    let blocks = blocks(&page);
    assert!(["glsl", "diff"].iter().all(|&language| blocks.iter().any(|block| block.language == language)));

    let read = |file: &str| fs::read_to_string(Path::new(ROOT).join(file)).ok();
    let stale = Vec::from_iter(blocks.iter().filter_map(|block| {
        check(block, read).err().map(|reason| format!("docs/tutorial.md:{}: {reason}", block.line))
    }));
    assert!(stale.is_empty(), "{}", stale.join("\n\n"));
}

#[test]
fn its_pictures_exist() {
    let page = tutorial();
    let pictures = Vec::from_iter(page.split("![").skip(1).map(|image| {
        let (_, target) = image.split_once("](").unwrap();
        target.split_once(')').unwrap().0
    }));
    assert!(!pictures.is_empty());
    for picture in pictures {
        assert!(Path::new(ROOT).join("docs").join(picture).is_file(), "docs/{picture} is missing");
    }
}

#[test]
fn an_untrue_excerpt_is_refused() {
    let passes = |language: &str, text: &str| {
        let read = |file: &str| (file == "a.glsl").then(|| "one;\n    two;\nthree;\n".to_owned());
        check(&blocks(&format!("```{language}\n{text}\n```"))[0], read).is_ok()
    };
    assert!(passes("glsl", "// a.glsl\none;\ntwo;"));
    assert!(passes("glsl", "// a.glsl\none;\n  // ...\nthree;"));
    assert!(passes("diff", "--- a.glsl\n+++ b.glsl\n one;\n-two;\n+four;"));

    assert!(!passes("glsl", "// a.glsl\none;\nfour;"), "a changed line");
    assert!(!passes("glsl", "// a.glsl\none;\nthree;"), "an unmarked gap");
    assert!(!passes("glsl", "// a.glsl\nthree;\n// ...\none;"), "another order");
    assert!(!passes("glsl", "// a.glsl\n// ..."), "nothing quoted");
    assert!(!passes("glsl", "// b.glsl\none;"), "a missing file");
    assert!(!passes("glsl", "one;\ntwo;"), "no file named");
    assert!(!passes("", "four;"), "no language");
    assert!(!passes("diff", "--- a.glsl\n+++ b.glsl\n-four;\n+two;"), "the line to change is gone");
}
