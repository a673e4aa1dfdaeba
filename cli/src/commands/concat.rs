use std::path::{Path, PathBuf};

use clap::Args;
use parqodec::{Error, ErrorKind, Reader, Schema};
use parqodec_tools::dataset::hive;
use parqodec_tools::rewrite::concat;
use parqodec_tools::write_behind;

use crate::changes::{Changes, explain, print_notices};
use crate::failure::{Failure, Result};
use crate::options::Input;
use crate::output::Output;
use crate::progress::showing;

const EXAMPLES: &str = "\
Examples:
  parqodec concat january.parquet february.parquet -o winter.parquet
  parqodec concat days/*.parquet -o year.parquet --row-group-size 128MiB";

/// Join files with the same columns into one
///
/// Pages are copied and row groups stay, unless one of the options that `rewrite` has too says
/// otherwise. Key-value metadata stays if it is true of all files.
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    changes: Changes,
    #[command(flatten)]
    pub(crate) input: Input,
    /// The files whose rows follow
    more: Vec<PathBuf>,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let Arguments {
        output,
        changes,
        input,
        more,
    } = arguments;
    write((input, changes.open(input)?), more, changes, output)
}

/// Writes the rows of `first`, and then those of `more`, which are opened one at a time.
pub(super) fn write(
    (first, reader): (&Input, Reader),
    more: &[PathBuf],
    changes: &Changes,
    output: &Output,
) -> Result<()> {
    output.check_is_for_parquet()?;
    let options = changes.resolve(reader.schema())?;
    check_partitions(&first.file, more, reader.schema())?;
    for path in changes.key_files(first) {
        output.replaced_file(path)?;
    }
    let (mut opened, mut input, mut failure) = (Some(reader), first.clone(), None);
    let readers = (0..more.len() + 1).map(|index| {
        if let Some(reader) = opened.take() {
            return Ok(reader);
        }
        input.file.clone_from(&more[index - 1]);
        let open = || {
            changes
                .open(&input)
                .and_then(|reader| output.replaced_file(&input.file).map(|_| reader))
        };
        open().map_err(|cause| {
            failure = Some(cause);
            Error::new(ErrorKind::Io, "an input cannot be opened")
        })
    });
    let mut notices = Vec::new();
    let written = output.write(&first.file, |sink| {
        write_behind(sink, options.threads, |sink| -> Result<()> {
            let written = showing(&options.progress, || concat(readers, sink, &options));
            notices = written.map_err(explain)?.notices;
            Ok(())
        })
    });
    written.map_err(|cause| Failure::Of(input.file, failure.unwrap_or(cause).into()))?;
    print_notices(&notices);
    Ok(())
}

/// Fails if the files' folders give their rows different values of a column that they lack.
fn check_partitions(first: &Path, more: &[PathBuf], schema: &Schema) -> Result<()> {
    let pairs = |path: &Path| {
        let folders = path.parent().into_iter().flatten();
        Vec::from_iter(folders.filter_map(|name| hive::parse(name.to_str()?)))
    };
    let own = pairs(first);
    for (key, value) in more.iter().flat_map(|path| pairs(path)) {
        if own.iter().any(|it| it.0 == key && it.1 != value)
            && schema.fields().iter().all(|field| field.name() != key)
        {
            return Err(Failure::usage(format!(
                "the column {key:?} is only in the folders' names, and would be lost; to keep it, use `parqodec rewrite FOLDER -o OUT`"
            )));
        }
    }
    Ok(())
}
