use parqodec::{ColumnOptions, Schema, WriteOptions};

/// A schema, and how its author wants some columns written.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Declaration {
    /// The schema.
    pub schema: Schema,
    /// Settings, each with the index of its column.
    pub columns: Vec<(usize, ColumnOptions)>,
}

impl Declaration {
    /// `options` with these settings. They win over those for all columns, and lose to those that
    /// name a column.
    pub fn apply(&self, options: WriteOptions) -> WriteOptions {
        options.column_defaults(self.columns.iter().copied())
    }
}

impl From<Schema> for Declaration {
    fn from(schema: Schema) -> Self {
        Self {
            schema,
            columns: Vec::new(),
        }
    }
}
