//! The collector, in a heap small enough to fill.

use std::io;

use lectern_interp::{Environment, Options};
use lectern_ir::Module;
use lectern_source::{Diagnostics, Sources};

/// Fills the heap with a list of vectors, catches the exhaustion, and does the same with other
/// sizes. Each round writes `+` if it held more than 4 MiB, which needs the last round's memory.
const PROGRAM: &str = "
entry @main
on_heap_exhausted @full
record node {
    next: ref node
    data: ref [i8]
}
fn @full(%line: i32) {
    raise null(any)
}
fn @fill(%size: i32) {
    jump head(null(ref node), 0)
head(%list: ref node, %bytes: i32):
    try first, report
first:
    %node: ref node = new
    jump between
between:
    try second, report
second:
    %data: ref [i8] = new_vector %size
    jump link
link:
    %next: place ref node = field node::next %node
    store %next, %list
    %slot: place ref [i8] = field node::data %node
    store %slot, %data
    %more: i32 = add %bytes, %size
    jump head(%node, %more)
report:
    %much: bool = cmp gt %bytes, 4194304
    %mark: i32 = select %much, 43, 45
    tail_call @host_write_byte(1, %mark)
}
fn @main() -> i32 {
    call @fill(100)
    call @fill(100000)
    call @fill(1000)
    call @fill(1500000)
    return 0
}";

#[test]
fn a_full_heap_is_reported_and_then_reused() {
    let (mut module, mut found) = (Module::default(), Diagnostics::default());
    lectern_ir::text::parse(&Sources::single("t", PROGRAM).files()[0], &mut module, &mut found);
    assert_eq!(found.all(), []);
    let mut output = vec![];
    let (input, errors) = (&mut io::empty(), &mut io::sink());
    let environment = Environment { input, output: &mut output, errors, arguments: &[] };
    let options = Options { memory: 16 << 20, ..Options::default() };
    assert_eq!(lectern_interp::run(&module, environment, &options).unwrap(), 0);
    assert_eq!(output, b"++++");
}
