//! Tokens, as every lexer gives them to its parser.

use crate::{SourceFile, Span};

pub trait TokenKind: Copy + Eq {
    /// The kind of the token that ends every token list.
    const END: Self;

    /// How a message names this kind, such as "`;`" or "a name".
    fn describe(self) -> &'static str;
}

#[derive(Clone, Copy, Debug)]
pub struct Token<K> {
    pub kind: K,
    pub span: Span,
}

impl<K: TokenKind> Token<K> {
    /// The token that ends a file's list. It stands just after the last, where an error about
    /// something missing is best shown.
    pub fn end_of(file: &SourceFile, tokens: &[Token<K>]) -> Token<K> {
        let span = tokens.last().map_or(file.span(0..0), |last| last.span.after());
        Token { kind: K::END, span }
    }
}

/// Declares the kinds of token of a `logos` lexer, and their [`TokenKind`]. Each variant gives the
/// words that a message has for it, each `fixed` one gives its only spelling, and `End` is added.
#[macro_export]
macro_rules! token_kinds {
    (
        $(#[$($attribute:tt)*])*
        $visibility:vis enum $name:ident {
            $($(#[$($rule:tt)*])* $kind:ident => $description:literal,)*
        }
        fixed { $($fixed:ident $text:tt)* }
    ) => {
        $(#[$($attribute)*])*
        $visibility enum $name {
            $($(#[$($rule)*])* $kind,)*
            End,
            $(#[token($text)] $fixed,)*
        }

        impl $crate::TokenKind for $name {
            const END: Self = Self::End;

            fn describe(self) -> &'static str {
                match self {
                    $(Self::$kind => $description,)*
                    Self::End => "the end of the file",
                    $(Self::$fixed => concat!("`", $text, "`"),)*
                }
            }
        }
    };
}
