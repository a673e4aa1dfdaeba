#![deny(clippy::indexing_slicing, clippy::arithmetic_side_effects)]

use std::mem;
use std::sync::Arc;

use arrow_array::{RecordBatch, RecordBatchOptions, RecordBatchReader};
use arrow_schema::{ArrowError, Metadata, Schema, SchemaRef};
use parqodec::checks::Structure;
use parqodec::format::Footer;
use parqodec::{Batch, Error, ErrorKind, Reader, Reservation, Result};
use parqodec_records::BatchSource;
use parqodec_records::flow::FileBatches;

use super::ArrowReadOptions;
use super::assembly::{assemble, padded_size};
use super::halves::halves;
use super::leaf::Leaf;
use crate::error::external;
use crate::schema::{Node, Plan, embedded};
use crate::threads::map_each;

/// Reads a file as record batches, with the columns of large ones on rayon's current pool.
///
/// No batch spans two row groups, and one that would overflow an Arrow type or the memory budget
/// comes in shorter pieces. As an iterator it ends after its first error, which holds a
/// [`parqodec::Error`] as [`ArrowError::ExternalError`].
#[derive(Debug)]
pub struct ArrowReader {
    schema: SchemaRef,
    nodes: Vec<Node>,
    leaves: Vec<Leaf>,
    structures: Vec<Structure>,
    source: FileBatches,
    batches: Vec<Batch>,
    /// Pieces of a batch that was too large, each with its rows. The next is at the end.
    pieces: Vec<(usize, Vec<Batch>)>,
    _for_schema: Reservation,
    /// For the record batch that was made last.
    for_batch: Reservation,
    failure: Option<Error>,
}

impl ArrowReader {
    /// Fails if the selection does not suit the file, or has a map's values without its keys.
    /// Reads no pages yet.
    pub fn new(reader: &Reader, options: &ArrowReadOptions) -> Result<Self> {
        let (footer, budget) = (reader.footer(), &reader.options().memory);
        let columns = options.selection.columns_of(reader)?;
        let mut for_schema = budget.reserve("the Arrow schema", memory_bound(footer))?;
        let mut metadata = metadata(footer);
        let embedded = match metadata.remove(embedded::KEY) {
            Some(text) if !options.ignore_arrow_schema => {
                embedded::decode(text.as_bytes(), budget)?
            }
            _ => None,
        };

        let mut plan = Plan::new(reader.schema(), &columns)?;
        (plan.views, plan.int96_unit) = (options.views, options.int96_unit);
        // Other readers keep the stored names, and code that uses them expects those.
        plan.restores_names =
            (footer.created_by.as_ref()).is_some_and(|it| it.starts_with("parqodec "));
        let nodes = plan.nodes(embedded.as_ref().map(|(schema, _)| schema.fields()));
        if let Some((schema, reservation)) = embedded {
            // Its metadata lives on.
            let size = for_schema.size().saturating_add(reservation.size() / 4);
            for_schema.resize(size)?;
            for (key, value) in schema.metadata().iter() {
                if !metadata.contains_key(key) && key != embedded::KEY {
                    metadata.insert(key, value);
                }
            }
        }

        let mut leaves = Vec::new();
        Node::leaves(&nodes, &mut leaves);
        let rounds = options.int96_unit.is_some();
        let leaves = Vec::from_iter(leaves.iter().map(|it| Leaf::new(it.field.clone(), rounds)));
        let keyed = (columns.iter().zip(&leaves)).filter(|(_, leaf)| leaf.is_dictionary());
        let mut source = FileBatches::new(reader, &options.selection)?
            .keep_dictionaries(keyed.map(|(&column, _)| column));
        if let Some(rows) = options.batch_rows {
            source = source.batch_rows(rows);
        }
        let structure = |column| Structure::new(source.schema(), column);
        Ok(Self {
            schema: Arc::new(Schema::new_with_metadata(Node::fields(&nodes), metadata)),
            structures: source.schema().columns().iter().map(structure).collect(),
            nodes,
            leaves,
            source,
            batches: Vec::new(),
            pieces: Vec::new(),
            _for_schema: for_schema,
            for_batch: budget.reserve("the record batch", 0)?,
            failure: None,
        })
    }

