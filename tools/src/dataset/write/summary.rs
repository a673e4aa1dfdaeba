//! `_metadata` and `_common_metadata`.

use std::io::{BufWriter, Write};

use parqodec::format::{FileMetaData, JoinedFooter, KeyValue, MAGIC, Statistics, Thrift, Trailer};
use parqodec::{Chunk, Error, Reader, Result};

use super::super::hive::{self, Partitioning};
use crate::rewrite::{self, Notices, agreement, metadata};

pub(super) const ENCRYPTED: &str =
    "encrypted parts cannot have a summary, which would show their schema and statistics";

/// The footers of a data set's parts, joined. [`summarize`](super::summarize) writes it for a
/// folder; this is for parts that are elsewhere, or open already.
///
/// ```
/// use parqodec::{BatchRef, Reader, WriteOptions, Writer};
/// use parqodec_tools::dataset::SummaryWriter;
///
/// let schema = "message m { required int32 n; }".parse()?;
/// let mut writer = Writer::new(Vec::new(), schema, &WriteOptions::new())?;
/// writer.write(&[BatchRef::new(&[7, 3, 5])])?;
/// let part = Reader::from_bytes(writer.finish()?)?;
///
/// let mut summary = SummaryWriter::new("day=1/part.0.parquet", &part)?;
/// summary.add("day=2/part.0.parquet", &part)?;
/// assert_eq!(Reader::from_bytes(summary.write_metadata(Vec::new())?)?.rows(), 6);
/// # Ok::<(), parqodec::Error>(())
/// ```
#[derive(Debug)]
pub struct SummaryWriter {
    first: Reader,
    keys: Vec<String>,
    /// Those of the first part that hold for all.
    pairs: Vec<KeyValue>,
    joined: JoinedFooter,
}

impl SummaryWriter {
    /// Starts with the `first` part, which is at `path` below the data set's folder.
    pub fn new(path: &str, first: &Reader) -> Result<Self> {
        let mut this = Self {
            first: first.clone(),
            keys: keys_in(path),
            pairs: pairs_of(first).to_vec(),
            joined: JoinedFooter::default(),
        };
        this.add(path, first).map(|()| this)
    }

    /// One without parts, whose own can be [appended](Self::append) to this one's.
    pub(super) fn branch(&self) -> Self {
        Self {
            first: self.first.clone(),
            keys: self.keys.clone(),
            pairs: self.pairs.clone(),
            joined: JoinedFooter::default(),
        }
    }

    pub(super) fn append(&mut self, branch: Self) {
        self.pairs.retain(|pair| branch.pairs.contains(pair));
        self.joined.append(branch.joined);
    }

    /// Adds the next part. Fails if it is encrypted, or differs from the first in its columns or
    /// partitioning, or if `path` leads out of the folder.
    pub fn add(&mut self, path: &str, part: &Reader) -> Result<()> {
        let (first, footer) = (self.first.footer(), part.footer());
        let mut chunks = footer.row_groups.iter().flat_map(|group| &group.columns);
        if part.is_encrypted() {
            return Err(Error::invalid_input(ENCRYPTED));
        } else if path
            .split(['/', '\\'])
            .any(|name| matches!(name, "" | "." | ".."))
        {
            return Err(Error::invalid_input(format_args!(
                "{path:?} is not a path below a folder"
            )));
        } else if chunks.any(|chunk| chunk.has_file_path) {
            return Err(Error::invalid_input("it is itself a summary"));
        }
        check_keys(&self.keys, path)?;
        if footer.schema != first.schema {
            agreement::check(self.first.schema(), part.schema())?;
        }
        if footer.key_value_metadata != first.key_value_metadata {
            check_meanings(&self.first, part)?;
            // These differ by each part's slice of a RangeIndex.
            let varies = |pair: &KeyValue| pair.key == "ARROW:schema" || pair.key == "pandas";
            (self.pairs).retain(|pair| varies(pair) || pairs_of(part).contains(pair));
        }
        let same_orders = footer.column_orders == first.column_orders;
        if same_orders && footer.created_by == first.created_by {
            return (self.joined.add(footer, path)).map_err(Error::corrupt);
        }
        // The summary states the first part's writer and orders, which vouch for other statistics.
        let decoded = FileMetaData::decode(footer.bytes());
        let (mut decoded, _) = decoded.map_err(Error::corrupt)?;
        for (index, group) in decoded.row_groups.iter_mut().enumerate() {
            for (entry, column) in group.columns.iter_mut().zip(part.schema().columns()) {
                entry.file_path = Some(path.to_owned());
                if let Some(stored) = &mut entry.meta_data
                    && let Some(statistics) = &mut stored.statistics
                {
                    let is_alike = part.column_order(column) == self.first.column_order(column);
                    keep_trusted(statistics, &part.chunk(index, column.index())?, is_alike)?;
                }
            }
        }
        decoded
            .row_groups
            .iter()
            .for_each(|group| self.joined.add_row_group(group));
        Ok(())
    }

