use clap::Args;
use parqodec::Reader;

use super::concat;
use crate::changes::Changes;
use crate::destination::Destination;
use crate::failure::Result;
use crate::inputs::{Found, MoreInputs};
use crate::options::Input;

const EXAMPLES: &str = "\
Examples:
  parqodec rewrite trips.parquet -o small.parquet --compression zstd:9
  parqodec rewrite trips.parquet -o out.parquet --drop photo --rename pickup.lat=latitude
  parqodec rewrite trips.parquet -o out.parquet --page-index --bloom-filter id --row-group-size 64MiB
  parqodec rewrite trips.parquet -o out.parquet --encoding id=delta-binary-packed --omit-stats photo
  parqodec rewrite trips.parquet -o trips --partition-on year --sort-by fare:desc --write-metadata-file
  parqodec rewrite trips/ -o all.parquet";

/// Write a copy with other columns, metadata, row groups, compression, encodings or statistics
///
/// What no option changes stays, and pages are copied or only recompressed where that is enough.
/// COLUMN may name a group, and wins over a setting without one. Options use the names in FILE.
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    #[command(flatten)]
    destination: Destination,
    #[command(flatten)]
    changes: Changes,
    #[command(flatten)]
    pub(crate) input: Input,
    #[command(flatten)]
    more: MoreInputs,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let Arguments {
        destination,
        changes,
        input,
        more,
    } = arguments;
    let (read, threads) = (changes.read_options(input)?, &changes.layout.threads);
    let reader = match more.find(input, &read, threads, None)? {
        Found::File(source) => changes.admit(Reader::new(source, read)?)?,
        Found::Dataset(dataset) => {
            if !dataset.parts().is_empty() {
                changes.admit(dataset.open_part(0)?)?;
            }
            let options = changes.resolve(dataset.schema())?;
            let mut inputs = changes.inputs(input);
            inputs.extend(more.more.iter().map(|path| path.as_path()));
            return destination.rewrite_dataset(&dataset, &options, &inputs, &read.memory);
        }
    };
    if !destination.is_folder() && !destination.sorts() {
        return concat::write((input, reader), &[], changes, &destination.output);
    }
    let options = changes.resolve(reader.schema())?;
    threads.start_pool()?;
    destination.rewrite(&reader, &options, &changes.inputs(input), None)
}