    /// The schema of the batches, with the file's key-value metadata.
    pub fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }

    /// The next batch, or `None` at the end. After an error, every call returns that error again.
    pub fn read(&mut self) -> Result<Option<RecordBatch>> {
        if let Some(error) = &self.failure {
            return Err(error.clone());
        }
        let result = match self.source.is_shared() {
            // From outside the pool, each step would wake it anew.
            true => rayon::scope(|_| self.next_batch()),
            false => self.next_batch(),
        };
        let result = result.map_err(|error| error.in_row_group(self.source.row_group()));
        result.inspect_err(|error| self.failure = Some(error.clone()))
    }

    fn next_batch(&mut self) -> Result<Option<RecordBatch>> {
        self.for_batch.resize(0)?;
        loop {
            let rows = match self.pieces.pop() {
                Some((rows, batches)) => {
                    self.batches = batches;
                    rows
                }
                None => self.refill()?,
            };
            if rows == 0 {
                return Ok(None);
            }
            match self.prepare() {
                Err(error) if error.kind() == ErrorKind::LimitExceeded && rows > 1 => {
                    let (columns, whole) =
                        (self.source.schema().columns(), mem::take(&mut self.batches));
                    self.pieces
                        .extend(halves(columns, &whole, rows)?.into_iter().rev());
                }
                prepared => return prepared.and_then(|()| self.assemble(rows)).map(Some),
            }
        }
    }

    fn refill(&mut self) -> Result<usize> {
        for (leaf, batch) in self.leaves.iter().zip(&mut self.batches) {
            leaf.make_room(batch)?;
        }
        let rows = self.source.read(&mut self.batches)?;
        if rows > 0 {
            self.check_siblings()?;
        }
        Ok(rows)
    }

    /// Only the first column under a group shapes its array, so the others must say the same.
    fn check_siblings(&mut self) -> Result<()> {
        let (columns, mut before) = (self.source.schema().columns(), None);
        for ((structure, batch), column) in
            self.structures.iter_mut().zip(&self.batches).zip(columns)
        {
            structure.observe(batch.as_ref());
            let [with_previous, with_next] = structure.finish();
            if let Some((expected, path)) = before.replace((with_next, column.path()))
                && expected != with_previous
            {
                let cause = format!("the levels contradict those of {path}, under the same group");
                return Err(Error::corrupt(cause).in_column(column));
            }
        }
        Ok(())
    }

    /// Fails with `LimitExceeded`, and loses no value, unless the batches fit Arrow and the budget.
    fn prepare(&mut self) -> Result<()> {
        let (columns, is_shared) = (self.source.schema().columns(), self.source.is_shared());
        let leaves = self.leaves.iter_mut().zip(&mut self.batches).zip(columns);
        let sizes = map_each(leaves, is_shared, |((leaf, batch), column)| {
            (leaf.prepare(column, batch)).map_err(|error| error.in_column(column))
        })?;
        let size = padded_size(&self.nodes, &self.batches, &sizes, 0);
        self.for_batch.resize(size)
    }

    fn assemble(&mut self, rows: usize) -> Result<RecordBatch> {
        let (columns, is_shared) = (self.source.schema().columns(), self.source.is_shared());
        let arrays = assemble(
            &self.nodes,
            (columns, &mut self.batches, &mut self.leaves),
            rows,
            is_shared,
        )?;
        let options = RecordBatchOptions::new().with_row_count(Some(rows));
        RecordBatch::try_new_with_options(self.schema.clone(), arrays, &options)
            .map_err(Error::corrupt)
    }
}

/// The pairs that are text, which is all that Arrow can hold.
fn metadata(footer: &Footer) -> Metadata {
    let pairs = footer.key_value_metadata.iter().flatten();
    Metadata::from_iter(pairs.filter_map(|pair| {
        let (key, value) = (&pair.key, pair.value.as_ref()?);
        str::from_utf8(key).ok().zip(str::from_utf8(value).ok())
    }))
}

/// The most that the fields, their plan and the metadata take.
fn memory_bound(footer: &Footer) -> usize {
    let names = footer.schema.iter().map(|element| element.name.len());
    let pairs = footer.key_value_metadata.iter().flatten();
    let texts =
        pairs.flat_map(|pair| [pair.key.len(), pair.value.as_ref().map_or(0, |it| it.len())]);
    (names.map(|size| size.saturating_mul(2).saturating_add(2048)))
        .chain(texts.map(|size| size.saturating_add(128)))
        .fold(0, usize::saturating_add)
}

impl Iterator for ArrowReader {
    type Item = Result<RecordBatch, ArrowError>;

    fn next(&mut self) -> Option<Self::Item> {
        match self.failure {
            Some(_) => None,
            None => self.read().map_err(external).transpose(),
        }
    }
}

impl RecordBatchReader for ArrowReader {
    fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }
}
