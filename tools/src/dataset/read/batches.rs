//! The rows of all parts, for a writer.

use std::collections::VecDeque;
use std::iter::Peekable;
use std::mem;

use parqodec::{Batch, Error, Result, Schema, Values, ValuesRef};
use parqodec_records::flow::FileBatches;
use parqodec_records::{BatchSource, Selection};

use super::Dataset;
use super::layout::Partition;
use super::pieces::{Piece, Pieces};
use super::waves::side_by_side;

/// So many parts of up to so many bytes are opened side by side, and their first batches read.
const AHEAD: usize = 32;
const SMALL: u64 = 1 << 20;
/// The rows of a batch that has only partition columns.
const BATCH_ROWS: u64 = 1 << 14;

/// The selected rows of a [`Dataset`], with its partition columns. No batch spans two parts.
///
/// After an error, every call returns that error again.
#[derive(Debug)]
pub struct DatasetBatches {
    dataset: Dataset,
    schema: Schema,
    columns: Vec<usize>,
    stored: Vec<usize>,
    pieces: Peekable<Pieces>,
    /// The next pieces, some of them open.
    queue: VecDeque<(Piece, Option<Open>)>,
    failure: Option<Error>,
}

/// A part that is being read.
#[derive(Debug, Default)]
struct Open {
    /// `None` if no stored column is chosen.
    source: Option<FileBatches>,
    /// The stored columns.
    batches: Vec<Batch>,
    /// The rows that have not been handed on: those in `batches`, or without a source all.
    rows: u64,
}

impl Dataset {
    /// The selected rows, as a source for any writer. Fails if `selection` has row groups or
    /// rows, does not suit the schema, or has a map's values without its keys.
    pub fn batches(&self, selection: &Selection) -> Result<DatasetBatches> {
        let columns = self.0.layout.choose(selection.columns.as_deref())?;
        Ok(DatasetBatches {
            dataset: self.clone(),
            schema: self.schema().project(&columns)?,
            stored: self.0.layout.stored(&columns),
            columns,
            pieces: Pieces::new(self, selection)?.peekable(),
            queue: VecDeque::new(),
            failure: None,
        })
    }

    fn start(&self, piece: &Piece, stored: &[usize]) -> Result<Open> {
        let mut open = Open::default();
        if stored.is_empty() {
            let rows = self.rows_up_to(piece, u64::MAX)?.saturating_sub(piece.skip);
            open.rows = rows.min(piece.limit.unwrap_or(u64::MAX));
            return Ok(open);
        }
        self.in_part(piece.part, || {
            let source = FileBatches::new(&self.open_part(piece.part)?, &piece.selection(stored))?;
            open.rows = open.source.insert(source).read(&mut open.batches)? as u64;
            Ok(open)
        })
    }
}

impl DatasetBatches {
    /// Returns whether there is another piece.
    fn fill_queue(&mut self) -> Result<bool> {
        let (dataset, stored) = (&self.dataset, &self.stored);
        let is_small = |piece: &Piece| dataset.part(piece.part).is_ok_and(|it| it.size() <= SMALL);
        let mut wave = Vec::from_iter(self.pieces.next().transpose()?);
        while wave.len() < AHEAD
            && let Some(Ok(piece)) = self.pieces.next_if(|it| it.as_ref().is_ok_and(is_small))
        {
            wave.push(piece);
        }
        let opened = side_by_side(&wave, |piece| dataset.start(piece, stored));
        let mut opened = opened
            .into_iter()
            .collect::<Result<Vec<_>>>()
            .unwrap_or_default();
        // After an error, or where memory is short, each is opened only when its turn comes.
        let budget = &dataset.0.options.memory;
        if budget.used() > budget.limit() / 4 {
            opened.truncate(1);
        }
        let mut opened = opened.into_iter();
        (self.queue).extend(wave.into_iter().map(|piece| (piece, opened.next())));
        Ok(!self.queue.is_empty())
    }

    fn refill(&mut self, batches: &mut Vec<Batch>) -> Result<usize> {
        batches.resize_with(self.columns.len(), Batch::new);
        while !self.queue.is_empty() || self.fill_queue()? {
            let (dataset, Some((piece, open))) = (&self.dataset, self.queue.front_mut()) else {
                break;
            };
            let open = match open {
                Some(open) => open,
                None => open.insert(dataset.start(piece, &self.stored)?),
            };
            let rows = match &mut open.source {
                None => open.rows.min(BATCH_ROWS),
                Some(_) if open.rows > 0 => open.rows,
                Some(source) => {
                    dataset.in_part(piece.part, || source.read(&mut open.batches))? as u64
                }
            };
            open.rows = open.rows.saturating_sub(rows);
            if rows == 0 {
                self.queue.pop_front();
                continue;
            }
            let mut stored = open.batches.iter_mut();
            for (batch, &column) in batches.iter_mut().zip(&self.columns) {
                match dataset.0.layout.restored(column) {
                    Some(partition) => repeat(partition, piece.part, rows as usize, batch)?,
                    None => stored
                        .next()
                        .into_iter()
                        .for_each(|own| mem::swap(own, batch)),
                }
            }
            return Ok(rows as usize);
        }
        batches.iter_mut().for_each(Batch::clear);
        Ok(0)
    }
}

/// Fills `batch` with the value of the part's folder.
fn repeat(partition: &Partition, part: usize, rows: usize, batch: &mut Batch) -> Result<()> {
    let column = &partition.typed.column;
    let value = (partition.key.of_part.get(part)).and_then(|&at| partition.typed.slice(at));
    *batch = Batch::for_column(column);
    if column.max_definition_level() > 0 {
        batch.definition.resize(rows, value.is_some().into());
    }
    if let Some(value) = value {
        let mut entries = Values::new(value.value_type());
        entries.extend(value)?;
        let (keys, entries) = (&vec![0; rows], &entries);
        batch
            .values
            .extend(ValuesRef::Dictionary { keys, entries })?;
    }
    Ok(())
}

impl BatchSource for DatasetBatches {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn is_encrypted(&self) -> bool {
        self.dataset.0.first.is_encrypted() || self.dataset.0.options.decryption.is_some()
    }

    fn read(&mut self, batches: &mut Vec<Batch>) -> Result<usize> {
        self.failure.clone().map_or(Ok(()), Err)?;
        (self.refill(batches)).inspect_err(|error| self.failure = Some(error.clone()))
    }
}
