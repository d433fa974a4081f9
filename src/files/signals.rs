//! Makes Ctrl+C and SIGTERM wait while files are half written.
//!
//! The program still ends by the signal itself, so a shell's loop around it stops too.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

/// What the signal handlers and the delays share.
struct Signals {
    /// How many [`Delay`]s exist.
    delays: Mutex<usize>,
    /// Whether a signal ends the program at once.
    is_immediate: Arc<AtomicBool>,
    /// The signal that has arrived, or 0.
    arrived: Arc<AtomicUsize>,
}

static SIGNALS: LazyLock<Signals> = LazyLock::new(|| {
    let is_immediate = Arc::new(AtomicBool::new(true));
    let arrived = Arc::new(AtomicUsize::new(0));
    for signal in [SIGINT, SIGTERM] {
        flag::register_usize(signal, arrived.clone(), signal as usize).expect("this signal can be handled");
        flag::register_conditional_default(signal, is_immediate.clone()).expect("this signal can be handled");
    }
    Signals { delays: Mutex::new(0), is_immediate, arrived }
});

/// While one of these exists, a signal waits.
pub(super) struct Delay(());

impl Default for Delay {
    fn default() -> Self {
        let mut delays = SIGNALS.delays.lock().expect("nothing panics under this lock");
        *delays += 1;
        SIGNALS.is_immediate.store(false, Ordering::SeqCst);
        Self(())
    }
}

impl Drop for Delay {
    fn drop(&mut self) {
        let mut delays = SIGNALS.delays.lock().expect("nothing panics under this lock");
        *delays -= 1;
        if *delays > 0 {
            return;
        }
        SIGNALS.is_immediate.store(true, Ordering::SeqCst);
        let signal = SIGNALS.arrived.load(Ordering::SeqCst);
        if signal != 0 {
            low_level::emulate_default_handler(signal as i32).ok();
        }
    }
}
