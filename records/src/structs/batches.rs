use std::collections::VecDeque;
use std::{fmt, mem, slice};

use parqodec::schema::Field;
use parqodec::{Batch, Error, Result, Schema};
use rayon::prelude::*;

use super::ToParquet;
use super::declarer::declare;
use super::naming::{Label, type_name};
use crate::BatchSource;
use crate::FileLocation;
use crate::shredder::{Shredder, Slot};

/// Rows are shredded one field after the other, so this many should stay in cache.
const STEP_ROWS: usize = 256;
/// A batch ends when it has this many bytes.
const MOST_BYTES: usize = 8 << 20;

/// A slice of structs or of [`Row`](crate::Row)s as a [`BatchSource`], for whatever takes one.
///
/// ```
/// use parqodec::{Reader, WriteOptions};
/// use parqodec_records::{Record, StructBatches, write_file};
///
/// #[derive(Record)]
/// struct Point { x: f32, y: f32 }
///
/// let points = [Point { x: 0.5, y: 2.0 }];
/// let mut source = StructBatches::new(&points, Point::declaration()?.schema)?;
/// let file = write_file(&mut source, Vec::new(), &WriteOptions::new())?;
/// assert_eq!(Reader::from_bytes(file)?.rows(), 1);
/// # Ok::<(), parqodec::Error>(())
/// ```
pub struct StructBatches<'a, T> {
    schema: Schema,
    pieces: slice::Chunks<'a, T>,
    /// The number that errors give the first row of the next piece.
    next_row: u64,
    started: VecDeque<Piece<'a, T>>,
    spare: Vec<Vec<Batch>>,
}

/// Rows that make one batch, or several if they are large.
struct Piece<'a, T> {
    /// Those that have not been handed out, and the number of the first.
    rows: &'a [T],
    first_row: u64,
    ready: Option<Result<(Vec<Batch>, usize)>>,
}

impl<'a, T: ToParquet + Sync> StructBatches<'a, T> {
    /// Fails if `T` is a struct whose fields are not those of `schema`.
    pub fn new(rows: &'a [T], schema: Schema) -> Result<Self> {
        check_schema::<T>(&schema)?;
        Ok(Self::checked(rows, schema, 0))
    }

    pub(super) fn checked(rows: &'a [T], schema: Schema, next_row: u64) -> Self {
        Self {
            pieces: rows.chunks(batch_rows(&schema)),
            schema,
            next_row,
            started: VecDeque::new(),
            spare: Vec::new(),
        }
    }

    /// Shreds a batch on each thread.
    fn shred_ahead(&mut self) {
        let room = rayon::current_num_threads().saturating_sub(self.started.len());
        for rows in self.pieces.by_ref().take(room) {
            self.started.push_back(Piece {
                rows,
                first_row: self.next_row,
                ready: None,
            });
            self.next_row += rows.len() as u64;
        }
        let waiting = self.started.iter_mut().filter(|it| it.ready.is_none());
        let jobs = Vec::from_iter(waiting.map(|it| (it, self.spare.pop().unwrap_or_default())));
        jobs.into_par_iter().for_each(|(piece, spare)| {
            let mut shredder = Shredder::new(&self.schema, spare);
            let outcome = shred_rows(piece.rows, piece.first_row, &self.schema, &mut shredder);
            piece.ready = Some(outcome.map(|(rows, _)| (shredder.finish(), rows)));
        });
    }
}

impl<T: ToParquet + Sync> BatchSource for StructBatches<'_, T> {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn read(&mut self, batches: &mut Vec<Batch>) -> Result<usize> {
        self.spare.push(mem::take(batches));
        if self.started.front().is_none_or(|it| it.ready.is_none()) {
            self.shred_ahead();
        }
        let Some(piece) = self.started.front_mut() else {
            return Ok(0);
        };
        // An error stays at the front.
        if let Some(Err(error)) = &piece.ready {
            return Err(error.clone());
        }
        let rows;
        (*batches, rows) = piece.ready.take().transpose()?.unwrap_or_default();
        (piece.rows, piece.first_row) = (&piece.rows[rows..], piece.first_row + rows as u64);
        if piece.rows.is_empty() {
            self.started.pop_front();
        }
        Ok(rows)
    }
}

