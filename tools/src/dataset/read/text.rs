//! The rows of all parts as lines, or as cells.

use std::io::{self, Write};

use parqodec::{Budget, Reader, Reservation, Result};
use parqodec_records::{
    Additions, Cell, Cells, Constant, LineFormat, LogicalValue, Meaning, RowReader, Selection,
    write_lines_with,
};

use super::Dataset;
use super::pieces::{Piece, Pieces};
use super::waves::side_by_side;
use crate::Progress;

/// The size up to which a part's text is made by one thread, beside that of other parts.
const SMALL: u64 = 1 << 20;
/// The most text that waits for each thread. A part whose text does not fit is written directly.
const WAITING_TEXT: usize = 32 << 20;

/// The chosen columns, divided between the parts and their folders.
#[derive(Debug)]
struct Fields {
    dataset: Dataset,
    stored: Vec<usize>,
    /// For each restored column, the stored top-level fields before it, and its index.
    restored: Vec<(usize, usize)>,
}

impl Fields {
    fn new(dataset: &Dataset, selection: &Selection) -> Result<Self> {
        let layout = &dataset.0.layout;
        let columns = layout.choose(selection.columns.as_deref())?;
        let stored = layout.stored(&columns);
        // A group without leaves comes along only with all other fields.
        let is_whole = stored.len() == dataset.0.first.schema().columns().len();
        let (mut restored, mut before) = (Vec::new(), 0_usize);
        for field in layout.schema.shape().fields() {
            let first = columns.get(columns.partition_point(|&it| it < field.columns.start));
            match first.filter(|first| field.columns.contains(first)) {
                Some(&column) if layout.restored(column).is_some() => {
                    restored.push((before, column))
                }
                None if !(is_whole && field.columns.is_empty()) => {}
                _ => before = before.saturating_add(1),
            }
        }
        Ok(Self {
            dataset: dataset.clone(),
            stored,
            restored,
        })
    }

    fn constants(&self, part: usize) -> Vec<Constant<'_>> {
        let constant = |&(position, column): &(usize, usize)| {
            let partition = self.dataset.0.layout.partition(column)?;
            let (column, value) = (&partition.typed.column, partition.value(part));
            Some(Constant {
                position,
                value: value.map_or(LogicalValue::Null, |it| Meaning::of(column).apply(it)),
                column,
            })
        };
        self.restored.iter().filter_map(constant).collect()
    }

    fn rows(&self, piece: &Piece) -> Result<RowReader> {
        self.rows_of(&self.dataset.open_part(piece.part)?, piece)
    }

    /// A reader that has the fields, and no rows.
    fn heading(&self) -> Result<RowReader> {
        let nothing = Piece {
            limit: Some(0),
            ..Piece::default()
        };
        let rows = self.rows_of(&self.dataset.0.first, &nothing);
        rows.map_err(|error| super::named(error, &self.dataset.0.first_path))
    }

    fn rows_of(&self, reader: &Reader, piece: &Piece) -> Result<RowReader> {
        let mut selection = piece.selection(&self.stored);
        // Rows without any column are read only up to a limit.
        if self.stored.is_empty() && !self.restored.is_empty() {
            selection.limit.get_or_insert(reader.rows());
        }
        RowReader::new(reader, &selection)
    }
}

