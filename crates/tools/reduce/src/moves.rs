//! The ways to make a program smaller, as guesses that the search checks.

use std::collections::BTreeMap;

use crate::edit::Edit;
use crate::style::Style;
use crate::syntax::{Syntax, Tokens, is_opener, is_word};

/// How far below a node its replacement may lie.
const HOIST_DEPTH: usize = 3;

/// The most replacements from below that are tried for one node.
const MOST_HOISTS: usize = 12;

/// One place to shrink, and the edits that might do it, the best first.
pub(crate) struct Site {
    pub edits: Vec<Edit>,
    /// How many of the valid ones are worth a test.
    pub tries: usize,
}

/// Drops a node. Which neighbours must go with it, such as a `,` or an `else`, is left to trial.
pub(crate) fn delete(syntax: &Syntax, style: &Style, node: usize) -> Site {
    let Tokens { start, end } = syntax.nodes[node].tokens;
    let margins: &[_] =
        if style.is_prefix { &[(0, 0)] } else { &[(0, 0), (0, 1), (1, 0), (0, 2), (1, 1)] };
    let with_margins = |&(before, after): &(usize, usize)| {
        let tokens = start.checked_sub(before)?..end + after;
        (tokens.end <= syntax.len()).then(|| Edit::default().delete(tokens))
    };
    Site { edits: margins.iter().filter_map(with_margins).collect(), tries: 1 }
}

/// Puts in a node's place one of its parts, or the last few, such as the statements of its body.
pub(crate) fn hoist(syntax: &Syntax, style: &Style, node: usize) -> Site {
    let outer = &syntax.nodes[node].tokens;
    let mut inners = parts(syntax, style, node);
    inners.retain(|inner| inner != outer);
    Site { edits: inners.iter().map(|inner| Edit::hoist(outer, inner)).collect(), tries: 3 }
}

/// The runs of tokens in a node that might stand alone, the largest first.
fn parts(syntax: &Syntax, style: &Style, node: usize) -> Vec<Tokens> {
    let tokens = |node: usize| syntax.nodes[node].tokens.clone();
    let (mut parts, mut level) = (vec![], vec![node]);
    for _ in 0..HOIST_DEPTH {
        let mut below = vec![];
        for children in level.iter().map(|&node| &syntax.nodes[node].children) {
            below.extend(children);
            let lines = children.iter().filter(|&&child| syntax.starts_line(tokens(child).start));
            let lines: Vec<Tokens> = lines.map(|&child| tokens(child)).collect();
            if let [first, .., last] = &lines[..] {
                parts.push(first.start..last.end);
            }
        }
        parts.extend(below.iter().map(|&node| tokens(node)));
        level = below;
    }
    // The head of a list is seldom a value.
    parts.retain(|part| {
        !(style.is_prefix && part.len() == 1 && is_opener(syntax.token(part.start.wrapping_sub(1))))
    });
    parts.sort_by_key(|part| (usize::MAX - part.len(), usize::MAX - part.start));
    parts.dedup();
    parts.truncate(MOST_HOISTS);
    parts
}

/// Puts a constant or an empty statement in a node's place.
pub(crate) fn simplify(syntax: &Syntax, style: &Style, node: usize) -> Site {
    let tokens = &syntax.nodes[node].tokens;
    let simple = if style.is_simple(syntax.slice(tokens)) { &[] } else { style.simple };
    let replace = |text: &&str| Edit::default().replace(tokens.clone(), text.as_bytes());
    Site { edits: simple.iter().map(replace).collect(), tries: 2 }
}

/// The places of each name that occurs more than once, in the order of their first.
fn names(syntax: &Syntax) -> Vec<Vec<usize>> {
    let mut places: BTreeMap<Vec<u8>, Vec<usize>> = BTreeMap::new();
    for token in (0..syntax.len()).filter(|&token| is_word(syntax.token(token))) {
        places.entry(syntax.token(token).to_vec()).or_default().push(token);
    }
    let mut names: Vec<_> = places.into_values().filter(|places| places.len() > 1).collect();
    names.sort();
    names
}

/// The innermost node around a token that starts a line, with the separator after it.
fn line_of(syntax: &Syntax, token: usize) -> Option<Tokens> {
    let mut around = syntax.ancestors(syntax.owners[token]).map(|node| &syntax.nodes[node].tokens);
    let &Tokens { start, end } = around.find(|tokens| syntax.starts_line(tokens.start))?;
    Some(start..end + usize::from(matches!(syntax.token(end), b";" | b",")))
}

/// Drops every line that names something: a variable with its assignments, a method with its
/// overrides and calls.
pub(crate) fn drop_names(syntax: &Syntax, _: &Style) -> Vec<Site> {
    let site = |places: Vec<usize>| {
        let lines = places.iter().filter_map(|&token| line_of(syntax, token));
        Site { edits: vec![lines.fold(Edit::default(), Edit::delete)], tries: 1 }
    };
    names(syntax).into_iter().map(site).collect()
}

