//! `ARROW:schema`: an Arrow IPC message in Base64, with the types that Parquet cannot express.
#![deny(clippy::indexing_slicing, clippy::arithmetic_side_effects)]

use std::sync::Arc;

use arrow_ipc::writer::{DictionaryTracker, IpcDataGenerator, IpcWriteOptions, write_message};
use arrow_schema::{DataType, Field, FieldRef, Fields, Schema};
use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_PAD_INDIFFERENT};
use parqodec::{Budget, Error, Reservation, Result};

use super::{MAX_DEPTH, encoded_values};

pub(crate) const KEY: &str = "ARROW:schema";

/// What the length of a message follows, since Arrow 0.15.
const CONTINUATION: [u8; 4] = [0xff; 4];

/// The schema in `text` with the memory that it takes, or `None` if it is damaged.
pub(crate) fn decode(text: &[u8], budget: &Budget) -> Result<Option<(Schema, Reservation)>> {
    let reservation = budget.reserve(KEY, text.len().saturating_mul(32))?;
    let parse = || {
        let bytes = STANDARD_PAD_INDIFFERENT.decode(text).ok()?;
        let message = bytes.strip_prefix(&CONTINUATION).unwrap_or(&bytes);
        let message = message.get(4..)?;
        // Tables can share their children, so a small message could unfold into a huge schema.
        let limits = flatbuffers::VerifierOptions {
            // The message, the schema and a field's type are tables too.
            max_depth: const { MAX_DEPTH + 8 },
            max_tables: message.len() / 8,
            max_apparent_size: message.len().saturating_mul(8),
            ..Default::default()
        };
        let message = arrow_ipc::root_as_message_with_opts(&limits, message).ok()?;
        arrow_ipc::convert::try_fb_to_schema(message.header_as_schema()?).ok()
    };
    Ok(parse().map(|schema| (schema, reservation)))
}

/// `schema` must be one that Parquet can hold.
pub(crate) fn encode(schema: &Schema) -> Result<String> {
    let fields = Fields::from_iter(schema.fields().iter().map(as_read));
    let schema = Schema::new_with_metadata(fields, schema.metadata().clone());
    let (options, mut bytes) = (IpcWriteOptions::default(), Vec::new());
    let message = IpcDataGenerator::default().schema_to_bytes_with_dictionary_tracker(
        &schema,
        &mut DictionaryTracker::new(false),
        &options,
    );
    write_message(&mut bytes, message, &options).map_err(Error::invalid_input)?;
    Ok(STANDARD.encode(bytes))
}

/// `field` without the encodings that readers do not restore: runs, and dictionaries of anything
/// but plain values.
fn as_read(field: &FieldRef) -> FieldRef {
    use DataType::*;
    let is_plain = |values: &DataType| !values.is_nested() && encoded_values(values).is_none();
    let retyped = |data_type| Field::clone(field).with_data_type(data_type);
    Arc::new(retyped(match field.data_type() {
        Dictionary(_, values) if !is_plain(values) => {
            return as_read(&retyped(DataType::clone(values)).into());
        }
        RunEndEncoded(_, values) => return as_read(&retyped(values.data_type().clone()).into()),
        Struct(fields) => Struct(fields.iter().map(as_read).collect()),
        List(element) => List(as_read(element)),
        LargeList(element) => LargeList(as_read(element)),
        ListView(element) => ListView(as_read(element)),
        LargeListView(element) => LargeListView(as_read(element)),
        FixedSizeList(element, size) => FixedSizeList(as_read(element), *size),
        Map(entries, is_sorted) => Map(as_read(entries), *is_sorted),
        _ => return field.clone(),
    }))
}
