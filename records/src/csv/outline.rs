//! The first rows as one delimiter divides them: titles, then perhaps a header, then data.

use std::borrow::Cow;

use parqodec::{Error, Result, Schema};

use super::cells::{Grid, is_blank, trim, unquote};
use super::header::Names;
use super::quotes::Syntax;
use super::scanner::{Row, Scanner};
use super::sniffer::{Head, split_line};
use super::tally::{NULL_WORDS, Tally};
use super::{CsvDialect, CsvReadOptions, error_on};
use crate::infer::{Framing, check_table};
use crate::parse::excerpt;

/// The rows that are looked at.
const ROWS: usize = 100;

/// A row that is not blank.
#[derive(Clone, Copy)]
struct Line {
    row: Row,
    /// Its cells that are not blank, and those up to the last of them.
    filled: u32,
    used: u32,
    follows_blank: bool,
}

pub(super) struct Outline<'t> {
    text: &'t [u8],
    syntax: Syntax,
    scanner: Scanner<'t>,
    lines: Vec<Line>,
    /// How many of them are titles.
    titles: usize,
    /// How many cells of the first other line name a field of the given schema.
    matches: u32,
    has_header: bool,
    /// The first line that would be no row of the table, though it may be one.
    doubt: Option<Line>,
}

impl<'t> Outline<'t> {
    /// `is_all` says whether the input ends with `text`.
    pub(super) fn new(
        text: &'t [u8],
        is_all: bool,
        mut syntax: Syntax,
        options: &CsvReadOptions,
        names: Option<&Names>,
    ) -> Self {
        syntax.is_padded &= syntax.delimiter != b' ';
        let whole_rows = if is_all { text.len() } else { syntax.cut(text) };
        let text = text.get(..whole_rows).unwrap_or_default();
        let mut scanner = Scanner::new(text, syntax);
        let (mut lines, mut follows_blank) = (Vec::new(), false);
        let blank_lines = text
            .iter()
            .take_while(|byte| byte.is_ascii_whitespace())
            .count();
        scanner.next_rows(blank_lines, ROWS.saturating_add(blank_lines));
        for &row in &scanner.rows {
            let cells = (1..)
                .zip(scanner.cells(row))
                .filter(|(_, cell)| !is_blank(cell));
            let (filled, used) = (1..)
                .zip(cells)
                .last()
                .map_or((0, 0), |(count, cell)| (count, cell.0));
            lines.extend((filled > 0).then_some(Line {
                row,
                filled,
                used,
                follows_blank,
            }));
            follows_blank = filled == 0;
            if lines.len() == ROWS {
                break;
            }
        }
        let mut outline = Self {
            text,
            syntax,
            scanner,
            lines,
            titles: 0,
            matches: 0,
            has_header: true,
            doubt: None,
        };
        if options.skip_lines.is_none() {
            outline.titles = outline.count_titles(names);
        }
        if options.header != Some(false) {
            outline.matches = outline.matches_at(outline.titles, names);
        }
        outline.has_header = options.header.unwrap_or_else(|| {
            outline.is_named(outline.titles, names) || !outline.is_like_data(outline.titles)
        });
        if let Some(&first) = outline.first() {
            let titles = outline.lines.get(..outline.titles).unwrap_or_default();
            let fits = |line: &Line| {
                line.used <= first.row.cells
                    && (line.row.cells >= first.used
                        || options.pad_rows && !outline.is_comment(line))
            };
            let fitting = titles.iter().position(fits);
            if !outline.has_header {
                outline.titles = fitting.unwrap_or(outline.titles);
            } else if options.header.is_none() && !outline.is_named(outline.titles, names) {
                outline.doubt = match fitting.and_then(|index| titles.get(index)) {
                    Some(&title) => Some(title).filter(|_| !outline.is_title_certain(title)),
                    None => Some(first).filter(|_| outline.lacks_names()),
                };
            }
        }
        outline
    }

    /// The one that explains more rows.
    pub(super) fn better(self, other: Self) -> Self {
        let score = |it: &Self| {
            let is_divided = it.first().is_some_and(|line| line.row.cells > 1);
            // A header that matches needs no second column to prove it.
            (
                it.matches,
                is_divided && it.matches == 0,
                it.agreeing(it.titles),
                is_divided,
            )
        };
        let (ours, theirs) = (score(&self), score(&other));
        if theirs > ours || theirs == ours && theirs.3 {
            other
        } else {
            self
        }
    }

