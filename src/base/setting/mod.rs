//! Settings that are declared once. [`settings!`] makes a struct, its defaults and a table with a [`Setting`] for each
//! key. The options, the scene's keys, the panel's plain controls, hosts' keys and the manual's page all read that table.

mod syntax;

use toml_edit::Value;

pub use self::syntax::{
    Syntax, as_text, choice, custom, list, name, names, number, parse_number, parse_numbers, switch,
};

/// Settings that are listed together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Group {
    Terrain,
    Camera,
    Flight,
    Drawing,
    Picture,
    Natural,
    Device,
}

impl Group {
    /// In a scene file.
    pub fn table(self) -> &'static str {
        match self {
            Self::Terrain => "terrain",
            Self::Camera | Self::Flight => "camera",
            Self::Picture | Self::Natural => "look",
            Self::Drawing | Self::Device => "settings",
        }
    }
}

/// What the renderer keeps from frame to frame, and makes again when a setting that went into it changes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cache {
    Tiles,
    Pages,
}

/// The kind of a setting's value.
#[derive(Clone, Debug, PartialEq)]
pub enum Form {
    Switch,
    /// A switch that can take a number instead.
    SwitchOrNumber,
    /// Each name, and its help.
    Choice(Vec<(&'static str, &'static str)>),
    Number {
        low: f64,
        high: f64,
        is_whole: bool,
    },
    Name,
    /// Any number of them.
    Names,
    /// With a parser of its own.
    Text,
}

/// All that is declared of a setting, but for where it is kept.
#[derive(Clone, Debug)]
pub struct About {
    pub key: &'static str,
    pub help: String,
    pub group: Option<Group>,
    pub form: Form,
    /// Stands for the value in the help, as `PX` does.
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    pub placeholder: &'static str,
    /// What holds unless it is given, where the default value does not say it all.
    pub usually: Option<&'static str>,
    /// Whether `auto` leaves it open.
    pub takes_auto: bool,
    pub invalidates: Option<Cache>,
}

type Getter<S> = Box<dyn Fn(&S) -> Option<Value> + Send + Sync>;
type Setter<S> = Box<dyn Fn(&mut S, &[String]) -> Result<(), String> + Send + Sync>;
type Copier<S> = Box<dyn Fn(&S, &mut S) + Send + Sync>;
type Comparer<S> = Box<dyn Fn(&S, &S) -> bool + Send + Sync>;

/// One key of the struct `S`.
pub struct Setting<S> {
    pub about: About,
    get: Getter<S>,
    set: Setter<S>,
    copy: Copier<S>,
    differs: Comparer<S>,
}

impl<S: 'static> Setting<S> {
    pub fn new<V: PartialEq + 'static>(syntax: Syntax<V>, get: fn(&S) -> V, set: fn(&mut S, V)) -> Self {
        let Syntax { about, parse, write } = syntax;
        Self {
            about,
            get: Box::new(move |settings| write(get(settings))),
            set: Box::new(move |settings, texts| parse(texts).map(|value| set(settings, value))),
            copy: Box::new(move |from, to| set(to, get(from))),
            differs: Box::new(move |one, other| get(one) != get(other)),
        }
    }

    /// The same key of a struct that holds an `S`.
    fn within<T: 'static>(&'static self, field: &Field<T, S>) -> Setting<T> {
        let Field { borrow, borrow_mut, .. } = *field;
        Setting {
            about: self.about.clone(),
            get: Box::new(move |outer| self.get(borrow(outer))),
            set: Box::new(move |outer, texts| self.set_all(borrow_mut(outer), texts)),
            copy: Box::new(move |from, to| self.copy(borrow(from), borrow_mut(to))),
            differs: Box::new(move |one, other| self.differs(borrow(one), borrow(other))),
        }
    }

    pub fn key(&self) -> &'static str {
        self.about.key
    }

    pub fn group(&self) -> Group {
        self.about.group.expect("its struct gives it one")
    }

    /// As a scene has it. `None` if it is left open.
    pub fn get(&self, settings: &S) -> Option<Value> {
        (self.get)(settings)
    }

    /// As [`Self::set`] takes it.
    pub fn text(&self, settings: &S) -> String {
        self.get(settings).and_then(|value| as_text(self.key(), &value)).unwrap_or("auto".into())
    }

    /// The error says what was expected.
    pub fn set(&self, settings: &mut S, text: &str) -> Result<(), String> {
        self.set_all(settings, &[text.into()])
    }

    /// A list takes them all, and any other setting the last.
    pub fn set_all(&self, settings: &mut S, texts: &[String]) -> Result<(), String> {
        (self.set)(settings, texts)
    }

    pub fn copy(&self, from: &S, to: &mut S) {
        (self.copy)(from, to);
    }

    pub fn differs(&self, one: &S, other: &S) -> bool {
        (self.differs)(one, other)
    }
}

