//! The search. Each pass gathers many edits that together leave a valid program, tests them as one,
//! and halves a batch that fails: delta debugging, a level of the tree at a time (Misherghi and Su,
//! "HDD", 2006). So the tests grow with what must stay, and only by a logarithm with what goes.

use std::hash::BuildHasher;
use std::time::{Duration, Instant};

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::edit::Draft;
use crate::moves::{self, Site};
use crate::style::Style;
use crate::syntax::Syntax;
use crate::validity::Standing;
use crate::{Program, Progress, Reduced, layout};

#[derive(Clone, Copy)]
enum Pass {
    /// A move on each node that starts or spans a line, from the root down.
    Lines(Move),
    /// A move on every node, from the root down.
    Nodes(Move),
    Names(fn(&Syntax, &Style) -> Vec<Site>),
}

type Move = fn(&Syntax, &Style, usize) -> Site;

/// What saves the most lines for each test comes first, since time may run out.
const PASSES: &[Pass] = &[
    Pass::Lines(moves::delete),
    Pass::Lines(moves::hoist),
    Pass::Nodes(moves::simplify),
    Pass::Lines(moves::delete),
    Pass::Names(moves::drop_parameters),
    Pass::Names(moves::drop_names),
    Pass::Names(moves::inline_names),
    Pass::Names(moves::merge_names),
    Pass::Nodes(moves::hoist),
    Pass::Nodes(moves::delete),
];

pub(crate) struct Search<'a> {
    program: &'a Program<'a>,
    style: Style,
    holds: &'a mut dyn FnMut(&[u8]) -> bool,
    progress: &'a mut dyn FnMut(Progress),
    started: Instant,
    limit: Duration,
    best: Vec<u8>,
    standard: Standing,
    /// False if the property is lost with the comments or the layout.
    is_tidy: bool,
    tests: usize,
    /// How many edits to test at once: many while they hold, and one where most fail.
    stride: usize,
    /// By the hash of the text.
    verdicts: FxHashMap<u64, bool>,
    validities: FxHashMap<u64, bool>,
    /// The fingerprints of edits that lost the property, and so most likely would again.
    failures: FxHashSet<u64>,
}

