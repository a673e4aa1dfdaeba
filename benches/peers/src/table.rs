//! Decoded columns, and our ways of writing them.

use std::cmp::Reverse;
use std::sync::{Mutex, mpsc};
use std::thread;

use parqodec::{Batch, Reader, Schema, WriteOptions, Writer};
use parquet_peer::Layout;

use crate::Result;

pub struct Table {
    schema: Schema,
    /// Each piece has a batch for each column.
    pieces: Vec<Vec<Batch>>,
    pieces_are_row_groups: bool,
}

impl Table {
    /// Decodes `columns`, which `schema` describes, into the pieces that `layout` asks for.
    pub fn load(
        reader: &Reader,
        schema: Schema,
        columns: &[usize],
        layout: &Layout,
    ) -> Result<Self> {
        let piece_rows = layout.batch_rows.unwrap_or(layout.row_group_rows);
        let mut pieces = vec![Vec::new(); usize::try_from(reader.rows())?.div_ceil(piece_rows)];
        for &column in columns {
            let mut column = reader.column(column)?;
            for piece in &mut pieces {
                let mut batch = Batch::new();
                column.read(piece_rows, &mut batch)?;
                piece.push(batch);
            }
        }
        Ok(Self {
            schema,
            pieces,
            pieces_are_row_groups: layout.batch_rows.is_none(),
        })
    }

    /// Appends a whole file to `sink`.
    pub fn write(&self, options: &WriteOptions, sink: &mut Vec<u8>) -> Result<()> {
        let mut writer = Writer::new(sink, self.schema.clone(), options)?;
        for piece in &self.pieces {
            let batches: Vec<_> = piece.iter().map(Batch::as_ref).collect();
            match self.pieces_are_row_groups {
                true => writer.write_row_group(&batches)?,
                false => writer.write(&batches)?,
            }
        }
        writer.finish()?;
        Ok(())
    }

    /// The same with a row group for each piece, and its chunks encoded on `threads` threads.
    pub fn write_on(
        &self,
        threads: usize,
        options: &WriteOptions,
        sink: &mut Vec<u8>,
    ) -> Result<()> {
        let mut writer = Writer::new(sink, self.schema.clone(), options)?;
        let (mut jobs, mut receivers) = (Vec::new(), Vec::new());
        for piece in &self.pieces {
            let start = jobs.len();
            for (column, batch) in piece.iter().enumerate() {
                let (sender, receiver) = mpsc::sync_channel(1);
                jobs.push((column, batch, sender));
                receivers.push(receiver);
            }
            // The largest first, so that no thread is left with a long one at the end.
            jobs[start..].sort_by_key(|(_, batch, _)| Reverse(batch.values.memory_size()));
        }
        let (jobs, writers) = (Mutex::new(jobs.into_iter()), writer.column_writers());
        let next_job = || jobs.lock().ok()?.next();
        thread::scope(|scope| -> Result<()> {
            for _ in 0..threads {
                scope.spawn(|| {
                    while let Some((column, batch, sender)) = next_job() {
                        let chunk = writers.open(column).and_then(|mut column| {
                            column.write(batch)?;
                            column.finish()
                        });
                        // Nobody listens after an earlier chunk has failed.
                        drop(sender.send(chunk));
                    }
                });
            }
            for receiver in receivers {
                writer.append(receiver.recv()??)?;
            }
            Ok(())
        })?;
        writer.finish()?;
        Ok(())
    }
}
