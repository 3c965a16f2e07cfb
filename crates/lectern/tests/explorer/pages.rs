//! What a page holds, read as its script reads it, against what lectern emits.

use std::collections::HashMap;

use base64::Engine;
use serde_json::Value;
use snapbox::cmd::Command;

use crate::lectern;

const PROGRAMS: [&str; 7] = [
    "queens.cmm",
    "queens.cmm --registers 4",
    "roots.cmm --registers 5",
    "hanoi.adb --registers 4",
    "shapes.cl",
    "primes.cmm -O0",
    "words.cmm",
];

struct Page(Vec<Value>);

impl Page {
    fn of(html: &str) -> Page {
        let chunks = html.split("class=\"chunk\">").skip(1).map(|rest| {
            let packed =
                base64::engine::general_purpose::STANDARD.decode(rest.split('<').next().unwrap());
            serde_json::from_slice(
                &miniz_oxide::inflate::decompress_to_vec_zlib(&packed.unwrap()).unwrap(),
            )
            .unwrap()
        });
        Page(chunks.collect())
    }

    fn decks(&self, key: &str) -> Vec<&Value> {
        let view = items(&self.0[0][0]["views"]).iter().find(|view| view["key"] == key);
        let places = view.into_iter().flat_map(|view| items(&view["places"]));
        places.map(|place| &self.0[number(&place[0])][number(&place[1])]).collect()
    }

