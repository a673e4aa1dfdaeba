use crate::value::TextSink;
use crate::{CsvWriteOptions, LogicalValue};

/// A format that has a line for each row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LineFormat {
    /// That of [`write_json_lines`](crate::write_json_lines).
    Json,
    /// That of [`write_csv`](crate::write_csv).
    Csv(CsvWriteOptions),
}

impl LineFormat {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn write(self, value: LogicalValue<'_>, out: &mut impl TextSink) {
        match self {
            Self::Json => value.put_json(out),
            Self::Csv(options) => options.write_value(value, out),
        }
    }

    /// The same, for callers that do not know the kind of value and so gain nothing by inlining.
    #[inline(never)]
    pub(super) fn write_any(self, value: LogicalValue<'_>, out: &mut Vec<u8>) {
        self.write(value, out);
    }
}
