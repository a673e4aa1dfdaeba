use std::collections::BTreeMap;

use clap::Args;
use parqodec_records::{Entry, for_each_entry};
use parqodec_tools::inspect::{LevelHistogram, LevelMeanings};

use super::LONGEST_VALUE;
use crate::failure::Result;
use crate::options::{CheckedInput, Format, Printing, Rows, or_index};
use crate::output::{Stdout, to_stdout};
use crate::print::{Object, Table};

const EXAMPLES: &str = "\
Examples:
  parqodec levels posts.parquet --column tags.list.element --limit 5
  parqodec levels posts.parquet --column tags.list.element --histogram
  parqodec levels posts.parquet --column id --format jsonl";

/// The characters of a bar that stands for all entries.
const FULL_BAR: f64 = 30.0;

/// Print one column's repetition and definition levels, what they mean, and its values
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    /// The leaf column, by path or index
    #[arg(long, value_name = "PATH")]
    column: String,
    /// Count the entries at each level instead of printing them
    #[arg(long)]
    histogram: bool,
    /// Give each entry its meaning in JSON too
    #[arg(long)]
    explain: bool,
    #[command(flatten)]
    rows: Rows,
    #[command(flatten)]
    printing: Printing,
    #[command(flatten)]
    pub(crate) input: CheckedInput,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let reader = arguments.input.open()?;
    let (schema, path) = (reader.schema(), &arguments.column);
    let column = or_index(schema.find(path), path, |index| schema.find(index))?.index();
    let selection = arguments.rows.resolve(&reader)?;
    let (meanings, format) = (
        LevelMeanings::of(schema, column)?,
        arguments.printing.format,
    );
    if arguments.histogram {
        let histogram = LevelHistogram::of(&reader, column, &selection)?;
        return to_stdout(|out| print_histogram(&histogram, &meanings, format, out));
    }
    let mut phrases = Phrases(&meanings, BTreeMap::new());
    to_stdout(|out| match format {
        Format::Jsonl => {
            let mut object = Object::new();
            Ok(for_each_entry(&reader, column, &selection, |entry| {
                object
                    .field("rep", entry.repetition)
                    .field("def", entry.definition)
                    .field("value", entry.value);
                if arguments.explain {
                    object.field("meaning", phrases.of(entry));
                }
                Ok(object.print(out)?)
            })?)
        }
        Format::Table => {
            let mut table = Table::new(out, &["rep", "def", "meaning", "value"]);
            let read = for_each_entry(&reader, column, &selection, |entry| {
                table.number(entry.repetition).number(entry.definition);
                table.text(phrases.of(entry));
                Ok(table.value(entry.value, LONGEST_VALUE).end_row()?)
            });
            let flushed = table.flush();
            read?;
            Ok(flushed?)
        }
    })
}

/// The meaning of each pair of levels, put together once.
struct Phrases<'a>(&'a LevelMeanings, BTreeMap<(u8, u8), String>);

impl Phrases<'_> {
    fn of(&mut self, entry: Entry<'_>) -> &str {
        (self.1.entry((entry.repetition, entry.definition)))
            .or_insert_with(|| self.0.of_entry(entry.repetition, entry.definition))
    }
}

fn print_histogram(
    histogram: &LevelHistogram,
    meanings: &LevelMeanings,
    format: Format,
    out: &mut Stdout,
) -> Result<()> {
    let kinds = [
        ("rep", &histogram.repetition, &meanings.repetition),
        ("def", &histogram.definition, &meanings.definition),
    ];
    let levels = kinds.into_iter().flat_map(|(kind, counts, meanings)| {
        let levels = counts.iter().zip(meanings).enumerate();
        levels.map(move |(level, (&count, meaning))| (kind, level, count, meaning.as_str()))
    });
    if format == Format::Jsonl {
        let mut object = Object::new();
        for (kind, level, count, meaning) in levels {
            object.field("kind", kind).field("level", level);
            object.field("entries", count).field("meaning", meaning);
            object.print(out)?;
        }
        return Ok(());
    }
    let total = histogram.repetition.iter().sum::<u64>().max(1) as f64;
    let mut table = Table::new(out, &["level", "meaning", "entries", "share", ""]);
    for (kind, level, count, meaning) in levels {
        let share = count as f64 / total;
        table.text(format!("{kind} {level}")).text(meaning);
        table.number(count).number(format!("{:.1}%", share * 100.0));
        table.text("█".repeat((share * FULL_BAR).ceil() as usize));
        table.end_row()?;
    }
    Ok(table.flush()?)
}
