use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use parqodec::{Error, Result};

const PLACEHOLDER: &str = "{}";

/// How to start a reader, which prints a file's rows as JSON lines.
///
/// The text is split into words as a POSIX shell would split it, but no shell runs it.
#[derive(Clone, Debug)]
pub struct ReaderCommand {
    words: Vec<String>,
    pub(super) is_session: bool,
}

impl ReaderCommand {
    /// A process for each file, whose path replaces `{}` within its word. It exits with 0 if it
    /// read the file.
    pub fn per_file(text: &str) -> Result<Self> {
        Self::new(text, false)
    }

    /// A process for many files, whose paths are the lines of its standard input. After the rows
    /// of each, it prints the line `ok`, `refused MESSAGE` or `crashed MESSAGE`, and flushes.
    pub fn session(text: &str) -> Result<Self> {
        Self::new(text, true)
    }

    fn new(text: &str, is_session: bool) -> Result<Self> {
        let words = shell_words::split(text)
            .map_err(|_| Error::invalid_input("the reader's command ends within quotes"))?;
        let has_placeholder = words.iter().any(|word| word.contains(PLACEHOLDER));
        Err(Error::invalid_input(match (is_session, has_placeholder) {
            _ if words.is_empty() => "the reader's command is empty",
            (false, false) => "the reader's command needs {} in place of the file",
            (true, true) => "a session gets its files on standard input, so it takes no {}",
            _ => return Ok(Self { words, is_session }),
        }))
    }

    fn words(&self, file: &Path) -> impl Iterator<Item = OsString> {
        self.words.iter().map(move |word| {
            let parts = Vec::from_iter(word.split(PLACEHOLDER).map(OsString::from));
            parts.join(file.as_os_str())
        })
    }

    pub(super) fn for_file(&self, file: &Path) -> Command {
        let mut words = self.words(file);
        let mut command = Command::new(words.next().unwrap_or_default());
        command.args(words);
        command
    }

    /// A line for a POSIX shell that has the reader read `file`.
    pub fn shell_line(&self, file: &Path) -> String {
        let line = shell_words::join(self.words(file).map(|word| word.display().to_string()));
        let file = shell_words::join([file.to_string_lossy()]);
        match self.is_session {
            true => format!("printf '%s\\n' {file} | {line}"),
            false => line,
        }
    }
}
