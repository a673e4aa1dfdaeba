//! One file in several.

use std::io::Write;
use std::{fmt, iter, vec};

use parqodec::format::KeyValue;
use parqodec::{Codec, Error, Reader, Result, Schema};

use super::input::{Cursor, Input, SHARE};
use super::metadata::{Metadata, Rows};
use super::output::Output;
use super::projection::Projection;
use super::{Notices, RewriteOptions, groups_with_rows, idle, plan};

const MOST_PARTS: usize = 1_000_000;

/// How much each part of a [`Split`] holds. The last may hold less, and 0, the default, means as many as rayon's current pool has.
///
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PartSize {
    /// This many row groups, which are copied.
    RowGroups(usize),
    /// This many rows. The row groups that have to be cut are encoded anew.
    Rows(u64),
    /// As many whole row groups as take this many bytes in the source. A larger one is cut into
    /// parts with equal rows.
    Bytes(u64),
}

/// Writes the rows of a file to several, each as [`rewrite`](crate::rewrite::rewrite) would.
///
/// ```
/// use parqodec::{BatchRef, Reader, WriteOptions, Writer};
/// use parqodec_tools::rewrite::{PartSize, RewriteOptions, Split};
///
/// let schema = "message m { required int32 n; }".parse()?;
/// let mut writer = Writer::new(Vec::new(), schema, &WriteOptions::new())?;
/// writer.write(&[BatchRef::new(&[7, 3, 5])])?;
/// let (file, options) = (Reader::from_bytes(writer.finish()?)?, RewriteOptions::default());
///
/// let mut split = Split::new(&file, PartSize::Rows(2), &options)?;
/// let mut rows = Vec::new();
/// for _ in 0..split.parts_left() {
///     rows.push(Reader::from_bytes(split.write_part(Vec::new())?)?.rows());
/// }
/// assert_eq!(rows, [2, 1]);
/// # Ok::<(), parqodec::Error>(())
/// ```
pub struct Split<'a> {
    input: Input<'a>,
    cursor: Cursor,
    metadata: Metadata,
    /// The rows of each part that is left, and those of the parts before.
    parts: vec::IntoIter<u64>,
    written: u64,
    notices: Notices,
}

impl<'a> Split<'a> {
    /// Plans the parts. A file without rows gives one.
    pub fn new(reader: &Reader, size: PartSize, options: &'a RewriteOptions) -> Result<Self> {
        let projection = Projection::new(reader.schema(), options)?;
        let input = Input::new(reader.clone(), projection, options, None)?;
        let parts = match input.rows() {
            0 => vec![0],
            _ => parts(&input, size),
        };
        if parts.len() > MOST_PARTS {
            return Err(Error::invalid_input(format_args!(
                "there would be more than {MOST_PARTS} parts"
            )));
        }
        let mut notices = Notices::default();
        idle::note(&input, &mut notices)?;
        let rows = match options.resizes_row_groups() {
            true => Rows::Joined,
            false => Rows::Cut,
        };
        let metadata = Metadata::new(&input, rows, &mut notices)?;
        options.progress.expect(SHARE);
        input.complete();
        Ok(Self {
            input,
            cursor: Cursor::default(),
            metadata,
            parts: parts.into_iter(),
            written: 0,
            notices,
        })
    }

    /// The schema and the metadata of the parts, and the codec of their first column.
    pub(crate) fn describe(&self) -> Result<(Schema, Vec<KeyValue>, Codec)> {
        let (input, projection) = (&self.input, &self.input.projection);
        let asked = input.plans.first().and_then(|plan| plan.compression);
        let stored = groups_with_rows(&input.reader)
            .next()
            .zip(projection.columns.first());
        let compression = match (asked, stored) {
            (None, Some((group, &column))) => {
                plan::successor(input.reader.chunk(group, column)?.codec()?)?
            }
            _ => asked.unwrap_or_default(),
        };
        let pairs = (self.metadata.clone()).into_pairs(input.options, &mut Notices::default());
        Ok((projection.schema.clone(), pairs, compression.codec()))
    }

    /// The parts that have yet to be written. After a failure there are none.
    pub fn parts_left(&self) -> usize {
        self.parts.len()
    }

    /// Writes the next part to `sink`, and returns that.
    pub fn write_part<W: Write>(&mut self, sink: W) -> Result<W> {
        let rows = self
            .parts
            .next()
            .ok_or_else(|| Error::invalid_input("no part is left"))?;
        (self.write_rows(rows, sink)).inspect_err(|_| self.parts = vec::IntoIter::default())
    }

    fn write_rows<W: Write>(&mut self, rows: u64, sink: W) -> Result<W> {
        let mut output = Output::new(sink, &self.input)?;
        let source = (&self.input, &mut self.cursor);
        output.append(source, rows, true)?;
        let mut metadata = self.metadata.clone();
        if rows < self.input.rows() {
            metadata.keep_rows(self.written..self.written + rows, &mut self.notices);
        }
        self.written += rows;
        let pairs = metadata.into_pairs(self.input.options, &mut self.notices);
        output.finish(pairs, &mut self.notices)
    }

    /// What the parts so far have lost beyond what was asked for, a sentence each.
    pub fn notices(&self) -> &[String] {
        &self.notices.sentences
    }
}

impl fmt::Debug for Split<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Split")
            .field("parts_left", &self.parts_left()))
        .finish_non_exhaustive()
    }
}

/// The rows of each part. It stops soon after there are too many.
fn parts(input: &Input<'_>, size: PartSize) -> Vec<u64> {
    let rows_of = |group| input.group(group).num_rows.cast_unsigned();
    let groups = Vec::from_iter(groups_with_rows(&input.reader));
    let cut = |rows: u64, most: u64| {
        let left = iter::successors(Some(rows), move |left| left.checked_sub(most));
        left.take_while(|&left| left > 0)
            .map(move |left| left.min(most))
    };
    let mut parts = Vec::new();
    match size {
        PartSize::RowGroups(count) => {
            let runs = groups.chunks(count.max(1));
            parts.extend(runs.map(|run| run.iter().copied().map(rows_of).sum::<u64>()));
        }
        PartSize::Rows(rows) => parts.extend(cut(input.rows(), rows.max(1)).take(MOST_PARTS + 1)),
        PartSize::Bytes(most) => {
            let (most, mut room) = (most.max(1), 0);
            for group in groups {
                let (rows, size) = (rows_of(group), input.size_of(group).max(1));
                match parts.last_mut() {
                    Some(last) if size <= room => (*last, room) = (*last + rows, room - size),
                    _ => {
                        let pieces = cut(rows, rows.div_ceil(size.div_ceil(most)));
                        parts.extend(pieces.take((MOST_PARTS + 1).saturating_sub(parts.len())));
                        room = most.saturating_sub(size);
                    }
                }
            }
        }
    }
    parts
}
