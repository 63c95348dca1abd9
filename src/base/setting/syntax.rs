//! How settings' values are spelled, the same in an option, a scene and a host's call. Each error says what was expected.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::str::FromStr;

use toml_edit::{Array, Value};

use super::{About, Cache, Form, Group};
use crate::base::Choice;

type Parser<V> = Box<dyn Fn(&[String]) -> Result<V, String> + Send + Sync>;

pub struct Syntax<V> {
    pub(super) about: About,
    pub(super) parse: Parser<V>,
    pub(super) write: Box<dyn Fn(V) -> Option<Value> + Send + Sync>,
}

impl<V: 'static> Syntax<V> {
    fn new(
        form: Form,
        placeholder: &'static str,
        parse: impl Fn(&str) -> Result<V, String> + Send + Sync + 'static,
        write: impl Fn(V) -> Value + Send + Sync + 'static,
    ) -> Self {
        let about = About {
            key: "",
            help: String::new(),
            group: None,
            form,
            placeholder,
            usually: None,
            takes_auto: false,
            invalidates: None,
        };
        let parse = move |texts: &[String]| parse(texts.last().map_or("", String::as_str));
        Self { about, parse: Box::new(parse), write: Box::new(move |value| Some(write(value))) }
    }

    /// In place of its field's name.
    pub fn key(mut self, key: &'static str) -> Self {
        self.about.key = key;
        self
    }

    /// In place of its struct's group.
    pub fn under(mut self, group: Group) -> Self {
        self.about.group = Some(group);
        self
    }

    /// See [`About::usually`].
    pub fn usually(mut self, what: &'static str) -> Self {
        self.about.usually = Some(what);
        self
    }

    pub fn invalidates(mut self, cache: Cache) -> Self {
        self.about.invalidates = Some(cache);
        self
    }

    /// Its option can stand alone, for `true`.
    pub fn or_switch(mut self) -> Self {
        self.about.form = Form::SwitchOrNumber;
        self
    }

    /// For an `Option`, which `auto` makes `None`.
    pub fn optional(self) -> Syntax<Option<V>> {
        self.with_auto(|value| value, |value| value)
    }

    /// For a number of which zero means `auto`.
    pub fn zero_for_auto(self) -> Self
    where
        V: Default + PartialEq,
    {
        self.with_auto(Option::unwrap_or_default, |value| (value != V::default()).then_some(value))
    }

    fn with_auto<W: 'static>(self, wrap: fn(Option<V>) -> W, unwrap: fn(W) -> Option<V>) -> Syntax<W> {
        let Self { mut about, parse, write } = self;
        about.takes_auto = true;
        if let Form::Choice(choices) = &mut about.form {
            choices.push(("auto", ""));
        }
        let parse = move |texts: &[String]| match texts.last() {
            Some(text) if text == "auto" => Ok(wrap(None)),
            _ => Ok(wrap(Some(parse(texts)?))),
        };
        Syntax { about, parse: Box::new(parse), write: Box::new(move |value| write(unwrap(value)?)) }
    }
}

/// If it is on by default, its option is `--no-NAME`. Its help then has to name what that turns off.
pub fn switch() -> Syntax<bool> {
    Syntax::new(Form::Switch, "BOOL", |text| text.parse().map_err(|_| "expected true or false".into()), Value::from)
}

pub fn choice<T: Choice>() -> Syntax<T> {
    let parse = |text: &str| {
        T::named(text).ok_or_else(|| {
            let names = Vec::from_iter(T::ALL.iter().map(|choice| choice.name()));
            format!("expected one of {}", names.join(", "))
        })
    };
    let form = Form::Choice(T::ALL.iter().map(|choice| (choice.name(), choice.help())).collect());
    Syntax::new(form, "CHOICE", parse, |choice| choice.name().into())
}

fn is_whole<T: FromStr>() -> bool {
    "0.5".parse::<T>().is_err()
}

/// With the placeholder `SHARE`, the panel shows it in percent.
pub fn number<T>(placeholder: &'static str, range: RangeInclusive<T>) -> Syntax<T>
where
    T: FromStr + PartialOrd + Display + Into<f64> + Copy + Send + Sync + 'static,
{
    let is_whole = is_whole::<T>();
    let form = Form::Number { low: (*range.start()).into(), high: (*range.end()).into(), is_whole };
    let write = move |number: T| if is_whole { Value::from(number.into() as i64) } else { Value::from(number.into()) };
    Syntax::new(form, placeholder, move |text| parse_number(text, &range), write)
}

pub fn name<T: From<String> + ToString + 'static>(placeholder: &'static str) -> Syntax<T> {
    Syntax::new(Form::Name, placeholder, |text| Ok(text.to_owned().into()), |name: T| name.to_string().into())
}

/// Its option may be repeated.
pub fn names(placeholder: &'static str) -> Syntax<Vec<String>> {
    Syntax {
        about: About { form: Form::Names, ..name::<String>(placeholder).about },
        parse: Box::new(|texts| Ok(texts.to_vec())),
        write: Box::new(|names| (!names.is_empty()).then(|| list(names))),
    }
}

pub fn custom<V: 'static>(
    placeholder: &'static str,
    parse: fn(&str) -> Result<V, String>,
    write: fn(V) -> Value,
) -> Syntax<V> {
    Syntax::new(Form::Text, placeholder, parse, write)
}

pub fn list<T: Into<Value>>(values: impl IntoIterator<Item = T>) -> Value {
    values.into_iter().collect::<Array>().into()
}

/// A scene's value as an option has it; `None` for a kind of value that no key has.
pub fn as_text(key: &str, value: &Value) -> Option<String> {
    let plain = |value: &Value| match value {
        Value::String(text) => Some(text.value().clone()),
        Value::Integer(number) => Some(number.value().to_string()),
        Value::Float(number) => Some(number.value().to_string()),
        Value::Datetime(date) => Some(date.value().to_string()),
        _ => None,
    };
    match value {
        Value::Boolean(on) => Some(on.value().to_string()),
        Value::Array(values) => {
            let parts = values.iter().map(plain).collect::<Option<Vec<_>>>()?;
            Some(parts.join(if key.ends_with("size") { "x" } else { "," }))
        }
        value => plain(value),
    }
}

pub fn parse_number<T: FromStr + PartialOrd + Display>(text: &str, range: &RangeInclusive<T>) -> Result<T, String> {
    match text.trim().parse() {
        Ok(number) if range.contains(&number) => Ok(number),
        _ => {
            let whole = if is_whole::<T>() { "whole " } else { "" };
            Err(format!("expected a {whole}number from {} to {}", range.start(), range.end()))
        }
    }
}

/// `form` shows users how they are written, as `X,Y,Z` does.
pub fn parse_numbers<T, const N: usize>(
    text: &str,
    separators: &[char],
    form: &str,
    range: RangeInclusive<T>,
) -> Result<[T; N], String>
where
    T: FromStr + PartialOrd + Display + Copy,
{
    let parts: [&str; N] = Vec::from_iter(text.split(separators)).try_into().map_err(|_| format!("expected {form}"))?;
    let mut numbers = [*range.start(); N];
    for (slot, part) in numbers.iter_mut().zip(parts) {
        *slot = parse_number(part, &range).map_err(|error| format!("{error} for each of {form}"))?;
    }
    Ok(numbers)
}
