//! The edits' tables in a scene. Saving rewrites only the values that have changed, so comments stay.

use std::path::Path;

use anyhow::{Context, Result};
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table};

use super::{make_relative, parse_edits};
use crate::edits::EditList;
use crate::scene::text::to_document;

fn tables_of(document: &DocumentMut, name: &str) -> Vec<Table> {
    document.get(name).and_then(|item| item.clone().into_array_of_tables().ok()).into_iter().flatten().collect()
}

/// In one spelling, so that equal edits are equal text.
fn spelled(mut edits: EditList, folder: &Path) -> Result<DocumentMut> {
    edits.files().for_each(|file| make_relative(file, folder));
    to_document(&edits).context("a file's name is not text")
}

/// `written` meant `meant`, and is to mean `wanted`.
fn updated(mut written: Table, meant: &Table, wanted: &Table) -> Table {
    written.retain(|key, _| wanted.contains_key(key));
    for (key, item) in wanted.iter().filter(|(key, item)| meant.get(key).map(Item::to_string) != Some(item.to_string()))
    {
        let decor = written.get(key).and_then(Item::as_value).map(|value| value.decor().clone());
        written[key] = item.clone();
        if let (Some(value), Some(decor)) = (written[key].as_value_mut(), decor) {
            *value.decor_mut() = decor;
        }
    }
    written
}

/// In place of those that the scene in `folder` has.
pub fn store_edits(edits: &EditList, scene: &mut DocumentMut, folder: &Path) -> Result<()> {
    let (meant, wanted) = (spelled(parse_edits(&scene.to_string(), folder)?, folder)?, spelled(edits.clone(), folder)?);
    for name in EditList::TABLES {
        let [written, meant, wanted] = [&*scene, &meant, &wanted].map(|document| tables_of(document, name));
        let [old, new] = [&meant, &wanted].map(|tables| Vec::from_iter(tables.iter().map(Table::to_string)));
        if old == new {
            continue;
        }
        let (mut tables, mut next) = (ArrayOfTables::new(), 0);
        for (index, table) in wanted.iter().enumerate() {
            // The same one, past any that are gone; or else the next, changed, unless that is still to come.
            let same = old[next..].iter().position(|text| *text == new[index]).map(|skipped| next + skipped);
            let next_is_changed = old.get(next).is_some_and(|text| !new[index..].contains(text));
            let source = if same.is_none() && next_is_changed { Some(next) } else { same };
            tables.push(match source {
                Some(source) => updated(written[source].clone(), &meant[source], table),
                None => updated(Table::new(), &Table::new(), table),
            });
            next = source.map_or(next, |source| source + 1);
        }
        if tables.is_empty() {
            scene.remove(name);
        } else {
            scene[name] = tables.into();
        }
    }
    Ok(())
}

#[test]
fn saving_keeps_comments_and_spelling_and_every_kind_of_edit_comes_back() {
    let (folder, every_kind) = (tempfile::tempdir().unwrap(), include_str!("../../../tests/scenes/edits-1.toml"));
    let stored = |text: &str, edits: &EditList| {
        let mut scene = text.parse().unwrap();
        store_edits(edits, &mut scene, folder.path()).unwrap();
        let saved = scene.to_string();
        assert_eq!(parse_edits(&saved, folder.path()).unwrap(), *edits, "{saved}");
        saved
    };
    let mut edits = parse_edits(every_kind, folder.path()).unwrap();
    stored("version = 1\nroads = [{ points = [[0, 0], [1, 1]], width = 3 }]", &edits);
    assert_eq!(stored(every_kind, &edits), every_kind);
    edits.roads[0].points[1].0 = [5.5, 6.5];
    edits.sculpts.remove(0);
    let hole = edits.holes[0].clone();
    edits.holes.push(hole);
    let saved = stored(every_kind, &edits);
    assert!(
        ["# The old way.\n[[roads]]", "width = 12 # two lanes", "# The camp.\n[[sculpts]]"]
            .iter()
            .all(|kept| saved.contains(kept)),
        "{saved}"
    );
    assert!(!stored(every_kind, &EditList::default()).contains("[["));
}
