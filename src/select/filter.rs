use std::collections::BTreeMap;

use super::predicate::Tree;
use super::term::Term;
use super::{Predicate, Pruning, RowSelection, matching, pruning};
use crate::{Chunk, Reader, Result};

/// A [`Predicate`] on one file. Any number of threads can use it at once.
///
/// It finds rows in two steps. Pruning goes by metadata, and leaves candidates that include every
/// matching row. Refining decodes the predicate's columns in those, and leaves exactly the matches.
///
/// ```
/// # use parqodec::*;
/// use parqodec::select::{Comparison, Filter, Predicate};
///
/// # let schema = "message m { required int32 n; }".parse()?;
/// # let mut writer = Writer::new(Vec::new(), schema, &WriteOptions::new().page_rows(10))?;
/// # writer.write(&[BatchRef::new(&Vec::from_iter(0..100))])?;
/// # let reader = Reader::from_bytes(writer.finish()?)?;
/// // The column counts from 0 to 99, in pages of ten rows.
/// let filter = Filter::new(&reader, &Predicate::compare("n", Comparison::Greater, 85))?;
/// assert_eq!(filter.candidates()?, RowSelection::from(80..100));
/// assert_eq!(filter.matches()?, RowSelection::from(86..100));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Filter {
    pub(super) reader: Reader,
    /// Its leaves are positions in `terms`.
    pub(super) tree: Tree<usize>,
    pub(super) terms: Vec<Term>,
    /// By column, the positions of its terms.
    pub(super) by_column: BTreeMap<usize, Vec<usize>>,
}

impl Filter {
    /// Reads nothing yet. Fails as [`Predicate::check`] does.
    pub fn new(reader: &Reader, predicate: &Predicate) -> Result<Self> {
        let (tree, terms) = predicate.bind(reader.schema())?;
        let mut by_column = BTreeMap::<_, Vec<_>>::new();
        for (position, term) in terms.iter().enumerate() {
            by_column
                .entry(term.column.index())
                .or_default()
                .push(position);
        }
        Ok(Self {
            reader: reader.clone(),
            tree,
            terms,
            by_column,
        })
    }

    pub(crate) fn reader(&self) -> &Reader {
        &self.reader
    }

    /// The indices of the predicate's columns, ascending.
    pub fn columns(&self) -> impl Iterator<Item = usize> {
        self.by_column.keys().copied()
    }

    /// The rows of the file that pruning cannot rule out. No data page is read.
    pub fn candidates(&self) -> Result<RowSelection> {
        self.across_file(|row_group| Ok(self.prune(row_group)?.rows))
    }

    /// Exactly the rows of the file that match.
    pub fn matches(&self) -> Result<RowSelection> {
        self.across_file(|row_group| self.refine(row_group, &self.prune(row_group)?.rows))
    }

    /// The candidates of one row group, and what ruled the other rows out.
    ///
    /// An index, Bloom filter or dictionary that is damaged, or that contradicts the statistics,
    /// is passed over. A changed byte in an encrypted one is an error.
    pub fn prune(&self, row_group: usize) -> Result<Pruning> {
        pruning::prune(self, row_group)
    }

    /// Whether the statistics in the footer allow a match in the row group. Nothing is read, so
    /// this also suits a summary, whose pages are in other files.
    pub fn may_match(&self, row_group: usize) -> Result<bool> {
        pruning::may_match(self, row_group)
    }

    /// Those of `rows` that match. Both count from the start of the row group.
    pub fn refine(&self, row_group: usize, rows: &RowSelection) -> Result<RowSelection> {
        self.reader.announce(|plan| {
            plan.add_rows(
                &self.reader,
                row_group,
                &Vec::from_iter(self.columns()),
                rows,
            )
        });
        matching::refine(self, row_group, rows)
    }

    /// The chunks of the predicate's columns. There are none if the row group has no rows.
    pub(super) fn chunks(&self, row_group: usize) -> Result<Vec<Chunk>> {
        match self.reader.footer().row_groups.get(row_group) {
            Some(group) if group.num_rows == 0 => Ok(Vec::new()),
            _ => self
                .columns()
                .map(|column| self.reader.chunk(row_group, column))
                .collect(),
        }
    }

    fn across_file(&self, select: impl Fn(usize) -> Result<RowSelection>) -> Result<RowSelection> {
        let mut reservation = self.reader.options().memory.nothing("the row selection");
        let (mut ranges, mut first) = (Vec::new(), 0_u64);
        for (index, group) in self.reader.footer().row_groups.iter().enumerate() {
            let rows = select(index)?;
            matching::make_room(&mut ranges, rows.ranges().len(), &mut reservation)?;
            let shift = |row: u64| row.saturating_add(first);
            ranges.extend(
                rows.ranges()
                    .iter()
                    .map(|rows| shift(rows.start)..shift(rows.end)),
            );
            first = shift(group.num_rows.cast_unsigned());
        }
        Ok(ranges.into_iter().collect())
    }
}