    pub(super) fn rows(&self) -> usize {
        self.lines.len()
    }

    /// Where a quote opens that swallows even the first row.
    pub(super) fn unclosed_quote(&self) -> Option<usize> {
        self.scanner
            .unclosed_quote()
            .filter(|_| self.lines.is_empty())
    }

    /// Where the header starts and where the data does.
    pub(super) fn extent(&self) -> (usize, usize) {
        let Some(first) = self.first().filter(|_| self.has_header || self.titles > 0) else {
            return (0, 0);
        };
        let [start, length] = self.scanner.whole(first.row).map(|it| it as usize);
        let (_, rest) = split_line(
            self.text
                .get(start.saturating_add(length)..)
                .unwrap_or_default(),
        );
        let end = self.text.len().saturating_sub(rest.len());
        (start, if self.has_header { end } else { start })
    }

    /// `line` is that of the header or the first row.
    pub(super) fn head(
        &self,
        line: u64,
        options: &CsvReadOptions,
        schema: Option<&Schema>,
    ) -> Result<Head> {
        if let Some(doubt) = self.doubt {
            return Err(self.ambiguity(doubt, line));
        }
        let fields = schema.map(|schema| schema.fields().len() as u32);
        let rows = self.lines.get(self.titles..).unwrap_or_default();
        let (width, least) = match (self.first(), fields) {
            (Some(first), _) if self.has_header => (first.row.cells, first.used),
            (None, Some(_)) if options.header == Some(true) => {
                return Err(error_on(line, "the input ends before its header"));
            }
            (_, Some(fields)) => (fields, fields),
            (None, None) => return Err(error_on(line, "the input has no header and no rows")),
            (Some(first), None) if options.pad_rows => (
                rows.iter().fold(0, |most, it| it.row.cells.max(most)),
                first.used,
            ),
            (Some(first), None) => (first.row.cells, first.used),
        };
        if schema.is_none() {
            check_table(width as usize, 0, 0)?;
        }
        let trims = options.trim.unwrap_or_else(|| self.is_padded(schema));
        let syntax = Syntax {
            is_padded: trims && self.syntax.is_padded,
            ..self.syntax
        };
        let header = self.first().filter(|_| self.has_header).map(|first| {
            let padded = Syntax {
                is_padded: true,
                ..syntax
            };
            let name = |raw| {
                let raw = String::from_utf8_lossy(raw);
                let cell = unquote(&raw, syntax).or_else(|| unquote(&raw, padded));
                cell.map_or_else(|| raw.to_string(), |cell| cell.text.into_owned())
            };
            Vec::from_iter(self.scanner.cells(first.row).map(name))
        });
        let all_null = |schema: &Schema| schema.shape().fields().iter().all(|it| it.nullable);
        Ok(Head {
            dialect: CsvDialect {
                delimiter: syntax.delimiter,
                header,
                skipped_lines: Vec::new(),
                trim: syntax.is_padded,
            },
            grid: Grid {
                syntax,
                width,
                least,
                pads_rows: options.pad_rows,
                doubts_quotes: options.quotes.is_none() && b"\t|".contains(&syntax.delimiter),
                keeps_empty_rows: options
                    .keep_empty_rows
                    .unwrap_or(schema.is_some_and(all_null)),
                keeps_spaces: !trims
                    && options.keep_empty_rows.is_none()
                    && (schema.into_iter().flat_map(Schema::columns))
                        .any(|column| column.is_text() && column.max_definition_level() == 0),
                nulls: options.nulls.clone(),
            },
            line,
            notices: self.notices(line, options, trims),
        })
    }

    /// `line` is that of the header.
    fn ambiguity(&self, doubt: Line, line: u64) -> Error {
        let span = self.scanner.whole(doubt.row);
        let between = self.text.get(span[0] as usize..self.extent().0);
        let own = line.saturating_sub(self.syntax.count_lines(between.unwrap_or_default()));
        let above = if own < line {
            line.saturating_sub(1)
        } else {
            line
        };
        let cause = format_args!(
            "\"{}\" may be a row, a title or the header; for a row pass --no-header, \
             for a title --skip-lines {above}, and for the header --header --skip-lines {}",
            excerpt(&String::from_utf8_lossy(self.scanner.bytes(span))),
            own.saturating_sub(1),
        );
        error_on(own, cause)
    }

