//! How each language spells the model.

use super::print::{DataSyntax, Syntax};

pub(crate) const C: Syntax = Syntax {
    extension: "c",
    program: r#"#include <stdio.h>
int table[256], grid[16][16];
$1
int main(void) {
    int x = 0, data[16] = {0};
    if (scanf("%d", &x) != 1) return 1;
    printf("%d\n", step$2(data, 16, x));
}
"#,
    class: "$2",
    function: "\
int step$1(int data[], int n, int x) {
    int y = 0, z = 0, k = 0, sum = 0; double d = 0;
    $2
    return x;
}",
    terminator: "",
    assign: "$1 = $2;",
    call: "x = step$1(data, $3, x);",
    if_then: "if ($1) {\n    $2\n}",
    if_else: "if ($1) {\n    $2\n} else {\n    $3\n}",
    else_if: "if ($1) {\n    $2\n} else $3",
    for_loop: "for (int $1 = $2; $1 < $3; $1++) {\n    $4\n}",
    while_loop: "while ($1) {\n    $2\n}",
    operators: [
        "$1 + $2", "$1 - $2", "$1 * $2", "$1 / $2", "$1 % $2", "$1 / $2", "$1 < $2", "$1 == $2",
        "$1 != $2", "$1 && $2", "$1 || $2",
    ],
    data: Some(DataSyntax {
        load: ["$1[$2]", "$1[$2][$3]"],
        store: ["$1[$2] = $3;", "$1[$2][$3] = $4;"],
        to_real: "(double)($1)",
    }),
};

pub(crate) const CMM: Syntax = Syntax {
    extension: "cmm",
    program: "\
int table[256], grid[16][16];
$1
int main() {
    int x = 0, data[16];
    cin >> x;
    cout << step$2(data, 16, x) << endl;
    return 0;
}
",
    ..C
};

pub(crate) const JAVA: Syntax = Syntax {
    extension: "java",
    program: "\
class Base {
    static int[] table = new int[256];
    static int[][] grid = new int[16][16];
}
$1
class Main {
    public static void main(String[] arguments) {
        int x = new java.util.Scanner(System.in).nextInt();
        System.out.println(Part$3.step$2(new int[16], 16, x));
    }
}
",
    class: "class Part$1 extends Base {\n    $2\n}",
    function: "\
static int step$1(int[] data, int n, int x) {
    int y = 0, z = 0, k = 0, sum = 0; double d = 0;
    $2
    return x;
}",
    call: "x = Part$2.step$1(data, $3, x);",
    ..C
};

pub(crate) const VIPER: Syntax = Syntax {
    extension: "vp",
    program: "\
def both(a: bool, b: bool): bool { if (a) { } else { b = false; } return b; }
def either(a: bool, b: bool): bool { if (a) { b = true; } else { } return b; }
$1
def main(): int {
    println(step$2(16, input('')));
    return 0;
}
",
    function: "\
def step$1(n: int, x: int): int {
    int y = 0; int z = 0; int k = 0; int sum = 0; int i = 0; int j = 0;
    $2
    return x;
}",
    call: "x = step$1($3, x);",
    if_then: "if ($1) {\n    $2\n} else { }",
    else_if: "if ($1) {\n    $2\n} else { $3 }",
    for_loop: "$1 = $2; while ($1 < $3) {\n    $4\n    $1 = $1 + 1; }",
    operators: [
        "$1 + $2",
        "$1 - $2",
        "$1 * $2",
        "$1 / $2",
        "$1 % $2",
        "",
        "$1 < $2",
        "$1 == $2",
        "!($1 == $2)",
        "both($1, $2)",
        "either($1, $2)",
    ],
    data: None,
    ..C
};

