//! Code as a handout prints it, with no class around it.

use lectern_source::Ident;

use super::{Parsed, Parser};
use crate::ast::{Class, ExprKind, Feature, Method};
use crate::lexer::Kind;

impl Parser<'_> {
    /// fragment = (feature ";")* (expr ";")*, where the last ";" may be left out
    pub(super) fn fragment(&mut self) -> Parsed<Class> {
        let start = self.cursor.peek().span;
        let (mut features, mut exprs) = (vec![], vec![]);
        while !self.cursor.at(Kind::End) {
            if exprs.is_empty() && self.at_feature() {
                features.push(self.feature()?);
            } else {
                exprs.push(self.expr()?);
            }
            if !self.cursor.at(Kind::End) {
                self.expect(Kind::Semicolon)?;
            }
        }
        let at = exprs.first().map_or(start, |&first| self.tree[first].span);
        let [name, parent, method, result] = ["Main", "IO", "fragment", "Object"]
            .map(|text| Ident { name: self.tree.symbols.name(text), span: at });
        if !exprs.is_empty() {
            let body = self.push(ExprKind::Block(exprs.into()), at, at);
            features.push(Feature::Method(Method { name: method, formals: vec![], result, body }));
        }
        Ok(Class { name, parent, features, span: self.cursor.since(start) })
    }

    /// A colon tells `x : T`, `f() : T` and `f(x : T)` from a variable and a dispatch.
    fn at_feature(&self) -> bool {
        matches!(
            [0, 1, 2, 3].map(|ahead| self.cursor.nth(ahead).kind),
            [Kind::ObjectName(_), Kind::Colon, ..]
                | [Kind::ObjectName(_), Kind::LeftParen, _, Kind::Colon]
        )
    }
}