    fn notices(&self, line: u64, options: &CsvReadOptions, trims: bool) -> Vec<String> {
        let mut notices = Vec::new();
        if let Some(title) = self.lines.first().filter(|_| self.titles > 0) {
            let title = String::from_utf8_lossy(self.scanner.bytes(self.scanner.whole(title.row)));
            notices.push(format!(
                "what stands above line {line}, from \"{}\", is skipped as a title; \
                 --skip-lines says where the table starts",
                excerpt(&title)
            ));
        }
        if !self.has_header && options.header.is_none() {
            notices.push(format!("line {line} looks like data, so it is read as a row; if it holds names, pass --header"));
        }
        let is_guessed = self.has_header && options.header.is_none() && self.matches == 0;
        if is_guessed && self.agreeing(self.titles) > 1 && !self.has_contrast(self.titles) {
            notices.push(format!(
                "line {line} is taken for the header; if it is a row, pass --no-header"
            ));
        }
        if trims && options.trim.is_none() {
            notices
                .push("spaces around cells are dropped; to keep them, pass --no-trim".to_owned());
        }
        let is_whole = self.matches == 0 && self.first().is_some_and(|it| it.row.cells == 1);
        if is_whole
            && options.delimiter.is_none()
            && memchr::memchr3(b';', b'\t', b'|', self.text).is_some()
        {
            notices.push(
                "each line is read as one cell; to divide them, pass --delimiter and --skip-lines"
                    .to_owned(),
            );
        }
        notices
    }

    fn first(&self) -> Option<&Line> {
        self.lines.get(self.titles)
    }

    fn is_comment(&self, line: &Line) -> bool {
        (self.scanner.bytes(self.scanner.whole(line.row))).starts_with(b"#")
    }

    /// Whether a title that has the cells of a row is none: names stand above numbers or dates, and
    /// it stands apart from them, or is itself a text above such a column.
    fn is_title_certain(&self, title: Line) -> bool {
        let Some([header, rows @ ..]) = self.lines.get(self.titles..) else {
            return false;
        };
        let stands_apart = header.follows_blank && rows.first().is_some_and(|it| !it.follows_blank);
        let is_misplaced =
            self.is_typed(rows, 0) && !self.is_typed(&[*header], 0) && !self.is_typed(&[title], 0);
        self.has_contrast(self.titles) && (stands_apart || is_misplaced || self.is_comment(&title))
    }

    /// Whether nothing speaks for the header, and values stand below a gap in it. A gap at its
    /// start is usual, above an index.
    fn lacks_names(&self) -> bool {
        let Some([header, rows @ ..]) = self.lines.get(self.titles..) else {
            return false;
        };
        let has_cell = |line: &Line, position| !self.cell(line, position).is_empty();
        (1..header.row.cells)
            .any(|at| !has_cell(header, at) && rows.iter().any(|it| has_cell(it, at)))
            && !self.has_contrast(self.titles)
    }

    /// Lines that are much narrower than the table, if something else confirms where that starts.
    fn count_titles(&self, names: Option<&Names>) -> usize {
        let mut widths = Vec::from_iter(self.lines.iter().map(|line| line.row.cells));
        widths.sort_unstable();
        let width = widths.chunk_by(u32::eq).max_by_key(|same| same.len());
        let width = width.and_then(|same| same.first().copied()).unwrap_or(0);
        let used = self.lines.iter().fold(0, |most, line| line.used.max(most));
        let is_title = |(index, line): &(usize, &Line)| {
            let next = self.lines.get(index.saturating_add(1));
            let stands_apart = self.is_comment(line) || next.is_some_and(|next| next.follows_blank);
            let is_narrow = line.row.cells != width && (line.filled <= used / 2 || stands_apart);
            (is_narrow || line.used == 1 && used > 1) && !self.is_named(*index, names)
        };
        let count = self.lines.iter().enumerate().take_while(is_title).count();
        let (Some(top), Some(first)) = (self.lines.first(), self.lines.get(count)) else {
            return 0;
        };
        let stands_apart = first.follows_blank || self.is_comment(top);
        let is_confirmed = || {
            self.is_named(count, names)
                || self.has_contrast(count)
                || stands_apart && self.agreeing(count) > count
        };
        if count > 0 && is_confirmed() {
            count
        } else {
            0
        }
    }

