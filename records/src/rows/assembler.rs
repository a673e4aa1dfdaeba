use parqodec::schema::{Column, Shape};
use parqodec::{Reader, Reservation, Result};

use super::batches::reserve;
use super::{Assembly, Batches, Cursor, Load, Node};
use crate::variant::shredding::Rebuilder;

/// Goes through the rows of a [`Load`]. Several can work side by side on loads from one [`Batches`].
#[derive(Debug)]
pub(crate) struct Assembler<Plan = Node> {
    pub(crate) root: Plan,
    /// One for each VARIANT group.
    pub(super) rebuilders: Vec<Rebuilder>,
    /// The positions of the cursors whose columns repeat.
    repeated: Vec<usize>,
    _reservations: (Option<Reservation>, Reservation),
}

/// The memory for a plan of the file's rows.
pub(crate) fn reserve_plan(reader: &Reader) -> Result<Reservation> {
    reserve(reader, Node::memory_bound(&reader.footer().schema))
}

impl Assembler {
    pub(crate) fn new(batches: &Batches) -> Result<Self> {
        let for_plan = reserve_plan(&batches.reader)?;
        let indices: Vec<_> = batches.columns.iter().map(Column::index).collect();
        let mut variants = Vec::new();
        let root = Node::new(batches.reader.schema().shape(), &indices, &mut variants);
        Self::with_plan(batches, root, &variants, Some(for_plan))
    }
}

impl<Plan> Assembler<Plan> {
    /// `variants` are the VARIANT groups that the plan takes whole.
    pub(crate) fn with_plan(
        batches: &Batches,
        root: Plan,
        variants: &[&Shape],
        for_plan: Option<Reservation>,
    ) -> Result<Self> {
        let (reader, columns) = (&batches.reader, &batches.columns);
        let per_column = const { size_of::<Cursor>() + 4 * size_of::<usize>() };
        let for_cursors = reserve(reader, columns.len().saturating_mul(per_column))?;
        Ok(Self {
            root,
            rebuilders: (variants.iter().map(|group| Rebuilder::new(group, reader)))
                .collect::<Result<_>>()?,
            repeated: (columns.iter().enumerate())
                .filter(|(_, column)| column.max_repetition_level() > 0)
                .map(|(position, _)| position)
                .collect(),
            _reservations: (for_plan, for_cursors),
        })
    }

    /// Has `visit` go through `rows` of the rows that are left, in any order of their fields. That
    /// gives an error no row to name, so a failure leaves the load as it was, for `next_row`.
    pub(crate) fn try_rows(
        &mut self,
        load: &mut Load,
        rows: usize,
        visit: impl FnOnce(&mut Assembly<'_>, &Plan) -> Result<()>,
    ) -> bool {
        let marks = Vec::from_iter(load.cursors.iter().map(Cursor::mark));
        let mut assembly = Assembly {
            cursors: &mut load.cursors,
            rebuilders: &mut self.rebuilders,
            row: 0,
        };
        let outcome = visit(&mut assembly, &self.root)
            .and_then(|()| assembly.check_end_of_row(&self.repeated));
        match outcome {
            Ok(()) => drop(load.left.rows.split_off(rows as u64)),
            Err(_) => (load.cursors.iter_mut().zip(marks)).for_each(|(it, mark)| it.rewind(mark)),
        }
        outcome.is_ok()
    }

    /// If a row is left, has `visit` go through the root or each of its fields.
    #[inline]
    pub(crate) fn next_row(
        &mut self,
        load: &mut Load,
        visit: impl FnOnce(&mut Assembly<'_>, &Plan) -> Result<()>,
    ) -> Result<bool> {
        let Some(rows) = load.left.rows.pop(1) else {
            return Ok(false);
        };
        let mut assembly = Assembly {
            cursors: &mut load.cursors,
            rebuilders: &mut self.rebuilders,
            row: rows.start,
        };
        visit(&mut assembly, &self.root)
            .and_then(|()| assembly.check_end_of_row(&self.repeated))
            .map_err(|error| error.in_row_group(load.left.row_group))?;
        Ok(true)
    }
}
