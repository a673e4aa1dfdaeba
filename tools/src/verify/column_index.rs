//! The lists of a column index, against each other and against one page.

use std::cmp::Ordering;

use parqodec::format::{BoundaryOrder, ColumnIndex};
use parqodec::statistics::Order;

use super::bounds::{Bound, Scale};
use super::report::{Notes, note};
use super::statistics::Claims;

pub(super) fn item(list: &Option<Vec<i64>>, index: usize) -> Option<i64> {
    list.as_ref()?.get(index).copied()
}

pub(super) fn has_length(
    name: &str,
    length: usize,
    expected: Option<usize>,
    notes: &mut Notes,
) -> bool {
    let expected = expected.filter(|&expected| expected != length);
    let complain = |expected: &usize| {
        note!(
            notes,
            PageIndex,
            "{name} has {length} elements, but should have {expected}"
        )
    };
    expected.inspect(complain).is_none()
}

/// The number of counts in a page's histogram of each kind of level.
fn strides(scale: &Scale<'_>) -> [usize; 2] {
    let maxima = [
        scale.column.max_repetition_level(),
        scale.column.max_definition_level(),
    ];
    maxima.map(|max| usize::from(max).saturating_add(1))
}

pub(super) fn check_lengths(
    index: &ColumnIndex,
    pages: usize,
    scale: &Scale<'_>,
    notes: &mut Notes,
) -> bool {
    let length = |list: &Option<Vec<i64>>| list.as_ref().map(Vec::len);
    let histograms = |list| length(list).filter(|&length| length > 0);
    let [repetition, definition] = strides(scale);
    let lists = [
        ("null_pages", Some(index.null_pages.len()), 1),
        ("min_values", Some(index.min_values.len()), 1),
        ("max_values", Some(index.max_values.len()), 1),
        ("null_counts", length(&index.null_counts), 1),
        ("nan_counts", length(&index.nan_counts), 1),
        (
            "repetition_level_histograms",
            histograms(&index.repetition_level_histograms),
            repetition,
        ),
        (
            "definition_level_histograms",
            histograms(&index.definition_level_histograms),
            definition,
        ),
    ];
    lists.into_iter().all(|(name, length, each)| {
        length.is_none_or(|length| has_length(name, length, pages.checked_mul(each), notes))
    })
}

/// What can be checked without the pages.
pub(super) fn check_column_index(index: &ColumnIndex, scale: &Scale<'_>, notes: &mut Notes) {
    if index.null_pages.contains(&false) {
        scale.check_usable("the column index's", notes);
        if index.nan_counts.is_none() && scale.order.is_some_and(Order::is_float) {
            notes.add(
                scale.missing_nan_count(),
                "the column index has no nan_counts",
            );
        }
    }
    let (stated, wrong) = match index.boundary_order {
        BoundaryOrder::UNORDERED => return,
        stated @ BoundaryOrder::ASCENDING => (stated, Ordering::Greater),
        stated @ BoundaryOrder::DESCENDING => (stated, Ordering::Less),
        other => {
            return note!(
                notes,
                BoundaryOrder,
                "the boundary order {other} does not exist"
            );
        }
    };
    for (name, bounds) in [
        ("min_values", &index.min_values),
        ("max_values", &index.max_values),
    ] {
        let bounds = bounds.iter().enumerate().zip(&index.null_pages);
        let bounds = bounds.filter_map(|(bound, &is_null)| (!is_null).then_some(bound));
        let mut pairs = bounds.clone().zip(bounds.skip(1));
        if let Some(((a, _), (b, _))) = pairs.find(|(a, b)| scale.compare(a.1, b.1) == Some(wrong))
        {
            return note!(
                notes,
                BoundaryOrder,
                "the boundary order is {stated}, but elements {a} and {b} of {name} are not"
            );
        }
    }
}

pub(super) fn check_entry(
    index: &ColumnIndex,
    number: usize,
    claims: &Claims<'_>,
    notes: &mut Notes,
) {
    let (Some(&is_null), Some(min), Some(max)) = (
        index.null_pages.get(number),
        index.min_values.get(number),
        index.max_values.get(number),
    ) else {
        return;
    };
    let (tally, nans) = (claims.tally, item(&index.nan_counts, number));
    match (is_null, tally.values) {
        (true, values @ 1..) => note!(
            notes,
            NullPage,
            "the column index says that the page has only nulls, but it has {values} values"
        ),
        (true, 0) if min.is_empty() && max.is_empty() => {}
        (false, 0)
            if claims.scale.order.is_some()
                && ![min, max]
                    .iter()
                    .all(|bound| claims.scale.is_comparable(bound)) =>
        {
            note!(
                notes,
                NullPage,
                "the page has only nulls, but the column index neither says so nor has valid bounds for it"
            )
        }
        (_, 0) => note!(
            notes,
            BoundForm,
            "the page has only nulls, but the column index has bounds for it"
        ),
        (false, values) => {
            if tally.nans == values && !claims.scale.is_total {
                note!(
                    notes,
                    FloatStatistics,
                    "the page has only NaNs, which rules out a column index"
                );
            }
            let must_be_tight = tally.nans == values && claims.scale.is_total
                || claims.scale.order == Some(Order::Int96Timestamp);
            for (name, value, is_max) in [
                ("the column index's minimum", min, false),
                ("the column index's maximum", max, true),
            ] {
                let has_nan_count = nans.is_some();
                claims.check_bound(
                    &Bound {
                        name: &name,
                        value,
                        is_max,
                        is_exact: false,
                        must_be_tight,
                        has_nan_count,
                    },
                    notes,
                );
            }
        }
    }
    claims.check_nulls(
        "the column index's null count",
        item(&index.null_counts, number),
        notes,
    );
    claims.check_nans("the column index's NaN count", nans, notes);
    let [repetition, definition] = strides(claims.scale);
    let lists = [
        (&index.repetition_level_histograms, repetition),
        (&index.definition_level_histograms, definition),
    ];
    let histograms = lists.map(|(list, stride)| list.as_ref()?.chunks(stride).nth(number));
    claims.check_histograms("the column index's", histograms, notes);
}
