//! Converts an older scene when it is read. Each step writes out, as ordinary keys, what its version only implied, so
//! nothing else needs to know that there were other versions.

mod from_1;
mod from_2;

use std::path::Path;

use anyhow::{Context, Result};
use toml_edit::{DocumentMut, Item, Value};

use super::Scene;
use super::read::parse_scene;
use super::text::check_version;

pub const VERSION: u32 = 3;

/// A step is given the scene as today's rules would read it.
type Step = fn(&mut DocumentMut, &Scene) -> Result<()>;
const STEPS: [Step; VERSION as usize - 1] = [from_1::convert, from_2::convert];

fn set(document: &mut DocumentMut, table: &str, key: &str, value: impl Into<Value>) -> Result<()> {
    let keys = document.entry(table).or_insert(toml_edit::table()).as_table_like_mut();
    keys.with_context(|| format!("`{table}` is no table"))?.insert(key, Item::Value(value.into()));
    Ok(())
}

fn remove(document: &mut DocumentMut, table: &str, key: &str) {
    if let Some(keys) = document.get_mut(table).and_then(Item::as_table_like_mut) {
        keys.remove(key);
    }
}

/// The text of the scene at `path`, in the newest version. Its comments and its order stay.
pub fn converted(mut text: String, path: &Path) -> Result<String> {
    let (version, has_crlf) = (check_version(&text, VERSION)?, text.contains("\r\n"));
    for (step, next) in STEPS.iter().zip(2..).skip(version as usize - 1) {
        let (scene, mut document) = (parse_scene(&text, path)?, text.parse::<DocumentMut>()?);
        step(&mut document, &scene).with_context(|| format!("cannot convert it from version {}", next - 1))?;
        let number = document["version"].as_value_mut().expect("the version was checked");
        let decor = number.decor().clone();
        *number = next.into();
        *number.decor_mut() = decor;
        text = document.to_string();
    }
    Ok(if has_crlf { text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text })
}
