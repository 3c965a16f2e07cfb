//! How each language says the same few things. A `$` stands for the next part to fill in.

pub(crate) struct Syntax {
    pub name: &'static str,
    pub file: &'static str,
    /// Reads `a`, `b` and `c` from a line each, does some statements, and prints `a`. It has a
    /// function `f`, which gives its argument, and a flag `p`.
    pub program: &'static str,
    pub comment: &'static str,
    pub print_text: &'static str,
    pub assign: &'static str,
    /// The remainder by 1009 of a variable plus a multiple of another.
    pub mix: &'static str,
    /// A sum, and each term after its first.
    pub sum: [&'static str; 2],
    /// A chain of conditions: its start, an arm for `$ < $`, what is between arms, its end, and
    /// what the end needs for each arm.
    pub chain: [&'static str; 5],
    /// Statements with something nested: what comes before, an opening, the core, a closing, and
    /// what comes after.
    pub nestings: &'static [[&'static str; 5]],
    /// How deep those may go: the limit, less the levels of the program around them.
    pub deepest: usize,
    /// Statements with a list: its start, an item and its end.
    pub lists: &'static [[&'static str; 3]],
}

pub(crate) fn fill(pattern: &str, parts: &[&str]) -> String {
    pattern
        .split('$')
        .zip(parts.iter().chain([&""]))
        .flat_map(|(text, part)| [text, part])
        .collect()
}

impl Syntax {
    pub(crate) fn around(&self, statements: &str) -> String {
        fill(self.program, &[statements])
    }
}

pub(crate) const ALL: &[Syntax] = &[CMM, VIPER, COOL, ADA, SCHEME];

pub(crate) const CMM: Syntax = Syntax {
    name: "cmm",
    file: "t.cmm",
    program: "int f(int x) { return x; }\nint main() {\n  int a, b, c, v[1]; bool p; string s;
  cin >> a >> b >> c;\n$\n  cout << a;\n}\n",
    comment: "// $\n",
    print_text: "cout << \"$\";\n",
    assign: "$ = $;\n",
    mix: "($ + $ * $) % 1009",
    sum: ["$$", " + $"],
    chain: ["", "if ($ < $) $", "else ", "", ""],
    nestings: &[
        ["", "(", "a", ")", ";"],
        ["", "!", "a", "", ";"],
        ["", "f(", "a", ")", ";"],
        ["", "v[", "0", "]", ";"],
        ["", "a = ", "1", "", ";"],
        ["", "a ? 1 : ", "2", "", ";"],
        ["", "{", "", "}", ""],
        ["", "if (a) ", "a++;", "", ""],
        ["", "while (a) {", "a++;", "}", ""],
        ["", "void g() {", "a++;", "}", ""],
    ],
    deepest: 10_000,
    lists: &[
        ["s = s", " + 'c'", ";"],
        ["if (a", " && a", ") a++;"],
        ["a++", ", a++", ";"],
        ["if (a) a++;", " else if (a) a++;", ""],
        ["cout", " << a", ";"],
        ["int w[] = {", "1,", "};"],
        ["const int k = 1", " + 1", ";"],
    ],
};

pub(crate) const VIPER: Syntax = Syntax {
    name: "viper",
    file: "t.vp",
    program: "def f(x: int): int { return x; }\ndef main(): int {\n  bool p = true;
  int a = input(''); int b = input(''); int c = input('');\n$\n  print(a);\n  return 0;\n}\n",
    comment: "# $\n",
    print_text: "print(\"$\");\n",
    assign: "$ = $;\n",
    mix: "($ + $ * $) % 1009",
    sum: ["$$", " + $"],
    // There is no `else if`, and so the arms follow each other.
    chain: ["", "if (p) { if ($ < $) { p = false; $ } else { } } else { }", "", "", ""],
    nestings: &[
        ["", "(", "a", ")", ";"],
        ["", "!", "p", "", ";"],
        ["", "f(", "a", ")", ";"],
        ["", "a = ", "1", "", ";"],
        ["", "while (p) {", "a;", "}", ""],
        ["", "if (p) { } else {", "a;", "}", ""],
    ],
    deepest: 10_000,
    lists: &[["", "if (p) { } else { }", ""]],
};

