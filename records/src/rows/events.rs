//! A row as events.

use std::ops::Range;

use parqodec::Result;

use super::{Assembly, Cursor, Event, Kind, Node, Visitor};
use crate::LogicalValue;

/// A [`Visitor`] that may read values straight from their batch.
pub(crate) trait Receiver {
    fn event(&mut self, event: Event<'_>) -> Result<()>;

    /// Takes the value at `index` of `cursor`, which is at `position` among the cursors.
    fn value(&mut self, position: usize, cursor: &Cursor, index: usize) -> Result<()>;

    /// The same for elements that follow another in their list.
    #[inline]
    fn more_values(
        &mut self,
        position: usize,
        cursor: &Cursor,
        mut indices: Range<usize>,
    ) -> Result<()> {
        indices.try_for_each(|index| self.value(position, cursor, index))
    }
}

/// Inlining lets the visitor's match on the event fold away. An unoptimised build would only get
/// stack frames too large for the deepest schemas.
impl<V: Visitor> Receiver for V {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn event(&mut self, event: Event<'_>) -> Result<()> {
        self.visit(event)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn value(&mut self, _: usize, cursor: &Cursor, index: usize) -> Result<()> {
        self.visit(Event::Value(cursor.get(index)))
    }
}

impl Assembly<'_> {
    /// `repetition` is the level of the node's first entry in each of its columns.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn visit(
        &mut self,
        node: &Node,
        repetition: u8,
        receiver: &mut impl Receiver,
    ) -> Result<()> {
        if self.pass_null(&node.cursors, node.null_level, repetition)? {
            return receiver.event(Event::Value(LogicalValue::Null));
        }
        match node.kind {
            Kind::Leaf => {
                let (cursor, index) = self.take(node.cursors.start, repetition)?;
                receiver.value(node.cursors.start, cursor, index)
            }
            _ => self.visit_group(node, repetition, receiver),
        }
    }

    fn visit_group(
        &mut self,
        node: &Node,
        repetition: u8,
        receiver: &mut impl Receiver,
    ) -> Result<()> {
        match &node.kind {
            Kind::Struct(fields) => {
                receiver.event(Event::StartStruct)?;
                for (name, field) in fields {
                    receiver.event(Event::Field(name))?;
                    self.visit(field, repetition, receiver)?;
                }
                receiver.event(Event::EndStruct)
            }
            Kind::List(list) => {
                receiver.event(Event::StartList)?;
                self.for_each_element(&node.cursors, list.levels, repetition, |this, level| {
                    this.visit(&list.element, level, receiver)?;
                    this.visit_run(&list.element, list.levels.repetition, receiver)
                })?;
                receiver.event(Event::EndList)
            }
            Kind::Variant(position) => self.visit_variant(node, *position, repetition, receiver),
            Kind::Leaf | Kind::Null => receiver.event(Event::Value(LogicalValue::Null)),
        }
    }

    /// If the elements of a list are leaves, visits those up to the next null or the end.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn visit_run(
        &mut self,
        element: &Node,
        repetition: u8,
        receiver: &mut impl Receiver,
    ) -> Result<()> {
        if let Kind::Leaf = element.kind {
            let position = element.cursors.start;
            let (cursor, indices) = self.take_run(position, repetition, usize::MAX)?;
            receiver.more_values(position, cursor, indices)?;
        }
        Ok(())
    }

    #[inline(never)]
    fn visit_variant(
        &mut self,
        node: &Node,
        position: usize,
        repetition: u8,
        receiver: &mut impl Receiver,
    ) -> Result<()> {
        let variant = self.take_variant(&node.cursors, position, repetition)?;
        receiver.event(Event::Variant(variant))
    }
}
