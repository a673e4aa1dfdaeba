//! A page's values compared with what the file says of them elsewhere.

use parqodec::checks::Domain;
use parqodec::format::Statistics;
use parqodec::schema::{Column, PhysicalType};
use parqodec::statistics::{Extremes, Order, PageSummary, Summary};
use parqodec::{Batch, Bytes, Codec, Result};

use super::head::Head;
use super::page::{Count, PageDecoder};

/// The statistics that a page is held to.
pub(super) struct Evidence<'a> {
    pub(super) column: &'a Column,
    /// Those of the chunk's that are safe.
    pub(super) chunk: &'a Statistics,
    pub(super) index: Option<&'a PageSummary>,
    /// Whether the header's bounds can be believed.
    pub(super) header_bounds: bool,
}

/// A page that decodes.
pub(super) struct Verdict {
    pub(super) count: Count,
    pub(super) nans: u64,
    /// Whether the page has a null count of its own.
    pub(super) has_null_count: bool,
    pub(super) contradiction: Option<String>,
    /// A value that the column's type forbids.
    pub(super) outlier: Option<String>,
}

impl Evidence<'_> {
    /// Decodes a page, and shows its entries to `each` too.
    pub(super) fn judge(
        &self,
        decoder: &mut PageDecoder<'_>,
        (head, body): (&Head, Bytes),
        codec: Codec,
        mut each: impl FnMut(&Batch),
    ) -> Result<Verdict> {
        let (column, order) = (self.column, Order::of(self.column));
        let in_index = Statistics::from(
            self.index
                .map_or_else(Summary::default, |page| page.summary.clone()),
        );
        let limits = [
            (bounds(self.chunk), "the chunk's statistics"),
            (bounds(&in_index), "the column index"),
            (
                head.statistics()
                    .filter(|_| self.header_bounds)
                    .and_then(bounds),
                "the header's statistics",
            ),
        ];
        let order = order.filter(|_| limits.iter().any(|limit| limit.0.is_some()));
        let domain = (!column.is_text()).then(|| Domain::of(column));

        let (mut extremes, mut nans, mut outlier) = (Extremes::keeping(usize::MAX), 0_u64, None);
        let count = decoder.decode(head, body, codec, |batch| {
            let values = batch.values.as_ref();
            nans = nans
                .saturating_add(order.map_or(0, |order| extremes.observe(order, values) as u64));
            if let Some(Err(error)) = domain.as_ref().map(|domain| domain.check(values, column)) {
                outlier = Some(error.to_string());
            }
            each(batch);
            Ok(())
        })?;

        // Within its bounds, even a value that the type forbids is what the writer meant.
        let mut contradiction = outlier.clone().filter(|_| bounds(self.chunk).is_none());
        for (limit, what) in limits {
            let Some(((min, max), (order, (low, high)))) = limit.zip(order.zip(extremes.get()))
            else {
                continue;
            };
            let is_bytes = matches!(
                column.physical_type(),
                PhysicalType::ByteArray | PhysicalType::FixedLenByteArray(_)
            );
            if !is_bytes && (min.len(), max.len()) != (low.len(), high.len()) {
                contradiction = Some(format!(
                    "{what} are not of {} values",
                    column.physical_type()
                ));
            } else if order.is_less(low, min) || order.is_less(max, high) {
                contradiction = Some(format!("a value lies outside {what}"));
            }
        }
        let nulls = count.entries.saturating_sub(count.values).cast_signed();
        let in_header = head
            .statistics()
            .filter(|_| self.chunk.null_count.is_some());
        let stated = [
            in_index.null_count,
            in_header.and_then(|stored| stored.null_count),
        ];
        if let Some(stated) = stated.into_iter().flatten().find(|&stated| stated != nulls) {
            contradiction = Some(format!(
                "the page has {nulls} nulls, but its statistics say {stated}"
            ));
        } else if count.values > 0 && self.index.is_some_and(|page| page.all_null) {
            contradiction =
                Some("the page has values, but the column index says it has none".into());
        }
        let has_null_count = stated.iter().any(Option::is_some);
        Ok(Verdict {
            count,
            nans,
            has_null_count,
            contradiction,
            outlier,
        })
    }
}

/// Some writers leave a bound empty where they have none.
fn bounds(statistics: &Statistics) -> Option<(&[u8], &[u8])> {
    let bounds = statistics
        .min_value
        .as_deref()
        .zip(statistics.max_value.as_deref());
    bounds.filter(|(_, max)| !max.is_empty())
}
