//! The static choices of `case` statements, variants and array aggregates.

use std::collections::BTreeMap;

use lectern_source::{Diagnostic, Span};

use super::Checker;
use crate::ast;
use crate::exact::Exact;
use crate::typed::{Range, TypeId};

/// How many missing ranges a message lists.
const MOST_GAPS: usize = 5;

/// Disjoint ranges, by their low ends.
#[derive(Default)]
pub(super) struct Coverage {
    ranges: BTreeMap<i64, (i64, Span)>,
    /// Whether a choice could not be understood, so that gaps prove nothing.
    pub is_in_doubt: bool,
}

impl Coverage {
    /// From the least value covered to the greatest.
    pub(super) fn extent(&self) -> Option<(i64, i64)> {
        Some((*self.ranges.first_key_value()?.0, self.ranges.last_key_value()?.1.0))
    }

    fn gaps(&self, (low, high): (i64, i64)) -> Vec<(i64, i64)> {
        let (mut gaps, mut next) = (vec![], Some(low));
        for (&start, &(end, _)) in &self.ranges {
            gaps.extend(next.filter(|&next| next < start).map(|next| (next, start - 1)));
            next = end.checked_add(1);
        }
        gaps.extend(next.filter(|&next| next <= high).map(|next| (next, high)));
        gaps
    }
}

impl Checker<'_> {
    /// A choice as a range, of one value if need be.
    pub(super) fn choice(&mut self, expr: ast::ExprId, ty: TypeId) -> Option<Range> {
        let parent = self.types().base(ty);
        if self.is_range(expr) {
            let (range, ty) = self.range(expr, Some(parent));
            return (!self.types().is_error(ty)).then_some(range);
        }
        let value = self.expression(expr, parent);
        (!self.is_poison(value)).then_some(Range::Explicit { low: value, high: value, parent })
    }

    pub(super) fn static_positions(&self, range: Range) -> Option<(i64, i64)> {
        self.static_bounds(range).and_then(|(low, high)| low.to_i64().zip(high.to_i64()))
    }

    /// Adds a choice that must be static, and gives its range unless that is empty or faulty.
    pub(super) fn cover(
        &mut self,
        coverage: &mut Coverage,
        choice: Option<Range>,
        ty: TypeId,
        span: Span,
    ) -> Option<(i64, i64)> {
        let Some((low, high)) = choice.and_then(|range| self.static_positions(range)) else {
            coverage.is_in_doubt = true;
            if choice.is_some() {
                let message =
                    "this choice must be static: a literal, a constant or an expression of them";
                self.error(span, message);
            }
            return None;
        };
        if low > high {
            return None;
        }
        if let Some((&start, &(_, earlier))) =
            coverage.ranges.range(..=high).next_back().filter(|(_, (end, _))| *end >= low)
        {
            let message = format!(
                "{} is covered twice",
                self.spell_range(ty, (low.max(start), low.max(start)))
            );
            self.report(Diagnostic::error(span, message).related(earlier, "first here"));
            return None;
        }
        coverage.ranges.insert(low, (high, span));
        Some((low, high))
    }

    /// Requires every value of a range to be covered.
    pub(super) fn require_coverage(
        &mut self,
        coverage: &Coverage,
        range: (i64, i64),
        ty: TypeId,
        span: Span,
    ) {
        let gaps = coverage.gaps(range);
        if !gaps.is_empty() && !coverage.is_in_doubt && !self.is_cut_off {
            let mut listed: Vec<String> =
                gaps.iter().take(MOST_GAPS).map(|&gap| self.spell_range(ty, gap)).collect();
            listed.extend((gaps.len() > MOST_GAPS).then(|| "...".to_owned()));
            let error = Diagnostic::error(span, format!("no choice covers {}", listed.join(", ")));
            self.report(error.help("add the missing choices, or `others`"));
        }
    }

    pub(super) fn spell_range(&self, ty: TypeId, (low, high): (i64, i64)) -> String {
        let spell = |value| self.types().spell_value(ty, &Exact::Small(value));
        if low == high { spell(low) } else { format!("{} .. {}", spell(low), spell(high)) }
    }

    /// Whether these choices are the `others` that may end a list.
    pub(super) fn is_others(&self, choices: &[ast::ExprId], is_last: bool) -> bool {
        is_last && matches!(choices, &[only] if matches!(self.syntax(only), ast::ExprKind::Others))
    }
}