    /// Those that have something to show, each with its function's lines of assembly.
    fn with_assembly(&self, key: &str) -> impl Iterator<Item = (&Value, Vec<String>)> {
        let decks = self.decks(key).into_iter().zip(self.decks("asm"));
        let even = |line: &Value| {
            text(line).split("  #").next().unwrap().split_whitespace().collect::<Vec<_>>().join(" ")
        };
        decks.filter(|(deck, _)| !deck["figure"].is_null()).map(move |(deck, asm)| {
            (
                deck,
                items(&asm["figure"]["text"])
                    .iter()
                    .map(even)
                    .filter(|line| !line.is_empty())
                    .collect(),
            )
        })
    }
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn number(value: &Value) -> usize {
    value.as_u64().unwrap() as usize
}

/// The registers that some assembly names, each by its 64-bit name.
fn registers_in(assembly: &str) -> Vec<String> {
    let names = assembly
        .split('%')
        .skip(1)
        .map(|rest| rest.split(|c: char| !c.is_alphanumeric()).next().unwrap());
    let widen = |name: &str| match name.as_bytes() {
        [b'x' | b'y', ..] => name.replace('y', "x"),
        [b'r', b'0'..=b'9', ..] => name.trim_end_matches(['b', 'w', 'd']).to_owned(),
        [letter, b'l'] => format!("r{}x", *letter as char),
        [_, _, b'l'] => format!("r{}", &name[..2]),
        _ => format!("r{}", &name[name.len() - 2..]),
    };
    names.map(widen).collect()
}

#[test]
fn the_assembly_colouring_and_schedule_are_the_emitted_ones() {
    let (mut results, mut spills, mut moved) = (0, 0, 0);
    for program in PROGRAMS {
        let page = Page::of(&lectern(&format!("explore -o - {program}"), "").out);
        let shown = page
            .decks("asm")
            .into_iter()
            .flat_map(|deck| items(&deck["figure"]["text"]).iter().map(text));
        let emitted = lectern(&format!("show asm {program}"), "").out;
        assert_eq!(
            Vec::from_iter(shown),
            Vec::from_iter(emitted.lines().filter(|line| !line.is_empty()))
        );
        for (deck, assembly) in page.with_assembly("color") {
            results += check_colouring(deck, &assembly);
            spills += items(&deck["figure"]["rounds"]).len() - 1;
        }
        for (deck, assembly) in page.with_assembly("schedule") {
            moved += items(&deck["figure"])
                .iter()
                .filter(|region| check_schedule(region, &assembly))
                .count();
        }
    }
    assert!(results > 200 && spills > 0 && moved > 0, "{results} {spills} {moved}");
}

/// The steps give a proper colouring, and each instruction's code has its result in that register.
fn check_colouring(deck: &Value, assembly: &[String]) -> usize {
    let rounds = items(&deck["figure"]["rounds"]);
    let (nodes, code) =
        (items(&rounds[rounds.len() - 1]["nodes"]), &rounds[rounds.len() - 1]["code"]);
    let marks = items(&deck["steps"]).iter().map(|step| &step["mark"]);
    let mut colors: HashMap<usize, &str> = HashMap::new();
    let marks: Vec<&Value> = marks.filter(|mark| number(&mark[0]) == rounds.len() - 1).collect();
    for mark in marks.iter().filter(|mark| mark[1] == "select") {
        colors.insert(number(&mark[2][0]), text(&deck["figure"]["registers"][number(&mark[2][1])]));
    }
    for mark in marks.iter().rev().filter(|mark| mark[1] == "merge") {
        colors.insert(number(&mark[2][1]), colors[&number(&mark[2][0])]);
    }
    for (node, data) in nodes.iter().enumerate() {
        items(&data["neighbours"])
            .iter()
            .for_each(|other| assert_ne!(colors[&node], colors[&number(other)]));
    }
    let (whole, mut checked) = (assembly.join("; "), 0);
    for (line, emitted) in
        items(&code["text"]).iter().map(text).zip(items(&code["aside"]).iter().map(text))
    {
        assert!(whole.contains(emitted), "{emitted} is not in {whole}");
        let Some((result, value)) = line.trim().split_once(" = ") else { continue };
        let color =
            nodes.iter().position(|node| node["name"] == result).and_then(|node| colors.get(&node));
        // A call leaves its result in a fixed register, with no word of it.
        if let Some(color) = color.filter(|_| !emitted.is_empty() && !value.starts_with("call")) {
            let is_implicit = ["div", "mul"].iter().any(|op| emitted.contains(op))
                && ["rax", "rdx"].contains(color);
            assert!(
                is_implicit || registers_in(emitted).contains(&color.to_string()),
                "{line}: {color}: {emitted}"
            );
            checked += 1;
        }
    }
    checked
}

/// The instructions stand in the assembly in the order of their cycles. Tells whether any moved.
fn check_schedule(region: &Value, assembly: &[String]) -> bool {
    let order: Vec<usize> =
        items(&region["issues"]).iter().map(|issue| number(&issue["node"])).collect();
    let lines = order.iter().flat_map(|&node| text(&region["nodes"][node]["emitted"]).split("; "));
    let lines: Vec<&str> = lines.filter(|line| !line.is_empty()).collect();
    // Only spill code may come between them.
    let starts_at = |start: usize| {
        let mut rest = assembly[start..].iter();
        let is_spill_code =
            |line: &String| line.contains("mov") || line.contains("xor") || line.ends_with(':');
        lines.iter().all(|wanted| {
            rest.find(|line| line == wanted || !is_spill_code(line))
                .is_some_and(|line| line == wanted)
        })
    };
    assert!(
        !lines.is_empty() && (0..assembly.len()).any(starts_at),
        "{lines:#?} are not in order in {assembly:#?}"
    );
    !order.is_sorted()
}

#[test]
fn vector_code_is_shown_in_every_view() {
    let source =
        "int a[999]; int b[999];\nvoid f(int n) { for (int i = 0; i < n; i++) a[i] += b[i] * 3; }";
    let page = Page::of(&lectern("explore --cpu x86-64-v3 --lang cmm -o - -", source).out);
    let views = [
        ("passes", "`vectorize` does"),
        ("select", "lanes_mul"),
        ("schedule", "vpmulld"),
        ("color", "`ymm` in place of"),
    ];
    for (view, phrase) in views {
        assert!(page.decks(view).iter().any(|deck| deck.to_string().contains(phrase)), "{view}");
    }
    page.with_assembly("color").for_each(|(deck, assembly)| _ = check_colouring(deck, &assembly));
}

#[test]
fn the_operand_stack_follows_each_instruction() {
    let page = Page::of(
        &lectern("explore -O0 --lang cmm -o - -", "float f(int a, float b) { return a * b; }").out,
    );
    let rows = &page.decks("jasmin")[0]["figure"];
    let rows: Vec<_> = items(&rows["text"])
        .iter()
        .zip(items(&rows["aside"]))
        .map(|(line, stack)| (text(line).trim(), text(stack)))
        .collect();
    let wanted = [
        ("iload_0", "[int]"),
        ("i2f", "[float]"),
        ("fload_1", "[float, float]"),
        ("fmul", "[float]"),
    ];
    assert!(rows.windows(4).any(|window| window == wanted), "{rows:?}");
}

#[test]
fn the_last_stage_has_what_the_passes_left() {
    let page = Page::of(
        &lectern("explore --lang cmm -o - -", "int f(int a) { int b = 6 * 7; return a + b; }").out,
    );
    let (deck, mut lines) = (page.decks("passes")[0], vec![]);
    let figure: Vec<&str> = items(&deck["figure"]["text"]).iter().map(text).collect();
    for step in items(&deck["steps"]) {
        let known = [&lines[..], &figure].concat();
        let run = |run: &Value| known[number(&run[0])..][..number(&run[1])].to_vec();
        lines = items(&step["mark"]["runs"]).iter().flat_map(run).collect();
    }
    let [header, sum, exit] = lines[..] else { panic!("{lines:?}") };
    assert!(
        header.ends_with("lowered") && sum.ends_with("= add %0, 42") && exit.contains("return"),
        "{lines:?}"
    );
    assert!(figure.iter().any(|line| line.contains("store $b")));
}

#[test]
fn a_refused_program_shows_what_it_reached_and_who_refused_it() {
    for (source, phase) in
        [("int x = 1 @ 2;", "lexer"), ("int x = (1;", "parser"), ("int x = y;", "checker")]
    {
        let outcome = lectern("explore --lang cmm -o - -", source);
        let page = Page::of(&outcome.out);
        assert_eq!(outcome.status, 1);
        assert!(
            text(&page.decks("messages")[0]["steps"][0]["text"])
                .starts_with(&format!("The {phase} refused"))
        );
        assert!(
            items(&page.decks("tokens")[0]["figure"]["text"]).len() > 4
                && page.decks("passes").is_empty()
        );
    }
}

#[test]
fn the_page_is_named_after_the_program_and_never_replaces_it() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.cmm"), "int x = 6 * 7;").unwrap();
    let explore = || {
        Command::new(env!("CARGO_BIN_EXE_lectern"))
            .current_dir(folder.path())
            .args(["explore", "a.cmm"])
    };
    explore().assert().success().stdout_eq("a.explore.html\n");
    assert!(
        std::fs::read_to_string(folder.path().join("a.explore.html"))
            .unwrap()
            .starts_with("<!doctype html>")
    );
    explore().args(["-o", "a.cmm"]).assert().code(1);
    assert_eq!(std::fs::read_to_string(folder.path().join("a.cmm")).unwrap(), "int x = 6 * 7;");
}
