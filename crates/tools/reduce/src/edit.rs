//! Changes to a program's tokens. They compose freely: what one drops stays dropped.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;

use crate::syntax::{Syntax, Tokens};

/// Runs of tokens, each with the text that takes its place.
#[derive(Clone, Default)]
pub(crate) struct Edit(Vec<(Tokens, Vec<u8>)>);

impl Edit {
    pub(crate) fn delete(self, tokens: Tokens) -> Edit {
        self.replace(tokens, &[])
    }

    pub(crate) fn replace(mut self, tokens: Tokens, text: &[u8]) -> Edit {
        self.0.extend((!tokens.is_empty()).then(|| (tokens, text.to_vec())));
        self
    }

    /// Leaves of `outer` only `inner`.
    pub(crate) fn hoist(outer: &Tokens, inner: &Tokens) -> Edit {
        Edit::default().delete(outer.start..inner.start).delete(inner.end..outer.end)
    }

    /// The same for the same change in a later form of the program.
    pub(crate) fn fingerprint(&self, syntax: &Syntax) -> u64 {
        let mut hasher = FxHasher::default();
        for (tokens, text) in &self.0 {
            text.hash(&mut hasher);
            // A small run is told from its twins by its neighbours.
            let margin = if tokens.len() < 4 { 2 } else { 0 };
            let context = tokens.start.saturating_sub(margin)..tokens.end + margin;
            context.for_each(|token| syntax.token(token).hash(&mut hasher));
        }
        hasher.finish()
    }
}

/// A program with some edits made.
#[derive(Clone)]
pub(crate) struct Draft<'a> {
    pub syntax: &'a Syntax,
    /// What stands for each token that was changed.
    changes: Vec<Option<Box<[u8]>>>,
}

impl<'a> Draft<'a> {
    pub(crate) fn new(syntax: &'a Syntax) -> Draft<'a> {
        Draft { syntax, changes: vec![None; syntax.len()] }
    }

    pub(crate) fn apply(&mut self, edit: &Edit) {
        for (tokens, text) in &edit.0 {
            let is_there = !self.is_gone(tokens);
            self.changes[tokens.clone()].fill(Some(Box::default()));
            if is_there {
                self.changes[tokens.start] = Some(text[..].into());
            }
        }
    }

    /// Whether none of these tokens is left as it was.
    pub(crate) fn is_gone(&self, tokens: &Tokens) -> bool {
        self.changes[tokens.clone()].iter().all(Option::is_some)
    }

    pub(crate) fn text(&self) -> Vec<u8> {
        let syntax = self.syntax;
        let mut text = Vec::with_capacity(syntax.text.len());
        // The token after the last one written.
        let (mut next, mut last): (usize, &[u8]) = (0, &[]);
        for (at, change) in self.changes.iter().enumerate() {
            let token = change.as_deref().unwrap_or(syntax.token(at));
            if token.is_empty() {
                continue;
            }
            let gap = match token {
                _ if next == at || syntax.starts_line(at) => syntax.gap(at),
                b")" | b"]" | b"," | b";" => b"",
                _ if syntax.starts_line(next) => syntax.gap(next),
                _ if matches!(last, b"(" | b"[") => b"",
                _ => b" ",
            };
            let is_name = |byte: Option<&u8>| byte.is_some_and(u8::is_ascii_alphanumeric);
            let would_join = gap.is_empty() && is_name(last.last()) && is_name(token.first());
            text.extend_from_slice(if would_join { b" " } else { gap });
            text.extend_from_slice(token);
            (next, last) = (at + 1, token);
        }
        text.extend_from_slice(syntax.gap(syntax.len()));
        text
    }
}
