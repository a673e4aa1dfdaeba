/// How to read CSV or TSV. What is `None` is detected.
///
/// Messages name each option as the command spells it, such as `--skip-lines`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CsvReadOptions {
    /// `--delimiter`: an ASCII character. Commas, semicolons, tabs and pipes are detected.
    pub delimiter: Option<u8>,
    /// `--header` or `--no-header`: whether the first row holds the names of the columns.
    pub header: Option<bool>,
    /// `--skip-lines`: the number of lines above the header, or above the rows if there is none.
    pub skip_lines: Option<usize>,
    /// `--quotes` or `--no-quotes`: whether `"` encloses cells. By default it does, but between
    /// tabs or pipes, where few programs quote, a cell whose lines each look like a row is an error.
    pub quotes: Option<bool>,
    /// `--trim` or `--no-trim`: whether spaces around a text are dropped. By default they are if
    /// the header has them. Around other values they always are.
    pub trim: Option<bool>,
    /// `--null`: the cells that mean null, as an empty one does. In quotes, text stays text,
    /// unless it is empty and one of these is too.
    pub nulls: Vec<String>,
    /// `--decimal-mark`. With it, numbers may also have separators between their thousands.
    pub decimal_mark: Option<DecimalMark>,
    /// `--date-order`: what a date such as 01/02/2024 means.
    pub date_order: Option<DateOrder>,
    /// `--charset`: a label of the WHATWG Encoding Standard, such as `windows-1252`. Without
    /// it, the input is UTF-8, or UTF-16 if its byte-order mark says so.
    pub charset: Option<String>,
    /// `--pad-rows`: whether a row may lack its last cells, which are then null.
    pub pad_rows: bool,
    /// `--keep-empty-rows` or `--skip-empty-rows`: whether a row of bare delimiters, or a blank
    /// line in a file of one column, is a row of nulls. By default it is if a schema is given
    /// and allows such a row.
    pub keep_empty_rows: Option<bool>,
    /// `--ignore-unknown`: whether columns that a given schema lacks are left out.
    pub ignore_unknown: bool,
    /// `--max-row-size`: the most bytes in a row, which bounds what an unclosed quote costs.
    /// It is 64 MiB by default, and counts as at least 1 MiB and at most 1 GiB.
    pub max_row_size: usize,
    /// Whether the caller can read the input again. If so, a late value in a column that had none
    /// [outgrows](crate::CsvReader::outgrew_schema) an inferred schema. If not, it is text.
    pub can_restart: bool,
}

impl Default for CsvReadOptions {
    fn default() -> Self {
        Self {
            delimiter: None,
            header: None,
            skip_lines: None,
            quotes: None,
            trim: None,
            nulls: Vec::new(),
            decimal_mark: None,
            date_order: None,
            charset: None,
            pad_rows: false,
            keep_empty_rows: None,
            ignore_unknown: false,
            max_row_size: 64 << 20,
            can_restart: false,
        }
    }
}

/// What stands between a number's whole part and its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecimalMark {
    /// `1,234.5`
    Point,
    /// `1.234,5`
    Comma,
}

/// The order of a date that ends with its year.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DateOrder {
    /// `31/12/2024`, or `--date-order dmy`.
    DayFirst,
    /// `12/31/2024`, or `--date-order mdy`.
    MonthFirst,
}

/// The form of an input, as it was given or detected.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CsvDialect {
    /// What separates cells.
    pub delimiter: u8,
    /// The cells of the header, if there is one.
    pub header: Option<Vec<String>>,
    /// The lines above the header or the first row, without their ends.
    pub skipped_lines: Vec<String>,
    /// Whether spaces around a text are dropped.
    pub trim: bool,
}
