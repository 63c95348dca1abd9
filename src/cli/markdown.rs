//! Text that reads well in a terminal, and can be pasted as Markdown. Whatever is put in stays text.

const WIDTH: usize = 100;

#[derive(Default)]
pub struct Markdown(String);

impl Markdown {
    /// The title is not wrapped, so it should be the program's own words.
    pub fn heading(&mut self, title: &str) {
        self.0 += &format!("## {}\n\n", escaped(title));
    }

    pub fn paragraph(&mut self, text: &str) {
        self.0 += &format!("{}\n", wrapped(text, ""));
    }

    pub fn list(&mut self, items: impl IntoIterator<Item = impl AsRef<str>>) {
        let lines = String::from_iter(items.into_iter().map(|item| wrapped(item.as_ref(), "- ")));
        if !lines.is_empty() {
            self.0 += &format!("{lines}\n");
        }
    }

    /// The first row has the headings. The first column is aligned left, and the others right. A row of one cell is a
    /// heading for those below it.
    pub fn table(&mut self, rows: impl IntoIterator<Item = Vec<String>>) {
        let rows = Vec::from_iter(rows.into_iter().map(|row| Vec::from_iter(row.iter().map(|cell| escaped(cell)))));
        let widest = |column: usize| {
            rows.iter().filter(|row| row.len() > 1).map(|row| row[column].chars().count()).fold(3, usize::max)
        };
        let mut widths = Vec::from_iter((0..rows[0].len()).map(widest));
        // A long name then lengthens its own line alone.
        let excess = (widths.iter().map(|width| width + 3).sum::<usize>() + 1).saturating_sub(WIDTH);
        widths[0] = widths[0].saturating_sub(excess).max(3);

        let line = |cells: &[String]| {
            let cells = cells.iter().zip(&widths).enumerate().map(|(column, (cell, &width))| match column {
                0 if cells.len() == 1 => format!("| **{cell}** "),
                0 => format!("| {cell:<width$} "),
                _ => format!("| {cell:>width$} "),
            });
            String::from_iter(cells) + "|\n"
        };
        let rule = |(column, width): (usize, &usize)| "-".repeat(width - 1) + if column == 0 { "-" } else { ":" };
        self.0 += &line(&rows[0]);
        self.0 += &line(&Vec::from_iter(widths.iter().enumerate().map(rule)));
        self.0.extend(rows[1..].iter().map(|row| line(row)));
        self.0 += "\n";
    }

    pub fn into_text(self) -> String {
        self.0
    }
}

fn escaped(text: &str) -> String {
    let letters = Vec::from_iter(text.chars());
    let is_in_word = |at: usize| {
        at > 0 && letters[at - 1].is_alphanumeric() && letters.get(at + 1).is_some_and(|next| next.is_alphanumeric())
    };
    let escape = |(at, &letter): (usize, &char)| match letter {
        '_' if is_in_word(at) => letter.into(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '&' | '~' | '#' | '$' => format!("\\{letter}"),
        _ if letter.is_control() => " ".into(),
        _ => letter.into(),
    };
    letters.iter().enumerate().map(escape).collect()
}

/// At the start of a line, some words would begin a list or underline a heading.
fn at_line_start(word: &str) -> String {
    let number = word.trim_end_matches(['.', ')']);
    if word.chars().all(|letter| "-+=".contains(letter)) {
        format!("\\{word}")
    } else if number.len() + 1 == word.len() && number.chars().all(|letter| letter.is_ascii_digit()) {
        format!("{number}\\{}", &word[number.len()..])
    } else {
        word.into()
    }
}

/// The first line begins with `marker`, and the others are indented as far.
fn wrapped(text: &str, marker: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in escaped(text).split_whitespace() {
        match lines.last_mut() {
            Some(line) if line.chars().count() + 1 + word.chars().count() <= WIDTH => *line += &format!(" {word}"),
            Some(_) => lines.push(" ".repeat(marker.len()) + &at_line_start(word)),
            None => lines.push(format!("{marker}{}", at_line_start(word))),
        }
    }
    lines.join("\n") + "\n"
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cli::table::row;

    #[test]
    fn a_name_stays_text_in_a_table_and_in_a_list() {
        let mut text = Markdown::default();
        text.table([row!["path", "ms"], row!["first"], row!["a|<b>\n", 1.5]]);
        text.list(["1. *my_land* _a_", "- b"]);
        let expected = "| path      |  ms |\n| --------- | --: |\n| **first** |\n| a\\|\\<b\\>  | 1.5 |\n\n\
            - 1\\. \\*my_land\\* \\_a\\_\n- \\- b\n\n";
        assert_eq!(text.into_text(), expected);
    }

    #[test]
    fn long_items_wrap_within_the_width_and_lose_no_word() {
        let text = wrapped(&"several words ".repeat(30), "- ");
        assert!(
            text.lines().all(|line| line.len() <= WIDTH) && text.lines().skip(1).all(|line| line.starts_with("  "))
        );
        assert_eq!((text.lines().count(), text.split_whitespace().count()), (5, 61));
    }
}
