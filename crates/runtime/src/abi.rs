//! The tables that the back end writes and the image reads. Executables lie below 2 GiB, so an
//! address is a `u32`.

/// Defines tables of 32-bit words.
macro_rules! tables {
    ($($(#[$doc:meta])* $name:ident { $($(#[$field_doc:meta])* $field:ident,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        #[repr(C)]
        pub struct $name { $($(#[$field_doc])* pub $field: u32),* }

        impl $name {
            pub fn words(self) -> impl Iterator<Item = u32> {
                [$(self.$field),*].into_iter()
            }
        }
    )*};
}

tables! {
    /// What the executable's entry point hands to `lectern_start`.
    Program {
        entry,
        /// A hash table of [`Site`]s with linear probing, and its size less one.
        sites,
        site_mask,
        /// The [`Call`]s in order of address, and their number.
        calls,
        call_count,
        /// The [`Class`]es, such that an object's is at this address plus its header.
        classes,
        /// Where the constants start; the globals follow them.
        constants,
        /// The zeroed globals, and their [`Layout`].
        globals,
        globals_size,
        globals_layout,
        /// How far below the stack's limit the functions that do not test it can reach.
        stack_slack,
        /// 1 if the code needs x86-64-v3.
        needs_v3,
        /// 1 to collect and verify the heap at nearly every allocation.
        stress,
    }

    /// A call from which the stack may be walked.
    Site {
        /// 0 in an empty entry.
        return_address,
        /// From the stack pointer at the call up to the frame's own return address.
        frame_size,
        /// Where an exception goes, or 0.
        handler,
        /// A bit for each [`exception_kind`] that the handler does not just raise again.
        catches,
        /// The [`Layout`] of the frame's live pointers.
        layout,
        /// At an inline allocation, a bit for each register with an `any`; and 16 bits higher, for
        /// each with an interior address.
        registers,
    }

    /// A call that a backtrace may pass.
    Call {
        return_address,
        /// 0 in the library.
        line,
        /// The [`Routine`] in whose text it stands.
        routine,
    }

    /// A function, or a copy of one that is inlined.
    Routine {
        /// The addresses of two texts, each after its length; 0 in the library.
        name,
        file,
        /// 1 for the program's entry.
        is_entry,
        frame_size,
        /// The routine that it is inlined into, or 0, and the line of the call there.
        caller,
        call_line,
    }

    Class {
        /// A record's whole size, perhaps plus [`HOLDS_TEXT`], or 0 for a vector.
        size,
        /// The [`Layout`] of the fields, or of one element.
        layout,
    }

    /// Where some memory holds pointers. Its [`Run`]s follow it.
    Layout {
        size,
        runs,
    }

    /// Consecutive things of one kind.
    Run {
        offset,
        count,
        /// [`ANY`], [`INTERIOR`], or the address of each thing's [`Layout`].
        kind,
    }
}

pub const ANY: u32 = 0;
pub const INTERIOR: u32 = 1;

/// Marks a record whose first field refers to a vector with no pointers in it, as a string's does.
pub const HOLDS_TEXT: u32 = 1;

/// The stack lies below this, and the stack arrays between it and the heap.
pub const STACK_TOP: u64 = 32 << 30;
pub const HEAP_START: u64 = 64 << 30;

/// The nursery's addresses have this bit set, and those of no other memory do.
pub const YOUNG_BIT: u32 = 40;

/// The number of an exception's kind, of which [`Site::catches`] tells the first 31 apart.
pub fn exception_kind(exception: u64) -> u64 {
    exception >> 35
}

/// How many addresses a debugger can have the collector keep up to date.
pub const MOST_WATCHED: usize = 32;

/// `lectern_output` starts with the number of bytes that wait, and they lie this far on.
pub const OUTPUT_BYTES: usize = 8;

/// Where the search for a return address starts, before masking.
pub fn site_hash(return_address: u32) -> u32 {
    (u64::from(return_address).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as u32
}
