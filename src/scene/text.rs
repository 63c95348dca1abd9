//! What scene files and flight files share: TOML text with a version.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use toml_edit::{Document, DocumentMut, Item, Table};

use crate::base::input;

pub fn read_text(path: &Path, max_bytes: u64) -> Result<String> {
    let bytes = input::read(path, max_bytes)?;
    // Follows a byte-order mark, and drops it.
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(!malformed, "it is not UTF-8 text");
    Ok(text.into_owned())
}

/// Refuses a file from a later release by its version, before its unknown keys can confuse. Returns the version.
pub fn check_version(text: &str, newest: u32) -> Result<u32> {
    let version = Document::parse(text)?.get("version").and_then(Item::as_integer).filter(|&version| version > 0);
    let version = version.with_context(|| format!("it must start with the line `version = {newest}`"))?;
    ensure!(
        version <= newest.into(),
        "it has version {version}, and this orogen reads up to version {newest}. Update orogen"
    );
    Ok(version as u32)
}

/// With each table under a `[header]` of its own, as a person would write it.
pub fn to_document(value: &impl Serialize) -> Result<DocumentMut> {
    let mut document = toml_edit::ser::to_document(value)?;
    give_headers(&mut document);
    // Parsed anew, which spaces and orders it as a file that was read.
    Ok(document.to_string().parse()?)
}

fn give_headers(table: &mut Table) {
    for (_, item) in table.iter_mut() {
        *item = match std::mem::take(item).into_table() {
            Ok(mut inner) => {
                give_headers(&mut inner);
                Item::Table(inner)
            }
            Err(item) => match item.into_array_of_tables() {
                Ok(mut tables) => {
                    tables.iter_mut().for_each(give_headers);
                    Item::ArrayOfTables(tables)
                }
                Err(value) => value,
            },
        };
    }
}
