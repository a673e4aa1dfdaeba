use std::io::{self, Write};

use clap::Args;
use parqodec::Schema;
use parqodec::select::{Outcome, Step};
use parqodec_tools::inspect::{Explanation, ScanOptions, explain};

use super::cat::read_predicate;
use crate::failure::Result;
use crate::options::{CheckedInput, Columns, Format, Printing, RowGroups};
use crate::output::to_stdout;
use crate::print::{Object, Table, bytes, counted};

const EXAMPLES: &str = "\
Examples:
  parqodec explain trips.parquet --where \"id = 4711\"
  parqodec explain trips.parquet --where \"day >= '2024-03-01'\" --column fare --format jsonl";

/// Show what a condition lets a reader skip, and why, without reading a data page
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    /// The condition, as for cat
    #[arg(long = "where", value_name = "CONDITION")]
    condition: String,
    #[command(flatten)]
    columns: Columns,
    #[command(flatten)]
    row_groups: RowGroups,
    #[command(flatten)]
    printing: Printing,
    #[command(flatten)]
    pub(crate) input: CheckedInput,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let reader = arguments.input.open()?;
    let predicate = read_predicate(&arguments.condition, reader.schema())?;
    let columns = arguments.columns.resolve(&reader)?;
    let options = ScanOptions::new()
        .columns(&columns)
        .row_groups(&arguments.row_groups.resolve(&reader)?);
    let groups = explain(&reader, &predicate, &options.threads(1))?;
    to_stdout(|out| {
        Ok(match arguments.printing.format {
            Format::Table => print_table(&groups, reader.schema(), out),
            Format::Jsonl => print_objects(&groups, reader.schema(), out),
        }?)
    })
}

/// The rows, the candidates, and the bytes that are stored, needed, and read to prune.
fn figures(groups: &[Explanation]) -> [u64; 5] {
    let each: [fn(&Explanation) -> u64; 5] = [
        |group| group.rows,
        |group| group.candidates,
        |group| group.stored_size,
        |group| group.needed_size,
        Explanation::pruning_size,
    ];
    each.map(|figure| groups.iter().map(figure).fold(0, u64::saturating_add))
}

fn print_table(groups: &[Explanation], schema: &Schema, out: &mut impl Write) -> io::Result<()> {
    let header = ["row group", "rows", "candidates", "stored", "needed", "why"];
    let mut table = Table::new(&mut *out, &header);
    for group in groups {
        (table
            .number(group.row_group)
            .number(group.rows)
            .number(group.candidates))
        .number(bytes(group.stored_size as f64))
        .number(bytes(group.needed_size as f64));
        // Statistics are free, so those that rule nothing out are no news.
        let steps = (group.steps.iter())
            .filter(|step| (step.size, step.outcome) != (Some(0), Outcome::RuledOut(0)));
        let mut reasons = steps.map(|step| describe(step, schema));
        let first = reasons
            .next()
            .unwrap_or_else(|| "nothing rules a row out".to_owned());
        table.text(first).end_row()?;
        for reason in reasons {
            table
                .number("")
                .number("")
                .number("")
                .number("")
                .number("")
                .text(reason)
                .end_row()?;
        }
    }
    table.flush()?;
    let [rows, candidates, stored, needed, pruning] = figures(groups);
    let share = 100.0 * needed as f64 / stored.max(1) as f64;
    let [stored, needed, pruning] = [stored, needed, pruning].map(|size| bytes(size as f64));
    writeln!(
        out,
        "\n{candidates} of {} may match, in {needed} of {stored} ({share:.1}%). Pruning read {pruning}.",
        counted(rows, "row")
    )
}

fn describe(step: &Step, schema: &Schema) -> String {
    let size = step.size.filter(|&size| size > 0);
    let size = size.map_or(String::new(), |size| format!(" ({})", bytes(size as f64)));
    let outcome = match step.outcome {
        Outcome::RuledOut(rows) => format!("{} ruled out", counted(rows, "row")),
        Outcome::TooLarge => "not read, too large to pay".to_owned(),
        Outcome::OverBudget => "not used, too large for --memory".to_owned(),
        _ => "not used, damaged or contradictory".to_owned(),
    };
    let column = schema.columns()[step.column].path();
    format!("{} of {column}{size}: {outcome}", step.evidence)
}

fn print_objects(groups: &[Explanation], schema: &Schema, out: &mut impl Write) -> io::Result<()> {
    let add_figures = |object: &mut Object, groups: &[Explanation]| {
        let keys = [
            "rows",
            "candidates",
            "stored_bytes",
            "needed_bytes",
            "pruning_bytes",
        ];
        for (key, figure) in keys.into_iter().zip(figures(groups)) {
            object.field(key, figure);
        }
    };
    let mut object = Object::new();
    for group in groups {
        object
            .field("kind", "row_group")
            .field("row_group", group.row_group);
        add_figures(&mut object, std::slice::from_ref(group));
        object.objects("steps", &group.steps, |step, object| {
            let (outcome, rows) = match step.outcome {
                Outcome::RuledOut(rows) => ("used", rows),
                Outcome::TooLarge | Outcome::OverBudget => ("too_large", 0),
                _ => ("distrusted", 0),
            };
            object
                .text("column", schema.columns()[step.column].path().to_string())
                .text(
                    "evidence",
                    step.evidence.to_string().to_lowercase().replace(' ', "_"),
                )
                .field("bytes", step.size)
                .field("outcome", outcome)
                .field("ruled_out", rows)
        });
        object.print(out)?;
    }
    add_figures(object.field("kind", "total"), groups);
    object.print(out)
}
