use parqodec::Result;
use parqodec::schema::{LogicalType, Shape, ShapeKind};

use super::{Datum, Row};
use crate::FromParquet;
use crate::structs::support::{Assembly, Binder, Binding, assemble};
use crate::structs::{Kind, assemble_list, assemble_map};

impl FromParquet for Datum {
    fn bind<'s>(
        shape: &'s Shape,
        _: Option<&LogicalType>,
        binder: &mut Binder<'s>,
    ) -> Result<Binding> {
        let (kind, parts) = match &shape.kind {
            ShapeKind::Leaf(_) => return binder.leaf(shape, Kind::Leaf),
            ShapeKind::Struct(_) => {
                return (binder.variant(shape)).map_or_else(|| Row::bind(shape, None, binder), Ok);
            }
            ShapeKind::List { element, .. } => {
                (Kind::List, vec![Self::bind(element, None, binder)?])
            }
            ShapeKind::Map { key, value, .. } => {
                let mut parts = vec![Self::bind(key, None, binder)?];
                let is_read = |value: &&Shape| value.columns.is_empty() || binder.allows(value);
                if let Some(value) = value.as_deref().filter(is_read) {
                    parts.push(Self::bind(value, None, binder)?);
                }
                // Nulls in place of values that were not selected would pass for real ones.
                let is_whole = value.is_none() || parts.len() == 2;
                (if is_whole { Kind::Map } else { Kind::List }, parts)
            }
        };
        let bytes = size_of::<Self>() * if matches!(kind, Kind::Map) { 2 } else { 1 };
        binder.repeated::<Self>(shape, kind, parts, bytes)
    }

    #[inline]
    fn null() -> Option<Self> {
        Some(Self::Null)
    }

    fn assemble(binding: &Binding, from: &mut Assembly<'_>, repetition: u8) -> Result<Self> {
        match binding.kind {
            Kind::Row(_) => Row::assemble(binding, from, repetition).map(Self::Struct),
            Kind::List => assemble_list(binding, from, repetition).map(Self::List),
            Kind::Map => assemble_map(binding, from, repetition, Vec::with_capacity, Vec::push)
                .map(Self::Map),
            Kind::Variant(position) => {
                (from.take_variant(&binding.cursors, position, repetition)).map(Self::from)
            }
            _ => {
                let (cursor, index) = from.take(binding.cursors.start, repetition)?;
                Ok(cursor.get(index).into())
            }
        }
    }
}

impl FromParquet for Row {
    fn bind<'s>(
        shape: &'s Shape,
        _: Option<&LogicalType>,
        binder: &mut Binder<'s>,
    ) -> Result<Binding> {
        if !matches!(shape.kind, ShapeKind::Struct(_)) {
            return Err(binder.mismatch::<Self>(shape, None));
        }
        let fields = Vec::from_iter(binder.fields(shape));
        let names = fields
            .iter()
            .map(|field| field.name.as_str().into())
            .collect();
        let parts = fields.iter().map(|field| Datum::bind(field, None, binder));
        let parts = parts.collect::<Result<_>>()?;
        let binding = binder.node(shape, Kind::Row(names), parts);
        Ok(binding.allocating(fields.len() * size_of::<Datum>(), false))
    }

    fn assemble(binding: &Binding, from: &mut Assembly<'_>, repetition: u8) -> Result<Self> {
        let mut values = Vec::with_capacity(binding.parts.len());
        for part in &binding.parts {
            values.push(assemble(part, from, repetition)?);
        }
        let names = match &binding.kind {
            Kind::Row(names) => names.clone(),
            _ => Default::default(),
        };
        Ok(Self { names, values })
    }
}
