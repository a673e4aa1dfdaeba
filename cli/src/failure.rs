//! Error messages and exit codes.

use std::fmt;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::error::{ContextKind, ContextValue};
use parqodec::Check;
use parqodec_records::escape_hidden;
use parqodec_tools::dataset::{FolderError, FolderErrorKind};

use crate::remote::without_secrets;

const BAD_FILE: u8 = 1;
const WRONG_USAGE: u8 = 2;

pub(crate) type Result<T, E = Failure> = std::result::Result<T, E>;

/// Why a command stopped.
#[derive(Debug)]
pub(crate) enum Failure {
    /// The arguments do not suit the input.
    Usage(String),
    /// The output, which the message names, must not be written.
    Refusal(String),
    /// Reading failed, or writing did if the cause is an [`OutputError`].
    File(parqodec::Error),
    /// It concerns this one of several inputs.
    Of(PathBuf, Box<Failure>),
    /// What was printed is the reason, with any failure to print it.
    Finding(Option<Box<Self>>),
}

impl Failure {
    pub(crate) fn usage(cause: impl fmt::Display) -> Self {
        Self::Usage(cause.to_string())
    }

    pub(crate) fn report(self, input: &Path) -> ExitCode {
        let (path, input) = (input, input.display());
        let (code, message) = match self {
            Self::Usage(cause) => (WRONG_USAGE, format!("{input}: {cause}")),
            Self::Of(input, failure) => return failure.report(&input),
            Self::Refusal(message) => (WRONG_USAGE, message),
            Self::Finding(unprinted) => {
                // A closed pipe must not hide the finding.
                let _ = unprinted.map(|failure| failure.report(path));
                return BAD_FILE.into();
            }
            Self::File(error) => match OutputError::within(&error) {
                Some(output) if output.cause.kind() == io::ErrorKind::BrokenPipe => {
                    return ExitCode::SUCCESS;
                }
                Some(output) => (BAD_FILE, output.to_string()),
                None if error.file().is_some() => (BAD_FILE, advise(&error)),
                None => match FolderError::within(&error).map(FolderError::kind) {
                    Some(FolderErrorKind::Exists) => (
                        WRONG_USAGE,
                        format!("{error}; pass --force to replace it, or --append to add to it"),
                    ),
                    Some(FolderErrorKind::Refused) => (WRONG_USAGE, error.to_string()),
                    Some(_) => (BAD_FILE, error.to_string()),
                    None => (BAD_FILE, format!("{input}: {}", advise(&error))),
                },
            },
        };
        let message = without_secrets(message);
        // There is nowhere left to report that this failed.
        let _ = writeln!(io::stderr(), "error: {}", escape_hidden(&message));
        code.into()
    }
}

/// The library's message, with this command's way out.
fn advise(error: &parqodec::Error) -> String {
    let cause = error.io_error().map(io::Error::kind);
    match error.failed_check() {
        Some(Check::Checksum) => format!("{error}; pass --no-checksums to read it anyway"),
        Some(Check::Utf8) => format!("{error}; pass --no-utf8-check to read it as bytes"),
        Some(Check::Memory) => format!("{error:#}; pass a larger --memory"),
        Some(Check::Key) => format!("{error}; pass --keys with a file that has it"),
        Some(Check::AadPrefix) => format!("{error}; pass --aad-prefix"),
        Some(Check::Authenticity) if error.to_string().contains("is not encrypted") => format!(
            "{error}; pass --allow-plain to read it anyway, or to encrypt a copy use \
             `rewrite --encrypt` in place of --keys"
        ),
        Some(Check::Authenticity) => format!("{error}; pass --allow-plain to read it anyway"),
        _ if cause == Some(io::ErrorKind::IsADirectory) => format!(
            "{error}; name one file, or join the parts with `parqodec rewrite FOLDER -o OUT`"
        ),
        _ if cause == Some(io::ErrorKind::NotSeekable) => {
            "a Parquet file is read from its end, so it cannot be a pipe; save it first".to_owned()
        }
        _ if error.cause().starts_with("the footer is missing") => {
            format!("{error}; `parqodec salvage` recovers the rows that are intact")
        }
        _ if error.cause().starts_with("not a Parquet file: it neither") => {
            format!(
                "{error}; for CSV or JSON, use `parqodec convert`, which also has --print-schema"
            )
        }
        _ => error.to_string(),
    }
}

/// Prints help, the version, or what is wrong with the arguments.
pub(crate) fn report_arguments(mut error: clap::Error) -> ExitCode {
    if !error.use_stderr() {
        let _ = error.print();
        return ExitCode::SUCCESS;
    }
    if error.get(ContextKind::InvalidSubcommand) == Some(&ContextValue::String("head".into())) {
        let tip = "for the first rows, use `parqodec cat FILE -n 10`";
        error.insert(
            ContextKind::Suggested,
            ContextValue::StyledStrs(vec![tip.into()]),
        );
    }
    // The message quotes the arguments, and a file's name can hold anything.
    for line in without_secrets(error.render().to_string()).lines() {
        let _ = writeln!(io::stderr(), "{}", escape_hidden(line));
    }
    WRONG_USAGE.into()
}

impl From<parqodec::Error> for Failure {
    fn from(error: parqodec::Error) -> Self {
        Self::File(error)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::File(error.into())
    }
}

/// A failure to write. It travels inside an [`io::Error`], so that the input is not blamed.
#[derive(Debug)]
pub(crate) struct OutputError {
    name: String,
    cause: io::Error,
}

impl OutputError {
    pub(crate) fn wrap(name: impl fmt::Display, cause: io::Error) -> io::Error {
        let name = name.to_string();
        io::Error::new(cause.kind(), Self { name, cause })
    }

    fn within(error: &parqodec::Error) -> Option<&Self> {
        error.io_error()?.get_ref()?.downcast_ref()
    }
}

impl fmt::Display for OutputError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: cannot write: {}", self.name, self.cause)
    }
}

impl std::error::Error for OutputError {}