impl Dataset {
    /// As [`parqodec_records::write_lines`], for the selected rows of all parts, with one header.
    /// The text, and that which precedes an error, is the same for any number of threads.
    pub fn write_lines(
        &self,
        selection: &Selection,
        format: LineFormat,
        mut sink: impl Write + Send,
        progress: &Progress,
    ) -> Result<()> {
        let (fields, pieces) = (Fields::new(self, selection)?, Pieces::new(self, selection)?);
        let write = |rows, part, header, threads, sink: &mut (dyn Write + Send)| {
            let constants = &fields.constants(part);
            write_lines_with(rows, format, Additions { header, constants }, threads, sink)
        };
        write(fields.heading()?, 0, true, 1, &mut sink)?;
        let threads = rayon::current_num_threads();
        let room = WAITING_TEXT.saturating_mul(threads);
        let room = Budget::new(room.min(self.0.options.memory.limit() / 4));
        self.for_each_wave(pieces, SMALL, progress, |wave| {
            let hold = |piece: &Piece| -> Result<_> {
                let mut held = Held(Vec::new(), room.reserve("the text", 0)?);
                write(fields.rows(piece)?, piece.part, false, 1, &mut held)?;
                Ok(held)
            };
            let mut texts = match threads > 1 && wave.len() > 1 {
                true => side_by_side(wave, |piece| Ok(hold(piece).ok())),
                false => Vec::new(),
            }
            .into_iter();
            wave.iter().try_for_each(|piece| match texts.next() {
                Some(Ok(Some(Held(text, _)))) => Ok(sink.write_all(&text)?),
                // If it has failed for another reason than room, it does so again, in its place.
                _ => self.in_part(piece.part, || {
                    write(
                        fields.rows(piece)?,
                        piece.part,
                        false,
                        threads,
                        &mut Unflushed(&mut sink),
                    )
                }),
            })
        })?;
        Ok(sink.flush()?)
    }

    /// The selected rows of all parts, cell by cell.
    pub fn cells(&self, selection: &Selection) -> Result<DatasetCells> {
        let fields = Fields::new(self, selection)?;
        let mut names = Vec::from_iter(fields.heading()?.field_names().map(str::to_owned));
        for constant in fields.constants(0).iter().rev() {
            names.insert(
                constant.position.min(names.len()),
                constant.column.field().name().to_owned(),
            );
        }
        Ok(DatasetCells {
            pieces: Pieces::new(self, selection)?,
            current: None,
            fields,
            names,
        })
    }
}

/// Text that waits for its turn.
struct Held(Vec<u8>, Reservation);

impl Write for Held {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let size = self.0.len().saturating_add(bytes.len());
        self.1.resize(size).map_err(io::Error::other)?;
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Lets small parts share a write.
struct Unflushed<W>(W);

impl<W: Write> Write for Unflushed<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// As [`Cells`], for the rows of a [`Dataset`].
#[derive(Debug)]
pub struct DatasetCells {
    fields: Fields,
    names: Vec<String>,
    pieces: Pieces,
    current: Option<(usize, Cells)>,
}

impl DatasetCells {
    /// The names of the top-level fields that rows have.
    pub fn field_names(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(String::as_str)
    }

    /// Gives the cells of the next row to `visit`, or returns `false` at the end.
    pub fn read(&mut self, mut visit: impl FnMut(Cell<'_>) -> Result<()>) -> Result<bool> {
        let (fields, dataset) = (&self.fields, &self.fields.dataset);
        loop {
            if let Some((part, cells)) = &mut self.current {
                let constants = fields.constants(*part);
                let (mut constants, mut position) = (constants.iter().peekable(), 0_usize);
                let visit_after_constants = |cell: Cell<'_>| {
                    while let Some(it) = constants.next_if(|it| it.position <= position) {
                        visit(Cell::Value(it.value))?;
                    }
                    let is_last = !matches!(cell, Cell::Json { is_last: false, .. });
                    position = position.saturating_add(is_last.into());
                    visit(cell)
                };
                if dataset.in_part(*part, || cells.read(visit_after_constants))? {
                    constants.try_for_each(|it| visit(Cell::Value(it.value)))?;
                    return Ok(true);
                }
            }
            self.current = None;
            let Some(piece) = self.pieces.next().transpose()? else {
                return Ok(false);
            };
            let rows = dataset.in_part(piece.part, || fields.rows(&piece))?;
            self.current = Some((piece.part, Cells::new(rows)));
        }
    }
}
