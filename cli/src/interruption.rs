//! Ctrl-C, `kill` and a closed terminal.

use std::sync::{Arc, Once};

/// The exit code that shells give an interrupted command.
pub(crate) const INTERRUPTED: i32 = 130;

/// Has `react` run on a thread of its own at each interruption. Only the first call counts.
pub(crate) fn on_interruption(react: impl Fn() + Send + Sync + 'static) {
    static FIRST: Once = Once::new();
    FIRST.call_once(|| {
        let react = Arc::new(react);
        let on_any = react.clone();
        // This declines if the caller ignores one of the signals, as `nohup` and a shell's `&` do.
        if ctrlc::try_set_handler(move || on_any()).is_err() {
            #[cfg(unix)]
            if let Ok(mut kills) =
                signal_hook::iterator::Signals::new([signal_hook::consts::SIGTERM])
            {
                std::thread::spawn(move || kills.forever().for_each(|_| react()));
            }
        }
    });
}
