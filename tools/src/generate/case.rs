use std::fmt;

use parqodec::{Batch, Error, Result, Schema};

use super::node::admit;
use super::{Datum, Features, Generator, Layout, Node, census, file, json, shredding, spelling};

/// The description of one file.
///
/// The methods of a generated case do not fail. Those of one that was changed by hand do if its
/// fields are no valid schema, or if its rows do not have their shape.
#[derive(Clone, PartialEq, Eq)]
pub struct Case {
    /// The top-level fields.
    pub fields: Vec<Node>,
    /// A [`Datum::Group`] of those fields for each row.
    pub rows: Vec<Datum>,
    /// How they are stored.
    pub layout: Layout,
}

impl Case {
    /// The case that [`Generator::new`] gives for `seed`.
    pub fn from_seed(seed: u64) -> Self {
        Generator::new().case(seed)
    }

    /// The schema of the file.
    pub fn schema(&self) -> Result<Schema> {
        match self.rows.iter().position(|row| !admit(&self.fields, row)) {
            Some(row) => Err(Error::invalid_input(format_args!(
                "row {row} does not fit the fields"
            ))),
            None => Ok(Schema::new("generated", spelling::of(self).0)?),
        }
    }

    /// The bytes of the file.
    pub fn file(&self) -> Result<Vec<u8>> {
        file::write(self, &self.schema()?)
    }

    /// The rows as JSON lines, spelled as `parqodec cat --format jsonl` spells them. They come
    /// from [`rows`](Self::rows), not from the file.
    pub fn expected_rows(&self) -> Result<String> {
        Ok(json::lines(self, &self.schema()?))
    }

    /// The values and levels of each column.
    pub fn batches(&self) -> Result<Vec<Batch>> {
        shredding::batches(&self.schema()?, &self.fields, &self.rows)
    }

    /// The features that the file uses.
    pub fn features(&self) -> Features {
        census::features(self)
    }
}

/// Shows the schema and the rows as text, since a failed property test prints this.
impl fmt::Debug for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{} in {:?}", self.features(), self.layout)?;
        match self.schema() {
            Ok(schema) => write!(f, "{schema}\n{}", json::lines(self, &schema)),
            Err(error) => write!(f, "{error}\n{:?}\n{:?}", self.fields, self.rows),
        }
    }
}

#[cfg(feature = "arbitrary")]
impl<'a> arbitrary::Arbitrary<'a> for Case {
    fn arbitrary(input: &mut arbitrary::Unstructured<'a>) -> arbitrary::Result<Self> {
        Generator::new().arbitrary(input)
    }
}
