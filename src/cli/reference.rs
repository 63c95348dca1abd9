//! `orogen settings`: the manual's page of all settings, from their declarations.

use std::fmt::Write;

use crate::base::setting::{Declared, Form, Group, Setting};
use crate::scene::{Scene, option_name};

const INTRODUCTION: &str = "\
# Settings

You want to know what a key or an option means, which values it takes, and its default. `orogen settings` prints this page.

Each setting is a key in a [scene](using.md#scenes), and an option. An option overrides the scene:

```sh
orogen render ranges --clouds 0.6 --no-shadows -o cloudy.png
```

A switch's option also takes `=false`. `auto` takes back what a scene has set, wherever the values include it. A host
can [set and get](embedding.md#settings) every key under Drawing, Picture and Natural style.
";

pub fn heading(group: Group) -> &'static str {
    match group {
        Group::Terrain => "Terrain",
        Group::Camera => "Camera",
        Group::Flight => "Flight",
        Group::Drawing => "Drawing",
        Group::Picture => "Picture",
        Group::Natural => "Natural style",
        Group::Device => "Device",
    }
}

pub fn range_of(setting: &Setting<Scene>) -> Option<String> {
    let Form::Number { low, high, is_whole } = setting.about.form else { return None };
    let short = |number: f64| {
        if !is_whole && number.abs() >= 1e6 && number % 1e6 == 0.0 { format!("{number:e}") } else { number.to_string() }
    };
    Some(format!("{} to {}", short(low), short(high)))
}

pub fn default_of(setting: &Setting<Scene>) -> Option<String> {
    let scene = Scene::default();
    setting.about.usually.map(Into::into).or_else(|| setting.get(&scene).map(|_| setting.text(&scene)))
}

fn values_of(setting: &Setting<Scene>) -> String {
    let (about, placeholder) = (&setting.about, setting.about.placeholder);
    let values = match &about.form {
        Form::Choice(choices) => return Vec::from_iter(choices.iter().map(|(name, _)| format!("`{name}`"))).join(", "),
        Form::Switch => "`true`, `false`".into(),
        Form::SwitchOrNumber => format!("`true`, `false`, {placeholder}"),
        Form::Number { .. } => format!("{placeholder}: {}", range_of(setting).unwrap_or_default()),
        Form::Name | Form::Names | Form::Text => placeholder.into(),
    };
    if about.takes_auto { values + ", `auto`" } else { values }
}

pub fn page() -> String {
    let mut page = INTRODUCTION.to_owned();
    for settings in Scene::table().chunk_by(|one, other| one.group() == other.group()) {
        let group = settings[0].group();
        _ = writeln!(page, "\n## {}\n\nIn a scene, these stand under `[{}]`.\n", heading(group), group.table());
        page += "| Key | Option | Meaning | Values | Default |\n|---|---|---|---|---|\n";
        for setting in settings {
            let (key, help) = (setting.key(), &setting.about.help);
            let option =
                if key == "source" { "the argument".into() } else { format!("`--{}`", option_name(setting).0) };
            let (values, default) = (values_of(setting), default_of(setting).unwrap_or_default());
            _ = writeln!(page, "| `{key}` | {option} | {help} | {values} | {default} |");
        }
    }
    page
}

#[test]
fn the_manual_has_the_page_as_it_is_now() {
    let in_manual = include_str!("../../docs/settings.md").replace("\r\n", "\n");
    assert!(in_manual == page(), "write it anew: tools/run settings > docs/settings.md");
}
