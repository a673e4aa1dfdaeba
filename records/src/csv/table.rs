//! From a block to a batch for each column.

use std::mem;
use std::sync::atomic::{AtomicU64, Ordering};

use parqodec::schema::{Shape, ShapeKind};
use parqodec::{Batch, Error, Schema};

use super::cells::{Cells, Grid, trim};
use super::column::{BadCell, ColumnParser, REQUIRED, Scratch};
use super::notation::Notation;
use crate::infer::{BATCH_CELLS, Block, Fault, Portion, Scalar};
use crate::json::JsonField;
use crate::parse::excerpt;
use crate::shredder::{Shredder, Slot};

/// Where the cells of a field are, and how they are written.
#[derive(Clone, Copy, Debug)]
pub(super) struct Origin {
    pub(super) position: u32,
    /// Whether its cells must stay blank, so that a value gets a type of its own.
    pub(super) awaits_values: bool,
    pub(super) notation: Notation,
    /// The values that its type was inferred from.
    pub(super) inferred: Option<Scalar>,
}

#[derive(Debug)]
enum Parser {
    Flat(ColumnParser),
    Nested(JsonField),
}

#[derive(Debug)]
pub(super) struct Table {
    pub(super) schema: Schema,
    pub(super) grid: Grid,
    /// For each field, its position and its parser.
    fields: Vec<(u32, Parser)>,
    /// The positions that must have no values.
    vacant: Vec<u32>,
    is_inferred: bool,
    /// How many rows were left out that could have been rows of nulls.
    pub(super) empty_rows: AtomicU64,
}

impl Table {
    pub(super) fn new(
        schema: Schema,
        grid: Grid,
        origins: &[Origin],
        ignores_others: bool,
    ) -> Self {
        let filled = origins.iter().filter(|origin| !origin.awaits_values);
        let mut positions = Vec::from_iter(filled.map(|origin| origin.position));
        positions.sort_unstable();
        let is_vacant =
            |position: &u32| !ignores_others && positions.binary_search(position).is_err();
        let vacant = (0..grid.width).filter(is_vacant).collect();
        let field = |(shape, origin): (&Shape, &Origin)| {
            let column = schema.columns().get(shape.columns.start);
            let parser = match (&shape.kind, column) {
                (ShapeKind::Leaf(_), Some(column)) => {
                    Parser::Flat(ColumnParser::new(column, origin.notation, origin.inferred))
                }
                _ => Parser::Nested(JsonField::new(&schema, shape)),
            };
            (origin.position, parser)
        };
        Self {
            fields: schema
                .shape()
                .fields()
                .iter()
                .zip(origins)
                .map(field)
                .collect(),
            is_inferred: origins.iter().any(|origin| origin.inferred.is_some()),
            schema,
            grid,
            vacant,
            empty_rows: AtomicU64::new(0),
        }
    }

    /// Refills `batches`.
    pub(super) fn parse(&self, block: &Block, batches: &mut Vec<Batch>) -> Result<Portion, Fault> {
        let mut cells = Cells::new(block, &self.grid)?;
        cells.room = (BATCH_CELLS.checked_div(self.schema.columns().len()))
            .map_or(usize::MAX, |rows| rows.max(1));
        let mut shredder = Shredder::new(&self.schema, mem::take(batches));
        let (mut scratch, mut rows) = (Scratch::default(), 0_usize);
        while cells.next_run()? {
            self.check_vacant(&cells)?;
            let mut first: Option<(BadCell, &Shape)> = None;
            for (shape, field) in self.schema.shape().fields().iter().zip(&self.fields) {
                let slot = Slot::row(&self.schema).part(shape);
                if let Err(bad) = push_run(&cells, field, slot, &mut shredder, &mut scratch)?
                    && first.as_ref().is_none_or(|(first, _)| bad.at < first.at)
                {
                    first = Some((bad, shape));
                }
            }
            if let Some((bad, shape)) = first {
                return Err(self.fault(&cells, &format!("\"{}\"", excerpt(&shape.name)), &bad));
            }
            rows = rows.saturating_add(cells.scanner.rows.len());
        }
        self.empty_rows
            .fetch_add(cells.empty_rows, Ordering::Relaxed);
        *batches = shredder.finish();
        let rest = cells.rest();
        Ok(Portion { rows, rest })
    }

    fn check_vacant(&self, cells: &Cells<'_>) -> Result<(), Fault> {
        for &position in &self.vacant {
            for &row in &cells.scanner.rows {
                let cell = cells.cell(row, position)?;
                if cells.is_null(trim(&cell.text)) {
                    continue;
                }
                let text = excerpt(&cell.text);
                let cause = match self.is_inferred {
                    true => format!("expected no value, as in the rows above, not \"{text}\""),
                    false => format!(
                        "it has no name, but holds \"{text}\"; to leave it out, pass --ignore-unknown"
                    ),
                };
                let [at, _] = cells.scanner.cell(row, position);
                return Err(self.fault(
                    cells,
                    &position.saturating_add(1).to_string(),
                    &BadCell { at, cause },
                ));
            }
        }
        Ok(())
    }

    fn fault(&self, cells: &Cells<'_>, column: &str, bad: &BadCell) -> Fault {
        let line = cells.line(bad.at as usize);
        let cause = format_args!("line {line}, column {column}: {}", bad.cause);
        Fault {
            error: Error::invalid_input(cause),
            outgrew_schema: self.is_inferred,
        }
    }
}

/// Appends one field of a run of rows. The outer error is a fault of syntax.
fn push_run(
    cells: &Cells<'_>,
    &(position, ref parser): &(u32, Parser),
    slot: Slot<'_>,
    shredder: &mut Shredder,
    scratch: &mut Scratch,
) -> Result<Result<(), BadCell>, Error> {
    if let Parser::Flat(parser) = parser {
        match parser.push_run(cells, position, shredder.flat(slot), scratch) {
            Ok(false) => {}
            done => return Ok(done.map(drop)),
        }
    }
    for &row in &cells.scanner.rows {
        let cell = cells.cell(row, position)?;
        let pushed = match parser {
            Parser::Flat(parser) => parser.push_cell(cells, &cell, shredder.flat(slot), scratch),
            Parser::Nested(_) if cells.is_null(trim(&cell.text)) => shredder
                .null(slot)
                .then_some(())
                .ok_or_else(|| REQUIRED.to_owned()),
            Parser::Nested(field) => field.shred(&cell.text, slot, shredder),
        };
        if let Err(cause) = pushed {
            let [at, _] = cells.scanner.cell(row, position);
            return Ok(Err(BadCell { at, cause }));
        }
    }
    Ok(Ok(()))
}
