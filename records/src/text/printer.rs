//! The lines of a batch of rows. The top-level leaves of a strip of rows are put in slots column
//! by column, and then joined row by row, with long values and groups written in between.

use std::hint::select_unpredictable;

use parqodec::Result;

use super::csv::{JsonCell, may_be_empty};
use super::leaf::Leaf;
use super::lines::Lines;
use super::nested::{Window, write_nested};
use super::slot::{LONGEST, Slot, Snippet, join};
use super::{Additions, LineFormat};
use crate::Meaning;
use crate::rows::{Assembler, Assembly, Batches, Cursor, Kind, Load, Node};
use crate::variant::JsonSink;

/// The most bytes for the text of one dictionary. In more, finding a text takes as long as making it.
const DICTIONARY_ROOM: usize = 1 << 20;
const ALL_DICTIONARIES_ROOM: usize = 16 << 20;
/// About the slots that the fastest cache holds.
const SLOTS: usize = 1024;

#[derive(Debug)]
pub(super) struct Printer {
    assembler: Assembler,
    fields: Fields,
    ending: Snippet,
}

/// What writes the top-level fields.
#[derive(Debug)]
struct Fields {
    format: LineFormat,
    /// What precedes each top-level field.
    prefixes: Vec<Snippet>,
    /// For each that is a leaf, the position of its cursor.
    positions: Vec<Option<usize>>,
    null: Snippet,
    /// One for each cursor.
    leaves: Vec<(Leaf, Window)>,
    /// The rows of a strip.
    height: usize,
    /// So many slots for each top-level field. Those of a group are always deferred.
    strip: Vec<Slot>,
    /// For the JSON in a cell of CSV.
    scratch: Vec<u8>,
}

impl Printer {
    pub(super) fn new(
        format: LineFormat,
        additions: &Additions<'_>,
        assembler: Assembler,
        batches: &Batches,
    ) -> Self {
        let mut joints = additions.joints(format, assembler.root.fields(), false);
        let ending = Snippet::new(&joints.pop().unwrap_or_default());
        let prefixes = joints.iter().map(|joint| Snippet::new(joint)).collect();
        let has_constants = !additions.constants.is_empty();
        Self {
            fields: Fields::new(format, prefixes, has_constants, &assembler.root, batches),
            ending,
            assembler,
        }
    }

    pub(super) fn write_header(
        &self,
        additions: &Additions<'_>,
        lines: &mut Lines<'_>,
    ) -> Result<()> {
        let (format, fields) = (self.fields.format, self.assembler.root.fields());
        if format == LineFormat::Json || !additions.header {
            return Ok(());
        }
        for (position, joint) in additions.joints(format, fields, true).iter().enumerate() {
            lines.buffer.extend(joint);
            if let Some((name, _)) = fields.get(position) {
                format.write_any(name.as_str().into(), &mut lines.buffer);
            }
        }
        lines.end_line()
    }

    /// Writes the rows that `load` has left.
    pub(super) fn write(&mut self, load: &mut Load, lines: &mut Lines<'_>) -> Result<()> {
        let Self {
            assembler,
            fields,
            ending,
        } = self;
        for ((leaf, window), cursor) in fields.leaves.iter_mut().zip(&mut load.cursors) {
            leaf.prepare(&mut cursor.batch.values)?;
            window.clear();
        }
        while !load.is_empty() {
            fields.fill_strip(&mut load.cursors);
            for row in 0..fields.height {
                let write = |assembly: &mut Assembly<'_>, root: &_| {
                    fields.write_row(row, assembly, root, lines)
                };
                if !assembler.next_row(load, write)? {
                    break;
                }
                ending.write(&mut lines.buffer);
                lines.end_line()?;
            }
        }
        Ok(())
    }
}

