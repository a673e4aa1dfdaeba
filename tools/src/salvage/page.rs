//! Pages decoded one by one, and more strictly than a reader does.

use std::mem;
use std::sync::Arc;

use parqodec::checks::find_broken_list;
use parqodec::encodings::{ValueType, hybrid};
use parqodec::format;
use parqodec::pages::{PageStreams, decode_dictionary};
use parqodec::schema::Column;
use parqodec::{Batch, Budget, Bytes, Codec, Error, Reservation, Result, Values, nesting};

use super::framing::{self, Slack};
use super::head::{Head, Unpacker};

/// Entries decoded at a time.
const BLOCK: u64 = 4096;

/// What a page was found to hold.
#[derive(Clone, Copy, Default)]
pub(super) struct Count {
    /// Values, nulls and empty lists.
    pub(super) entries: u64,
    pub(super) values: u64,
    /// The rows that start in it.
    pub(super) rows: u64,
    /// Whether its first entry belongs to a row of an earlier page.
    pub(super) continues: bool,
    /// Whether some entries only stand for the slots of a null array.
    pub(super) has_placeholders: bool,
    pub(super) slack: Slack,
}

/// Decodes the pages of one chunk.
pub(super) struct PageDecoder<'a> {
    column: &'a Column,
    value_type: ValueType,
    /// Whether the writer is one that puts zeros after the values.
    is_padded: bool,
    pub(super) dictionary: Option<Arc<Values>>,
    memory: &'a Budget,
    /// What the dictionary takes of it.
    _held: Option<[Reservation; 2]>,
    /// The last DELTA_BYTE_ARRAY value of the page before, which old writers borrow from.
    previous: Vec<u8>,
    batch: Batch,
    unpacker: Unpacker,
}

impl<'a> PageDecoder<'a> {
    pub(super) fn new(column: &'a Column, created_by: Option<&str>, memory: &'a Budget) -> Self {
        let batch = Batch::for_column(column);
        Self {
            column,
            value_type: parqodec::mapping::decoded_type(column, true),
            is_padded: created_by.is_some_and(|writer| writer.starts_with("fastparquet")),
            dictionary: None,
            memory,
            _held: None,
            previous: Vec::new(),
            batch,
            unpacker: Unpacker::new(memory.limit()),
        }
    }

    /// To be called when a page is passed over.
    pub(super) fn skip(&mut self) {
        self.previous.clear();
    }

    /// Keeps a dictionary page, or hands the entries of a data page to `each`, a block at a time.
    pub(super) fn decode(
        &mut self,
        head: &Head,
        body: Bytes,
        codec: Codec,
        each: impl FnMut(&Batch) -> Result<()>,
    ) -> Result<Count> {
        self.batch.values.clear();
        let previous = mem::take(&mut self.previous);
        let [levels, rest] = self.unpacker.unpack(head, body, codec)?;
        match head.is_dictionary() {
            true => self
                .decode_dictionary(head, &rest)
                .map(|()| Count::default()),
            false if head.count == 0 && levels.is_empty() && rest.is_empty() => {
                Ok(Count::default())
            }
            false => self.decode_data(head, [levels, rest], previous, each),
        }
    }

    fn decode_dictionary(&mut self, head: &Head, data: &Bytes) -> Result<()> {
        // Entries point into their page, which therefore counts too.
        let slots = (head.count as usize).saturating_mul(self.value_type.slot_size());
        let limit = self.memory.limit();
        if slots.saturating_add(data.len()) > limit {
            return Err(Error::corrupt(format!(
                "a dictionary of {} entries is past the memory budget of {limit}",
                head.count
            )));
        }
        let for_page = self.memory.reserve("a dictionary", data.len())?;
        let mut held = self.memory.reserve("a dictionary", 0)?;
        let entries = decode_dictionary(&head.header, data.clone(), self.value_type, &mut held)?;
        let sizes = (head.count, entries.as_ref().plain_size() as u64);
        framing::values(
            data,
            (format::Encoding::PLAIN, self.value_type),
            sizes,
            self.is_padded,
        )?;
        (self.dictionary, self._held) = (Some(entries.into()), Some([for_page, held]));
        Ok(())
    }

