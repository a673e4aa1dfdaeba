//! Inputs and outputs that are URLs.

use std::path::Path;

#[cfg(not(feature = "object-store"))]
pub(crate) use absent::{check_output, open, text, write};
#[cfg(feature = "object-store")]
pub(crate) use present::{check_output, open, text, write};

/// `path` as a URL, if it is one.
pub(crate) fn url(path: &Path) -> Option<&str> {
    path.to_str().filter(|name| parqodec_store::is_url(name))
}

/// `message` with every URL among the arguments redacted.
pub(crate) fn without_secrets(mut message: String) -> String {
    for argument in std::env::args_os() {
        let argument = argument.to_string_lossy();
        // From the end of the scheme, which an option's name may come before.
        if let Some(end) = argument.find("://") {
            let start = argument[..end]
                .trim_end_matches(char::is_alphanumeric)
                .len();
            let url = &argument[start..];
            message = message.replace(url, &parqodec_store::redact(url));
        }
    }
    message
}

#[cfg(not(feature = "object-store"))]
mod absent {
    use std::io::Write;
    use std::path::Path;
    use std::sync::Arc;

    use parqodec::Source;

    use crate::failure::{Failure, Result};

    fn refuse<T>(url: &str) -> Result<T> {
        Err(Failure::Refusal(format!(
            "{url}: this build takes no URLs; build it with --features object-store"
        )))
    }

    pub(crate) fn open(url: &str, _: Option<usize>) -> Result<Arc<dyn Source>> {
        refuse(url)
    }

    pub(crate) fn text(url: &str) -> Result<parqodec_tools::convert::TextInput> {
        refuse(url)
    }

    pub(crate) fn check_output(url: &str, _: &Path) -> Result<()> {
        refuse(url)
    }

    pub(crate) fn write(
        url: &str,
        _: bool,
        _: impl FnOnce(&mut (dyn Write + Send)) -> Result<()>,
    ) -> Result<()> {
        refuse(url)
    }
}

#[cfg(feature = "object-store")]
mod present {
    use std::io::{self, Write};
    use std::path::Path;
    use std::sync::Arc;

    use parqodec::Source;
    use parqodec_records::escape_hidden;
    use parqodec_store::{Canceller, Location, StoreOptions};
    use parqodec_tools::convert::TextInput;

    use crate::failure::{Failure, OutputError, Result};
    use crate::interruption::Unfinished;
    use crate::output::{EXISTS, IS_INPUT};

    fn locate(url: &str) -> Result<Location> {
        Location::from_env(url).map_err(|cause| Failure::Refusal(format!("{url}: {cause}")))
    }

    /// `cache` is the most bytes to keep, if not the default.
    pub(crate) fn open(url: &str, cache: Option<usize>) -> Result<Arc<dyn Source>> {
        let mut options = StoreOptions::default();
        options.cache = cache.map_or(options.cache, |cache| cache as u64);
        Ok(Arc::new(locate(url)?.with_options(options).open()?))
    }

    pub(crate) fn text(url: &str) -> Result<TextInput> {
        let object = locate(url)?.open()?;
        let name = url.split('?').next().unwrap_or(url);
        let (size, location) = (object.size()?, object.pinned());
        Ok(TextInput::reopening(name, size, move || location.stream()))
    }

    /// Fails if `url` names `input`, or cannot be told from it.
    pub(crate) fn check_output(url: &str, input: &Path) -> Result<()> {
        let Some(input) = super::url(input) else {
            return Ok(());
        };
        let (input, output) = (locate(input)?, locate(url)?);
        let refusal = if output == input {
            IS_INPUT
        } else if output.may_replace(&input)? {
            "the output may be the input under another URL; write to another file, \
             or name the input by its URL in the store"
        } else {
            return Ok(());
        };
        Err(Failure::Refusal(format!("{url}: {refusal}")))
    }

    /// Uploads what `fill` writes. The object appears only if that succeeds.
    pub(crate) fn write(
        url: &str,
        force: bool,
        fill: impl FnOnce(&mut (dyn Write + Send)) -> Result<()>,
    ) -> Result<()> {
        let named = |cause: io::Error| match cause.kind() {
            io::ErrorKind::AlreadyExists => Failure::Refusal(format!("{url}: {EXISTS}")),
            _ => OutputError::wrap(url, cause).into(),
        };
        let location = locate(url)?;
        let upload = if force {
            location.replace()
        } else {
            location.create().map_err(|cause| match cause.kind() {
                kind @ io::ErrorKind::PermissionDenied => {
                    io::Error::new(kind, format!("{cause}; --force skips the check"))
                }
                _ => cause,
            })
        };
        let mut upload = upload.map_err(named)?;
        let (canceller, name) = (upload.canceller(), location.to_string());
        let undo = move || abort(&canceller, &name);
        let (unfinished, ()) = Unfinished::start(|| io::Result::Ok(((), undo.clone())))?;
        let filled = fill(&mut upload);
        // Either way the upload ends here, while an interruption would still wait for it.
        let result = filled.and_then(move |()| upload.finish().map_err(named));
        // After an interruption this is the end, so the warning comes only once.
        drop(unfinished);
        result.inspect_err(|_| undo())
    }

    /// Aborts the upload if it is not over, and warns if it leaves parts, which cost money.
    fn abort(canceller: &Canceller, name: &str) {
        if let Err(cause) = canceller.cancel() {
            let message = format!("{name}: {cause}");
            _ = writeln!(io::stderr(), "warning: {}", escape_hidden(&message));
        }
    }
}
