//! Lays out what is left of a program: no comments or blank lines, short constructs on one line,
//! and the rest indented by the tree.

use crate::style::Style;
use crate::syntax::{Syntax, is_closer};

/// The longest construct that is joined into one line.
const JOINED_WIDTH: usize = 64;

/// Deeper lines are indented no more, so that a long chain takes linear room.
const DEEPEST_INDENT: usize = 20;

pub(crate) fn tidy(syntax: &Syntax, style: &Style) -> Vec<u8> {
    let breaks = line_breaks(syntax, style);
    // The indent of the line on which each token stands.
    let mut depths = Vec::with_capacity(syntax.len());
    let mut text = vec![];
    for at in 0..syntax.len() {
        if breaks[at] {
            let mut around = syntax.ancestors(syntax.owners[at]);
            let outer = around.find(|&node| syntax.nodes[node].tokens.start < at);
            let depth = outer.map_or(0, |outer| {
                let is_own = outer == syntax.owners[at]
                    || matches!(&syntax.token(at).to_ascii_lowercase()[..], b"{" | b"else");
                depths[syntax.nodes[outer].tokens.start] + usize::from(!is_own)
            });
            depths.push(depth.min(DEEPEST_INDENT));
            text.push(b'\n');
            text.resize(text.len() + depths[at] * style.indent, b' ');
        } else {
            depths.push(depths.last().copied().unwrap_or(0));
            text.extend(is_spaced(syntax, at).then_some(b' '));
        }
        text.extend_from_slice(syntax.token(at));
    }
    text.push(b'\n');
    text
}

fn is_spaced(syntax: &Syntax, at: usize) -> bool {
    at > 0
        && !syntax.gap(at).is_empty()
        && !matches!(syntax.token(at), b")" | b"]" | b"," | b";")
        && !matches!(syntax.token(at - 1), b"(" | b"[")
}

/// Which tokens start a line: those that did, but inside a short node that lists no lines.
fn line_breaks(syntax: &Syntax, style: &Style) -> Vec<bool> {
    let keeps_break = |at: usize| {
        let trails = style.is_prefix && is_closer(syntax.token(at)) || syntax.token(at) == b";";
        at > 0 && syntax.starts_line(at) && !trails
    };
    let mut breaks: Vec<bool> = (0..syntax.len()).map(keeps_break).collect();
    let mut columns = vec![0];
    for at in 0..syntax.len() {
        columns.push(columns[at] + syntax.token(at).len() + usize::from(is_spaced(syntax, at)));
    }
    let mut has_list = vec![false; syntax.nodes.len()];
    for (index, node) in syntax.nodes.iter().enumerate().skip(1).rev() {
        let starts_line = |&&child: &&usize| breaks[syntax.nodes[child].tokens.start];
        has_list[index] |= node.children.iter().filter(starts_line).count() > 1;
        has_list[node.parent] |= has_list[index];
        let is_short = columns[node.tokens.end] - columns[node.tokens.start] <= JOINED_WIDTH;
        if is_short && !has_list[index] {
            breaks[node.tokens.start + 1..node.tokens.end].fill(false);
        }
    }
    breaks
}
