//! A copy's rows as batches, for those who change their order.

use std::fmt;

use parqodec::format::KeyValue;
use parqodec::{Batch, Reader, Result, Schema, Values, WriteOptions};
use parqodec_records::flow::FileBatches;
use parqodec_records::{BatchSource, Selection};

use super::input::Input;
use super::metadata::{Metadata, Rows};
use super::projection::Projection;
use super::{Notices, RewriteOptions, groups_with_rows, idle, model};
use crate::Progress;
use crate::dataset::Dataset;

/// The rows that [`rewrite`](crate::rewrite::rewrite) would write, with metadata that is true of all of them
/// in any order.
///
/// ```
/// # use parqodec::{BatchRef, Reader, WriteOptions, Writer};
/// use parqodec_records::write_file;
/// use parqodec_tools::rewrite::{RewriteOptions, Rewritten};
/// use parqodec_tools::sort::{SortOptions, Sorted};
///
/// # let schema = "message m { required int32 n; }".parse()?;
/// # let mut writer = Writer::new(Vec::new(), schema, &WriteOptions::new())?;
/// # writer.write(&[BatchRef::new(&[7, 3, 5])])?;
/// # let reader = Reader::from_bytes(writer.finish()?)?;
/// let mut changes = RewriteOptions::default();
/// changes.rename.push(("n".into(), "rank".into()));
/// let (mut rows, write) = Rewritten::new(&reader, &changes)?;
/// let (mut sorted, write) = Sorted::for_writing(&mut rows, &SortOptions::new(["rank".parse()?]), &write)?;
/// assert_eq!(Reader::from_bytes(write_file(&mut sorted, Vec::new(), &write)?)?.rows(), 3);
/// # Ok::<(), parqodec::Error>(())
/// ```
pub struct Rewritten {
    batches: Box<dyn BatchSource>,
    schema: Schema,
    metadata: Vec<KeyValue>,
    notices: Vec<String>,
    progress: Progress,
}

impl Rewritten {
    /// Also returns how to write them: as `options` ask, and otherwise with the codecs, encodings,
    /// orders, Bloom filters and categories that they have.
    pub fn new(reader: &Reader, options: &RewriteOptions) -> Result<(Self, WriteOptions)> {
        let open = |selection: &Selection| Ok(Box::new(FileBatches::new(reader, selection)?) as _);
        Self::like(reader, reader.rows(), options, Notices::default(), open)
    }

    /// The same for the rows of all parts, with their partition columns. They are written as those
    /// of the first part are, and keep the metadata that [`concat`](crate::rewrite::concat) would.
    pub fn of_dataset(dataset: &Dataset, options: &RewriteOptions) -> Result<(Self, WriteOptions)> {
        let mut notices = Notices::default();
        let (model, rows) = model::of(dataset, options, &mut notices)?;
        // The model lacks that metadata already.
        let options = RewriteOptions {
            remove_metadata: Vec::new(),
            ..options.clone()
        };
        let open = |selection: &Selection| Ok(Box::new(dataset.batches(selection)?) as _);
        Self::like(&model, rows, &options, notices, open)
    }

    /// For so many `rows`, which are described as those of `reader` are.
    fn like(
        reader: &Reader,
        rows: u64,
        options: &RewriteOptions,
        mut notices: Notices,
        open: impl FnOnce(&Selection) -> Result<Box<dyn BatchSource>>,
    ) -> Result<(Self, WriteOptions)> {
        let projection = Projection::new(reader.schema(), options)?;
        let input = Input::new(reader.clone(), projection, options, None)?;
        idle::note(&input, &mut notices)?;
        let mut metadata = Metadata::new(&input, Rows::Joined, &mut notices)?;
        metadata.forget_order(&mut notices);
        let write = with_settings(options.write_options(reader.schema())?, &input, 0..)?;
        let mut selection = Selection::default();
        selection.columns = Some(input.projection.columns.clone());
        options.progress.expect(rows);
        let this = Self {
            batches: open(&selection)?,
            schema: input.projection.schema.clone(),
            metadata: metadata.into_pairs(options, &mut notices),
            notices: notices.sentences,
            progress: options.progress.clone(),
        };
        Ok((this, write))
    }

    /// What the rows lose beyond what was asked for, a sentence each.
    pub fn notices(&self) -> &[String] {
        &self.notices
    }
}

impl BatchSource for Rewritten {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn read(&mut self, batches: &mut Vec<Batch>) -> Result<usize> {
        (self.batches.read(batches)).inspect(|&rows| self.progress.advance(rows as u64))
    }

    fn metadata(&self) -> Vec<KeyValue> {
        self.metadata.clone()
    }

    fn is_encrypted(&self) -> bool {
        self.batches.is_encrypted()
    }
}

impl fmt::Debug for Rewritten {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Rewritten")
            .field("schema", &self.schema)
            .finish_non_exhaustive()
    }
}

/// `write` with the settings of each column of `input`, which goes to one of `positions`.
pub(super) fn with_settings(
    mut write: WriteOptions,
    input: &Input<'_>,
    positions: impl Iterator<Item = usize>,
) -> Result<WriteOptions> {
    let (reader, first) = (&input.reader, groups_with_rows(&input.reader).next());
    for ((plan, &column), position) in input
        .plans
        .iter()
        .zip(&input.projection.columns)
        .zip(positions)
    {
        let Some(group) = first else {
            write = write.column(position, plan.asked());
            continue;
        };
        write = write.column(position, plan.settings(reader, column, true)?);
        if plan.categorical.is_some() {
            let mut batch = Batch::new();
            (reader.chunk(group, column)?.reader().keep_dictionary()).read(1, &mut batch)?;
            if let Values::Dictionary { entries, .. } = batch.values {
                write = write.dictionary(position, entries);
            }
        }
    }
    Ok(write)
}

/// What is left of a `table` and of its metadata in any of its parts, which lack the `dropped`
/// columns: the schema, the indices of its columns in the table, and the pairs.
pub(crate) fn for_parts(
    table: &Schema,
    dropped: &[usize],
    pairs: Vec<KeyValue>,
    notices: &mut Notices,
) -> Result<(Schema, Vec<usize>, Vec<KeyValue>)> {
    let options = RewriteOptions {
        drop: dropped.iter().map(|&index| index.into()).collect(),
        ..Default::default()
    };
    let projection = Projection::new(table, &options)?;
    let pairs =
        Metadata::of_any_rows(table, &projection, pairs, notices).into_pairs(&options, notices);
    Ok((projection.schema, projection.columns, pairs))
}
