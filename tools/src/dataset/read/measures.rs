//! Counting, scanning and measuring all parts.

use std::ops::AddAssign;

use parqodec::Result;
use parqodec::select::Predicate;
use parqodec_records::Selection;

use super::Dataset;
use super::pieces::{Piece, Pieces};
use super::waves::LARGE;
use crate::Progress;
use crate::inspect::{ColumnScan, scan};
use crate::inspect::{ColumnSize, ScanOptions, Sizes, count, sizes};

impl Dataset {
    /// The rows, or those that match. A part is opened only if its partition and the summary leave
    /// a doubt.
    pub fn count(&self, predicate: Option<&Predicate>, progress: &Progress) -> Result<u64> {
        let mut selection = Selection::default();
        selection.predicate = predicate.cloned();
        let work = |piece: &Piece, threads| match &piece.predicate {
            Some(predicate) if threads > 1 => {
                let reader = self.open_part(piece.part)?;
                count(
                    &reader,
                    Some(predicate),
                    &ScanOptions::new().threads(threads),
                )
            }
            _ => self.rows_up_to(piece, u64::MAX),
        };
        let (small, mut total) = (predicate.map_or(u64::MAX, |_| LARGE), 0_u64);
        let add = |_, rows| total = total.saturating_add(rows);
        self.fold(Pieces::new(self, &selection)?, small, progress, work, add)?;
        Ok(total)
    }

    /// As [`scan`], over all parts, in the order of the schema. A partition column has no bytes.
    pub fn scan(&self, columns: &[usize], progress: &Progress) -> Result<Vec<ColumnScan>> {
        let layout = &self.0.layout;
        let columns = layout.choose(Some(columns))?;
        let stored = layout.stored(&columns);
        let mut totals = Vec::from_iter(columns.iter().map(|&column| ColumnScan {
            column,
            ..ColumnScan::default()
        }));
        let work = |piece: &Piece, threads| {
            let reader = self.open_part(piece.part)?;
            let options = ScanOptions::new().columns(&stored).threads(threads);
            Ok((reader.rows(), scan(&reader, &options)?))
        };
        let add = |part, (rows, scans): (u64, Vec<ColumnScan>)| {
            let mut scans = scans.into_iter();
            for total in &mut totals {
                let mut own = ColumnScan {
                    rows,
                    ..ColumnScan::default()
                };
                match layout.restored(total.column).map(|it| it.value(part)) {
                    Some(Some(_)) => own.values = rows,
                    Some(None) => own.nulls = rows,
                    None => own = scans.next().unwrap_or_default(),
                }
                total.add(&own);
            }
        };
        self.fold(Pieces::all(self), LARGE, progress, work, add)?;
        Ok(totals)
    }

    /// As [`sizes`], over all parts, in the order of the schema. They add up to [`size`](Self::size).
    pub fn sizes(&self, columns: &[usize], progress: &Progress) -> Result<Sizes> {
        let layout = &self.0.layout;
        let columns = layout.choose(Some(columns))?;
        let (stored, mut total) = (layout.stored(&columns), Sizes::default());
        total
            .columns
            .extend(columns.iter().map(|&column| ColumnSize {
                column,
                ..ColumnSize::default()
            }));
        let work = |piece: &Piece, threads| {
            let reader = self.open_part(piece.part)?;
            reader.check_keys()?;
            sizes(
                &reader,
                &ScanOptions::new().columns(&stored).threads(threads),
            )
        };
        let add = |part, own: Sizes| {
            let totals =
                (total.columns.iter_mut()).filter(|it| layout.restored(it.column).is_none());
            for (total, own) in totals.zip(own.columns) {
                total.parts.add_assign(own.parts);
                let fault = || self.in_part(part, || own.fault.map_or(Ok(()), Err)).err();
                total.fault = total.fault.take().or_else(fault);
            }
            for (total, own) in [
                (&mut total.footer, own.footer),
                (&mut total.key_values, own.key_values),
                (&mut total.framing, own.framing),
                (&mut total.gaps, own.gaps),
                (&mut total.overlap, own.overlap),
            ] {
                *total = total.saturating_add(own);
            }
        };
        self.fold(Pieces::all(self), LARGE, progress, work, add)?;
        Ok(total)
    }
}
