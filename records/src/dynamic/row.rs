use std::fmt;
use std::sync::Arc;

use super::Datum;

/// Named values: a row of any file, or a struct within one.
///
/// [`RecordReader`](crate::RecordReader) gives the selected fields in the file's order.
/// [`RecordWriter`](crate::RecordWriter) takes them in any order, and a missing one as null.
///
/// ```
/// use parqodec::{Reader, Schema, WriteOptions};
/// use parqodec_records::{Datum, RecordReader, RecordWriter, Row, Selection};
///
/// let schema: Schema = "message m { required int32 id; optional binary name (STRING); }".parse()?;
/// let mut writer = RecordWriter::new(Vec::new(), schema, &WriteOptions::new())?;
/// writer.push(&Row::from_iter([("id", 7)]))?;
/// let file = Reader::from_bytes(writer.finish()?)?;
///
/// let rows: Vec<Row> = RecordReader::new(&file, &Selection::default())?.collect::<Result<_, _>>()?;
/// assert_eq!(rows, [Row::from_iter([("id", Datum::Signed(7)), ("name", Datum::Null)])]);
/// # Ok::<(), parqodec::Error>(())
/// ```
#[derive(Clone, Default, PartialEq)]
pub struct Row {
    /// The rows of a file share them.
    pub(super) names: Arc<[Box<str>]>,
    pub(super) values: Vec<Datum>,
}

impl Row {
    /// The value of the first field with this name.
    pub fn get(&self, name: &str) -> Option<&Datum> {
        self.values.get(self.position(name)?)
    }

    /// The same, to change.
    pub fn get_mut(&mut self, name: &str) -> Option<&mut Datum> {
        let position = self.position(name)?;
        self.values.get_mut(position)
    }

    /// The names with their values.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &Datum)> {
        self.names.iter().map(Box::as_ref).zip(&self.values)
    }

    /// The values, in the order of the names.
    pub fn into_values(self) -> Vec<Datum> {
        self.values
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.names.iter().position(|other| **other == *name)
    }
}

impl<Name: Into<Box<str>>, Value: Into<Datum>> FromIterator<(Name, Value)> for Row {
    fn from_iter<I: IntoIterator<Item = (Name, Value)>>(fields: I) -> Self {
        let fields = (fields.into_iter()).map(|(name, value)| (name.into(), value.into()));
        let (names, values): (Vec<_>, _) = fields.unzip();
        let names = names.into();
        Self { names, values }
    }
}

impl fmt::Debug for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}
