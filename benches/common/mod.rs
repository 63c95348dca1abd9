//! Runs the built program, and prints figures.

use std::process::{Command, Stdio};

use anyhow::{Result, ensure};
use serde_json::Value;

pub fn orogen(arguments: &str) -> Command {
    program(env!("CARGO_BIN_EXE_orogen"), arguments)
}

pub fn program(path: impl AsRef<std::ffi::OsStr>, arguments: &str) -> Command {
    let mut command = Command::new(path);
    command.args(arguments.split_whitespace()).arg("--json").stderr(Stdio::inherit());
    command
}

pub fn json(command: &mut Command) -> Result<Value> {
    let output = command.output()?;
    ensure!(output.status.success(), "{command:?} failed");
    Ok(serde_json::from_slice(&output.stdout)?)
}

pub fn number(value: &Value) -> f64 {
    value.as_f64().or(value["median"].as_f64()).unwrap_or(f64::NAN)
}

pub fn report(what: &str, figure: f64) {
    println!("{figure:10.2}  {what}");
}
