mod jsonl;
mod owner;
mod table;

use clap::{Args, ValueEnum};
use parqodec::Error;
use parqodec_tools::byte_map::{ByteMap, Field, Part, Region};

use crate::failure::{Failure, Result};
use crate::options::{Columns, Format, Input, Printing, RowGroups};
use crate::output::{Stdout, to_stdout};

const EXAMPLES: &str = "\
Examples:
  parqodec dump trips.parquet --part footer
  parqodec dump trips.parquet --part pages --column fare --row-group 0
  parqodec dump trips.parquet --no-fields
  parqodec dump trips.parquet --at 0x1f40";

/// Print every Thrift field with its byte offset, or say what one byte belongs to
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    /// Only say what the byte at this offset belongs to, such as 8000 or 0x1f40
    #[arg(long, value_name = "OFFSET", value_parser = offset,
        conflicts_with_all = ["parts", "columns", "row_groups", "no_fields"])]
    at: Option<u64>,
    /// Only this part of the file (repeatable)
    #[arg(long = "part", value_name = "PART", value_enum, ignore_case = true)]
    parts: Vec<Choice>,
    /// Print only the regions of the file, without the fields in them
    #[arg(long)]
    no_fields: bool,
    #[command(flatten)]
    columns: Columns,
    #[command(flatten)]
    row_groups: RowGroups,
    #[command(flatten)]
    printing: Printing,
    #[command(flatten)]
    pub(crate) input: Input,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Choice {
    Footer,
    Pages,
    ColumnIndex,
    OffsetIndex,
    BloomFilter,
    Crypto,
}

impl Choice {
    fn of(part: Part) -> Option<Self> {
        Some(match part {
            Part::Footer | Part::FooterLength => Self::Footer,
            Part::Pages | Part::PageHeader | Part::Dictionary | Part::PageBody => Self::Pages,
            Part::ColumnIndex => Self::ColumnIndex,
            Part::OffsetIndex => Self::OffsetIndex,
            Part::BloomFilter => Self::BloomFilter,
            Part::CryptoMetadata | Part::FooterSignature => Self::Crypto,
            _ => return None,
        })
    }
}

fn offset(text: &str) -> Result<u64, &'static str> {
    match text.strip_prefix("0x").or(text.strip_prefix("0X")) {
        Some(digits) => u64::from_str_radix(digits, 16),
        None => text.parse(),
    }
    .map_err(|_| "expected an offset such as 8000 or 0x1f40")
}

/// One way to print.
trait Printer {
    fn region(&mut self, region: &Region, out: &mut Stdout) -> std::io::Result<()>;
    fn field(&mut self, field: &Field<'_>, out: &mut Stdout) -> std::io::Result<()>;
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let map = arguments.input.map()?;
    // The footer's fault explains the others, so it comes first.
    let mut faults = Faults(map.fault().cloned());
    if map.reader().is_err() && map.regions().iter().all(|it| it.part == Part::Unknown) {
        return faults.into_result();
    }
    let scope = Scope::new(arguments, &map)?;
    to_stdout(|out| {
        let printer: &mut dyn Printer = match (arguments.printing.format, arguments.at) {
            (Format::Jsonl, _) => &mut jsonl::Lines::new(&map),
            (Format::Table, Some(_)) => &mut owner::Facts::new(&map),
            (Format::Table, None) => &mut table::Listing::new(&map, out)?,
        };
        match arguments.at {
            Some(offset) => print_owner(&map, offset, printer, &mut faults, out),
            None => print_all(&map, &scope, printer, &mut faults, out),
        }
    })?;
    faults.into_result()
}

fn print_all(
    map: &ByteMap,
    scope: &Scope<'_>,
    printer: &mut dyn Printer,
    faults: &mut Faults,
    out: &mut Stdout,
) -> Result<()> {
    for region in map.regions().iter().filter(|it| scope.has_region(it)) {
        let division = map.divide(region)?;
        faults.note(division.fault.clone())?;
        for region in division.regions() {
            printer.region(region, out)?;
            if scope.arguments.no_fields {
                continue;
            }
            let walked = map.for_each_field(region, |field| match scope.has_field(field) {
                true => Ok(printer.field(field, out)?),
                false => Ok(()),
            });
            faults.note(walked.err())?;
        }
    }
    Ok(())
}

fn print_owner(
    map: &ByteMap,
    offset: u64,
    printer: &mut dyn Printer,
    faults: &mut Faults,
    out: &mut Stdout,
) -> Result<()> {
    let past_end = || {
        let size = map.size();
        Failure::usage(format!("offset {offset} is past the file's {size} bytes"))
    };
    let division = map.divide(map.region_at(offset).ok_or_else(past_end)?)?;
    let region = division.region_at(offset).ok_or_else(past_end)?;
    faults.note(division.fault.clone())?;
    printer.region(region, out)?;
    let walked = map.field_at(region, offset, |field| Ok(printer.field(field, out)?));
    faults.note(walked.err())
}

/// The first damage that was met. It fails the command once all else is printed.
struct Faults(Option<Error>);

impl Faults {
    fn note(&mut self, error: Option<Error>) -> Result<()> {
        match error {
            Some(error) if !error.is_local() => return Err(error.into()),
            error => self.0 = self.0.take().or(error),
        }
        Ok(())
    }

    fn into_result(self) -> Result<()> {
        self.0.map_or(Ok(()), |fault| Err(fault.into()))
    }
}

/// What the options choose. The lists are sorted, and `None` if the option was not given.
struct Scope<'a> {
    arguments: &'a Arguments,
    row_groups: Option<Vec<usize>>,
    columns: Option<Vec<usize>>,
}

impl<'a> Scope<'a> {
    fn new(arguments: &'a Arguments, map: &ByteMap) -> Result<Self> {
        let (row_groups, columns) = (&arguments.row_groups, &arguments.columns);
        // Only a footer tells whose a page is.
        let reader = || map.reader().map_err(Error::clone);
        Ok(Self {
            arguments,
            row_groups: (row_groups.is_given().then(|| row_groups.resolve(reader()?)))
                .transpose()?,
            columns: (columns.is_given().then(|| columns.resolve(reader()?))).transpose()?,
        })
    }

    fn has_region(&self, region: &Region) -> bool {
        let parts = &self.arguments.parts;
        let (row_group, column) = region.chunk.unzip();
        (parts.is_empty() || Choice::of(region.part).is_some_and(|part| parts.contains(&part)))
            && (region.part == Part::Footer
                || allows(&self.row_groups, row_group) && allows(&self.columns, column))
    }

    fn has_field(&self, field: &Field<'_>) -> bool {
        // A row group's own line says which one the columns after it are in.
        let is_row_group = field.row_group.is_some() && field.path.len() == 2;
        allows(&self.row_groups, field.row_group)
            && (allows(&self.columns, field.column) || is_row_group)
    }
}

fn allows(chosen: &Option<Vec<usize>>, index: Option<usize>) -> bool {
    (chosen.as_ref()).is_none_or(|all| index.is_some_and(|index| all.binary_search(&index).is_ok()))
}

fn column_path(map: &ByteMap, column: Option<usize>) -> Option<String> {
    let column = map.reader().ok()?.schema().columns().get(column?)?;
    Some(column.path().to_string())
}
