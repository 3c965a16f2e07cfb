//! The library's methods that instructions need without naming them.

/// The class whose static methods they are.
pub(crate) const RUNTIME: &str = "lectern/Runtime";
/// Has stand-ins for some of them, which end the program instead of throwing.
pub(crate) const FATAL: &str = "lectern/Fatal";

macro_rules! hooks {
    ($($hook:ident $name:literal)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Hook { $($hook),* }

        impl Hook {
            pub(crate) const COUNT: usize = [$($name),*].len();

            pub(crate) fn name(self) -> &'static str {
                match self { $(Hook::$hook => $name),* }
            }
        }
    };
}

hooks! {
    Null "failNull"  Index "failIndex"  Divisor "failDivisor"  Size "failSize"  Cast "failCast"
    Store "failStore"  Interface "failInterface"  Copy "failCopy"  Overflow "failOverflow"
    Stack "failStack"  Heap "failHeap"
    Initializer "failInitializer"  Uninitialized "failUninitialized"
    Uncaught "reportUncaught"  Literal "nextLiteral"  Arguments "arguments"  Class "classNamed"
    FloatRemainder "floatRemainder"  DoubleRemainder "doubleRemainder"
}
