//! Ctrl-C, `kill` and a closed terminal.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, Once, PoisonError};
use std::time::Duration;
use std::{process, thread};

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
                thread::spawn(move || kills.forever().for_each(|_| react()));
            }
        }
    });
}

/// How long undoing may take, since it can wait for a server.
const GRACE: Duration = Duration::from_secs(30);

type Undoings = BTreeMap<u64, Box<dyn Fn() + Send>>;

fn undoings() -> MutexGuard<'static, Undoings> {
    static UNDOINGS: Mutex<Undoings> = Mutex::new(BTreeMap::new());
    UNDOINGS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// While this lives, an interruption undoes some unfinished work and ends the process.
pub(crate) struct Unfinished(u64);

impl Unfinished {
    /// `start` returns the work and what undoes it. No interruption comes between the two.
    pub(crate) fn start<T, U: Fn() + Send + 'static, E>(
        start: impl FnOnce() -> Result<(T, U), E>,
    ) -> Result<(Self, T), E> {
        on_interruption(|| {
            _ = thread::Builder::new().spawn(|| {
                thread::sleep(GRACE);
                process::exit(INTERRUPTED);
            });
            // Held to the end, so that work which fails for being undone gets no further.
            let undoings = undoings();
            undoings.values().for_each(|undo| undo());
            process::exit(INTERRUPTED);
        });
        let mut undoings = undoings();
        let (work, undo) = start()?;
        let number = undoings.last_key_value().map_or(0, |(last, _)| last + 1);
        undoings.insert(number, Box::new(undo));
        Ok((Self(number), work))
    }

    /// Runs `finish`, after which there is nothing to undo. An interruption waits for it.
    pub(crate) fn finish<T>(self, finish: impl FnOnce() -> T) -> T {
        let mut undoings = undoings();
        undoings.insert(self.0, Box::new(|| ()));
        let result = finish();
        drop(undoings);
        result
    }
}

impl Drop for Unfinished {
    fn drop(&mut self) {
        undoings().remove(&self.0);
    }
}
