//! A running reader, which cannot outlast its time or fill our memory.

use std::io::{self, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

/// How often a wait looks at the clock and for an interruption.
const TICK: Duration = Duration::from_millis(50);
/// How much of the end of standard error is kept.
const KEPT_ERRORS: usize = 4096;

pub(super) struct Process {
    child: Child,
    input: Sender<Vec<u8>>,
    output: Receiver<Vec<u8>>,
    /// Gives the end of standard error, once that is closed.
    errors: Receiver<Vec<u8>>,
    has_exited: bool,
}

pub(super) struct Bounds<'a> {
    pub(super) time: Duration,
    pub(super) output: usize,
    pub(super) interrupted: &'a AtomicBool,
}

/// Why there is no more output to wait for.
pub(super) enum End {
    Answered,
    Exited(ExitStatus),
    TimedOut,
    Flooded,
}

impl Process {
    pub(super) fn start(mut command: Command, input: Stdio) -> io::Result<Self> {
        // In a group of its own, the reader can be stopped with all that it has started.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        let child = command.stdin(input).spawn().map_err(|cause| {
            let program = command.get_program().display();
            io::Error::new(cause.kind(), format!("cannot start {program}: {cause}"))
        })?;
        let ((blocks, output), (tail, errors)) = (mpsc::sync_channel(4), mpsc::channel());
        let (input, lines) = mpsc::channel();
        let mut process = Self {
            child,
            input,
            output,
            errors,
            has_exited: false,
        };
        let (stdout, stderr) = (process.child.stdout.take(), process.child.stderr.take());
        thread::Builder::new()
            .spawn(move || blocks_of(stdout).try_for_each(|block| blocks.send(block)))?;
        thread::Builder::new().spawn(move || {
            tail.send(blocks_of(stderr).fold(Vec::new(), |mut tail, block| {
                tail.extend(block);
                tail.split_off(tail.len().saturating_sub(KEPT_ERRORS))
            }))
        })?;
        // Writing would block for good on a reader that answers without reading.
        if let Some(mut stdin) = process.child.stdin.take() {
            thread::Builder::new()
                .spawn(move || lines.iter().try_for_each(|line| stdin.write_all(&line)))?;
        }
        Ok(process)
    }

    /// If the reader has gone, waiting for its answer will tell.
    pub(super) fn send(&self, line: &[u8]) {
        let _ = self.input.send([line, b"\n"].concat());
    }

    /// Gathers output until `is_answer` holds of it, or the reader exits or oversteps `bounds`.
    pub(super) fn wait(
        &mut self,
        bounds: &Bounds<'_>,
        is_answer: impl Fn(&[u8]) -> bool,
    ) -> io::Result<(Vec<u8>, End)> {
        let (start, mut output) = (Instant::now(), Vec::new());
        let end = loop {
            if bounds.interrupted.load(Ordering::Relaxed) {
                return Err(io::ErrorKind::Interrupted.into());
            }
            match self.output.recv_timeout(TICK) {
                Ok(block) => {
                    output.extend(block);
                    if output.len() > bounds.output {
                        break End::Flooded;
                    } else if is_answer(&output) {
                        break End::Answered;
                    }
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => match self.child.try_wait()? {
                    Some(status) => {
                        self.has_exited = true;
                        break End::Exited(status);
                    }
                    None => thread::sleep(Duration::from_millis(1)),
                },
            }
            if start.elapsed() > bounds.time {
                break End::TimedOut;
            }
        };
        Ok((output, end))
    }

    /// The last lines that a reader that has exited wrote to standard error.
    pub(super) fn last_words(&self) -> String {
        let tail = self.errors.recv_timeout(10 * TICK).unwrap_or_default();
        let text = String::from_utf8_lossy(&tail);
        let lines = Vec::from_iter(text.lines().map(str::trim).filter(|line| !line.is_empty()));
        lines[lines.len().saturating_sub(3)..].join(" | ")
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Once it has been waited for, its id may be someone else's.
        if !self.has_exited {
            #[cfg(unix)]
            {
                use rustix::process::{Pid, Signal, kill_process_group};
                let _ = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
            }
            let _ = self.child.kill().and_then(|()| self.child.wait());
        }
    }
}

fn blocks_of(mut pipe: Option<impl Read>) -> impl Iterator<Item = Vec<u8>> {
    let mut buffer = vec![0; 64 << 10];
    std::iter::from_fn(move || {
        loop {
            match pipe.as_mut()?.read(&mut buffer) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Ok(0) | Err(_) => return None,
                Ok(length) => return Some(buffer[..length].to_vec()),
            }
        }
    })
}
