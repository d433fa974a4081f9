//! Waits for threads, and passes their panics on unchanged.

use std::thread::{self, JoinHandle};

/// Returns a thread's result, or goes on with its panic.
pub fn passed_on<T>(outcome: thread::Result<T>) -> T {
    outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// Waits for `thread`, and returns its result.
pub fn join<T>(thread: JoinHandle<T>) -> T {
    passed_on(thread.join())
}

/// Does `elsewhere` on another thread while this one does `here`, which may hold a GL context.
pub fn beside<A, B: Send>(here: impl FnOnce() -> A, elsewhere: impl FnOnce() -> B + Send) -> (A, B) {
    thread::scope(|scope| {
        let other = scope.spawn(elsewhere);
        (here(), passed_on(other.join()))
    })
}
