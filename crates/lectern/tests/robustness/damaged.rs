//! Programs with a piece missing.

use lectern_driver::Language;

use crate::languages::{ALL, CMM};
use crate::{compilation, messages};

const RARER_CMM: &str = "struct P { int x ; string n [ 2 ] ; } r = { 1 , \"a\" } ; \
    auto g ( const P & q , int b [ ] ) { return q . x ; } int w [ a ] [ a ] ; \
    for ( auto & e : w ) switch ( g ( r , e ) ) { case 1 : cin >> s [ 0 ] ; default : break ; } \
    do cout << ( a ? s : r . n [ 1 ] ) + 'c' << s . size ( ) ; while ( ( bool ) - 1.5 ) ;";

const RARER_SCHEME: &str =
    r#"(define (f x . r) `(#2(,x) #\a "b\x41;" . |c|)) #|a|# #;1 (case (f '#xF) ((1) => f))"#;

/// Gives the text with each of its words left out in turn.
fn without_each_word(text: &str) -> Vec<String> {
    let words = text.split_inclusive([' ', '\n']).filter(|word| !word.trim_matches(' ').is_empty());
    let words: Vec<&str> = words.collect();
    (0..words.len()).map(|at| [&words[..at], &words[at + 1..]].concat().concat()).collect()
}

#[track_caller]
fn assert_mostly_refused(language: &str, whole: &str, damaged: &[String]) {
    assert_eq!(messages(language, whole), "");
    let refused = damaged.iter().filter(|text| !messages(language, text).is_empty());
    assert!(refused.count() > damaged.len() / 2, "{language}");
}

#[test]
fn a_program_with_any_word_lost_is_refused_or_verifies() {
    let rarer_cmm = CMM.around(RARER_CMM);
    for (language, text) in [
        ("cmm", &*rarer_cmm),
        ("viper", include_str!("../../../../examples/collatz.vp")),
        ("cool", include_str!("../../../../examples/shapes.cl")),
        ("ada", include_str!("../../../../tests/programs/ada/textbook/bounded_queue.adb")),
        ("ada", include_str!("../../../../tests/programs/ada/textbook/rationals.adb")),
        ("adacs", include_str!("../../../../tests/programs/adacs/ext_records.adacs")),
    ] {
        assert_mostly_refused(language, text, &without_each_word(text));
    }
}

#[test]
fn scheme_text_cut_off_anywhere_is_refused_or_verifies() {
    let starts: Vec<_> = (1..RARER_SCHEME.len()).map(|end| RARER_SCHEME[..end].into()).collect();
    assert_mostly_refused("scheme", RARER_SCHEME, &starts);
}

#[test]
fn each_stage_of_a_damaged_program_is_shown_or_explained() {
    for syntax in ALL {
        let stages = Language::named(syntax.name).unwrap().stages;
        for text in without_each_word(&syntax.around("")) {
            for stage in stages.iter().map(|stage| stage.name()).chain(["ir"]) {
                let mut compilation = compilation(syntax.name, &text);
                assert!(compilation.show(stage).is_ok() || compilation.is_refused(), "{text}");
            }
        }
    }
}
