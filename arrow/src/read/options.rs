use arrow_schema::TimeUnit;
use parqodec_records::Selection;

/// What an [`ArrowReader`](crate::ArrowReader) reads, and as which types.
///
/// ```
/// use parqodec_arrow::{ArrowReadOptions, Selection};
///
/// let options = ArrowReadOptions::new().selection(Selection::all().limit(5000)).views(true);
/// assert_eq!(options.selection.limit, Some(5000));
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ArrowReadOptions {
    /// The columns and the rows. All by default.
    pub selection: Selection,
    /// The most rows in a batch. By default at most 8,192, and fewer where rows are large.
    pub batch_rows: Option<usize>,
    /// Whether text and bytes are read as `Utf8View` and `BinaryView`, which point into the pages.
    /// That is quicker than copying them.
    pub views: bool,
    /// The unit of INT96 timestamps, to which they are rounded down. By default it is nanoseconds,
    /// which reach from 1677 to 2262.
    pub int96_unit: Option<TimeUnit>,
    /// Whether the types come from the Parquet schema alone, and not from `ARROW:schema`.
    pub ignore_arrow_schema: bool,
}

impl ArrowReadOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets [`selection`](field@Self::selection).
    pub fn selection(mut self, selection: Selection) -> Self {
        self.selection = selection;
        self
    }

    /// Sets [`batch_rows`](field@Self::batch_rows).
    pub fn batch_rows(mut self, rows: usize) -> Self {
        self.batch_rows = Some(rows);
        self
    }

    /// Sets [`views`](field@Self::views).
    pub fn views(mut self, enabled: bool) -> Self {
        self.views = enabled;
        self
    }

    /// Sets [`int96_unit`](field@Self::int96_unit).
    pub fn int96_unit(mut self, unit: TimeUnit) -> Self {
        self.int96_unit = Some(unit);
        self
    }

    /// Sets [`ignore_arrow_schema`](field@Self::ignore_arrow_schema).
    pub fn ignore_arrow_schema(mut self, enabled: bool) -> Self {
        self.ignore_arrow_schema = enabled;
        self
    }
}