pub(crate) const COOL: Syntax = Syntax {
    extension: "cl",
    program: r#"class Base {
  mod(a : Int, b : Int) : Int { a - a / b * b };
};
$1
class Main inherits IO {
  main() : Object { out_int((new Part$3).step$2(16, in_int())).out_string("\n") };
};
"#,
    class: "class Part$1 inherits Base {\n  $2\n};",
    function: "\
step$1(n : Int, x : Int) : Int {
  let y : Int, z : Int, k : Int, sum : Int in {
    $2
    x;
} };",
    terminator: ";",
    assign: "$1 <- $2",
    call: "x <- (new Part$2).step$1($3, x)",
    if_then: "if $1 then {\n  $2\n} else 0 fi",
    if_else: "if $1 then {\n  $2\n} else {\n  $3\n} fi",
    else_if: "if $1 then {\n  $2\n} else $3 fi",
    for_loop: "let $1 : Int <- $2 in while $1 < $3 loop {\n  $4\n  $1 <- $1 + 1; } pool",
    while_loop: "while $1 loop {\n  $2\n} pool",
    operators: [
        "$1 + $2",
        "$1 - $2",
        "$1 * $2",
        "$1 / $2",
        "mod($1, $2)",
        "",
        "$1 < $2",
        "$1 = $2",
        "not $1 = $2",
        "if $1 then $2 else false fi",
        "if $1 then true else $2 fi",
    ],
    data: None,
};

pub(crate) const ADA: Syntax = Syntax {
    extension: "adb",
    program: "\
with Ada.Integer_Text_IO; use Ada.Integer_Text_IO;
procedure generated is
   type Vector is array (Natural range <>) of Integer;
   table : Vector (0 .. 255) := (others => 0);
   grid : array (0 .. 15, 0 .. 15) of Integer := (others => (others => 0));
   $1
   x : Integer;
   data : Vector (0 .. 15) := (others => 0);
begin
   Get (x);
   step$2 (data, 16, x);
   Put (x, 0);
end generated;
",
    class: "$2",
    function: "\
procedure step$1 (data : in out Vector; n : Integer; x : in out Integer) is
   y, z, k, sum : Integer := 0; d : Long_Float := 0.0;
begin
   $2
end step$1;",
    terminator: ";",
    assign: "$1 := $2",
    call: "step$1 (data, $3, x)",
    if_then: "if $1 then\n   $2\nend if",
    if_else: "if $1 then\n   $2\nelse\n   $3\nend if",
    else_if: "if $1 then\n   $2\nels$3",
    for_loop: "for $1 in $2 .. $3 - 1 loop\n   $4\nend loop",
    while_loop: "while $1 loop\n   $2\nend loop",
    operators: [
        "$1 + $2",
        "$1 - $2",
        "$1 * $2",
        "$1 / $2",
        "$1 mod $2",
        "$1 / $2",
        "$1 < $2",
        "$1 = $2",
        "$1 /= $2",
        "$1 and then $2",
        "$1 or else $2",
    ],
    data: Some(DataSyntax {
        load: ["$1 ($2)", "$1 ($2, $3)"],
        store: ["$1 ($2) := $3", "$1 ($2, $3) := $4"],
        to_real: "Long_Float ($1)",
    }),
};

pub(crate) const SCHEME: Syntax = Syntax {
    extension: "ss",
    program: "\
(define table (make-vector 256 0))
(define grid (vector-map (lambda (row) (make-vector 16 0)) (make-vector 16 0)))
$1
(display (step$2 (make-vector 16 0) 16 (read)))
(newline)
",
    class: "$2",
    function: "\
(define (step$1 data n x)
  (let ([y 0] [z 0] [k 0] [sum 0] [d 0.0])
    $2
    x))
",
    terminator: "",
    assign: "(set! $1 $2)",
    call: "(set! x (step$1 data $3 x))",
    if_then: "(when $1\n  $2)",
    if_else: "(cond\n  [$1\n   $2]\n  [else\n   $3])",
    else_if: "(if $1\n  (begin\n    $2)\n  $3)",
    for_loop: "(do ([$1 $2 (+ $1 1)])\n    ((>= $1 $3))\n  $4)",
    while_loop: "(let again ()\n  (when $1\n    $2\n    (again)))",
    operators: [
        "(+ $1 $2)",
        "(- $1 $2)",
        "(* $1 $2)",
        "(quotient $1 $2)",
        "(remainder $1 $2)",
        "(/ $1 $2)",
        "(< $1 $2)",
        "(= $1 $2)",
        "(not (= $1 $2))",
        "(and $1 $2)",
        "(or $1 $2)",
    ],
    data: Some(DataSyntax {
        load: ["(vector-ref $1 $2)", "(vector-ref (vector-ref $1 $2) $3)"],
        store: ["(vector-set! $1 $2 $3)", "(vector-set! (vector-ref $1 $2) $3 $4)"],
        to_real: "(inexact $1)",
    }),
};
