//! The ids by which the nodes of a tree name each other.

/// Declares dense 32-bit handles into the tables of `cranelift_entity`.
#[macro_export]
macro_rules! handles {
    ($($(#[$doc:meta])* $visibility:vis $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $visibility struct $name(u32);
        cranelift_entity::entity_impl!($name, stringify!($name));
    )*};
}
