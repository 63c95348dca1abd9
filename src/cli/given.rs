//! An option for each setting, made from its declaration.

use std::marker::PhantomData;

use clap::builder::{PossibleValue, PossibleValuesParser};
use clap::{Arg, ArgAction, ArgMatches, Command};

use super::reference::{default_of, heading, range_of};
use crate::base::setting::{Declared, Form, Group, Setting};
use crate::scene::{Scene, option_name};

/// Picks the settings that a command takes.
pub trait Selection {
    fn has(setting: &Setting<Scene>) -> bool;
}

/// All of the [`Group`] with this number.
#[derive(Clone, Debug)]
pub struct All<const GROUP: u8>;

impl<const GROUP: u8> Selection for All<GROUP> {
    fn has(setting: &Setting<Scene>) -> bool {
        // The source is an argument, and no option.
        setting.group() as u8 == GROUP && setting.key() != "source"
    }
}

/// The options that were given, each as its key and the texts that its setting takes.
#[derive(Clone, Debug)]
pub struct Given<S>(Vec<(&'static str, Vec<String>)>, PhantomData<S>);

pub type GroupOptions<const GROUP: u8> = Given<All<GROUP>>;
pub type DeviceOptions = GroupOptions<{ Group::Device as u8 }>;
pub type LookOptions = GroupOptions<{ Group::Natural as u8 }>;

fn help(setting: &Setting<Scene>, is_negated: bool) -> String {
    let mut help = setting.about.help.clone();
    if is_negated {
        help = format!("Turn off {}{}", help[..1].to_lowercase(), &help[1..]);
    }
    help.extend(range_of(setting).map(|range| format!(" [{range}]")));
    let takes_value = !matches!(setting.about.form, Form::Switch | Form::SwitchOrNumber);
    help.extend(default_of(setting).filter(|_| takes_value).map(|default| format!(" [default: {default}]")));
    help
}

fn option(setting: &'static Setting<Scene>) -> Arg {
    let (name, is_negated) = option_name(setting);
    let checked = move |text: &str| setting.set(&mut Scene::default(), text).map(|()| text.to_owned());
    let option = Arg::new(setting.key())
        .long(name)
        .help(help(setting, is_negated))
        .help_heading(heading(setting.group()))
        .value_name(setting.about.placeholder)
        .value_parser(checked);
    match &setting.about.form {
        // It also takes `=false`, to turn off what a scene turns on.
        Form::Switch | Form::SwitchOrNumber => {
            option.num_args(0..=1).require_equals(true).default_missing_value("true")
        }
        Form::Choice(choices) => {
            let described = |&(name, help): &(&'static str, &'static str)| match help {
                "" => PossibleValue::new(name),
                help => PossibleValue::new(name).help(help),
            };
            option.value_parser(PossibleValuesParser::new(choices.iter().map(described)))
        }
        Form::Number { low, .. } => option.allow_hyphen_values(*low < 0.0),
        Form::Text => option.allow_hyphen_values(true),
        Form::Name => option,
        Form::Names => option.action(ArgAction::Append),
    }
}

impl<S: Selection> Given<S> {
    fn settings() -> impl Iterator<Item = &'static Setting<Scene>> {
        Scene::table().iter().filter(|setting| S::has(setting))
    }

    pub fn has(&self, key: &str) -> bool {
        self.0.iter().any(|(given, _)| *given == key)
    }

    /// Those that take a scene's value back.
    pub fn only_auto(&self) -> Self {
        Self(self.0.iter().filter(|(_, texts)| texts == &["auto"]).cloned().collect(), PhantomData)
    }

    pub fn overlay(&self, scene: &mut Scene) {
        for (key, texts) in &self.0 {
            let setting = Scene::setting(key).expect("it is from the table");
            scene.set(setting, texts).expect("the option's parser has tried it");
        }
    }
}

impl<S: Selection> clap::FromArgMatches for Given<S> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = |setting: &'static Setting<Scene>| {
            let is_negated = option_name(setting).1;
            let meant = |text: &String| if is_negated { (text != "true").to_string() } else { text.clone() };
            Some((setting.key(), matches.get_many(setting.key())?.map(meant).collect()))
        };
        Ok(Self(Self::settings().filter_map(given).collect(), PhantomData))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|given| *self = given)
    }
}

impl<S: Selection> clap::Args for Given<S> {
    fn augment_args(command: Command) -> Command {
        command.args(Self::settings().map(option))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}