impl<T> fmt::Debug for StructBatches<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("StructBatches"))
            .field("schema", &self.schema)
            .finish_non_exhaustive()
    }
}

/// The rows in a batch. The bytes written may depend on it, so it does not follow the threads.
pub(super) fn batch_rows(schema: &Schema) -> usize {
    ((1 << 20) / schema.columns().len().max(1)).clamp(STEP_ROWS, 8192)
}

/// Shreds rows until `shredder` is full. Returns their number, and whether it is.
///
/// After an error, `shredder` holds part of a row.
pub(super) fn shred_rows<T: ToParquet>(
    rows: &[T],
    first_row: u64,
    schema: &Schema,
    shredder: &mut Shredder,
) -> Result<(usize, bool)> {
    let (slot, mut done, mut size, mut step_rows) = (Slot::row(schema), 0, 0, 1);
    while done < rows.len() && size < MOST_BYTES {
        let step = &rows[done..rows.len().min(done + step_rows)];
        let first_row = first_row + done as u64;
        if let Err(vague) = T::shred_all(step.iter().map(Some), slot, shredder) {
            // One row after the other, the first error has a row and a value to name.
            let find = |(row, number): (&T, u64)| Some((number, row.shred(slot, shredder).err()?));
            return Err(match step.iter().zip(first_row..).find_map(find) {
                Some((row, error)) => Error::new(error.kind(), format_args!("row {row}: {error}")),
                None => vague,
            });
        }
        done += step.len();
        // Only shredding tells the size of a row, so steps grow while rows prove small.
        let before = mem::replace(&mut size, shredder.size());
        let row_size = size.saturating_sub(before) / step.len() + 1;
        let room = MOST_BYTES.saturating_sub(size) / row_size;
        step_rows = room.clamp(1, STEP_ROWS.min(4 * step_rows));
    }
    if shredder.has_files {
        check_files(shredder, done, first_row)?;
    }
    Ok((done, size >= MOST_BYTES))
}

/// Checks the FILE values of the last `rows`.
fn check_files(shredder: &Shredder, rows: usize, first_row: u64) -> Result<()> {
    for group in FileLocation::groups_in(shredder.schema.shape()) {
        let faults = shredder.file_faults(group, rows);
        if let Some((row, cause)) = faults.filter_map(|(row, cause)| Some((row, cause?))).last() {
            let (row, label) = (first_row + row as u64, Label::new(&shredder.schema, group));
            return Err(Error::invalid_input(format_args!(
                "row {row}: in {label}, {cause}"
            )));
        }
    }
    Ok(())
}

pub(super) fn check_schema<T: ToParquet>(schema: &Schema) -> Result<()> {
    if schema.columns().is_empty() {
        return Err(Error::invalid_input(
            "a schema without columns cannot store rows",
        ));
    }
    if T::IS_DYNAMIC {
        return Ok(());
    }
    let own = declare::<T>()?.schema;
    let (ours, theirs) = (own.fields(), schema.fields());
    match (0..ours.len().max(theirs.len())).find(|&at| ours.get(at) != theirs.get(at)) {
        None => Ok(()),
        Some(at) => Err(Error::invalid_input(format_args!(
            "{} has {} where the schema has {}",
            type_name::<T>(),
            spell(ours.get(at)),
            spell(theirs.get(at))
        ))),
    }
}

/// A field's text form, on one line.
fn spell(field: Option<&Field>) -> String {
    let Some(schema) = field.and_then(|field| Schema::new("m", [field.clone()]).ok()) else {
        return "no such field".to_owned();
    };
    let text = schema.to_string();
    let mut lines = Vec::from_iter(text.lines().skip(1).map(str::trim));
    lines.pop();
    format!("`{}`", lines.join(" "))
}
