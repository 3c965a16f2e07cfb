//! Says where lectern was when it panicked. The pass and the function are added to the panic's
//! message as it unwinds, so they cross from worker threads with it and cost nothing before.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use crate::{Decls, FuncId, Module};

/// The message of a caught panic: its cause, then a line for each pass and function.
pub fn message(payload: &(dyn Any + Send)) -> &str {
    let text = payload.downcast_ref::<String>().map(String::as_str);
    text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("unknown cause")
}

#[inline]
pub fn in_pass<T>(pass: &str, work: impl FnOnce() -> T) -> T {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| blame(payload, "pass", pass))
}

#[inline]
pub fn in_function<T>(decls: &Decls, id: FuncId, work: impl FnOnce() -> T) -> T {
    catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|payload| blame(payload, "function", &decls.functions[id].name))
}

/// For a front end, whose function is the one that it was building, if it had come so far.
pub fn in_module<T>(module: &mut Module, work: impl FnOnce(&mut Module) -> T) -> T {
    catch_unwind(AssertUnwindSafe(|| work(module))).unwrap_or_else(|payload| {
        match module.under_way {
            Some(id) => blame(payload, "function", &module.decls.functions[id].name),
            None => resume_unwind(payload),
        }
    })
}

#[cold]
fn blame(payload: Box<dyn Any + Send>, kind: &str, name: &str) -> ! {
    let (message, line) = (message(&*payload), format!("\n  in {kind} `{name}`"));
    let is_known = message.contains(&line);
    resume_unwind(if is_known { payload } else { Box::new(format!("{message}{line}")) })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Builder, Timings, Type, parallel};

    fn message_of(work: impl FnOnce()) -> String {
        message(&*catch_unwind(AssertUnwindSafe(work)).unwrap_err()).to_owned()
    }

    #[test]
    fn a_worker_threads_panic_names_its_pass_and_function() {
        let (mut module, timings) = (Module::default(), Timings::new(false));
        for index in 0..100 {
            let id = module.declare_function(&format!("f{index}"), &[Type::I32; 100], Type::Void);
            let mut builder = Builder::new(&mut module);
            builder.begin_function(id);
            builder.end_function();
        }
        let found = message_of(|| {
            parallel::map_functions(&mut module, |(): &mut (), body, decls| {
                timings.time("color", || assert!(decls.functions[body.id].name != "f77", "lost"));
            });
        });
        assert_eq!(found, "lost\n  in pass `color`\n  in function `f77`");
    }

    #[test]
    fn a_front_ends_panic_names_the_function_under_way() {
        let found = message_of(|| {
            in_module(&mut Module::default(), |module| {
                let [outer, inner] =
                    ["outer", "inner"].map(|name| module.declare_function(name, &[], Type::Void));
                let mut builder = Builder::new(module);
                builder.begin_function(outer);
                builder.begin_function(inner);
                builder.end_function();
                panic!("lost")
            })
        });
        assert_eq!(found, "lost\n  in function `outer`");
    }
}