/// Drops a declaration, and lets a word from it stand for its name: a parent for its class, a type
/// for its subtype, a variable for its copy.
pub(crate) fn merge_names(syntax: &Syntax, _: &Style) -> Vec<Site> {
    let site = |places: Vec<usize>| {
        let (declared, line) = (places[0], line_of(syntax, places[0])?);
        let merge = |word: usize| {
            let uses = places.iter().filter(|place| !line.contains(place));
            let rename = |edit: Edit, &at: &usize| edit.replace(at..at + 1, syntax.token(word));
            uses.fold(Edit::default().delete(line.clone()), rename)
        };
        let words = (declared + 1..line.end).take(4).filter(|&at| is_word(syntax.token(at)));
        Some(Site { edits: words.map(merge).collect(), tries: 1 })
    };
    names(syntax).into_iter().filter_map(site).collect()
}

/// Drops a parameter together with its argument in every call.
pub(crate) fn drop_parameters(syntax: &Syntax, style: &Style) -> Vec<Site> {
    let mut sites = vec![];
    for places in names(syntax) {
        let lists: Vec<_> = places.iter().filter_map(|&at| arguments(syntax, style, at)).collect();
        let [first, _, ..] = &lists[..] else { continue };
        if lists.iter().any(|list| list.len() != first.len()) {
            continue;
        }
        for index in 0..first.len() {
            let without = |brackets: usize| {
                let item = |list: &Vec<Tokens>| match &list[..] {
                    _ if style.is_prefix => list[index].clone(),
                    [only] => only.start - brackets..only.end + brackets,
                    _ if index == 0 => list[0].start..list[1].start,
                    _ => list[index - 1].end..list[index].end,
                };
                lists.iter().map(item).fold(Edit::default(), Edit::delete)
            };
            sites.push(Site { edits: vec![without(0), without(1)], tries: 1 });
        }
    }
    sites
}

/// The parameters or arguments that go with the name at a token.
fn arguments(syntax: &Syntax, style: &Style, name: usize) -> Option<Vec<Tokens>> {
    let is_open = |at: usize| is_opener(syntax.token(at));
    if !style.is_prefix {
        return (syntax.token(name + 1) == b"(").then(|| syntax.items(name + 1, &[b",", b";"]));
    }
    let before = name.checked_sub(1)?;
    if is_open(name + 1) && syntax.token(name + 2) == b"lambda" && syntax.token(before) == b"[" {
        is_open(name + 3).then(|| syntax.items(name + 3, &[]))
    } else if is_open(name + 1) && syntax.token(before) == b"let" {
        Some(syntax.items(name + 1, &[]))
    } else {
        is_open(before).then(|| syntax.items(before, &[]).split_off(1))
    }
}

/// Moves the value of a variable, or the body of a procedure, to its only use.
pub(crate) fn inline_names(syntax: &Syntax, style: &Style) -> Vec<Site> {
    let site = |places: &[usize], declared: usize| {
        let has_body = |&node: &usize| syntax.nodes[node].tokens.end > declared + 2;
        let declaration = syntax.ancestors(syntax.owners[declared]).find(has_body)?;
        let whole = &syntax.nodes[declaration].tokens;
        let mut uses = places.iter().filter(|place| !whole.contains(place));
        let (&used, None) = (uses.next()?, uses.next()) else { return None };
        let mut bodies = parts(syntax, style, declaration);
        bodies.retain(|body| body.start > declared && body.end + 3 >= whole.end);
        let calls = syntax.ancestors(syntax.owners[used]).take(3);
        let calls = calls.map(|node| &syntax.nodes[node].tokens).filter(|call| call.len() <= 6);
        let calls: Vec<&Tokens> = calls.collect();
        // The declaration may be all that a statement holds.
        let statement = &syntax.nodes[syntax.nodes[declaration].parent].tokens;
        let is_alone = statement.len() <= whole.len() + 3 && !style.is_prefix;
        let wider = |after: usize| whole.start..syntax.len().min(whole.end + after);
        let dropped = match is_alone {
            true => vec![statement.clone(), wider(0)],
            false if style.is_prefix => vec![wider(0)],
            // The last takes a `let` and an `in` along.
            false => vec![wider(0), wider(1), whole.start.saturating_sub(1)..wider(1).end],
        };
        let mut edits = vec![];
        for body in bodies.iter().take(3) {
            for &call in calls.iter().rev() {
                let moved = Edit::default().replace(call.clone(), syntax.slice(body));
                edits.extend(dropped.iter().map(|tokens| moved.clone().delete(tokens.clone())));
            }
        }
        Some(Site { edits, tries: 1 })
    };
    let names = names(syntax);
    let rare = names.iter().filter(|places| places.len() <= 3);
    rare.flat_map(|places| places.iter().filter_map(|&declared| site(places, declared))).collect()
}
