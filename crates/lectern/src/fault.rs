//! What a user sees when lectern itself is at fault.

use std::env;
use std::panic::{self, UnwindSafe};
use std::sync::OnceLock;

const STATUS: u8 = 101;

/// Where the first panic began. Other threads may add theirs before it has unwound.
static ORIGIN: OnceLock<String> = OnceLock::new();

/// The status that `work` gives, or after a panic 101, with a message that says what to report.
pub(crate) fn guard(work: impl FnOnce() -> u8 + UnwindSafe) -> u8 {
    let print_backtrace = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        ORIGIN.get_or_init(|| panic.location().map(ToString::to_string).unwrap_or_default());
        if env::var_os("RUST_BACKTRACE").is_some_and(|wanted| wanted != "0") {
            print_backtrace(panic);
        }
    }));
    panic::catch_unwind(work).unwrap_or_else(|payload| {
        let cause = lectern_driver::fault_message(&*payload);
        // The stacks of deep recursion do not come from the allocator.
        if cause.contains("failed to allocate stack") {
            crate::memory::exhausted();
        }
        let words: Vec<_> = env::args_os().map(|word| word.display().to_string()).collect();
        crate::print_error(&format!(
            "internal fault: {cause}\n\
             This is a bug in lectern, not in your program. Please report it with your source \
             files and these lines:\n  version: {} on {} {}\n  command: {}\n  place:   {}",
            env!("CARGO_PKG_VERSION"),
            env::consts::ARCH,
            env::consts::OS,
            words.join(" "),
            ORIGIN.get().map_or("", String::as_str),
        ));
        STATUS
    })
}