    /// How many lines fit the one at `index`, from that on.
    fn agreeing(&self, index: usize) -> usize {
        let Some(lines @ [first, ..]) = self.lines.get(index..) else {
            return 0;
        };
        let fits = |line: &&Line| line.used <= first.row.cells && line.row.cells >= first.used;
        lines.iter().filter(fits).count()
    }

    /// Without quotes and spaces.
    fn cell(&self, line: &Line, position: u32) -> Cow<'t, str> {
        let raw = self.scanner.bytes(self.scanner.cell(line.row, position));
        let raw = str::from_utf8(raw).unwrap_or("\u{fffd}");
        match unquote(raw, self.syntax).map_or(raw.into(), |cell| cell.text) {
            Cow::Borrowed(text) => trim(text).into(),
            Cow::Owned(text) => text.into(),
        }
    }

    fn matches_at(&self, index: usize, names: Option<&Names>) -> u32 {
        let (Some(line), Some(names)) = (self.lines.get(index), names) else {
            return 0;
        };
        (0..line.used)
            .filter(|&position| names.resembles(&self.cell(line, position)))
            .count() as u32
    }

    /// Whether most cells of a line name fields of the given schema.
    fn is_named(&self, index: usize, names: Option<&Names>) -> bool {
        (self.lines.get(index)).is_some_and(|line| self.matches_at(index, names) > line.filled / 2)
    }

    fn is_typed(&self, lines: &[Line], position: u32) -> bool {
        let (mut tally, mut scratch) = (Tally::default(), String::new());
        for line in lines {
            let cell = self.cell(line, position);
            if !cell.is_empty() {
                // A code such as `00123` stays text, but is no more a name than a number is.
                let digits = cell.strip_prefix('+').unwrap_or(&cell);
                let is_code = digits.bytes().all(|byte| byte.is_ascii_digit());
                tally.add(if is_code { "1" } else { &cell }, &mut scratch);
            }
            if tally.is_text() {
                break;
            }
        }
        tally.is_typed()
    }

    /// Whether a line has a text that stands above numbers or dates.
    fn has_contrast(&self, index: usize) -> bool {
        let Some(all @ [line, below @ ..]) = self.lines.get(index..) else {
            return false;
        };
        (0..line.used)
            .any(|position| self.is_typed(below, position) && !self.is_typed(all, position))
    }

    fn is_like_data(&self, index: usize) -> bool {
        let Some(line) = self.lines.get(index) else {
            return false;
        };
        let lines = self.lines.get(index..).unwrap_or_default();
        let continues = |position| {
            let cell = self.cell(line, position);
            let is_value = NULL_WORDS.contains(&&*cell) || self.is_typed(&[*line], position);
            is_value && self.is_typed(lines, position)
                || (lines.iter()).any(|below| are_alike(&cell, &self.cell(below, position)))
        };
        (0..line.used).any(continues) && !self.has_contrast(index)
    }

    /// Whether most cells of the first line have spaces around them, which no field's name has.
    fn is_padded(&self, schema: Option<&Schema>) -> bool {
        let Some(first) = self.first() else {
            return false;
        };
        let has_spaces = |text: &[u8]| text.starts_with(b" ") || text.ends_with(b" ");
        let padded = self
            .scanner
            .cells(first.row)
            .filter(|&cell| has_spaces(cell) && !is_blank(cell));
        let fields = schema.map_or(&[][..], Schema::fields);
        padded.count() as u32 >= first.filled.div_ceil(2)
            && !fields
                .iter()
                .any(|field| has_spaces(field.name().as_bytes()))
    }
}

/// Whether two texts are different e-mail addresses, or ids of one pattern, such as UUIDs.
fn are_alike(a: &str, b: &str) -> bool {
    let is_address = |text: &str| text.split_once('@').is_some_and(|it| it.1.contains('.'));
    // In a short name such as `a1`, a letter is no digit.
    let is_digit = |byte: u8| byte.is_ascii_digit() || a.len() >= 16 && byte.is_ascii_hexdigit();
    let fits = |(a, b)| a == b || is_digit(a) && is_digit(b);
    a != b
        && (a.len() == b.len() && a.bytes().zip(b.bytes()).all(fits)
            || is_address(a) && is_address(b))
}
