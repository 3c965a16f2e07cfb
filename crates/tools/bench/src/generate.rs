//! Programs for timing builds, in what C-- and C have in common.
//!
//! Everything depends on a number that is read, and reaches a sum that is printed, so nothing can
//! be folded away. `x` and `y` stay in `0..65536` and `d` stays small, so nothing overflows.

use fastrand::Rng;

pub(crate) const INPUT: &str = "12345\n";

pub(crate) const SIZES: &[Size] = &[
    Size { name: "small", lines: 100, is_one_function: false },
    Size { name: "large", lines: 12_000, is_one_function: false },
    Size { name: "one-function", lines: 12_000, is_one_function: true },
    Size { name: "huge", lines: 120_000, is_one_function: false },
];

pub(crate) struct Size {
    pub name: &'static str,
    pub lines: usize,
    pub is_one_function: bool,
}

/// A program in C--, and its twin in C.
pub(crate) fn cmm(size: &Size) -> [String; 2] {
    [program(size, "int main(string argv[])", "cin >> seed;", "cout << total << endl;"), c(size)]
}

fn c(size: &Size) -> String {
    let (read, print) = (r#"if (scanf("%d", &seed) != 1) return 1;"#, r#"printf("%ld\n", total);"#);
    "#include <stdio.h>\n".to_owned() + &program(size, "int main(void)", read, print)
}

/// `E` stands for an expression, `C` for a condition, `K` for a constant and `N` for a trip count.
const STATEMENTS: &[&str] = &[
    "x = (E + E) % 65521;",
    "y = (E ^ E) & 65535;",
    "table[E & 255] = E & 65535;\nsum += grid[x & 15][y & 15] * K;",
    "if (C) {\n    x = (E + K) & 65535;\n} else if (C || C) {\n    y = E % 8191;\n} else {\n    sum += E;\n}",
    "for (int i = 0; i < N; i++) {\n    data[i] = (data[i] * K + table[(i + x) & 255]) % 65521;\n    sum += data[i] ^ y;\n}",
    "for (int i = 0; i < n; i++) {\n    if (data[i] > x && C) x = data[i];\n    else y = (y + i * K) & 65535;\n}",
    "for (int i = 0; i < N; i++)\n    for (int j = 0; j < N; j++)\n        grid[i][j] = (grid[j][i] + data[j] * K + E) & 65535;",
    "for (int i = 1; i < N; i++) {\n    weights[i] = weights[i - 1] * 0.25 + weights[i] * 0.5 + (double)data[i] / K;\n    d = d * 0.5 + weights[i];\n}",
    "d = d * 0.375 + (double)E / (y + K);\nif (d > K) d = d / K;\nx = (x + (int)d) & 65535;",
    "while (y > K && C) {\n    sum += y % 10;\n    y = y / N;\n}",
    "for (int i = 1; i < n; i++) {\n    int key = data[i], j = i;\n    while (j > 0 && data[j - 1] > key + K) {\n        data[j] = data[j - 1];\n        j--;\n    }\n    data[j] = key;\n}",
    "sum = (sum * K + E) % 1000000007;\ny = (int)(sum & 65535);",
];

const EXPRESSIONS: &[&str] = &[
    "(x * K + y)",
    "(y * K + n)",
    "(x / K + y % K)",
    "((x << 3) ^ (y >> 2))",
    "table[(x + K) & 255]",
    "data[y & 15]",
    "(x | K)",
    "(grid[y & 15][n & 15] + K)",
];

const CONDITIONS: &[&str] = &["x > y", "(x & K) != 0", "y % N != 1", "E < E", "x + K < y * N"];

fn program(size: &Size, main: &str, read: &str, print: &str) -> String {
    let mut rng = Rng::with_seed(1);
    let mut lines = vec!["int table[256];\nint grid[16][16];\ndouble weights[16];".to_owned()];
    let mut functions = 0;
    while lines.len() + functions < size.lines - 12 {
        let room = size.lines - 12 - lines.len() - functions;
        let length = if size.is_one_function { room } else { room.min(rng.usize(12..60)) };
        let end = lines.len() + length;
        lines.push(format!("int step{functions}(int data[], int n, int x) {{"));
        lines.push(expand("    int y = (x * K) & 65535;", &mut rng));
        lines.extend(["    long sum = n;", "    double d = x;"].map(String::from));
        while lines.len() < end {
            // Every fourth function calls nothing, and only those are called, so runs stay short.
            if functions % 4 != 0 && rng.u8(..8) == 0 {
                let callee = rng.usize(..=functions / 4) * 4;
                lines.push(format!("    x = step{callee}(data, {}, y);", rng.u8(4..16)));
            } else {
                let statement = expand(STATEMENTS[rng.usize(..STATEMENTS.len())], &mut rng);
                lines.extend(statement.lines().map(|line| format!("    {line}")));
            }
        }
        lines.extend(["    return (int)((sum + x + y + (long)d) & 65535);", "}"].map(String::from));
        functions += 1;
    }
    lines.push(format!(
        "{main} {{\n    int seed = 0, data[16];\n    long total = 0;\n    {read}\n    \
         for (int i = 0; i < 16; i++) data[i] = (seed * (i + 3)) & 65535;\n    \
         for (int round = 0; round < seed % 7 + 2; round++) {{"
    ));
    let call = |function| {
        format!("        total += step{function}(data, 8 + round, (int)((total + seed) & 65535));")
    };
    lines.extend((0..functions).map(call));
    lines.push(format!("    }}\n    {print}\n    return 0;\n}}\n"));
    lines.join("\n")
}

fn expand(template: &str, rng: &mut Rng) -> String {
    let piece = |letter| match letter {
        'E' => expand(EXPRESSIONS[rng.usize(..EXPRESSIONS.len())], rng),
        'C' => expand(CONDITIONS[rng.usize(..CONDITIONS.len())], rng),
        'K' => rng.u32(3..1000).to_string(),
        'N' => rng.u32(3..=16).to_string(),
        other => other.to_string(),
    };
    template.chars().map(piece).collect()
}