    fn decode_data(
        &mut self,
        head: &Head,
        body: [Bytes; 2],
        mut previous: Vec<u8>,
        mut each: impl FnMut(&Batch) -> Result<()>,
    ) -> Result<Count> {
        let dictionary = self.dictionary.as_ref();
        let [levels, rest] = body;
        let streams = PageStreams::open(
            &head.header,
            levels,
            rest,
            self.column,
            self.value_type,
            dictionary,
        )?;
        let level_slack = self.measure_levels(head, &streams)?;
        let PageStreams {
            mut repetition,
            mut definition,
            mut values,
            stored: [.., data],
            ..
        } = streams;
        values.set_limit(self.unpacker.limit);
        values.swap_previous_value(&mut previous);

        let (mut count, mut plain_size, mut levels) = (Count::default(), 0_u64, Default::default());
        while let size @ 1.. = head.count.saturating_sub(count.entries).min(BLOCK) as usize {
            let batch = &mut self.batch;
            batch.values.clear();
            batch.repetition.clear();
            batch.definition.clear();
            if let Some(repetition) = &mut repetition {
                repetition.read(size, &mut batch.repetition)?;
            }
            let present = match &mut definition {
                Some(definition) => definition.read(size, &mut batch.definition)?,
                None => size,
            };
            values.read(present, &mut batch.values)?;
            count.has_placeholders |= check_lists(self.column, batch, &mut levels)?;
            count.continues |=
                count.entries == 0 && batch.repetition.first().is_some_and(|&level| level > 0);
            count.entries = count.entries.saturating_add(size as u64);
            count.values = count.values.saturating_add(present as u64);
            count.rows = count.rows.saturating_add(batch.as_ref().rows() as u64);
            if !head.has_keys() {
                plain_size = plain_size.saturating_add(batch.values.as_ref().plain_size() as u64);
            }
            each(batch)?;
        }
        values.finish()?;
        let slack = framing::values(
            &data,
            (head.encoding, self.value_type),
            (count.values, plain_size),
            self.is_padded,
        )?;
        count.slack = level_slack.unwrap_or(slack);
        values.swap_previous_value(&mut self.previous);
        Ok(count)
    }

    /// The least slack of the page's levels, if its column has any.
    fn measure_levels(&self, head: &Head, streams: &PageStreams) -> Result<Option<Slack>> {
        let v1 = (head.header.data_page_header.as_ref()).filter(|_| head.v2().is_none());
        let kinds = [
            (
                "repetition",
                self.column.max_repetition_level(),
                v1.map(|v1| v1.repetition_level_encoding),
            ),
            (
                "definition",
                self.column.max_definition_level(),
                v1.map(|v1| v1.definition_level_encoding),
            ),
        ];
        let mut slacks = Vec::new();
        for ((kind, max, encoding), runs) in kinds.into_iter().zip(&streams.stored) {
            let measure = || framing::levels(runs, hybrid::bit_width(max.into()), head.count);
            match (max, encoding) {
                // Some writers store repetition levels that are all 0.
                (0, _) if runs.is_empty() || measure().is_ok() => {}
                (0, _) => {
                    return Err(Error::corrupt(format!(
                        "the page has {kind} levels, but the column has none"
                    )));
                }
                (_, Some(format::Encoding::BIT_PACKED)) => slacks.push(Some(7)),
                _ => slacks.push(measure()?),
            }
        }
        Ok(slacks.into_iter().min())
    }
}

/// Fails if `batch` continues a list that is null or empty, other than with DuckDB's placeholders
/// for the slots of a null array. Returns whether it has those. `levels` holds the block before.
fn check_lists(column: &Column, batch: &Batch, levels: &mut [Vec<u8>; 2]) -> Result<bool> {
    if batch.repetition.is_empty() {
        return Ok(false);
    }
    let [repetition, definition] = levels;
    // The entry before a page's first is unknown, so that one stands in for it.
    let before = definition.last().or(batch.definition.first()).copied();
    repetition.clear();
    repetition.push(0);
    repetition.extend_from_slice(&batch.repetition);
    definition.clear();
    definition.extend(before);
    definition.extend_from_slice(&batch.definition);
    if find_broken_list(column, repetition, definition).is_none() {
        return Ok(false);
    }
    nesting::drop_placeholders(column, repetition, definition);
    match find_broken_list(column, repetition, definition) {
        None => Ok(true),
        Some(_) => Err(Error::corrupt(
            "a repetition level continues a list that is null or empty",
        )),
    }
}
