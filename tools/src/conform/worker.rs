//! One thread's use of the reader: a file in, a verdict out.

use std::fs;
use std::path::{self, Path};
use std::process::{ExitStatus, Stdio};

use parqodec::{Error, Result};
use tempfile::TempDir;

use super::process::{Bounds, End, Process};
use super::{ConformOptions, Failure, ReaderCommand, Verdict, compare_rows};
use crate::generate::Case;

/// What a timeout takes from the tries for shrinking, where any other run takes 1.
const TRIES_PER_TIMEOUT: usize = 25;

pub(super) struct Worker<'a> {
    command: &'a ReaderCommand,
    options: &'a ConformOptions,
    session: Option<Process>,
    directory: TempDir,
    files: u64,
}

impl<'a> Worker<'a> {
    pub(super) fn new(command: &'a ReaderCommand, options: &'a ConformOptions) -> Result<Self> {
        Ok(Self {
            command,
            options,
            session: None,
            directory: TempDir::with_prefix("parqodec-")?,
            files: 0,
        })
    }

    pub(super) fn test(&mut self, case: &Case) -> Result<Option<Failure>> {
        // A new name each time, since a session may cache what it knows of a path.
        self.files += 1;
        let name = format!("{}.parquet", self.files);
        let path = path::absolute(self.directory.path().join(name))?;
        fs::write(&path, case.file()?)?;
        let printed = self.read(&path, case.expected_rows()?.len());
        let _ = fs::remove_file(&path);
        let failure = match printed? {
            Ok(rows) => compare_rows(case, &rows)?.map(|cause| (Verdict::Wrong, cause)),
            Err(failure) => Some(failure),
        };
        Ok(failure.map(|(verdict, message)| {
            Failure::new(verdict, &message.replace(&*path.to_string_lossy(), "FILE"))
        }))
    }

    /// The simplest case found in `tries` that fails as `case` does, and how it fails.
    pub(super) fn shrink(
        &mut self,
        case: Case,
        mut failure: Failure,
        mut tries: usize,
    ) -> Result<(Case, Failure)> {
        let mut shrinker = crate::generate::Shrinker::new(case);
        while tries > 0
            && let Some(case) = shrinker.propose()
        {
            let outcome = self.test(&case)?;
            tries = tries.saturating_sub(match outcome.as_ref().map(|new| new.verdict) {
                Some(Verdict::TimedOut) => TRIES_PER_TIMEOUT,
                _ => 1,
            });
            if let Some(new) = outcome.filter(|new| new.verdict == failure.verdict) {
                shrinker.accept(case);
                failure = new;
            }
        }
        Ok((shrinker.best, failure))
    }

    /// The rows that the reader prints for `path`, or why there are none.
    fn read(&mut self, path: &Path, expected: usize) -> Result<Result<Vec<u8>, (Verdict, String)>> {
        let is_session = self.command.is_session;
        let line = path.as_os_str().as_encoded_bytes();
        if is_session && line.contains(&b'\n') {
            let cause = "a session cannot be sent the temporary directory, which has a line break";
            return Err(Error::invalid_input(cause));
        }
        let input = if is_session {
            Stdio::piped
        } else {
            Stdio::null
        };
        let mut process = match self.session.take() {
            Some(process) => process,
            None => Process::start(self.command.for_file(path), input())?,
        };
        process.send(line);
        let bounds = Bounds {
            time: self.options.timeout,
            // Room for any spelling of the right rows.
            output: 16 * expected + (1 << 20),
            interrupted: &self.options.interrupted,
        };
        let (output, end) = process.wait(&bounds, |all| is_session && answer(all).is_some())?;
        Ok(match end {
            End::Answered => {
                self.session = Some(process);
                answer(&output).unwrap_or(Ok(&[])).map(Vec::from)
            }
            End::Exited(status) if status.success() && !is_session => Ok(output),
            End::Exited(status) => {
                let verdict = match is_session || is_crash(status) {
                    true => Verdict::Crashed,
                    false => Verdict::Refused,
                };
                Err((verdict, format!("({status}) {}", process.last_words())))
            }
            End::TimedOut => Err((
                Verdict::TimedOut,
                format!("stopped after {:?}", bounds.time),
            )),
            End::Flooded => {
                let cause = format!("stopped after {} bytes of output", bounds.output);
                Err((Verdict::Wrong, cause))
            }
        })
    }
}

/// If `output` ends with a session's last line for a file: the rows, or the failure.
fn answer(output: &[u8]) -> Option<Result<&[u8], (Verdict, String)>> {
    let lines = output.strip_suffix(b"\n")?;
    let start = lines.iter().rposition(|&byte| byte == b'\n');
    let (rows, last) = lines.split_at(start.map_or(0, |start| start + 1));
    let last = String::from_utf8_lossy(last.trim_ascii());
    match last.split_once(' ').unwrap_or((&last, "")) {
        ("ok", _) => Some(Ok(rows)),
        ("refused", message) => Some(Err((Verdict::Refused, message.into()))),
        ("crashed", message) => Some(Err((Verdict::Crashed, message.into()))),
        _ => None,
    }
}

/// A signal, a shell's report of one, a Rust panic, or an exception on Windows.
fn is_crash(status: ExitStatus) -> bool {
    matches!(status.code(), None | Some(..0 | 101 | 129..=192))
}
