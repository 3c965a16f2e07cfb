//! Everyday Scheme's built-in procedures, as patterns with holes for their operands.

use super::Scheme;
use super::kinds::{Element, INT, Kind};
use super::loops::LIST_LENGTH;
use crate::Features;
use crate::scheme::features::*;
use crate::skeleton::Context;

/// What every program starts with.
pub(super) fn definitions(cx: &Context) -> impl Iterator<Item = &'static str> + use<> {
    let all = [
        (true, "(define (show value) (write value) (newline))"),
        (true, "(define (halfway x) (quotient x 2))"),
        (true, "(define (trim items) (list-tail items (max 0 (- (length items) 16))))"),
        (cx.has(TEXT), "(define (clip text) (substring text 0 (min 20 (string-length text))))"),
        (cx.has(FLONUMS), "(define (whole x) (if (< -1e8 x 1e8) (exact (round x)) 0))"),
        (
            cx.has(RECORDS),
            "(define-record-type node (make-node count items) node? \
             (count node-count set-count!) (items node-items set-items!))",
        ),
        (cx.has(RECORDS), "(define (parts it) (cons (node-count it) (node-items it)))"),
    ];
    all.into_iter().filter_map(|(is_wanted, text)| is_wanted.then_some(text))
}

/// In a pattern, `$` and a letter is an operand: an `i`nteger, a `n`ear one of twelve bits, a
/// `l`ist, `a`nything, a `r`eal, a `t`ext, a `c`haracter, a s`y`mbol, a `v`ector, a record (`o`), a
/// `s`tep, a `p`redicate, or a `f`unction of two integers.
const PATTERNS: &[(Features, Kind, &str)] = &[
    (ALWAYS, INT, "(length $l)"),
    (ALWAYS, INT, "(list-ref (append $l '(1 2 3)) 2)"),
    (ALWAYS, INT, "(cond [(memv $n $l) => car] [else $i])"),
    (ALWAYS, INT, "(cond [(assv $n '((0 . 5) (1 . -7) (2 . 9))) => cdr] [else $i])"),
    (ALWAYS, INT, "(expt $n 2)"),
    (ALWAYS, INT, "(lcm $n $n)"),
    (ALWAYS, INT, "(let* ([a $n] [b (+ a 1)]) (* a b))"),
    (CONTROL, INT, "(apply max $i $l)"),
    (CONTROL, INT, "(remainder (apply + $l) 65521)"),
    (FLONUMS, INT, "(whole $r)"),
    (TEXT, INT, "(string-length $t)"),
    (TEXT, INT, "(char->integer $c)"),
    (TEXT, INT, "(string->number (number->string $i))"),
    (TEXT, INT, "(case $y [(red) $i] [(green blue) $i] [else $i])"),
    (RECORDS, INT, "(node-count $o)"),
    (ALWAYS, Kind::Bool, "(even? $i)"),
    (ALWAYS, Kind::Bool, "(odd? $i)"),
    (ALWAYS, Kind::Bool, "(negative? $i)"),
    (ALWAYS, Kind::Bool, "(< $i $i $i)"),
    (ALWAYS, Kind::Bool, "(equal? $a $a)"),
    (ALWAYS, Kind::Bool, "(list? $a)"),
    (ALWAYS, Kind::Bool, "(number? $a)"),
    (FLONUMS, Kind::Bool, "(< $r $r)"),
    (FLONUMS, Kind::Bool, "(>= $r $i)"),
    (TEXT, Kind::Bool, "(string<? $t $t)"),
    (TEXT, Kind::Bool, "(string=? $t $t)"),
    (TEXT, Kind::Bool, "(char<? $c $c)"),
    (TEXT, Kind::Bool, "(char-alphabetic? $c)"),
    (TEXT, Kind::Bool, "(eq? $y $y)"),
    (RECORDS, Kind::Bool, "(node? $a)"),
    (ALWAYS, Kind::List, "(list $i $i $i)"),
    (ALWAYS, Kind::List, "(reverse $l)"),
    (ALWAYS, Kind::List, "(trim (append $l $l))"),
    (ALWAYS, Kind::List, "(map $s $l)"),
    (ALWAYS, Kind::List, "(map abs $l)"),
    (ALWAYS, Kind::List, "(map $f (list $i $i) (list $i $i))"),
    (ALWAYS, Kind::List, "(filter $p $l)"),
    (ALWAYS, Kind::List, "(list-copy $l)"),
    (ALWAYS, Kind::List, "(make-list 5 $i)"),
    (ALWAYS, Kind::List, "(vector->list $v)"),
    (ALWAYS, Kind::List, "(let ([a $i] [b $l]) `(1 ,a ,@b))"),
    (TEXT, Kind::List, "(map char->integer (string->list $t))"),
    (RECORDS, Kind::List, "(node-items $o)"),
    (ALWAYS, Kind::Any, "(memv $n $l)"),
    (ALWAYS, Kind::Any, "(list->vector (cons $i $l))"),
    (FLONUMS, Kind::Real, "(+ $r $r)"),
    (FLONUMS, Kind::Real, "(- $r $r)"),
    // Adding 0.0 clears the sign of a zero, on which Chez Scheme differs here and in `round`.
    (FLONUMS, Kind::Real, "(+ $r $i 0.0)"),
    (FLONUMS, Kind::Real, "(+ (* $r $r) 0.5)"),
    (FLONUMS, Kind::Real, "(- (/ $r (+ 1.0 (abs $r))) 0.25)"),
    (FLONUMS, Kind::Real, "(sqrt (abs $r))"),
    (FLONUMS, Kind::Real, "(floor $r)"),
    (FLONUMS, Kind::Real, "(+ (round $r) 0.0)"),
    (FLONUMS, Kind::Real, "(inexact $i)"),
    (TEXT, Kind::Text, "(clip (string-append $t $t))"),
    (TEXT, Kind::Text, "(number->string $i)"),
    (TEXT, Kind::Text, "(symbol->string $y)"),
    (TEXT, Kind::Text, "(make-string 3 $c)"),
    (TEXT, Kind::Text, "(list->string (reverse (string->list $t)))"),
    (TEXT, Kind::Text, "(let ([a (string-copy $t)] [b $c]) (string-set! a 0 b) a)"),
    (TEXT.and(FLONUMS), Kind::Text, "(number->string $r)"),
    (TEXT, Kind::Char, "(string-ref $t 0)"),
    (TEXT, Kind::Char, "(char-upcase $c)"),
    (TEXT, Kind::Char, "(integer->char (+ 97 (modulo $i 26)))"),
    (
        TEXT,
        Kind::Symbol,
        "(string->symbol (string #\\r #\\e (integer->char (+ 99 (modulo $i 3)))))",
    ),
    (RECORDS, Kind::Record, "(make-node $i $l)"),
];

