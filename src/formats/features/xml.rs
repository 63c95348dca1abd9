//! XML as a stream of elements, with no regard for namespaces, which apps often fail to declare.

use std::io::BufRead;

use anyhow::{Context, Result, ensure};
use quick_xml::events::{BytesStart, Event};

const DAMAGED: &str = "it is cut off, or no XML";

/// Names come without their prefixes.
pub enum Step<'a> {
    Enter(&'a [u8], &'a BytesStart<'a>),
    /// With the text since the last tag.
    Leave(&'a [u8], &'a str),
}

pub fn attribute(element: &BytesStart, name: &str) -> Option<String> {
    let found = element.try_get_attribute(name).ok()??;
    Some(String::from_utf8_lossy(&found.value).trim().to_owned())
}

/// The document's outermost element must be `root`. An error of `visit` gets its line.
pub fn walk(source: impl BufRead, root: &str, mut visit: impl FnMut(Step) -> Result<()>) -> Result<()> {
    let mut reader = quick_xml::Reader::from_reader(source);
    reader.config_mut().expand_empty_elements = true;
    reader.config_mut().allow_dangling_amp = true;
    let (mut buffer, mut text, mut line, mut depth, mut has_root) = (Vec::new(), Vec::new(), 1, 0, false);
    loop {
        buffer.clear();
        let event = reader.read_event_into(&mut buffer).with_context(|| format!("line {line}: {DAMAGED}"))?;
        let visited = match &event {
            Event::Start(element) => {
                let name = element.local_name().into_inner();
                ensure!(depth > 0 || name == root.as_bytes(), "it is XML, but no {}", root.to_uppercase());
                (depth, has_root) = (depth + 1, true);
                text.clear();
                visit(Step::Enter(name, element))
            }
            Event::End(element) => {
                depth -= 1;
                visit(Step::Leave(element.local_name().into_inner(), String::from_utf8_lossy(&text).trim()))
            }
            Event::Text(_) | Event::CData(_) => {
                text.extend_from_slice(&event);
                Ok(())
            }
            Event::Eof => break,
            _ => Ok(()),
        };
        visited.with_context(|| format!("line {line}"))?;
        line += event.iter().filter(|&&byte| byte == b'\n').count();
    }
    ensure!(has_root && depth == 0, DAMAGED);
    Ok(())
}
