//! Rows, in the order of their partitions, on their way into one part at a time.

use std::collections::HashSet;

use parqodec::format::{KeyValue, SortingColumn};
use parqodec::schema::Column;
use parqodec::{
    BatchRef, Codec, Columns, Error, Reader, Result, Schema, Value, WriteOptions, Writer,
};
use parqodec_records::flow::{FileBatches, RowIndex, drain, parallel_writer};
use parqodec_records::{BatchSource, Meaning, Selection};

use super::super::hive::{self, Partitioning};
use super::earlier::Level;
use super::{DatasetWriter, Sink};
use crate::rewrite::PartSize;
use crate::rewrite::{self, blame_file};
use crate::sort;
use crate::sort::{SortKey, Sorted};

/// The rows that tell how large a row is. Each later step at most doubles them.
const FIRST_STEP: u64 = 4;

/// `comes_in_runs` is given the partition columns, and tells whether rows need no sort for those.
pub(super) fn write(
    dataset: &mut DatasetWriter,
    source: &mut dyn BatchSource,
    write: &WriteOptions,
    comes_in_runs: impl FnOnce(&[usize]) -> Result<bool>,
) -> Result<()> {
    let (options, table) = (dataset.options.clone(), source.schema().clone());
    if let Some(PartSize::RowGroups(_)) = options.part_size {
        return Err(Error::invalid_input(
            "only the parts of a copy can be counted in row groups",
        ));
    }
    let (keys, partitioning) = find_keys(source, &options.partition_on, write)?;
    let indices = Vec::from_iter(keys.iter().map(Column::index));
    let (schema, kept, mut metadata) =
        rewrite::for_parts(&table, &indices, source.metadata(), &mut dataset.notices)?;
    metadata.retain(|pair| pair.key != Partitioning::KEY);
    let mut order = match options.sort.keys.is_empty() {
        true => source.sorting_columns(),
        false => Result::from_iter(options.sort.keys.iter().map(|key| key.resolve(&table)))?,
    };
    // Within a part they have one value, so the keys after them hold too.
    let is_partition = |key: &SortingColumn| indices.contains(&(key.column_idx as usize));
    order.retain(|key| !is_partition(key));

    let mut sorted;
    let (source, write): (&mut dyn BatchSource, _) = if options.moves_rows() {
        let mut sort = options.sort.clone();
        sort.keys
            .retain(|key| !key.resolve(&table).is_ok_and(|key| is_partition(&key)));
        let exact = |&index: &usize| SortKey {
            is_exact: true,
            ..SortKey::new(index)
        };
        (sort.keys).splice(..0, indices.iter().map(exact));
        if options.sort.keys.is_empty() && comes_in_runs(&indices)? {
            (source, sort::plan(&table, &sort, write, 1)?.1)
        } else {
            let lowered;
            (sorted, lowered) = Sorted::for_writing(source, &sort, write)?;
            (&mut sorted, lowered)
        }
    } else {
        (source, write.clone())
    };
    let write = write.project(&table, &kept)?;
    let earlier = dataset.begin(&schema, &metadata, &keys, write.get_encryption())?;
    let (levels, partitioning) = earlier.unwrap_or((Vec::new(), partitioning));
    if !keys.is_empty() {
        metadata.push(partitioning.to_metadata()?);
    }
    let mut cutter = Cutter {
        dataset,
        codec: (parqodec::ColumnWriters::new(schema.clone(), &write)?.compression(0))
            .map_or(Codec::Uncompressed, |it| it.codec()),
        order: rewrite::projection::sorting(&order, &kept),
        size: options.part_size,
        keys,
        levels,
        kept,
        schema,
        write,
        metadata,
        open: None,
        folder: String::new(),
        shrinkage: 1.0,
    };
    let mut is_empty = true;
    drain(source, |batches| {
        is_empty = false;
        cutter.take(batches)
    })?;
    if is_empty && cutter.keys.is_empty() {
        cutter.open = Some(cutter.start()?);
    } else if is_empty {
        (cutter.dataset.notices).add("there are no rows, and so no partition and no part");
    }
    cutter.finish()
}

