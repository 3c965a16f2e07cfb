//! Work on many functions at once, when there is enough of it to pay for threads.

use std::ops::Deref;
use std::sync::LazyLock;

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::{Decls, Function, Module, fault};

/// Starting threads costs about as much as compiling a few hundred values.
const VALUES_WORTH_THREADS: usize = 6_000;
/// Each thread reserves address space, which judges often limit.
const MOST_THREADS: usize = 8;

/// None if there is one processor, or the system grants no threads.
static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
    let threads = std::thread::available_parallelism().ok()?.get().min(MOST_THREADS);
    (threads > 1).then(|| ThreadPoolBuilder::new().num_threads(threads).build().ok())?
});

/// Applies `work` to every body, and gives the results in order of declaration. A scratch `S` is
/// reused from one function to the next; no result may depend on what is left in it.
pub fn map_functions<S: Default, R: Send>(
    module: &mut Module,
    work: impl Fn(&mut S, &mut Function, &Decls) -> R + Sync,
) -> Vec<R> {
    let decls = &module.decls;
    let bodies: Vec<&mut Function> = module.bodies.values_mut().flatten().collect();
    map_bodies(bodies, |scratch, body| {
        fault::in_function(decls, body.id, || work(scratch, body, decls))
    })
}

/// The same for some bodies, which need not be in their module.
pub fn map_bodies<B: Deref<Target = Function> + Send, S: Default, R: Send>(
    bodies: Vec<B>,
    work: impl Fn(&mut S, B) -> R + Sync,
) -> Vec<R> {
    if bodies.iter().map(|body| body.values.len()).sum::<usize>() >= VALUES_WORTH_THREADS
        && let Some(pool) = &*POOL
    {
        return pool.install(|| bodies.into_par_iter().map_init(S::default, &work).collect());
    }
    let mut scratch = S::default();
    bodies.into_iter().map(|body| work(&mut scratch, body)).collect()
}
