//! A program as its tokens, and a tree over them that knows no language.

use std::ops::Range;

use lectern_source::{Outline, Span};

/// A run of tokens, by their numbers.
pub(crate) type Tokens = Range<usize>;

pub(crate) struct Syntax {
    pub text: Vec<u8>,
    tokens: Vec<Range<usize>>,
    /// In preorder. The first is the whole program.
    pub nodes: Vec<Node>,
    /// The innermost node around each token.
    pub owners: Vec<usize>,
}

pub(crate) struct Node {
    /// Never empty, but for an empty program.
    pub tokens: Tokens,
    /// The root is its own.
    pub parent: usize,
    pub children: Vec<usize>,
}

impl Syntax {
    /// `outline` is a concrete tree: its leaves are the tokens.
    pub(crate) fn new(text: Vec<u8>, outline: &Outline) -> Syntax {
        let rows = outline.rows();
        let root = Node { tokens: 0..0, parent: 0, children: vec![] };
        let mut syntax = Syntax { text, tokens: vec![], nodes: vec![root], owners: vec![] };
        // The rows around this one. Each becomes a node at its first token, so that none is empty.
        let mut path: Vec<Option<usize>> = vec![];
        for (index, row) in rows.iter().enumerate() {
            syntax.close(path.drain(row.depth..));
            let Span { start, end } = row.span;
            let is_leaf = rows.get(index + 1).is_none_or(|next| next.depth <= row.depth);
            let is_next = syntax.tokens.last().is_none_or(|last| last.end <= start as usize);
            if !(is_leaf && is_next && start < end && row.label.starts_with('`')) {
                let is_root = index == 0 && row.label == "program";
                path.push(is_root.then_some(0));
                continue;
            }
            let (token, known) = (syntax.tokens.len(), path.partition_point(Option::is_some));
            let mut parent = path[..known].last().copied().flatten().unwrap_or(0);
            for step in &mut path[known..] {
                let node = syntax.nodes.len();
                syntax.nodes.push(Node { tokens: token..token, parent, children: vec![] });
                syntax.nodes[parent].children.push(node);
                (*step, parent) = (Some(node), node);
            }
            syntax.tokens.push(start as usize..end as usize);
            syntax.owners.push(parent);
        }
        syntax.close(path.into_iter().chain([Some(0)]));
        syntax.balance();
        syntax
    }

    /// Gives a node the closing bracket that its front end left to its parent.
    fn balance(&mut self) {
        let mut open = vec![];
        for at in 0..self.len() {
            if is_opener(self.token(at)) {
                open.push(self.owners[at]);
            } else if is_closer(self.token(at))
                && let Some(node) = open.pop()
                && self.nodes[node].tokens.end == at
                && self.nodes[node].parent == self.owners[at]
            {
                (self.nodes[node].tokens.end, self.owners[at]) = (at + 1, node);
            }
        }
    }

    fn close(&mut self, nodes: impl Iterator<Item = Option<usize>>) {
        nodes.flatten().for_each(|node| self.nodes[node].tokens.end = self.tokens.len());
    }

    pub(crate) fn len(&self) -> usize {
        self.tokens.len()
    }

    /// Empty past the end.
    pub(crate) fn token(&self, token: usize) -> &[u8] {
        self.tokens.get(token).map_or(&[], |bytes| &self.text[bytes.clone()])
    }

    /// The text from the first of some tokens to the last.
    pub(crate) fn slice(&self, tokens: &Tokens) -> &[u8] {
        &self.text[self.tokens[tokens.start].start..self.tokens[tokens.end - 1].end]
    }

    /// The space and comments before a token, or before the end.
    pub(crate) fn gap(&self, token: usize) -> &[u8] {
        let start = token.checked_sub(1).map_or(0, |before| self.tokens[before].end);
        &self.text[start..self.tokens.get(token).map_or(self.text.len(), |bytes| bytes.start)]
    }

    pub(crate) fn starts_line(&self, token: usize) -> bool {
        token == 0 || self.gap(token).contains(&b'\n')
    }

    /// A node and those around it, but for the root.
    pub(crate) fn ancestors(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&node| Some(self.nodes[node].parent))
            .take_while(|&node| node != 0)
    }

    /// The items in the brackets that open at a token. With `separators` they are what lies between
    /// those, and otherwise each is a token or a bracket.
    pub(crate) fn items(&self, open: usize, separators: &[&[u8]]) -> Vec<Tokens> {
        let (mut items, mut start, mut depth) = (vec![], open + 1, 0);
        for at in open + 1..self.len() {
            let token = self.token(at);
            depth += i32::from(is_opener(token)) - i32::from(is_closer(token));
            if depth < 0 || depth == 0 && separators.contains(&token) {
                items.extend((start < at).then_some(start..at));
                start = at + 1;
            } else if depth == 0 && separators.is_empty() && token != b"'" {
                items.push(start..at + 1);
                start = at + 1;
            }
            if depth < 0 {
                break;
            }
        }
        items
    }
}

pub(crate) fn is_opener(token: &[u8]) -> bool {
    matches!(token, b"(" | b"[" | b"{" | [b'#', .., b'('])
}

pub(crate) fn is_closer(token: &[u8]) -> bool {
    matches!(token, b")" | b"]" | b"}")
}

pub(crate) fn is_word(token: &[u8]) -> bool {
    token.first().is_some_and(u8::is_ascii_alphabetic)
}
