//! What the generators share.
//!
//! A generator writes its program from top to bottom, with no tree. It holds a [`Context`] and
//! [`Scopes`] of its own types, and describes its language as tables of [`Rule`]s, among which
//! [`Generator::choose`] picks. Every loop and recursion has a bound that is known as it is written,
//! and [`Fuel`] admits only those that keep the run short.

mod code;
mod context;
mod dice;
mod features;
mod fuel;
mod names;
mod scopes;
mod text;
pub(crate) mod values;

pub(crate) use code::Code;
pub(crate) use context::{Context, Generator, Mistake, Rule};
pub(crate) use dice::Dice;
pub(crate) use features::features;
pub use features::{Feature, FeatureSet, Features};
pub(crate) use fuel::Fuel;
pub(crate) use names::Names;
pub(crate) use scopes::{Scopes, Variable};
pub(crate) use text::Text;
pub(crate) use values::Interval;