impl Scheme {
    pub(super) fn built_in(&mut self, kind: Kind, depth: usize) -> Option<String> {
        if let Kind::Vector(element, length) = kind {
            self.page.cx.fuel.buy(length as u64 * 4)?;
            let step = (element == Element::Int).then(|| self.operand(Kind::Step, 1));
            let operator = step.map_or("vector-copy".into(), |step| format!("vector-map {step}"));
            return Some(format!("({operator} {})", self.operand(kind, depth)));
        }
        let cx = &mut self.page.cx;
        let allowed = PATTERNS.iter().filter(|&&(needs, gives, _)| gives == kind && cx.has(needs));
        let allowed: Vec<&str> = allowed.map(|(.., pattern)| *pattern).collect();
        let pattern = cx.dice.among(allowed)?;
        let has_call = ["$s", "$p", "$f"].iter().any(|hole| pattern.contains(hole));
        let walk = if pattern.contains("$l") { LIST_LENGTH as u64 } else { 0 };
        cx.fuel.buy(if has_call { 6 * LIST_LENGTH as u64 } else { walk })?;
        let mut pieces = pattern.split('$');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for (index, piece) in pieces.enumerate() {
            text += &self.hole(&piece[..1], if index == 0 { depth } else { depth / 2 });
            text += &piece[1..];
        }
        Some(text)
    }

    fn hole(&mut self, letter: &str, depth: usize) -> String {
        let kind = match letter {
            "p" => return self.function(&[INT], Kind::Bool, 1),
            "f" => return self.function(&[INT, INT], INT, 1),
            "s" => return self.operand(Kind::Step, 1),
            "i" => INT,
            "n" => Kind::Int(12),
            "l" => Kind::List,
            "a" => Kind::Any,
            "r" => Kind::Real,
            "t" => Kind::Text,
            "c" => Kind::Char,
            "y" => Kind::Symbol,
            "v" => Kind::Vector(Element::Int, 8),
            "o" => Kind::Record,
            _ => unreachable!("no operand is written `${letter}`"),
        };
        self.operand(kind, depth)
    }
}
