//! Aligned columns for the terminal.

use crate::measure::Interval;

/// The first column is aligned left, as is the last if `text_last`; the others right.
pub fn table(rows: impl IntoIterator<Item = Vec<String>>, text_last: bool) -> String {
    let rows = Vec::from_iter(rows);
    let width = |column: usize| {
        rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.chars().count()).max().unwrap_or(0)
    };
    let line = |row: &Vec<String>| {
        let cell = |(column, cell): (usize, &String)| match column == 0 || text_last && column + 1 == row.len() {
            true => format!("{cell:<0$}", width(column)),
            false => format!("{cell:>0$}", width(column)),
        };
        Vec::from_iter(row.iter().enumerate().map(cell)).join("  ").trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}

macro_rules! row {
    ($($cell:expr),* $(,)?) => { vec![$($cell.to_string()),*] };
}
pub(super) use row;

/// With enough decimals for a fast GPU and no more than a slow one needs.
pub fn interval(Interval { median, low, high }: &Interval) -> String {
    let decimals = if high.abs() < 1.0 {
        3
    } else if high.abs() < 20.0 {
        2
    } else {
        1
    };
    format!("{median:.decimals$} ({low:.decimals$} to {high:.decimals$})")
}