impl Fields {
    fn new(
        format: LineFormat,
        prefixes: Vec<Snippet>,
        has_constants: bool,
        root: &Node,
        batches: &Batches,
    ) -> Self {
        let (fields, columns) = (root.fields(), batches.columns.len());
        let budget = &batches.reader.options().memory;
        let room = (budget.limit() / 16).min(ALL_DICTIONARIES_ROOM) / columns.max(1);
        // An odd number spreads the slots of a row over the sets of the cache.
        let height = (SLOTS / columns.max(1)).clamp(8, 128) | 1;
        let mut leaves = Vec::with_capacity(columns);
        for (_, node) in fields {
            let format = match node.kind {
                Kind::Leaf => format,
                _ => LineFormat::Json,
            };
            for column in &batches.columns[node.cursors.clone()] {
                let leaf = Leaf::new(format, Meaning::of(column), room.min(DICTIONARY_ROOM));
                leaves.push((leaf, Window::new(height)));
            }
        }
        let null: &[u8] = match (format, fields) {
            (LineFormat::Json, _) => b"null",
            // Alone, an empty cell would be a blank line.
            (_, [(_, node)])
                if !(has_constants
                    || matches!(node.kind, Kind::Leaf) && may_be_empty(&batches.columns[0])) =>
            {
                b"\"\""
            }
            _ => b"",
        };
        Self {
            format,
            prefixes,
            positions: (fields.iter())
                .map(|(_, node)| matches!(node.kind, Kind::Leaf).then_some(node.cursors.start))
                .collect(),
            null: Snippet::new(null),
            leaves,
            height,
            strip: vec![Slot::deferred(0); fields.len() * height],
            scratch: Vec::new(),
        }
    }

    fn fill_strip(&mut self, cursors: &mut [Cursor]) {
        for (position, slots) in self
            .positions
            .iter()
            .zip(self.strip.chunks_mut(self.height))
        {
            let Some(position) = *position else {
                continue;
            };
            let ((leaf, _), cursor) = (&self.leaves[position], &mut cursors[position]);
            let (values, entries) = cursor.take_flat(self.height);
            leaf.fill(cursor, values.start, &mut slots[..values.len()]);
            if values.len() < entries.len() {
                spread(
                    slots,
                    values.len(),
                    &cursor.batch.definition[entries],
                    &self.null.slot,
                );
            }
        }
    }

    #[inline]
    fn write_row(
        &mut self,
        row: usize,
        assembly: &mut Assembly<'_>,
        root: &Node,
        lines: &mut Lines<'_>,
    ) -> Result<()> {
        let mut field = 0;
        loop {
            field = match self.format {
                LineFormat::Json => {
                    self.write_leaves::<LONGEST>(row, field, assembly.cursors, lines)
                }
                LineFormat::Csv(_) => self.write_leaves::<1>(row, field, assembly.cursors, lines),
            }?;
            let Some((_, node)) = root.fields().get(field) else {
                return Ok(());
            };
            if self.format == LineFormat::Json {
                write_nested(assembly, node, &mut self.leaves, lines)?;
            } else {
                let mut cell = JsonCell::new(&mut self.scratch, lines);
                if write_nested(assembly, node, &mut self.leaves, &mut cell)? {
                    cell.close();
                } else {
                    self.null.write(&mut lines.buffer);
                }
            }
            lines.relieve()?;
            field += 1;
        }
    }

    /// Writes `row` from `field` on, up to the value of a group or the end, and returns the field
    /// that it has reached. Most prefixes have at most `PREFIX` bytes.
    #[inline(never)]
    fn write_leaves<const PREFIX: usize>(
        &self,
        row: usize,
        mut field: usize,
        cursors: &[Cursor],
        lines: &mut Lines<'_>,
    ) -> Result<usize> {
        let (strip, height, fields) =
            (self.strip.as_slice(), self.height, self.prefixes.as_slice());
        loop {
            let pairs = (field..fields.len()).map(|n| (&fields[n].slot, &strip[n * height + row]));
            field += join::<PREFIX>(pairs, &mut lines.buffer);
            let Some(prefix) = fields.get(field) else {
                return Ok(field);
            };
            prefix.write(&mut lines.buffer);
            let Some(position) = self.positions[field] else {
                return Ok(field);
            };
            let (leaf, _) = &self.leaves[position];
            leaf.write(
                &cursors[position],
                &strip[field * height + row],
                &mut lines.buffer,
            );
            lines.relieve()?;
            field += 1;
        }
    }
}

/// Moves the first slots, one for each of the `values`, to the rows that are not null.
fn spread(slots: &mut [Slot], mut values: usize, definition: &[u8], null: &Slot) {
    for (row, &level) in definition.iter().enumerate().rev() {
        values -= usize::from(level > 0);
        slots[row] = *select_unpredictable(level > 0, &slots[values], null);
    }
}
