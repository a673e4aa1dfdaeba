//! What stands above the rows of a sample's file: the recipe's lines, comments, and perhaps names.

use std::collections::HashMap;
use std::io::{self, Cursor, Read};

use parqodec::schema::{Field, LogicalType};
use parqodec::{Error, Result, Schema};
use parqodec_records::{BatchSource, CsvReadOptions, CsvReader};

use super::Recipe;
use crate::convert::Stream;

#[derive(Debug)]
pub(super) struct Preamble {
    pub(super) lines: Vec<String>,
    /// For each cell of a row, the position of its column in the recipe.
    pub(super) order: Vec<usize>,
}

impl Preamble {
    /// Returns `text` from its start too. `options` have a delimiter.
    pub(super) fn read(
        recipe: &Recipe,
        mut text: Stream,
        options: &CsvReadOptions,
    ) -> Result<(Self, Stream)> {
        let stated = (recipe.lines.iter().copied().chain(options.skip_lines).max()).unwrap_or(0);
        let line_of = |text: &str| Line::new(text, options);
        let columns = recipe.input.fields();
        let (mut seen, mut wanted) = (Vec::new(), stated.saturating_add(4));
        let (mut lines, mut count) = loop {
            let lines = first_lines(&mut text, &mut seen, wanted, recipe, options)?;
            let below = lines.iter().skip(stated).map(|text| line_of(text));
            let count =
                stated.min(lines.len()) + below.take_while(|line| line.is_no_row(columns)).count();
            if count < wanted {
                break (lines, count);
            }
            wanted = wanted.saturating_mul(4);
        };
        if lines.len() < stated {
            let cause = format!("the file ends, but the recipe has {stated} lines above the rows");
            return Err(error_on(lines.len(), &cause));
        }
        if let Some(&blank) = recipe
            .lines
            .iter()
            .find(|&&number| line_of(&lines[number - 1]).is_blank())
        {
            return Err(error_on(
                blank,
                "the line is empty, but the recipe makes a column of it",
            ));
        }
        if let Some(text) = lines.get(count).filter(|_| options.header.is_none())
            && line_of(text).may_be_either(text, columns)
            && as_row(text, &recipe.input, options).is_some()
        {
            let cause = "this may be a row, or else names or a comment; pass --no-header, or else --header or --skip-lines";
            return Err(error_on(count + 1, cause));
        }
        let names_next = lines
            .get(count)
            .is_some_and(|text| line_of(text).is_names(columns));
        count += usize::from(options.header.unwrap_or(names_next) && count < lines.len());
        let mut order = Vec::from_iter(0..columns.len());
        if let Some(last) = lines[..count]
            .iter()
            .rposition(|text| !line_of(text).is_blank())
        {
            let line = line_of(&lines[last]);
            if recipe.lines.contains(&(last + 1)) && !line.is_comment {
                let is_doubtful = options.skip_lines.is_none() && !line.is_names(columns);
                let cause = if as_row(&lines[last], &recipe.input, options) == Some(true) {
                    Some("this is a row, but the recipe has it above the rows")
                } else if is_doubtful && columns.len() > 1 && line.cells.len() == columns.len() {
                    Some(
                        "this has the cells of a row, but the recipe has it above the rows; if it is no row, pass --skip-lines",
                    )
                } else if is_doubtful && count == lines.len() {
                    Some("the file ends without names or rows; if that is right, pass --skip-lines")
                } else {
                    None
                };
                cause.map_or(Ok(()), |cause| Err(error_on(last + 1, cause)))?;
            }
            // Comments may follow the names.
            let is_names = |line: Line| line.cells.len() > 1 && line.is_names(columns);
            let last = (lines[..count]
                .iter()
                .rposition(|text| is_names(line_of(text))))
            .unwrap_or(last);
            let rearranged = line_of(&lines[last]).rearranges(columns);
            order = rearranged
                .map_err(|cause| error_on(last + 1, &cause))?
                .unwrap_or(order);
        }
        lines.truncate(count);
        Ok((
            Self { lines, order },
            Box::new(Cursor::new(seen).chain(text)),
        ))
    }
}

fn error_on(line: usize, cause: &str) -> Error {
    Error::invalid_input(format_args!("line {line}: {cause}"))
}

