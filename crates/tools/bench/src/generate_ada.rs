//! Programs for timing builds of Ada, each with its twin in C. Ada has no operators on bits, so
//! these are not the programs of C--, but they are made the same way. Nothing is ever negative.

use fastrand::Rng;

use crate::generate::Size;

/// A piece in Ada and in C. `@E` stands for an expression, `@C` for a condition, `@K` for a
/// constant and `@N` for a trip count, and both forms have them in the same order.
type Twins = [&'static str; 2];

const STATEMENTS: &[Twins] = &[
    ["X := (@E + @E) mod 65521;", "x = (@E + @E) % 65521;"],
    [
        "Table (@E mod 256) := @E mod 65536;\nSum := Sum + Long_Integer (Grid (X mod 16, Y mod 16) * @K);",
        "table[@E % 256] = @E % 65536;\nsum += grid[x % 16][y % 16] * @K;",
    ],
    [
        "if @C then\n   X := (@E + @K) mod 65536;\nelsif @C or else @C then\n   Y := @E mod 8191;\nelse\n   Sum := Sum + Long_Integer (@E);\nend if;",
        "if (@C) {\n   x = (@E + @K) % 65536;\n} else if (@C || @C) {\n   y = @E % 8191;\n} else {\n   sum += @E;\n}",
    ],
    [
        "for I in 0 .. @N - 1 loop\n   Data (I) := (Data (I) * @K + Table ((I + X) mod 256)) mod 65521;\n   Sum := Sum + Long_Integer (Data (I));\nend loop;",
        "for (int i = 0; i < @N; i++) {\n   data[i] = (data[i] * @K + table[(i + x) % 256]) % 65521;\n   sum += data[i];\n}",
    ],
    [
        "for I in 0 .. N - 1 loop\n   if Data (I) > X and then @C then X := Data (I);\n   else Y := (Y + I * @K) mod 65536; end if;\nend loop;",
        "for (int i = 0; i < n; i++) {\n   if (data[i] > x && @C) x = data[i];\n   else y = (y + i * @K) % 65536;\n}",
    ],
    [
        "for I in 0 .. @N - 1 loop for J in 0 .. @N - 1 loop\n   Grid (I, J) := (Grid (J, I) + Data (J) * @K + @E) mod 65536;\nend loop; end loop;",
        "for (int i = 0; i < @N; i++) for (int j = 0; j < @N; j++) {\n   grid[i][j] = (grid[j][i] + data[j] * @K + @E) % 65536;\n}",
    ],
    [
        "D := D * 0.375 + Long_Float (@E) / Long_Float (Y + @K);\nif D > @K.0 then X := (X + 1) mod 65536; end if;",
        "d = d * 0.375 + (double)@E / (y + @K);\nif (d > @K.0) x = (x + 1) % 65536;",
    ],
    [
        "while Y > @K and then @C loop\n   Sum := Sum + Long_Integer (Y mod 10);\n   Y := Y / @N;\nend loop;",
        "while (y > @K && @C) {\n   sum += y % 10;\n   y = y / @N;\n}",
    ],
    [
        "Sum := (Sum * @K + Long_Integer (@E)) mod 1_000_000_007;\nY := Integer (Sum mod 65536);",
        "sum = (sum * @K + @E) % 1000000007;\ny = (int)(sum % 65536);",
    ],
];

const EXPRESSIONS: &[Twins] = &[
    ["(X * @K + Y)", "(x * @K + y)"],
    ["(Y * @K + N)", "(y * @K + n)"],
    ["(X / @K + Y mod @K)", "(x / @K + y % @K)"],
    ["Table ((X + @K) mod 256)", "table[(x + @K) % 256]"],
    ["Data (Y mod 16)", "data[y % 16]"],
    ["(Grid (Y mod 16, N mod 16) + @K)", "(grid[y % 16][n % 16] + @K)"],
];

const CONDITIONS: &[Twins] =
    &[["X > Y", "x > y"], ["Y mod @N /= 1", "y % @N != 1"], ["@E < @E", "@E < @E"]];

const START: Twins = [
    "with Ada.Integer_Text_IO; use Ada.Integer_Text_IO;\nprocedure Generated is\n\
     type Vector is array (Natural range <>) of Integer;\nTable : Vector (0 .. 255) := (others => 0);\n\
     Grid : array (0 .. 15, 0 .. 15) of Integer := (others => (others => 0));",
    "#include <stdio.h>\nint table[256];\nint grid[16][16];",
];
const HEADING: Twins = [
    "procedure Step# (Data : in out Vector; N : Integer; X : in out Integer) is\n\
     Y : Integer := X * @K mod 65536;\nSum : Long_Integer := 1; D : Long_Float := 1.0;\nbegin",
    "int step#(int data[], int n, int x) {\nint y = x * @K % 65536;\nlong sum = 1;\ndouble d = 1;",
];
const CALL: Twins = ["Step# (Data, @N, X);", "x = step#(data, @N, x);"];
const ENDING: Twins = [
    "X := (Integer (Sum mod 65536) + X + Y) mod 65536;\nend;",
    "return (sum % 65536 + x + y) % 65536;\n}",
];
const MAIN: Twins = [
    "X : Integer; Data : Vector (0 .. 15);\nbegin\nGet (X);\n\
     for I in Data'Range loop Data (I) := X * (I + 3) mod 65536; end loop;\n\
     for Round in 0 .. X mod 7 loop",
    "int main(void) {\nint x, data[16];\nif (scanf(\"%d\", &x) != 1) return 1;\n\
     for (int i = 0; i < 16; i++) data[i] = x * (i + 3) % 65536;\n\
     for (int round = x % 7; round >= 0; round--) {",
];
const FINISH: Twins = ["end loop;\nPut (X, 0);\nend Generated;\n", "}\nprintf(\"%d\\n\", x);\n}\n"];

pub(crate) fn twins(size: &Size) -> [String; 2] {
    [0, 1].map(|language| Writer { language, rng: Rng::with_seed(1) }.program(size))
}

struct Writer {
    /// An index into [`Twins`].
    language: usize,
    rng: Rng,
}

impl Writer {
    fn program(mut self, size: &Size) -> String {
        let (mut pieces, mut lines, mut functions) = (vec![self.expand(&START)], 14, 0);
        while lines < size.lines {
            let length = if size.is_one_function { size.lines } else { self.rng.usize(12..60) };
            let end = size.lines.min(lines + length);
            pieces.push(self.numbered(&HEADING, functions));
            lines += 7;
            while lines < end {
                // Every fourth function calls nothing, and only those are called, so runs stay short.
                let statement = match functions % 4 != 0 && self.rng.u8(..8) == 0 {
                    true => &CALL,
                    false => self.pick(STATEMENTS),
                };
                let callee = self.rng.usize(..=functions / 4) * 4;
                pieces.push(self.numbered(statement, callee));
                lines += statement[0].lines().count();
            }
            pieces.push(self.expand(&ENDING));
            functions += 1;
        }
        pieces.push(self.expand(&MAIN));
        pieces.extend((0..functions).map(|function| self.numbered(&CALL, function)));
        pieces.push(self.expand(&FINISH));
        pieces.join("\n")
    }

    fn pick(&mut self, choices: &'static [Twins]) -> &'static Twins {
        &choices[self.rng.usize(..choices.len())]
    }

    fn numbered(&mut self, twins: &Twins, number: usize) -> String {
        self.expand(twins).replace('#', &number.to_string())
    }

    fn expand(&mut self, twins: &Twins) -> String {
        let mut parts = twins[self.language].split('@');
        let mut text = parts.next().unwrap_or_default().to_owned();
        for (letter, rest) in parts.map(|part| part.split_at(1)) {
            text += &match letter {
                "K" => self.rng.u32(3..1000).to_string(),
                "N" => self.rng.u32(3..=16).to_string(),
                _ => {
                    let inner = self.pick(if letter == "E" { EXPRESSIONS } else { CONDITIONS });
                    self.expand(inner)
                }
            };
            text += rest;
        }
        text
    }
}
