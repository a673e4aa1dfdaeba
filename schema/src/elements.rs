//! Between the tree and the depth-first list of elements in a footer.

use std::fmt::Display;

use parqodec_format::{FieldRepetitionType, SchemaElement};

use crate::annotations;
use crate::layout::{Layout, Role, remove_malformed_annotations};
use crate::quoting::Quoted;
use crate::{Error, Field, LogicalType, MAX_DEPTH, PhysicalType, Repetition, Result, Schema};

pub(crate) fn read(elements: &[SchemaElement]) -> Result<Schema> {
    let Some((root, rest)) = elements.split_first() else {
        return Err(Error::invalid("the schema has no root element"));
    };
    let mut reader = Reader {
        elements: (1..elements.len()).zip(rest),
        unclaimed: rest.len(),
        columns: 0,
        ignored_annotations: Vec::new(),
    };
    let fields = reader.children(0, root, 1)?;
    if let Some((index, extra)) = reader.elements.next() {
        return Err(fault(index, extra, "it comes after the root's last child"));
    }
    Ok(Schema::from_valid(
        &root.name,
        fields,
        &reader.ignored_annotations,
    ))
}

struct Reader<I> {
    elements: I,
    /// How many elements no group has yet counted among its children.
    unclaimed: usize,
    columns: usize,
    ignored_annotations: Vec<usize>,
}

impl<'a, I: Iterator<Item = (usize, &'a SchemaElement)>> Reader<I> {
    /// The children of `group`, which are `depth` names deep.
    fn children(
        &mut self,
        index: usize,
        group: &SchemaElement,
        depth: usize,
    ) -> Result<Vec<Field>> {
        let (claimed, available) = (group.num_children.unwrap_or(0), self.unclaimed);
        let Some(count) = usize::try_from(claimed).ok().filter(|&n| n <= available) else {
            let cause = format!("it claims {claimed} children, with {available} elements to spare");
            return Err(fault(index, group, cause));
        };
        self.unclaimed = available.saturating_sub(count);
        let mut fields = Vec::with_capacity(count);
        while fields.len() < count
            && let Some((index, element)) = self.elements.next()
        {
            if depth > MAX_DEPTH {
                return Err(Error::too_deep(&element.name));
            }
            let mut field = self.field(index, element, depth)?;
            // A group's role depends on its ancestors, so the rules start from the top.
            if depth == 1 && field.is_group() {
                remove_malformed_annotations(&mut field, Role::Ordinary);
            }
            fields.push(field);
        }
        Ok(fields)
    }

    fn field(&mut self, index: usize, element: &SchemaElement, depth: usize) -> Result<Field> {
        let repetition = match element.repetition_type {
            Some(FieldRepetitionType::REQUIRED) => Repetition::Required,
            Some(FieldRepetitionType::OPTIONAL) => Repetition::Optional,
            Some(FieldRepetitionType::REPEATED) => Repetition::Repeated,
            Some(other) => {
                return Err(fault(index, element, format!("unknown repetition {other}")));
            }
            None => return Err(fault(index, element, "it has no repetition")),
        };
        // Some writers give leaves 0 children, and some give groups a type.
        let (Some(r#type), None | Some(0)) = (element.r#type, element.num_children) else {
            let fields = self.children(index, element, depth.saturating_add(1))?;
            return Ok(Field::group(&element.name, repetition, fields)
                .with_id(element.field_id)
                .with_logical_type(annotations::read(element, None)));
        };
        let physical = PhysicalType::from_thrift(r#type, element.type_length)
            .map_err(|cause| fault(index, element, cause))?;
        let mut annotation = None;
        if element.logical_type.is_some() || element.converted_type.is_some() {
            annotation = annotations::read(element, Some(physical));
            if annotation.is_none() {
                if let Some(scale) = physical
                    .most_digits()
                    .and(annotations::negative_scale(element))
                {
                    let cause = format_args!("a DECIMAL cannot have the scale {scale}");
                    return Err(fault(index, element, cause));
                }
                self.ignored_annotations.push(self.columns);
            }
        }
        self.columns = self.columns.saturating_add(1);
        Ok(Field::leaf(&element.name, repetition, physical)
            .with_id(element.field_id)
            .with_logical_type(annotation))
    }
}

#[cold]
fn fault(index: usize, element: &SchemaElement, cause: impl Display) -> Error {
    let name = Quoted(&element.name);
    Error::invalid(format!("schema element {index} ({name}): {cause}"))
}

pub(crate) fn write(schema: &Schema) -> Vec<SchemaElement> {
    let mut elements = vec![SchemaElement {
        name: schema.name().to_owned(),
        num_children: schema.fields().len().try_into().ok(),
        ..Default::default()
    }];
    for field in schema.fields() {
        write_field(field, Role::Ordinary, &mut elements);
    }
    elements
}

fn write_field(field: &Field, role: Role, elements: &mut Vec<SchemaElement>) {
    let layout = Layout::of(field, role).unwrap_or(Layout::Plain);
    if let Layout::Map { entries, key, .. } = layout
        && key.repetition() == Repetition::Optional
    {
        let entries = entries.clone().with_logical_type(None);
        let list = field.clone().with_fields(vec![entries]);
        return write_field(&list.with_logical_type(LogicalType::List), role, elements);
    }
    let physical = field.physical_type();
    let children = field.is_group().then(|| field.fields().len());
    let mut element = SchemaElement {
        r#type: physical.map(PhysicalType::to_thrift),
        type_length: physical.and_then(PhysicalType::type_length),
        repetition_type: Some(match field.repetition() {
            Repetition::Required => FieldRepetitionType::REQUIRED,
            Repetition::Optional => FieldRepetitionType::OPTIONAL,
            Repetition::Repeated => FieldRepetitionType::REPEATED,
        }),
        name: field.name().to_owned(),
        num_children: children.and_then(|count| count.try_into().ok()),
        field_id: field.id(),
        ..Default::default()
    };
    if let Some(annotation) = field.logical_type() {
        annotations::write(annotation, &mut element);
    }
    elements.push(element);
    for child in field.fields() {
        write_field(child, layout.child_role(), elements);
    }
}
