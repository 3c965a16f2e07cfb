//! The parts of a language that a program may use, and the names that users give them.

use crate::{Error, Language};

/// Some of one language's features, a bit for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Features(pub(crate) u64);

impl Features {
    /// What a rule needs if it is always allowed.
    pub const NONE: Features = Features(0);
    pub const ALL: Features = Features(u64::MAX);

    pub const fn and(self, other: Features) -> Features {
        Features(self.0 | other.0)
    }

    pub const fn without(self, other: Features) -> Features {
        Features(self.0 & !other.0)
    }

    pub const fn contains(self, other: Features) -> bool {
        self.0 & other.0 == other.0
    }

    pub const fn of(mut list: &[Features]) -> Features {
        let mut all = Features::NONE;
        while let [first, rest @ ..] = list {
            all = all.and(*first);
            list = rest;
        }
        all
    }
}

#[derive(Debug)]
pub struct Feature {
    pub name: &'static str,
    pub summary: &'static str,
    pub bit: Features,
}

/// A name for several features, such as those of one stage of a course.
#[derive(Debug)]
pub struct FeatureSet {
    pub name: &'static str,
    pub summary: &'static str,
    pub features: Features,
}

impl FeatureSet {
    pub(crate) const fn new(name: &'static str, features: Features, summary: &'static str) -> Self {
        FeatureSet { name, summary, features }
    }
}

/// From rows of `CONSTANT "name" "summary";`, declares each constant and the table `FEATURES`.
macro_rules! features {
    ($($constant:ident $name:literal $summary:literal;)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Bit { $($constant),* }
        $(pub(super) const $constant: $crate::Features =
            $crate::Features(1 << Bit::$constant as u32);)*
        pub(super) const FEATURES: &[$crate::Feature] =
            &[$($crate::Feature { name: $name, summary: $summary, bit: $constant }),*];
    };
}
pub(crate) use features;

impl Language {
    /// The features that a list names, as [`crate::Request::features`] describes it.
    pub fn select(&self, list: &str) -> Result<Features, Error> {
        let mut selected = None;
        for name in list.split(',').map(str::trim).filter(|name| !name.is_empty()) {
            selected = Some(match name.strip_prefix("no-") {
                Some(name) => selected.unwrap_or(Features::ALL).without(self.look_up(name)?),
                None => selected.unwrap_or(Features::NONE).and(self.look_up(name)?),
            });
        }
        let own = self.features.iter().fold(0, |all, feature| all | feature.bit.0);
        Ok(Features(selected.unwrap_or(Features::ALL).0 & own))
    }

    fn look_up(&self, name: &str) -> Result<Features, Error> {
        let features = self.features.iter().map(|feature| (feature.name, feature.bit));
        let sets = self.sets.iter().map(|set| (set.name, set.features));
        let mut known = features.chain(sets).chain([("all", Features::ALL)]);
        let found = known.find(|(known, _)| *known == name).map(|(_, features)| features);
        found.ok_or_else(|| Error::UnknownFeature { language: self.name, name: name.into() })
    }

    /// The features and the sets, as a table for users.
    pub fn listing(&self) -> String {
        let row = |name: &str, summary: &str| format!("  {name:<16} {summary}\n");
        let features = self.features.iter().map(|feature| row(feature.name, feature.summary));
        let sets = self.sets.iter().map(|set| row(set.name, set.summary));
        let (features, sets) = (features.collect::<String>(), sets.collect::<String>());
        let all = row("all", "Every feature; the default");
        format!("Features of {}:\n{features}\nSets:\n{sets}{all}", self.name)
    }
}
