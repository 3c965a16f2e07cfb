//! The differences between the weeks.

use lectern_scheme::Week;
use lectern_source::{Diagnostics, MessageFormat, Sources};

/// The messages for a program; what is accepted must verify.
fn messages(text: &str, week: u8) -> String {
    let sources = Sources::single("t.ss", text);
    let (mut module, mut found) = (lectern_library::declarations(), Diagnostics::default());
    lectern_scheme::compile(&sources, Week::numbered(week), &mut module, &mut found);
    assert!(lectern_ir::verify(&module).is_empty());
    found.render(&sources, MessageFormat::Short)
}

#[test]
fn a_program_is_valid_in_just_its_weeks() {
    for (text, weeks) in [
        ("(begin (set! rax 1))", 1..=1),
        ("(letrec () (begin (set! fv0 1) (r15)))", 2..=2),
        ("(letrec () (locate ([x.1 rax]) (if (< x.1 1) (r15) (r15))))", 3..=3),
        ("(letrec () (locals (x.1) (begin (set! x.1 (+ x.1 1)) (r15 rax))))", 4..=5),
        ("(letrec () (locals (x.1) (begin (set! x.1 (+ 1 x.1)) (r15 rax))))", 5..=5),
        ("(letrec ([f$1 (lambda (x.1) (locals () x.1))]) (locals () (f$1 1)))", 6..=8),
        ("(letrec ([f$1 (lambda (x.1) (locals () x.1))]) (locals () (f$1 (f$1 1))))", 7..=8),
        ("(letrec () (locals () (alloc 8)))", 8..=8),
        ("(letrec () (let ([x.1 1]) (logand x.1 1)))", 9..=9),
        ("(letrec () (if (true) '1 '2))", 10..=10),
        ("(pair? '1)", 11..=15),
        ("(let ([x.1 '1]) (letrec ([f.2 (lambda () x.1)]) (f.2)))", 12..=15),
        ("(lambda () '1)", 13..=15),
        ("'(1 . #(2))", 14..=15),
        ("(let ([quote 1]) (and quote ()))", 15..=15),
    ] {
        for week in 1..=15 {
            assert_eq!(messages(text, week).is_empty(), weeks.contains(&week), "{text} in {week}");
        }
        assert_eq!(messages(text, 0), "");
    }
}
