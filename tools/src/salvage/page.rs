//! Pages decoded one by one, and more strictly than a reader does.

use std::mem;
use std::sync::Arc;

use parqodec::encodings::{Decoder, ValueType, hybrid, levels};
use parqodec::format;
use parqodec::schema::Column;
use parqodec::{Batch, Bytes, Codec, Encoding, Error, ErrorKind, Result, Values};

use super::corrupt;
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
    pub(super) slack: Slack,
}

/// Decodes the pages of one chunk.
pub(super) struct PageDecoder<'a> {
    column: &'a Column,
    value_type: ValueType,
    /// Whether the writer is one that puts zeros after the values.
    is_padded: bool,
    pub(super) dictionary: Option<Arc<Values>>,
    /// The last DELTA_BYTE_ARRAY value of the page before, which old writers borrow from.
    previous: Vec<u8>,
    batch: Batch,
    unpacker: Unpacker,
}

impl<'a> PageDecoder<'a> {
    pub(super) fn new(column: &'a Column, created_by: Option<&str>, limit: usize) -> Self {
        let batch = Batch::for_column(column);
        Self {
            column,
            value_type: if column.is_text() {
                ValueType::Text
            } else {
                batch.values.value_type()
            },
            is_padded: created_by.is_some_and(|writer| writer.starts_with("fastparquet")),
            dictionary: None,
            previous: Vec::new(),
            batch,
            unpacker: Unpacker::new(limit),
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
        if !matches!(
            head.encoding,
            format::Encoding::PLAIN | format::Encoding::PLAIN_DICTIONARY
        ) {
            return Err(unsupported("a dictionary", head.encoding));
        }
        let mut entries = Values::new(self.value_type);
        Decoder::new(Encoding::Plain, self.value_type, data.clone())?
            .read(head.count as usize, &mut entries)?;
        let sizes = (head.count, entries.as_ref().plain_size() as u64);
        framing::values(
            data,
            (Some(Encoding::Plain), self.value_type),
            sizes,
            self.is_padded,
        )?;
        self.dictionary = Some(entries.into());
        Ok(())
    }

    fn decode_data(
        &mut self,
        head: &Head,
        [mut v2_levels, mut data]: [Bytes; 2],
        mut previous: Vec<u8>,
        mut each: impl FnMut(&Batch) -> Result<()>,
    ) -> Result<Count> {
        let mut slacks = Vec::new();
        let mut open = |max: u8, v2_runs: Bytes, v1_encoding| -> Result<_> {
            let width = hybrid::bit_width(max.into());
            let runs = match v1_encoding {
                // Some writers store repetition levels that are all 0.
                _ if max == 0 => return Ok(None),
                None => v2_runs,
                Some(format::Encoding::RLE) => {
                    let page = data.clone();
                    levels::Decoder::split_prefixed(&mut data, max)?;
                    page.slice(4..page.len().saturating_sub(data.len()))
                }
                Some(format::Encoding::BIT_PACKED) => {
                    slacks.push(Some(7));
                    return Ok(Some(levels::Decoder::split_bit_packed(
                        &mut data,
                        max,
                        head.count as usize,
                    )?));
                }
                Some(other) => return Err(unsupported("levels", other)),
            };
            slacks.push(framing::levels(&runs, width, head.count)?);
            Ok(Some(levels::Decoder::new(runs, max)))
        };
        let v1 = head
            .header
            .data_page_header
            .as_ref()
            .filter(|_| head.v2().is_none());
        let v2_repetition = v2_levels.split_to(
            head.v2()
                .map_or(0, |v2| v2.repetition_levels_byte_length as usize),
        );
        let (max_repetition, max_definition) = (
            self.column.max_repetition_level(),
            self.column.max_definition_level(),
        );
        for (kind, runs, max) in [
            ("repetition", &v2_repetition, max_repetition),
            ("definition", &v2_levels, max_definition),
        ] {
            if max == 0 && !runs.is_empty() && framing::levels(runs, 0, head.count).is_err() {
                return Err(corrupt(format!(
                    "the page has {kind} levels, but the column has none"
                )));
            }
        }
        let mut repetition = open(
            max_repetition,
            v2_repetition,
            v1.map(|v1| v1.repetition_level_encoding),
        )?;
        let mut definition = open(
            max_definition,
            v2_levels,
            v1.map(|v1| v1.definition_level_encoding),
        )?;

        let encoding = (!head.has_keys())
            .then(|| known(head.encoding))
            .transpose()?;
        let mut values = match encoding {
            Some(encoding) => Decoder::new(encoding, self.value_type, data.clone())?,
            None => {
                // A page of nulls needs no dictionary.
                let empty = || Values::new(self.value_type).into();
                Decoder::with_dictionary(
                    self.dictionary.clone().unwrap_or_else(empty),
                    data.clone(),
                )?
            }
        };
        values.set_limit(self.unpacker.limit);
        values.swap_previous_value(&mut previous);

        let (mut count, mut plain_size, mut last_level) = (Count::default(), 0_u64, None);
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
            check_lists(self.column, batch, &mut last_level)?;
            count.continues |=
                count.entries == 0 && batch.repetition.first().is_some_and(|&level| level > 0);
            count.entries = count.entries.saturating_add(size as u64);
            count.values = count.values.saturating_add(present as u64);
            count.rows = count.rows.saturating_add(batch.as_ref().rows() as u64);
            if encoding.is_some() {
                plain_size = plain_size.saturating_add(batch.values.as_ref().plain_size() as u64);
            }
            each(batch)?;
        }
        values.finish()?;
        let slack = framing::values(
            &data,
            (encoding, self.value_type),
            (count.values, plain_size),
            self.is_padded,
        )?;
        count.slack = slacks.into_iter().min().unwrap_or(slack);
        values.swap_previous_value(&mut self.previous);
        Ok(count)
    }
}

/// An entry that continues a list must be an element of it, and so must the entry before.
fn check_lists(column: &Column, batch: &Batch, last: &mut Option<u8>) -> Result<()> {
    let lists = column.repeated_definition_levels();
    for (&repeats, &defined) in batch.repetition.iter().zip(&batch.definition) {
        let before = last.replace(defined).unwrap_or(defined);
        let needed = lists.get(usize::from(repeats).wrapping_sub(1));
        // Equal levels are DuckDB's placeholders for the slots of a null array.
        if before != defined && needed.is_some_and(|&needed| before.min(defined) < needed) {
            return Err(corrupt(
                "a repetition level continues a list that is null or empty",
            ));
        }
    }
    Ok(())
}

fn known(stored: format::Encoding) -> Result<Encoding> {
    let mut all = Encoding::ALL.iter().copied();
    all.find(|known| stored.name() == Some(&known.to_string()))
        .ok_or_else(|| unsupported("values", stored))
}

fn unsupported(what: &str, encoding: format::Encoding) -> Error {
    Error::new(
        ErrorKind::Unsupported,
        format!("{what} in encoding {encoding} cannot be read"),
    )
}
