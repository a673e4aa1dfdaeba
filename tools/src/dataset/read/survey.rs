//! What the footers of all parts tell together.

use std::collections::BTreeSet;
use std::ops::AddAssign;

use parqodec::format::CompressionCodec;
use parqodec::{Result, Value};

use super::Dataset;
use super::pieces::{Piece, Pieces};
use crate::Progress;
use crate::inspect::{ColumnSummary, MergedStatistics, StatedSize, codecs};

/// What [`Dataset::survey`] found.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Survey {
    /// The rows of each part.
    pub rows: Vec<u64>,
    /// The row groups of all.
    pub row_groups: usize,
    /// The codecs of their chunks.
    pub codecs: BTreeSet<CompressionCodec>,
    /// One for each column of the schema.
    pub sizes: Vec<StatedSize>,
    /// One for each column that was asked for.
    pub summaries: Vec<ColumnSummary>,
}

impl Dataset {
    /// Adds up the footers, or their copies in the summary, and merges the statistics of `columns`.
    pub fn survey(&self, columns: &[usize], progress: &Progress) -> Result<Survey> {
        let layout = &self.0.layout;
        let start = |column| Ok(MergedStatistics::new(self.schema().find(column)?));
        let mut merged = columns.iter().map(start).collect::<Result<Vec<_>>>()?;
        let stored = self.0.first.schema().columns().len();
        let work = |&Piece { part, .. }: &Piece, _| {
            let (reader, range) = self.footer_with_statistics(part)?;
            reader.check_keys()?;
            let groups = reader.footer().row_groups.get(range.clone());
            let groups = groups.unwrap_or_default();
            let rows = groups.iter().map(|it| it.num_rows.cast_unsigned()).sum();
            let size = |at| StatedSize::of(groups.iter().filter_map(|it| it.columns.get(at)));
            let statistics = |column| {
                let mut own = start(column)?;
                match (layout.origin(*column).stored, layout.partition(*column)) {
                    (Some(at), _) => match MergedStatistics::of(&reader, at, range.clone()) {
                        Err(error) if error.is_local() => own.add(None, None, rows),
                        stored => own = stored?,
                    },
                    (None, partition) => match partition.and_then(|it| it.value(part)) {
                        _ if rows == 0 => {}
                        Some(value) if is_nan(value) => {}
                        Some(value) => {
                            let bound = value.as_bytes().to_vec();
                            own.add(Some((bound.clone(), bound)), Some(0), rows);
                        }
                        None => own.add(None, Some(rows), rows),
                    },
                }
                Ok(own)
            };
            let own = Survey {
                rows: vec![rows],
                row_groups: groups.len(),
                codecs: codecs(groups.iter().flat_map(|group| &group.columns)),
                sizes: (0..stored).map(size).collect(),
                summaries: Vec::new(),
            };
            Ok((
                own,
                columns.iter().map(statistics).collect::<Result<Vec<_>>>()?,
            ))
        };
        let mut all = Survey {
            sizes: vec![StatedSize::default(); layout.origins.len()],
            ..Survey::default()
        };
        let add = |_, (own, statistics): (Survey, Vec<MergedStatistics>)| {
            all.rows.extend(own.rows);
            all.row_groups = all.row_groups.saturating_add(own.row_groups);
            all.codecs.extend(own.codecs);
            let sizes = all.sizes.iter_mut().zip(&layout.origins);
            for ((size, _), own) in sizes.filter(|(_, it)| it.stored.is_some()).zip(own.sizes) {
                size.add_assign(own);
            }
            (merged.iter_mut().zip(statistics)).for_each(|(all, own)| all.merge(own));
        };
        self.fold(Pieces::all(self), u64::MAX, progress, work, add)?;
        all.summaries = merged.into_iter().map(Into::into).collect();
        Ok(all)
    }
}

fn is_nan(value: Value<'_>) -> bool {
    matches!(value, Value::Float(it) if it.is_nan())
        || matches!(value, Value::Double(it) if it.is_nan())
}