/// Up to `count` lines of `seen` and then of `rest`, decoded as the rows will be. What is read of
/// `rest` moves to `seen`.
fn first_lines(
    rest: &mut Stream,
    seen: &mut Vec<u8>,
    count: usize,
    recipe: &Recipe,
    options: &CsvReadOptions,
) -> Result<Vec<String>> {
    struct Recorder<'a>(&'a mut Stream, &'a mut Vec<u8>);

    impl Read for Recorder<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            (self.0.read(buffer)).inspect(|&size| self.1.extend_from_slice(&buffer[..size]))
        }
    }

    let mut options = options.clone();
    (options.skip_lines, options.header, options.quotes) = (Some(count), Some(false), Some(false));
    let text = Cursor::new(seen.clone()).chain(Recorder(rest, seen));
    let reader = CsvReader::with_schema(text, recipe.input.clone(), &options)?;
    Ok(reader.dialect().skipped_lines.clone())
}

/// If `line` reads as a row, whether it has a value that is not text, as no title or name has.
fn as_row(line: &str, schema: &Schema, options: &CsvReadOptions) -> Option<bool> {
    let mut options = options.clone();
    (options.skip_lines, options.header, options.charset) = (Some(0), Some(false), None);
    let mut batches = Vec::new();
    let mut reader = CsvReader::with_schema(line.as_bytes(), schema.clone(), &options).ok()?;
    reader.read(&mut batches).ok()?;
    let mut columns = schema.columns().iter().zip(&batches);
    Some(columns.any(|(column, batch)| !column.is_text() && !batch.values.is_empty()))
}

/// A line as it would compare with the names of columns.
struct Line {
    /// In lower case, without quotes, and without the empty ones at the end.
    cells: Vec<String>,
    is_comment: bool,
    /// The cells with the empty ones.
    width: usize,
}

impl Line {
    fn new(text: &str, options: &CsvReadOptions) -> Self {
        let delimiter = char::from(options.delimiter.unwrap_or(b'\t'));
        let cells = text.trim_end_matches([delimiter, ' ']).split(delimiter);
        Self {
            cells: cells.map(folded).collect(),
            is_comment: text.starts_with('#'),
            width: text.split(delimiter).count(),
        }
    }

    fn is_blank(&self) -> bool {
        !self.is_comment && self.cells == [""]
    }

    /// Whether it is blank, or a comment with too few cells to be anything else.
    fn is_no_row(&self, columns: &[Field]) -> bool {
        self.is_blank() || self.is_comment && self.cells.len() == 1 && self.width != columns.len()
    }

    /// The column that each cell names.
    fn named(&self, columns: &[Field]) -> Vec<Option<usize>> {
        let names = columns.iter().map(|column| folded(column.name()));
        let positions = HashMap::<_, _>::from_iter(names.zip(0..));
        self.cells
            .iter()
            .map(|cell| positions.get(cell).copied())
            .collect()
    }

    fn is_names(&self, columns: &[Field]) -> bool {
        let matches = self.named(columns).iter().flatten().count();
        matches > columns.len() / 2 || self.is_comment && matches > 0
    }

    /// Whether it starts with `#`, and has too few names to be sure of. Where all columns are
    /// text, other names would pass for a row. So would a lone name in another letter case.
    fn may_be_either(&self, text: &str, columns: &[Field]) -> bool {
        let named = self.named(columns);
        let matches = named.iter().flatten().count();
        let is_text = |column: &Field| column.logical_type() == Some(&LogicalType::String);
        if let ([column], 1, false) = (columns, matches, self.is_comment) {
            return !text.contains(column.name());
        }
        self.is_comment
            && matches <= columns.len() / 2
            && named.first() != Some(&Some(0))
            && (matches > 0 || self.cells.len() == 1 || columns.iter().all(is_text))
    }

    /// The order of the columns, if the line names them in another. Where it names only some,
    /// those must be in place.
    fn rearranges(&self, columns: &[Field]) -> Result<Option<Vec<usize>>, String> {
        let named = self.named(columns);
        let moved = (0..)
            .zip(&named)
            .find_map(|(at, column)| Some(at).zip(column.filter(|&it| it != at)));
        let Some((at, column)) = moved.filter(|_| named.len() > 1) else {
            return Ok(None);
        };
        let order = Vec::from_iter(named.iter().flatten().copied());
        let mut sorted = order.clone();
        sorted.sort_unstable();
        if order.len() == named.len() && sorted.into_iter().eq(0..columns.len()) {
            return Ok(Some(order));
        }
        Err(format!(
            "{:?} is column {} here and column {} in the recipe, and the names differ too much to tell the order",
            columns[column].name(),
            at + 1,
            column + 1
        ))
    }
}

fn folded(name: &str) -> String {
    name.trim_matches([' ', '"', '#']).to_lowercase()
}
