//! JSON values into the slots of a row.

use std::borrow::Cow;

use parqodec::Schema;
use parqodec::schema::LogicalType;

use super::plan::Node;
use super::scanner::Scanner;
use super::trouble::{Parsed, Trouble};
use crate::infer::BATCH_CELLS;
use crate::shredder::{Shredder, Slot};
use crate::variant::Builder;

/// A batch can end only between rows, and in a list two bytes can stand for thousands of nulls.
/// So many are allowed, and so many more for each byte.
const FREE_NULLS: usize = 4 * BATCH_CELLS;
const NULLS_PER_BYTE: usize = 16;

/// The state of a pass over some text.
pub(super) struct Walker<'a, 't> {
    pub(super) schema: &'a Schema,
    pub(super) shredder: &'a mut Shredder,
    pub(super) ignore_unknown: bool,
    /// Whether a map must be an object, as it was when its type was inferred.
    pub(super) is_inferred: bool,
    /// For each open object whose keys are out of order, which of its fields it has had.
    pub(super) seen: Vec<bool>,
    /// The keys of the open objects that are maps, with their positions.
    pub(super) keys: Vec<(Cow<'t, str>, usize)>,
    pub(super) builder: Option<Box<Builder>>,
    nulls: usize,
}

impl<'a, 't> Walker<'a, 't> {
    pub(super) fn new(schema: &'a Schema, shredder: &'a mut Shredder) -> Self {
        Self {
            schema,
            shredder,
            ignore_unknown: false,
            is_inferred: false,
            seen: Vec::new(),
            keys: Vec::new(),
            builder: None,
            nulls: 0,
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn value(
        &mut self,
        json: &mut Scanner<'t>,
        node: &Node,
        slot: Slot<'_>,
    ) -> Parsed<()> {
        match (json.peek(), node) {
            (b'n', _) => self.null(json, node, slot),
            (first, Node::Leaf(leaf)) => leaf.read(first, json, self.shredder.value(slot)),
            _ => self.group(json, node, slot),
        }
    }

    #[inline(never)]
    fn group(&mut self, json: &mut Scanner<'t>, node: &Node, slot: Slot<'_>) -> Parsed<()> {
        match (json.byte(), node) {
            (b'{', Node::Struct(fields)) => {
                let start = json.at;
                self.object(json, fields, slot)?;
                match slot.shape.logical_type {
                    Some(LogicalType::File) => self.check_file(start, slot),
                    _ => Ok(()),
                }
            }
            (b'[', Node::List(element)) => self.list(json, element, slot),
            (b'{', Node::Map(fields)) => self.map_from_object(json, fields, slot),
            (b'[', Node::Map(fields)) if !self.is_inferred => {
                self.map_from_list(json, fields, slot)
            }
            (_, Node::Variant) => self.variant(json, slot),
            (_, Node::List(_)) => Err(json.misfit("an array")),
            (_, Node::Nothing) => Err(json.misfit("null, since the map has only keys")),
            _ => Err(json.misfit("an object")),
        }
    }

    /// Checks the value that was shredded last.
    fn check_file(&self, at: usize, slot: Slot<'_>) -> Parsed<()> {
        match self.shredder.file_faults(slot.shape, 1).next() {
            Some((_, Some(cause))) => Err(Trouble::new(at, cause)),
            _ => Ok(()),
        }
    }

    #[inline(never)]
    fn list(&mut self, json: &mut Scanner<'t>, element: &Node, slot: Slot<'_>) -> Parsed<()> {
        let (Some(mut place), Some(later), true) =
            (slot.element(0), slot.element(1), json.open(b']'))
        else {
            return self.empty(json, slot);
        };
        let mut position = 0_usize;
        loop {
            (self.value(json, element, place)).map_err(|it| it.in_element(position))?;
            if !json.more(b']')? {
                return Ok(());
            }
            (place, position) = (later, position.wrapping_add(1));
        }
    }

    #[inline(never)]
    fn null(&mut self, json: &mut Scanner<'t>, node: &Node, slot: Slot<'_>) -> Parsed<()> {
        let start = json.at;
        if matches!(node, Node::Variant) && !slot.shape.nullable {
            return self.variant(json, slot);
        }
        json.word("null")?;
        match self.absent(json, node, slot)? {
            true => Ok(()),
            false => Err(Trouble::misfit(start, "it is required, but null")),
        }
    }

    /// For a null or a missing key. Returns `false` if the slot is required.
    #[inline]
    pub(super) fn absent(
        &mut self,
        json: &Scanner<'_>,
        node: &Node,
        slot: Slot<'_>,
    ) -> Parsed<bool> {
        match node {
            Node::Nothing => Ok(true),
            // A repeated field without an annotation.
            Node::List(_) if slot.shape.logical_type.is_none() && !slot.shape.nullable => {
                self.empty(json, slot).map(|()| true)
            }
            _ => self.count(json, slot).map(|()| self.shredder.null(slot)),
        }
    }

    pub(super) fn empty(&mut self, json: &Scanner<'_>, slot: Slot<'_>) -> Parsed<()> {
        self.count(json, slot).map(|()| self.shredder.empty(slot))
    }

    /// Whether the batches can take another row.
    pub(super) fn has_room(&self) -> bool {
        self.nulls < BATCH_CELLS
    }

    /// Counts an entry without a value in each column of `slot`.
    #[inline]
    pub(super) fn count(&mut self, json: &Scanner<'_>, slot: Slot<'_>) -> Parsed<()> {
        self.nulls = self.nulls.saturating_add(slot.shape.columns.len());
        match self.nulls <= FREE_NULLS.saturating_add(json.at.saturating_mul(NULLS_PER_BYTE)) {
            true => Ok(()),
            false => Err(too_sparse(json.at)),
        }
    }
}

#[cold]
fn too_sparse(at: usize) -> Trouble {
    let cause = format_args!(
        "the row leaves millions of values null, over {NULLS_PER_BYTE} for each byte; such sparse keys need a MAP"
    );
    Trouble::new(at, cause)
}
