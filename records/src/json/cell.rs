use parqodec::Schema;
use parqodec::schema::Shape;

use super::plan::{Node, Planner};
use super::scanner::Scanner;
use super::trouble::Parsed;
use super::walker::Walker;
use crate::shredder::{Shredder, Slot};

/// Reads a list, map, struct or Variant from a cell that holds its JSON.
#[derive(Debug)]
pub(crate) struct JsonField {
    schema: Schema,
    node: Node,
}

impl JsonField {
    /// `shape` is a field of `schema`.
    pub(crate) fn new(schema: &Schema, shape: &Shape) -> Self {
        let planner = Planner {
            schema,
            samples: &[],
            inline_json: false,
            can_restart: false,
        };
        Self {
            schema: schema.clone(),
            node: planner.node(shape),
        }
    }

    /// The error says what is wrong, and where inside the cell.
    pub(crate) fn shred(
        &self,
        text: &str,
        slot: Slot<'_>,
        shredder: &mut Shredder,
    ) -> Result<(), String> {
        let mut walker = Walker::new(&self.schema, shredder);
        (self.read(&mut walker, &mut Scanner::new(text), slot)).map_err(|trouble| {
            match trouble.path() {
                Some(path) => format!("at {path}: {}", trouble.cause()),
                None => trouble.cause().to_owned(),
            }
        })
    }

    fn read<'t>(
        &self,
        walker: &mut Walker<'_, 't>,
        json: &mut Scanner<'t>,
        slot: Slot<'_>,
    ) -> Parsed<()> {
        match self.node {
            // An empty cell is the column's null, which leaves `null` for the Variant's.
            Node::Variant => walker.variant(json, slot)?,
            _ => walker.value(json, &self.node, slot)?,
        }
        match json.is_at_end() {
            true => Ok(()),
            false => Err(json.unexpected("nothing after the JSON")),
        }
    }
}