impl<'a> Search<'a> {
    pub(crate) fn new(
        program: &'a Program,
        limit: Duration,
        holds: &'a mut dyn FnMut(&[u8]) -> bool,
        progress: &'a mut dyn FnMut(Progress),
    ) -> Search<'a> {
        Search {
            program,
            style: Style::of(program.language),
            holds,
            progress,
            started: Instant::now(),
            limit,
            best: program.text.to_vec(),
            standard: program.standing(program.text),
            is_tidy: true,
            tests: 0,
            stride: usize::MAX,
            verdicts: [(FxBuildHasher.hash_one(program.text), true)].into_iter().collect(),
            validities: FxHashMap::default(),
            failures: FxHashSet::default(),
        }
    }

    pub(crate) fn run(mut self) -> Reduced {
        self.is_tidy = self.test(self.best.clone());
        loop {
            self.failures.clear();
            if !self.round() {
                break;
            }
            while self.round() {}
        }
        let is_complete = !self.is_late();
        Reduced { text: self.best, tests: self.tests, is_complete }
    }

    /// Whether anything was gained.
    fn round(&mut self) -> bool {
        let before = self.best.clone();
        for &pass in PASSES {
            let Some(syntax) = self.program.parse(&self.best).filter(|_| !self.is_late()) else {
                break;
            };
            // A program that has become quick, or has lost its error, is held to that from now on.
            self.standard = self.program.standing(&self.best);
            self.validities.clear();
            let draft = &mut Draft::new(&syntax);
            match pass {
                Pass::Lines(make) => self.descend(draft, make, true),
                Pass::Nodes(make) => self.descend(draft, make, false),
                Pass::Names(make) => self.try_all(draft, &mut make(&syntax, &self.style)),
            }
        }
        if !self.is_tidy {
            self.is_tidy = true;
            self.is_tidy = self.test(self.best.clone());
        }
        if !self.is_tidy || self.program.parse(&self.best).is_none() {
            self.drop_lines();
        }
        self.best != before
    }

    fn descend(&mut self, draft: &mut Draft, make: Move, only_lines: bool) {
        let syntax = draft.syntax;
        let is_line =
            |node: usize| syntax.nodes[node].tokens.clone().any(|at| syntax.starts_line(at));
        // What a level cannot do without yet, such as a declaration, is offered again with the next.
        let mut waiting: Vec<Site> = vec![];
        let mut level = vec![0];
        while !level.is_empty() && !self.is_late() {
            level = level.iter().flat_map(|&node| &syntax.nodes[node].children).copied().collect();
            level.retain(|&node| !draft.is_gone(&syntax.nodes[node].tokens));
            level.retain(|&node| !only_lines || is_line(node));
            let mut sites = level.iter().map(|&node| make(syntax, &self.style, node)).collect();
            let before = self.best.len();
            self.try_all(draft, &mut sites);
            if only_lines {
                if self.best.len() < before {
                    self.try_all(draft, &mut waiting);
                }
                waiting.append(&mut sites);
            }
        }
    }

    /// Leaves the sites that had no valid edit.
    fn try_all(&mut self, draft: &mut Draft, sites: &mut Vec<Site>) {
        let tries_left = |sites: &[Site]| sites.iter().map(|site| site.tries).sum::<usize>();
        loop {
            sites.retain(|site| site.tries > 0 && !site.edits.is_empty());
            let (before, tries) = (self.best.len(), tries_left(sites));
            self.sweep(draft, sites);
            if self.best.len() == before && tries_left(sites) == tries {
                return;
            }
        }
    }

    /// Goes from the last site to the first, since uses mostly follow their declarations and must
    /// go before them. It is generalized binary splitting (Hwang, 1972): a batch that fails is
    /// halved down to its first culprit, and the next is as long as the run that led up to that.
    fn sweep(&mut self, draft: &mut Draft, mut sites: &mut [Site]) {
        // How many of the next edits are known to hold a culprit, and how many have held in a row.
        let (mut suspects, mut run) = (0, 0);
        loop {
            let most = if suspects > 0 { (suspects / 2).max(1) } else { self.stride };
            let mut trial = draft.clone();
            let batch = self.gather(&mut trial, sites, most);
            let Some(&(first, edit)) = batch.last() else { return };
            if self.test(trial.text()) {
                *draft = trial;
                batch.iter().for_each(|&(site, _)| sites[site].tries = 0);
                run += batch.len();
                suspects = usize::saturating_sub(suspects, batch.len());
                self.stride = self.stride.max(run);
            } else if batch.len() == 1 {
                self.failures.insert(sites[first].edits.remove(edit).fingerprint(draft.syntax));
                sites[first].tries -= 1;
                self.stride = self.stride.min(2 * run + 1).midpoint(run + 1);
                (suspects, run) = (0, 0);
            } else {
                suspects = batch.len();
                continue;
            }
            sites = &mut sites[..first];
        }
    }

    /// Makes in `trial`, from the last site on, each one's best edit that keeps it valid. Gives at
    /// most `most` pairs of a site and its edit.
    fn gather(
        &mut self,
        trial: &mut Draft,
        sites: &mut [Site],
        most: usize,
    ) -> Vec<(usize, usize)> {
        let (mut batch, mut text) = (vec![], trial.text());
        for (place, site) in sites.iter_mut().enumerate().rev() {
            if batch.len() == most {
                break;
            }
            for (index, edit) in site.edits.iter().enumerate() {
                if self.is_late() {
                    return vec![];
                }
                let mut next = trial.clone();
                next.apply(edit);
                let next_text = next.text();
                if next_text == text {
                    // The batch that has made it needless may yet fail.
                    if batch.is_empty() {
                        site.tries = 0;
                    }
                    break;
                }
                if !self.is_valid(&next_text) {
                    continue;
                }
                if !self.failures.contains(&edit.fingerprint(trial.syntax)) {
                    (*trial, text) = (next, next_text);
                    batch.push((place, index));
                    break;
                }
                if site.tries == 1 {
                    break;
                }
            }
        }
        batch
    }

    /// For a text that has no tree, or whose comments matter.
    fn drop_lines(&mut self) {
        let text = self.best.clone();
        let mut lines: Vec<&[u8]> = text.split_inclusive(|&byte| byte == b'\n').collect();
        let mut run = lines.len() / 2;
        while run > 0 && !self.is_late() {
            for start in (0..lines.len()).step_by(run).rev() {
                let rest = [&lines[..start], &lines[lines.len().min(start + run)..]].concat();
                if !self.is_late() && self.is_valid(&rest.concat()) && self.test(rest.concat()) {
                    lines = rest;
                }
            }
            run /= 2;
        }
    }

    fn is_valid(&mut self, text: &[u8]) -> bool {
        let entry = self.validities.entry(FxBuildHasher.hash_one(text));
        *entry.or_insert_with(|| self.program.meets(text, &self.standard))
    }

    /// Asks the caller about a valid text, and keeps it if it has the property.
    fn test(&mut self, mut text: Vec<u8>) -> bool {
        if self.is_tidy
            && let Some(syntax) = self.program.parse(&text)
        {
            text = layout::tidy(&syntax, &self.style);
            if !self.is_valid(&text) {
                return false;
            }
        }
        let hash = FxBuildHasher.hash_one(&text[..]);
        let known = self.verdicts.get(&hash).copied();
        // A text that held has been left for a smaller one.
        if known.map_or(self.is_late(), |held| held && text != self.best) {
            return false;
        }
        let holds = known.unwrap_or_else(|| (self.holds)(&text));
        if holds {
            self.best = text;
        }
        if self.verdicts.insert(hash, holds).is_none() {
            self.tests += 1;
            (self.progress)(Progress { best: &self.best, tests: self.tests });
        }
        holds
    }

    fn is_late(&self) -> bool {
        self.started.elapsed() >= self.limit
    }
}