/// A struct that [`settings!`] has made.
pub trait Declared: Clone + Default + 'static {
    fn table() -> &'static [Setting<Self>];

    fn setting(key: &str) -> Option<&'static Setting<Self>> {
        Self::table().iter().find(|setting| setting.key() == key)
    }

    /// For values that were assigned, and so never parsed.
    fn check_each(&self) -> anyhow::Result<()> {
        let mut scratch = self.clone();
        for setting in
            Self::table().iter().filter(|setting| matches!(setting.about.form, Form::Number { .. } | Form::Text))
        {
            let text = setting.text(self);
            let outcome = setting.set(&mut scratch, &text);
            outcome.map_err(|expected| anyhow::anyhow!("{} is {text}: {expected}", setting.key()))?;
        }
        Ok(())
    }

    /// Whether a cache that was filled under the `earlier` settings is of no use under these.
    fn invalidates(&self, cache: Cache, earlier: &Self) -> bool {
        let mut baked_in = Self::table().iter().filter(|setting| setting.about.invalidates == Some(cache));
        baked_in.any(|setting| setting.differs(self, earlier))
    }
}

/// A field of `S`, as [`settings!`] finds it.
pub struct Field<S, V> {
    pub name: &'static str,
    pub doc: &'static str,
    pub group: Group,
    pub borrow: fn(&S) -> &V,
    pub borrow_mut: fn(&mut S) -> &mut V,
    pub get: fn(&S) -> V,
    pub set: fn(&mut S, V),
}

/// What can follow a field's `=>`.
pub trait Declaration<S, V> {
    fn settings(self, field: Field<S, V>) -> Vec<Setting<S>>;
}

impl<S: 'static, V: PartialEq + 'static> Declaration<S, V> for Syntax<V> {
    fn settings(self, field: Field<S, V>) -> Vec<Setting<S>> {
        Setting::new(self, field.get, field.set).settings(field)
    }
}

/// For a key that stands for more than its field.
impl<S, V> Declaration<S, V> for Setting<S> {
    fn settings(mut self, field: Field<S, V>) -> Vec<Setting<S>> {
        if self.about.key.is_empty() {
            self.about.key = field.name;
        }
        self.about.help = field.doc.trim().into();
        self.about.group.get_or_insert(field.group);
        vec![self]
    }
}

/// For a field that has settings of its own.
pub struct Nested;

impl<S: 'static, V: Declared> Declaration<S, V> for Nested {
    fn settings(self, field: Field<S, V>) -> Vec<Setting<S>> {
        V::table().iter().map(|setting| setting.within(&field)).collect()
    }
}

/// Declares a struct of settings. A field is `name: Type = default => syntax;`. Its name is its key, and its doc comment
/// is its help. Without a default it has its type's own, and without a [`Syntax`] users cannot set it.
macro_rules! settings {
    (
        $(#[$attribute:meta])*
        pub struct $struct:ident in $group:ident {
            $($(#[doc = $doc:literal])* $(#[cfg_attr $lint:tt])? $field:ident: $type:ty $(= $default:expr)? $(=> $declaration:expr)?;)*
        }
    ) => {
        $(#[$attribute])*
        pub struct $struct {
            $($(#[doc = $doc])* $(#[cfg_attr $lint])? pub $field: $type,)*
        }

        impl Default for $struct {
            fn default() -> Self {
                Self { $($field: $crate::base::setting::settings!(@default $($default)?),)* }
            }
        }

        impl $crate::base::setting::Declared for $struct {
            fn table() -> &'static [$crate::base::setting::Setting<Self>] {
                use $crate::base::setting::{Declaration, Field, Group, Setting};
                static TABLE: std::sync::LazyLock<Vec<Setting<$struct>>> = std::sync::LazyLock::new(|| {
                    let mut table = Vec::new();
                    $(
                        let _doc = concat!($($doc),*);
                        $(table.extend($declaration.settings(Field::<$struct, $type> {
                            name: stringify!($field),
                            doc: _doc,
                            group: Group::$group,
                            borrow: |settings| &settings.$field,
                            borrow_mut: |settings| &mut settings.$field,
                            get: |settings| Clone::clone(&settings.$field),
                            set: |settings, value| settings.$field = value,
                        }));)?
                    )*
                    table.sort_by_key(Setting::group);
                    table
                });
                &TABLE
            }
        }
    };
    (@default) => { Default::default() };
    (@default $default:expr) => { $default };
}

pub(crate) use settings;