    /// Writes `_metadata`, with the row groups of all parts, and returns `sink`.
    pub fn write_metadata<W: Write>(&self, sink: W) -> Result<W> {
        self.write(&self.joined, sink)
    }

    /// Writes `_common_metadata`, with only the schema, and returns `sink`.
    pub fn write_common_metadata<W: Write>(&self, sink: W) -> Result<W> {
        self.write(&JoinedFooter::default(), sink)
    }

    fn write<W: Write>(&self, joined: &JoinedFooter, mut sink: W) -> Result<W> {
        let (first, notices) = (self.first.footer(), &mut Notices::default());
        let (.., pairs) =
            rewrite::for_parts(self.first.schema(), &[], self.pairs.clone(), notices)?;
        let pieces = joined.encode(FileMetaData {
            version: first.version,
            schema: first.schema.clone(),
            key_value_metadata: Some(pairs).filter(|pairs| !pairs.is_empty()),
            created_by: first.created_by.clone(),
            column_orders: first.column_orders.clone(),
            ..FileMetaData::default()
        });
        let length: usize = pieces.iter().map(|piece| piece.len()).sum();
        let Ok(length) = i32::try_from(length) else {
            let cause = format!("a summary of {length} bytes is more than a footer can hold");
            return Err(Error::limit_exceeded(cause));
        };
        let trailer = Trailer {
            footer_length: length.cast_unsigned(),
            encrypted: false,
        };
        let mut buffered = BufWriter::with_capacity(256 << 10, &mut sink);
        buffered.write_all(&MAGIC)?;
        pieces
            .iter()
            .try_for_each(|piece| buffered.write_all(piece))?;
        buffered.write_all(&trailer.encode())?;
        buffered.flush()?;
        drop(buffered);
        Ok(sink)
    }
}

/// Removes what the chunk's own footer does not vouch for, and its newer bounds unless the summary
/// states a like order. Nothing is converted, since readers compare the rest with that footer.
fn keep_trusted(stored: &mut Statistics, chunk: &Chunk, is_alike: bool) -> Result<()> {
    let (safe, mut newer, mut older) = (chunk.summary_of(stored)?, stored.clone(), stored.clone());
    (newer.min, newer.max, older.min_value, older.max_value) = (None, None, None, None);
    if !is_alike || chunk.summary_of(&newer)?.bounds.is_none() {
        (stored.min_value, stored.is_min_value_exact) = (None, None);
        (stored.max_value, stored.is_max_value_exact) = (None, None);
    }
    if chunk.summary_of(&older)?.bounds.is_none() {
        (stored.min, stored.max) = (None, None);
    }
    stored.null_count.take_if(|_| safe.null_count.is_none());
    stored.nan_count.take_if(|_| safe.nan_count.is_none());
    Ok(())
}

pub(super) fn pairs_of(part: &Reader) -> &[KeyValue] {
    part.footer()
        .key_value_metadata
        .as_deref()
        .unwrap_or_default()
}

/// The columns that the folders in `path` stand for.
pub(super) fn keys_in(path: &str) -> Vec<String> {
    let folders = path.rsplit_once('/').map_or("", |(folders, _)| folders);
    Vec::from_iter(
        folders
            .split('/')
            .filter_map(|name| Some(hive::parse(name)?.0)),
    )
}

pub(super) fn check_keys(expected: &[String], path: &str) -> Result<()> {
    match keys_in(path) {
        found if found == expected => Ok(()),
        found => Err(Error::invalid_input(format_args!(
            "it is partitioned on {found:?}, but the other parts on {expected:?}"
        ))),
    }
}

/// Fails if metadata gives the same stored values, or the same folders, another meaning.
pub(in crate::dataset) fn check_meanings(first: &Reader, part: &Reader) -> Result<()> {
    if let Some((name, phrase)) = metadata::arrow_disagreements(part, first).first() {
        return Err(Error::invalid_input(format_args!(
            "its column {name} is {phrase}"
        )));
    }
    let [ours, theirs] = [first, part].map(|it| metadata::crs::Definitions::of(it, it.schema()));
    if let Some(key) = ours.differences(&theirs).next() {
        return Err(Error::invalid_input(format_args!(
            "its metadata {key:?} defines the CRS projjson:{key} otherwise"
        )));
    }
    let recorded = [first, part].map(|it| Partitioning::from_metadata(pairs_of(it)));
    match recorded {
        [Some(first), Some(part)] => agreement::check(&first.schema()?, &part.schema()?),
        _ => Ok(()),
    }
}
