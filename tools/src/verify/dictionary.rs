//! A chunk's dictionary. Where it is small, a page's keys tell which entries to look at, once each.

use std::sync::Arc;

use parqodec::encodings;
use parqodec::format::PageHeader;
use parqodec::statistics::{Extremes, Order};
use parqodec::{Values, ValuesRef};

use super::bounds::Scale;
use super::report::{Notes, note};
use super::sorting::compare;
use super::tally::Tally;

pub(super) struct Dictionary {
    entries: Arc<Values>,
    order: Option<Order>,
    /// Built for the first page that is larger than the dictionary.
    usage: Option<Usage>,
}

struct Usage {
    /// NaNs are counted as they occur, so keys do not help.
    has_nans: bool,
    /// The length of each byte array, unless they are all as long as `length`.
    lengths: Vec<u32>,
    length: u64,
    /// Whether the page has each entry.
    marks: Vec<bool>,
    has_all: bool,
    keys: Vec<u32>,
}

impl Dictionary {
    pub(super) fn new(entries: Arc<Values>, scale: &Scale<'_>) -> Self {
        Self {
            entries,
            order: scale.order,
            usage: None,
        }
    }

    pub(super) fn check_order(&self, header: &PageHeader, scale: &Scale<'_>, notes: &mut Notes) {
        let is_sorted =
            (header.dictionary_page_header.as_ref()).and_then(|header| header.is_sorted);
        let Some(order) = scale.order.filter(|_| is_sorted == Some(true)) else {
            return;
        };
        let mut pairs = self.entries.iter().zip(self.entries.iter().skip(1));
        if let Some(at) =
            pairs.position(|(a, b)| compare(order, a, b).is_some_and(|order| order.is_gt()))
        {
            note!(
                notes,
                DictionaryOrder,
                "is_sorted is true, but entry {at} is above the next"
            );
        }
    }

    /// Returns whether the keys of a page of `entries` are less work than its values.
    pub(super) fn start_page(&mut self, entries: usize) -> bool {
        // Numbers are so quickly compared that only a much smaller dictionary gains.
        let share = match *self.entries {
            Values::ByteArray(_) | Values::Fixed(_) => 2,
            _ => 8,
        };
        if self.entries.len().saturating_mul(share) > entries {
            return false;
        }
        let usage = (self.usage).get_or_insert_with(|| Usage::new(&self.entries, self.order));
        usage.marks.fill(false);
        usage.has_all = false;
        !usage.has_nans
    }

    pub(super) fn observe(&mut self, keys: &Values, tally: &mut Tally) {
        let (Values::Dictionary { keys, .. }, Some(usage)) = (keys, &mut self.usage) else {
            return;
        };
        let length = |&key: &u32| {
            usage
                .lengths
                .get(key as usize)
                .map_or(0, |&length| u64::from(length))
        };
        tally.bytes = tally.bytes.saturating_add(match usage.lengths.is_empty() {
            true => usage.length.saturating_mul(keys.len() as u64),
            false => keys.iter().map(length).sum(),
        });
        let marks = usage.marks.as_mut_slice();
        for block in keys.chunks(marks.len().max(32).saturating_mul(8)) {
            if usage.has_all {
                break;
            }
            for &key in block {
                if let Some(mark) = marks.get_mut(key as usize) {
                    *mark = true;
                }
            }
            usage.has_all = marks.len() <= block.len() && !marks.contains(&false);
        }
    }

    /// Replaces `values` by the entries that the page has.
    pub(super) fn used_entries(&mut self, values: &mut Values) -> Result<(), encodings::Error> {
        values.clear();
        let Some(Usage { marks, keys, .. }) = &mut self.usage else {
            return Ok(());
        };
        // Each key is written, and kept by moving on, so that no branch depends on the data.
        let mut found = 0_usize;
        for (key, &mark) in (0..u32::MAX).zip(&*marks) {
            if let Some(slot) = keys.get_mut(found) {
                *slot = key;
            }
            found = found.wrapping_add(mark.into());
        }
        let keys = keys.get(..found).unwrap_or_default();
        values.extend(ValuesRef::Dictionary {
            keys,
            entries: &self.entries,
        })
    }
}

impl Usage {
    fn new(entries: &Values, order: Option<Order>) -> Self {
        let mut lengths = match entries {
            Values::ByteArray(entries) => entries.iter().map(|entry| entry.len() as u32).collect(),
            _ => Vec::new(),
        };
        let length = lengths.first().copied().unwrap_or(0);
        if lengths.iter().all(|&other| other == length) {
            lengths.clear();
        }
        let has_nans = |order: Order| {
            order.is_float() && Extremes::default().observe(order, entries.as_ref()) > 0
        };
        Self {
            has_nans: order.is_some_and(has_nans),
            lengths,
            length: length.into(),
            marks: vec![false; entries.len()],
            has_all: false,
            keys: vec![0; entries.len()],
        }
    }
}
