use parqodec::{Error, Reader, Result};

use super::{Assembler, Batches, Load, Selection, Visitor};
use crate::variant::Oddity;
use crate::variant::shredding::Rebuilder;

/// Assembles rows of any nesting. It holds a batch and a few pages of each column at a time.
///
/// A group without leaves stores nothing, so it reads as null if it is optional and as an empty
/// list if it is repeated. After an error, every call returns that error again.
///
/// ```
/// # use parqodec::{BatchRef, Reader, WriteOptions, Writer};
/// use parqodec_records::{Event, LogicalValue, RowReader, Selection};
///
/// # let schema = "message m { required int32 n; }".parse()?;
/// # let mut writer = Writer::new(Vec::new(), schema, &WriteOptions::new())?;
/// # writer.write(&[BatchRef::new(&[7, 3, 5])])?;
/// # let reader = Reader::from_bytes(writer.finish()?)?;
/// let mut selection = Selection::default();
/// selection.skip = 1;
/// let mut rows = RowReader::new(&reader, &selection)?;
///
/// let mut sum = 0;
/// let mut add = |event: Event<'_>| {
///     if let Event::Value(LogicalValue::Signed(n)) = event {
///         sum += n;
///     }
///     Ok(())
/// };
/// while rows.read(&mut add)? {}
/// assert_eq!(sum, 3 + 5);
/// # Ok::<(), parqodec::Error>(())
/// ```
#[derive(Debug)]
pub struct RowReader {
    pub(crate) batches: Batches,
    pub(crate) assembler: Assembler,
    pub(crate) load: Load,
    pub(crate) failure: Option<Error>,
}

impl RowReader {
    /// Fails if `selection` has a column or row group that the file lacks, a predicate that does
    /// not suit it, or all columns of a VARIANT group that has an unknown version, or a type that
    /// Variant lacks. Reads nothing yet.
    pub fn new(reader: &Reader, selection: &Selection) -> Result<Self> {
        let batches = Batches::new(reader, &selection.columns_of(reader)?, selection)?;
        Ok(Self {
            assembler: Assembler::new(&batches)?,
            load: Load::new(&batches),
            batches,
            failure: None,
        })
    }

    /// Has `observer` called, batch by batch, with how many more rows of the selected row groups
    /// have been read or passed over.
    pub fn on_progress(mut self, observer: impl Fn(u64) + Send + Sync + 'static) -> Self {
        self.batches.observer.0 = Box::new(observer);
        self
    }

    /// The names of the top-level fields that rows have.
    pub fn field_names(&self) -> impl Iterator<Item = &str> {
        (self.assembler.root.fields().iter()).map(|(name, _)| name.as_str())
    }

    /// Gives the next row to `visitor`, or returns `false` at the end.
    ///
    /// On an error, the visitor must drop the events of this call, even if they look complete.
    pub fn read(&mut self, visitor: &mut impl Visitor) -> Result<bool> {
        if let Some(error) = &self.failure {
            return Err(error.clone());
        }
        (self.assemble(visitor)).inspect_err(|error| self.failure = Some(error.clone()))
    }

    /// The latest oddity of a VARIANT group since its last one was taken, with the index of the
    /// group's first column. The rows themselves come without it.
    pub fn take_variant_oddity(&mut self) -> Option<(usize, Oddity)> {
        (self.assembler.rebuilders.iter_mut()).find_map(Rebuilder::take_oddity)
    }

    fn assemble(&mut self, visitor: &mut impl Visitor) -> Result<bool> {
        if self.load.is_empty() {
            self.load.refill(&mut self.batches)?;
        }
        (self.assembler).next_row(&mut self.load, |assembly, root| {
            assembly.visit(root, 0, visitor)
        })
    }
}
