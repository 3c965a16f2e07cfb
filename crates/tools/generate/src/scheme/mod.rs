//! Scheme, in the course's three families of languages: a register machine (weeks 1 to 5),
//! procedures on words (6 to 9), and Scheme's own data (10 to 15, and everyday Scheme).
//!
//! The rules write each form on one line, and `page` lays it out. No program depends on the order in
//! which operands are evaluated, unless it has the feature `order`.

mod data;
mod features;
mod machine;
mod mistakes;
mod page;
mod words;

use features::*;
use page::Page;

use crate::Language;
use crate::skeleton::Context;

pub(crate) const LANGUAGE: Language =
    Language { name: "scheme", extension: "ss", features: FEATURES, sets: SETS, write };

fn write(cx: Context) -> Context {
    let page = Page::new(cx);
    let page = match page.week {
        1..=5 => machine::write(page),
        6..=9 => words::write(page),
        _ => data::write(page),
    };
    page.finish()
}

/// Makes a generator of a struct whose field `page` is a [`Page`].
macro_rules! on_page {
    ($generator:ty) => {
        impl $crate::skeleton::Generator for $generator {
            fn context(&mut self) -> &mut $crate::skeleton::Context {
                &mut self.page.cx
            }
        }

        impl $generator {
            fn dice(&mut self) -> &mut $crate::skeleton::Dice {
                &mut self.page.cx.dice
            }
        }
    };
}
use on_page;

/// One form that runs these in turn.
fn sequence(forms: &[String]) -> String {
    match forms {
        [only] => only.clone(),
        _ => format!("(begin {})", forms.join(" ")),
    }
}