const COOL: Syntax = Syntax {
    name: "cool",
    file: "t.cl",
    program: "class Main inherits IO {\n  p : Bool;\n  f(x : Int) : Int { x };
  rest(x : Int) : Int { x - x / 1009 * 1009 };\n  main() : Object {
    let a : Int <- in_int(), b : Int <- in_int(), c : Int <- in_int() in {\n$\n      out_int(a);
    }\n  };\n};\n",
    comment: "-- $\n",
    print_text: "out_string(\"$\");\n",
    assign: "$ <- $;\n",
    mix: "rest($ + $ * $)",
    sum: ["$$", " + $"],
    chain: ["{", "if $ < $ then { $ } else ", "", "0 $; };", " fi"],
    nestings: &[
        ["", "(", "a", ")", ";"],
        ["", "not ", "p", "", ";"],
        ["", "f(", "a", ")", ";"],
        ["", "a <- ", "1", "", ";"],
        ["", "{ ", "a;", " };", ""],
        ["", "while p loop ", "a", " pool", ";"],
        ["", "if p then ", "a", " else b fi", ";"],
        ["", "case a of x : Int => ", "x", "; esac", ";"],
    ],
    deepest: 9_995,
    lists: &[["let ", "a : Int <- a + 1, ", "y : Int in a;"], ["a", ".copy()", ";"]],
};

pub(crate) const ADA: Syntax = Syntax {
    name: "ada",
    file: "t.adb",
    program: "with Ada.Text_IO, Ada.Integer_Text_IO; use Ada.Text_IO, Ada.Integer_Text_IO;
procedure T is\n  a, b, c : Integer; p : Boolean; S : String (1 .. 3); V : array (1 .. 3) of Integer;
  function F (N : Integer) return Integer is begin return N; end;
  function F (N : Integer) return Float is begin return 0.0; end;
  function F (N : Float) return Boolean is begin return True; end;
begin\n  Get (a); Get (b); Get (c);\n$\n  Put (a, 0);\nend T;\n",
    comment: "-- $\n",
    print_text: "Put (\"$\");\n",
    assign: "$ := $;\n",
    mix: "($ + $ * $) rem 1009",
    sum: ["$$", " + $"],
    chain: ["", "if $ < $ then $", "els", "end if;", ""],
    nestings: &[
        ["a := ", "(", "a", ")", ";"],
        ["a := ", "F (", "a", ")", ";"],
        ["a := ", "V (", "1", ")", ";"],
        ["a := ", "Integer'(a + ", "1", ")", ";"],
        ["", "begin ", "null;", " exception when others => raise; end;", ""],
        ["", "if p then ", "null;", " end if;", ""],
        ["", "for I in 1 .. a loop ", "a := I;", " end loop;", ""],
        ["declare ", "procedure Q is ", "", " begin a := 1; end;", " begin Q; end;"],
        ["declare ", "package Q is ", "", " end;", " begin null; end;"],
    ],
    deepest: 9_999,
    lists: &[
        ["a := 0", " + 1", ";"],
        ["S := S", " & 'c'", ";"],
        ["if p", " and then p", " then null; end if;"],
        ["if p then null;", " elsif p then null;", " end if;"],
        ["declare W : array (0 .. 100_000) of Integer := (0", ", 1", "); begin null; end;"],
    ],
};

const SCHEME: Syntax = Syntax {
    name: "scheme",
    file: "t.ss",
    program: "(define (f x) x)\n(define p #t)
(define a (read)) (define b (read)) (define c (read))\n$\n(display a)\n",
    comment: "; $\n",
    print_text: "(display \"$\")\n",
    assign: "(set! $ $)\n",
    mix: "(remainder (+ $ (* $ $)) 1009)",
    sum: ["(+ $$)", " $"],
    chain: ["(cond ", "[(< $ $) $]", "", ")", ""],
    nestings: &[
        ["", "(+ 1 ", "0", ")", ""],
        ["", "(if (read) 1 ", "2", ")", ""],
        ["", "(lambda () ", "1", ")", ""],
        ["", "(define (g) ", "", " (g))", ""],
        ["", "(let loop () ", "(loop)", ")", ""],
        ["", "(list ", "", ")", ""],
        ["", "'", "a", "", ""],
        ["", "`", "a", "", ""],
        ["", "#(", "", ")", ""],
    ],
    deepest: 9_998,
    lists: &[
        ["(and", " 1", ")"],
        ["((lambda all all)", " 1", ")"],
        ["'(", " a", ")"],
        ["`(", " ,1", ")"],
        ["(cond", " ((null? a) 1)", ")"],
        ["(let* (", "(x 1)", ") x)"],
    ],
};
