use std::num::NonZeroUsize;

use clap::Args;
use parqodec_tools::rewrite::PartSize;

use crate::changes::Changes;
use crate::destination::{Destination, PARTS};
use crate::failure::Result;
use crate::options::Input;
use crate::settings;

const EXAMPLES: &str = "\
Examples:
  parqodec split trips.parquet -o parts
  parqodec split trips.parquet -o parts --size 100MB
  parqodec split trips.parquet -o parts --rows 1000000 --drop photo";

/// Divide a file into several, by default one for each row group
///
/// The parts are FOLDER/part.0.parquet and so on, with zeros in front so that their names sort.
/// They appear only once all are complete. Whole row groups are copied, unless one of the options
/// that `rewrite` has too says otherwise.
#[derive(Args)]
#[command(
    after_help = EXAMPLES,
    mut_arg("output", |it| it.value_name("FOLDER").help("The folder for the parts, which is made if it is missing")),
    mut_arg("force", |it| it.help("Replace the data set that FOLDER holds")),
    mut_arg("part_rows", |it| it.visible_alias("rows").help("The rows in each part")),
    mut_arg("part_size", |it| it.visible_alias("size").help("Roughly the most bytes in each part, such as 100MB")),
)]
pub(crate) struct Arguments {
    #[command(flatten)]
    destination: Destination,
    /// The row groups in each part
    #[arg(
        long,
        value_name = "N",
        value_parser = settings::count,
        group = "part",
        conflicts_with_all = ["sort_by", "partition_on"],
        help_heading = PARTS
    )]
    row_groups: Option<NonZeroUsize>,
    #[command(flatten)]
    changes: Changes,
    #[command(flatten)]
    pub(crate) input: Input,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let Arguments {
        destination,
        row_groups,
        changes,
        input,
    } = arguments;
    let reader = changes.open(input)?;
    let options = changes.resolve(reader.schema())?;
    let size = if destination.partitions() {
        None
    } else if destination.sorts() {
        let rows = reader
            .footer()
            .row_groups
            .iter()
            .map(|group| group.num_rows);
        rows.max().map(|rows| PartSize::Rows(rows.cast_unsigned()))
    } else {
        Some(PartSize::RowGroups(row_groups.map_or(1, NonZeroUsize::get)))
    };
    changes.layout.threads.start_pool()?;
    destination.rewrite(&reader, &options, &changes.inputs(input), Some(size))
}
