//! The options for reading CSV, TSV and JSON.

use clap::{Args, ValueEnum};
use parqodec_records::{DateOrder, DecimalMark};
use parqodec_tools::convert::{ConvertOptions, TextFormat};

use crate::settings;

const TEXT: &str = "Text";
const CSV: &str = "CSV and TSV";

#[derive(Args)]
pub(crate) struct TextOptions {
    /// The format of the input [default: by its extension, or else its first byte]
    #[arg(long, value_name = "FORMAT", value_enum, ignore_case = true, help_heading = TEXT)]
    from: Option<Format>,
    /// Leave out the columns and keys that the schema lacks
    #[arg(long, requires = "schema", help_heading = TEXT)]
    ignore_unknown: bool,
    /// The most bytes in a row [default: 64MiB of CSV, 256MiB of JSON]
    #[arg(long, value_name = "SIZE", value_parser = settings::size, help_heading = TEXT)]
    max_row_size: Option<usize>,
    /// In JSON, store a string in a JSON column with its quotes, and do not take it to hold the JSON
    #[arg(long, requires = "schema", help_heading = TEXT)]
    inline_json: bool,
    /// What separates cells: a character, or `tab` [default: detected among , ; | and tab]
    #[arg(long, value_name = "CHARACTER", value_parser = delimiter, help_heading = CSV)]
    delimiter: Option<u8>,
    /// The first row names the columns [default: detected]
    #[arg(long, conflicts_with = "no_header", help_heading = CSV)]
    header: bool,
    /// The first row is data
    #[arg(long, help_heading = CSV)]
    no_header: bool,
    /// The lines above the header, such as a title [default: detected]
    #[arg(long, value_name = "N", help_heading = CSV)]
    skip_lines: Option<usize>,
    /// Take " for a character like any other
    #[arg(long, help_heading = CSV)]
    no_quotes: bool,
    /// In TSV, accept a quoted cell whose lines each look like a row
    #[arg(long, conflicts_with = "no_quotes", help_heading = CSV)]
    quotes: bool,
    /// Drop the spaces around a text [default: if the header has them]
    #[arg(long, conflicts_with = "no_trim", help_heading = CSV)]
    trim: bool,
    /// Keep the spaces around a text
    #[arg(long, help_heading = CSV)]
    no_trim: bool,
    /// A cell that means null, as an empty one does, such as NA (repeatable)
    #[arg(long = "null", value_name = "TEXT", allow_hyphen_values = true, help_heading = CSV)]
    nulls: Vec<String>,
    /// What comes before a fraction; the other may then separate thousands [default: detected]
    #[arg(long, value_name = "MARK", value_enum, ignore_case = true, help_heading = CSV)]
    decimal_mark: Option<Mark>,
    /// What a date such as 01/02/2024 means
    #[arg(long, value_name = "ORDER", value_enum, ignore_case = true, help_heading = CSV)]
    date_order: Option<Order>,
    /// The character encoding, such as windows-1252 [default: UTF-8, or UTF-16 by its mark]
    #[arg(long, value_name = "NAME", help_heading = CSV)]
    charset: Option<String>,
    /// Accept rows that lack their last cells, which are then null
    #[arg(long, help_heading = CSV)]
    pad_rows: bool,
    /// Take a row without values for a row of nulls [default: if --schema allows one]
    #[arg(long, conflicts_with = "skip_empty_rows", help_heading = CSV)]
    keep_empty_rows: bool,
    /// Leave out rows without values
    #[arg(long, help_heading = CSV)]
    skip_empty_rows: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Csv,
    Tsv,
    #[value(aliases = ["jsonl", "ndjson"])]
    Json,
}

#[derive(Clone, Copy, ValueEnum)]
enum Mark {
    #[value(alias = ".")]
    Point,
    #[value(alias = ",")]
    Comma,
}

#[derive(Clone, Copy, ValueEnum)]
enum Order {
    Dmy,
    Mdy,
}

impl TextOptions {
    pub(crate) fn resolve(&self) -> ConvertOptions {
        let either = |yes: bool, no: bool| (yes || no).then_some(yes);
        let mut options = ConvertOptions::default();
        options.format = self.from.map(|format| match format {
            Format::Csv => TextFormat::Csv,
            Format::Tsv => TextFormat::Tsv,
            Format::Json => TextFormat::Json,
        });

        let ConvertOptions { csv, json, .. } = &mut options;
        (csv.ignore_unknown, json.ignore_unknown) = (self.ignore_unknown, self.ignore_unknown);
        if let Some(size) = self.max_row_size {
            (csv.max_row_size, json.max_row_size) = (size, size);
        }
        json.inline_json = self.inline_json;
        csv.delimiter = self.delimiter;
        csv.header = either(self.header, self.no_header);
        csv.skip_lines = self.skip_lines;
        csv.quotes = either(self.quotes, self.no_quotes);
        csv.trim = either(self.trim, self.no_trim);
        csv.nulls.clone_from(&self.nulls);
        csv.decimal_mark = self.decimal_mark.map(|mark| match mark {
            Mark::Point => DecimalMark::Point,
            Mark::Comma => DecimalMark::Comma,
        });
        csv.date_order = self.date_order.map(|order| match order {
            Order::Dmy => DateOrder::DayFirst,
            Order::Mdy => DateOrder::MonthFirst,
        });
        csv.charset.clone_from(&self.charset);
        csv.pad_rows = self.pad_rows;
        csv.keep_empty_rows = either(self.keep_empty_rows, self.skip_empty_rows);
        options
    }
}

fn delimiter(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | br"\t" => Ok(b'\t'),
        &[byte] if !b"\"\r\n".contains(&byte) => Ok(byte),
        _ => Err("expected `tab`, or one ASCII character that is no quote or line end"),
    }
}