fn find_keys(
    source: &dyn BatchSource,
    partition_on: &[Columns],
    write: &WriteOptions,
) -> Result<(Vec<Column>, Partitioning)> {
    let (mut keys, mut partitioning) = (Vec::<Column>::new(), Partitioning::default());
    let table = source.schema();
    let units = rewrite::metadata::units(table, &source.metadata()).unwrap_or_default();
    for columns in partition_on {
        let column = table.find(
            columns
                .indices(table)?
                .first()
                .copied()
                .unwrap_or(usize::MAX),
        )?;
        let (field, path) = (column.field(), column.path());
        let mut namesakes =
            (table.fields().iter().enumerate()).filter(|it| it.1.name() == field.name());
        let fault = if path.names().count() > 1 || !Partitioning::allows(field) {
            "it is in a group or a list, and a folder can stand only for a plain, top-level column"
        } else if keys.iter().any(|key| key.index() == column.index()) {
            "it is given twice"
        } else if SortKey::new(column.index()).resolve(table).is_err() {
            "the format defines no order for its type"
        } else if units.get(column.index()).is_some_and(Option::is_some) {
            "only ARROW:schema gives its unit, which a folder's name cannot keep"
        } else if write
            .get_encryption()
            .is_some_and(|how| !how.leaves_plain(table, column.index()))
        {
            "it is encrypted, but the folders' names would show its values; make it a plain column"
        } else if let (Some((position, _)), None) = (namesakes.next(), namesakes.next())
            && !field.name().is_empty()
        {
            partitioning.fields.push((position, field.clone()));
            keys.push(column.clone());
            continue;
        } else {
            "it has no name of its own"
        };
        return Err(Error::invalid_input(format_args!(
            "cannot partition on {path}: {fault}"
        )));
    }
    match keys.len() == table.columns().len() && !keys.is_empty() {
        true => Err(Error::invalid_input(
            "cannot partition on every column: the parts would have none",
        )),
        false => Ok((keys, partitioning)),
    }
}

struct Cutter<'a> {
    dataset: &'a mut DatasetWriter,
    keys: Vec<Column>,
    /// One for each key, if there are parts to append to.
    levels: Vec<Level>,
    /// The other columns. This and the next five describe the parts.
    kept: Vec<usize>,
    schema: Schema,
    write: WriteOptions,
    codec: Codec,
    metadata: Vec<KeyValue>,
    order: Vec<SortingColumn>,
    size: Option<PartSize>,
    /// The part being filled, and its rows.
    open: Option<(Writer<Sink>, u64)>,
    folder: String,
    /// The stored bytes for each that the writer counts, going by the last full part. It counts
    /// dictionaries and open pages uncompressed, and the footer not at all.
    shrinkage: f64,
}

