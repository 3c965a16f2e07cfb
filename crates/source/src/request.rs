//! What the driver can ask of any front end.

/// How much of a program the source must be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    Program,
    /// As a handout prints it: functions with no main program, or bare statements, will do too.
    Fragment,
}

/// The views of a program before the IR.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Tokens,
    Cst,
    Ast,
    Symbols,
    Typed,
}

impl Stage {
    pub const ALL: &[Stage] =
        &[Stage::Tokens, Stage::Cst, Stage::Ast, Stage::Symbols, Stage::Typed];

    pub fn name(self) -> &'static str {
        ["tokens", "cst", "ast", "symbols", "typed"][self as usize]
    }
}
