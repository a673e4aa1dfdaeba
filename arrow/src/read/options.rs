use arrow_schema::TimeUnit;
use parqodec_records::Selection;

/// What an [`ArrowReader`](crate::ArrowReader) reads, and as which types.
///
/// ```
/// let mut options = parqodec_arrow::ArrowOptions::default();
/// options.selection.columns = Some(vec![0, 3]);
/// options.batch_rows = Some(1024);
/// options.views = true;
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ArrowOptions {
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
