//! What stands above the rows of a sample's file: the recipe's lines, comments, and perhaps names.

use std::collections::HashMap;
use std::io::{self, Cursor, Read};

use parqodec::schema::Field;
use parqodec::{Error, ErrorKind, Result, Schema};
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
        let names_next = lines
            .get(count)
            .is_some_and(|text| line_of(text).is_names(columns));
        count += usize::from(options.header.unwrap_or(names_next) && count < lines.len());
        let mut order = Vec::from_iter(0..columns.len());
        if let Some(last) = lines[..count]
            .iter()
            .rposition(|text| !line_of(text).is_blank())
        {
            if recipe.lines.contains(&(last + 1)) && is_row(&lines[last], &recipe.input, options) {
                return Err(error_on(
                    last + 1,
                    "this is a row, but the recipe has it above the rows",
                ));
            }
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
    Error::new(
        ErrorKind::InvalidInput,
        format_args!("line {line}: {cause}"),
    )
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
    (options.skip_lines, options.header, options.no_quotes) = (Some(count), Some(false), true);
    let text = Cursor::new(seen.clone()).chain(Recorder(rest, seen));
    let reader = CsvReader::with_schema(text, recipe.input.clone(), &options)?;
    Ok(reader.dialect().skipped_lines.clone())
}

/// Whether `line` is a row with a value that is not text, which a title or a name would not be.
fn is_row(line: &str, schema: &Schema, options: &CsvReadOptions) -> bool {
    let mut options = options.clone();
    (options.skip_lines, options.header, options.encoding) = (Some(0), Some(false), None);
    let mut batches = Vec::new();
    !line.starts_with('#')
        && CsvReader::with_schema(line.as_bytes(), schema.clone(), &options)
            .is_ok_and(|mut reader| reader.read(&mut batches).is_ok())
        && (schema.columns().iter().zip(&batches))
            .any(|(column, batch)| !column.is_text() && !batch.values.is_empty())
}

/// A line as it would compare with the names of columns.
struct Line {
    /// In lower case, without quotes, and without the empty ones at the end.
    cells: Vec<String>,
    is_comment: bool,
}

impl Line {
    fn new(text: &str, options: &CsvReadOptions) -> Self {
        let delimiter = char::from(options.delimiter.unwrap_or(b'\t'));
        let cells = text.trim_end_matches([delimiter, ' ']).split(delimiter);
        Self {
            cells: cells.map(folded).collect(),
            is_comment: text.starts_with('#'),
        }
    }

    fn is_blank(&self) -> bool {
        !self.is_comment && self.cells == [""]
    }

    /// Whether it is blank, or a comment with too few cells to be anything else.
    fn is_no_row(&self, columns: &[Field]) -> bool {
        self.is_blank() || self.is_comment && self.cells.len() == 1 && columns.len() > 1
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