impl Cutter<'_> {
    fn take(&mut self, batches: &[BatchRef<'_>]) -> Result<()> {
        let rows = batches.first().map_or(0, |batch| batch.rows());
        if batches.len() != self.keys.len() + self.kept.len()
            || batches.iter().any(|batch| batch.rows() != rows)
        {
            return Err(Error::invalid_input(
                "the source must give each column a batch of the same rows",
            ));
        }
        let keys = self
            .keys
            .iter()
            .map(|column| Key::new(column, batches[column.index()]));
        let keys = keys.collect::<Result<Vec<_>>>()?;
        let mut rest = Vec::from_iter(self.kept.iter().map(|&column| batches[column]));
        let mut row = 0;
        while row < rows {
            self.enter(&keys, row)?;
            let end = end_of_run(&keys, row, rows);
            while row < end {
                row += self.write(&mut rest, end - row)?;
            }
        }
        Ok(())
    }

    /// Moves to the partition of `row`.
    fn enter(&mut self, keys: &[Key<'_>], row: usize) -> Result<()> {
        let mut folder = String::new();
        for (depth, (key, column)) in keys.iter().zip(&self.keys).enumerate() {
            let name = column.field().name();
            let value = key.value(row).map(|value| Meaning::of(column).apply(value));
            let mut text = value.map(|value| hive::text(column, value)).transpose()?;
            if let Some(level) = self.levels.get(depth) {
                text = text.map(|text| level.admit(text)).transpose()?;
            }
            (self.dataset.roster).enter(&mut folder, name, text.as_deref())?;
        }
        if folder != self.folder {
            self.finish()?;
            self.folder = folder;
        }
        Ok(())
    }

    /// Writes up to `most` rows from the front of `rest`, and returns how many.
    fn write(&mut self, rest: &mut [BatchRef<'_>], most: usize) -> Result<usize> {
        let (mut writer, rows) = self.open.take().map_or_else(|| self.start(), Ok)?;
        let room = match self.size {
            Some(PartSize::Rows(most)) => most.max(1) - rows,
            Some(PartSize::Bytes(most)) => {
                let (size, most) = (writer.size() as f64 * self.shrinkage, most as f64);
                match rows {
                    0 => FIRST_STEP.min(1 + (most / 4096.0) as u64),
                    _ if size >= most * 0.98 => 0,
                    _ => rows.min((rows as f64 * (most - size) / size.max(1.0)) as u64),
                }
            }
            _ => u64::MAX,
        };
        let count = room.min(most as u64) as usize;
        if count == 0 {
            let counted = writer.size() as f64;
            self.shrinkage = (writer.finish()?.size as f64 / counted).min(2.0);
            return Ok(0);
        }
        let heads = rest
            .iter_mut()
            .zip(self.schema.columns())
            .map(|(batch, column)| {
                let head;
                (head, *batch) = batch.split_at(count, column.max_definition_level());
                head
            });
        writer.write(&Vec::from_iter(heads)).map_err(blame_file)?;
        self.open = Some((writer, rows + count as u64));
        Ok(count)
    }

    fn start(&mut self) -> Result<(Writer<Sink>, u64)> {
        let sink = self.dataset.create_part(&self.folder, self.codec)?;
        let mut writer = parallel_writer(sink, self.schema.clone(), &self.write)?;
        writer.set_sorting_columns(&self.order)?;
        (self.metadata.iter()).for_each(|pair| writer.add_metadata(pair.clone()));
        Ok((writer, 0))
    }

    fn finish(&mut self) -> Result<()> {
        match self.open.take() {
            Some((writer, _)) => writer.finish().map(drop),
            None => Ok(()),
        }
    }
}

/// A batch of a partition column.
struct Key<'a> {
    batch: BatchRef<'a>,
    index: RowIndex,
}

impl<'a> Key<'a> {
    fn new(column: &Column, batch: BatchRef<'a>) -> Result<Self> {
        Ok(Self {
            batch,
            index: RowIndex::new(column, batch)?,
        })
    }

    fn value(&self, row: usize) -> Option<Value<'a>> {
        self.batch.values.get(self.index.values(row)?.next()?)
    }

    fn is_same(&self, a: usize, b: usize) -> bool {
        match (self.value(a), self.value(b)) {
            (Some(Value::Float(a)), Some(Value::Float(b))) => a.to_bits() == b.to_bits(),
            (Some(Value::Double(a)), Some(Value::Double(b))) => a.to_bits() == b.to_bits(),
            (a, b) => a == b,
        }
    }
}

/// The first row after `start` with other keys, or else `rows`.
fn end_of_run(keys: &[Key<'_>], start: usize, rows: usize) -> usize {
    let differs = |&row: &usize| !keys.iter().all(|key| key.is_same(start, row));
    let (mut same, mut other) = (start, rows);
    while other - same > 1 {
        let middle = same.midpoint(other);
        *(if differs(&middle) {
            &mut other
        } else {
            &mut same
        }) = middle;
    }
    other
}

/// Whether all rows with the same values in `columns` are next to each other, as those of a log are
/// by day. It reads only those columns, and no further than the first row that shows otherwise.
pub(super) fn comes_in_runs(reader: &Reader, columns: Vec<usize>) -> Result<bool> {
    let mut selection = Selection::default();
    selection.columns = Some(columns);
    let mut source = FileBatches::new(reader, &selection)?;
    let (mut batches, mut seen, mut last) = (Vec::new(), HashSet::new(), Vec::new());
    while let rows @ 1.. = source.read(&mut batches)? {
        let keys = source.schema().columns().iter().zip(&batches);
        let keys: Vec<_> =
            Result::from_iter(keys.map(|(column, it)| Key::new(column, it.as_ref())))?;
        let starts_run =
            |&row: &usize| row == 0 || !keys.iter().all(|key| key.is_same(row - 1, row));
        for row in (0..rows).filter(starts_run) {
            let bytes = |key: &Key<'_>| key.value(row).map(|value| value.as_bytes().to_vec());
            let values = Vec::from_iter(keys.iter().map(bytes));
            if values != last && !seen.insert(values.clone()) {
                return Ok(false);
            }
            last = values;
        }
    }
    Ok(true)
}
