//! Parses the command line, with a scene's settings beneath it.

use std::ffi::OsString;
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use clap::{ArgMatches, CommandFactory, FromArgMatches};

use super::Cli;
use crate::scene::{is_scene, read_scene};

fn matches(words: &[OsString]) -> Result<ArgMatches, clap::Error> {
    let lenient = |command: clap::Command| {
        command.args_override_self(true).mut_args(|option| {
            let takes_value = option.get_action().takes_values();
            option.allow_negative_numbers(takes_value)
        })
    };
    lenient(Cli::command()).mut_subcommands(lenient).try_get_matches_from(words)
}

/// A scene's keys become options in front of the user's own, which then override them. Wrong usage
/// comes back as a [`clap::Error`].
pub fn parse(mut words: Vec<OsString>) -> Result<Cli> {
    let given = matches(&words)?;
    let (command, own) = given.subcommand().unwrap_or(("", &given));
    let Some(path) = own.try_get_one::<OsString>("terrain").ok().flatten().map(Path::new).filter(|path| is_scene(path))
    else {
        return Ok(Cli::from_arg_matches(&given)?);
    };

    let from_scene = || {
        let mut options = vec![OsString::from("--source=flow")];
        if !["info", "export", "paint"].contains(&command) {
            options.extend(["--content".into(), path.into()]);
        }
        for entry in read_scene(path)? {
            matches(&["orogen".into(), entry.option.clone().into()]).map_err(|error| {
                let text = error.to_string();
                let cause = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
                anyhow!("line {}: `{}`: {}", entry.line, entry.key, Vec::from_iter(cause.split_whitespace()).join(" "))
            })?;
            let given = |option| own.try_contains_id(option).unwrap_or(false);
            let applies = match (command, entry.key.as_str()) {
                ("scatter", "water" | "device" | "validate") => true,
                ("info" | "export" | "paint" | "scatter", _) => entry.table == "terrain",
                ("compare", "path") => false,
                // A camera or a flight on the command line replaces the scene's flight.
                (_, "flight" | "frames") => !given("flight") && !given("eye") && !given("target"),
                _ => true,
            };
            options.extend(applies.then(|| entry.option.into()));
        }
        anyhow::Ok(options)
    };
    let at = if command.is_empty() { 1 } else { 2 };
    words.splice(at..at, from_scene().with_context(|| format!("cannot read the scene {}", path.display()))?);
    Ok(Cli::from_arg_matches(&matches(&words)?)?)
}
