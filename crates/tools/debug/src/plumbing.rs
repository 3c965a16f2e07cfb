//! Messages and errors.

use crate::Error;

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// Prints a line. If nobody reads it, the session still ends in good order.
macro_rules! say {
    ($($text:tt)*) => {{
        use std::io::Write as _;
        _ = writeln!(std::io::stdout(), $($text)*)
    }};
}

macro_rules! error {
    ($($text:tt)*) => { crate::Error::Message(format!($($text)*)) };
}

macro_rules! causes {
    ($($cause:ty => $context:literal,)*) => {$(
        impl From<$cause> for Error {
            fn from(cause: $cause) -> Error {
                error!("{}: {cause}", $context)
            }
        }
    )*};
}

causes! {
    gimli::Error => "cannot read the debug information",
    object::Error => "cannot read the executable",
    nix::Error => "cannot control the program",
    rustyline::error::ReadlineError => "cannot read a command",
}

/// "; did you mean `x`?", if one of the names is close.
pub(crate) fn suggestion<N: AsRef<str>>(wanted: &str, names: impl IntoIterator<Item = N>) -> String {
    let distance = |name: &N| strsim::osa_distance(&wanted.to_lowercase(), &name.as_ref().to_lowercase());
    let closest = names.into_iter().min_by_key(distance);
    let closest = closest.filter(|name| distance(name) <= (wanted.len() + 1) / 3);
    closest.map_or_else(String::new, |name| format!("; did you mean `{}`?", name.as_ref()))
}

pub(crate) fn counted(count: u64, thing: &str) -> String {
    format!("{count} {thing}{}", if count == 1 { "" } else { "s" })
}
