//! Every Thrift struct against the `thrift` crate, and the flat footer against the full one.
//!
//! The input is the number of a struct, and its bytes.
#![cfg_attr(fuzzing, no_main)]

#[allow(unused)]
#[path = "../../format/tests/suite"]
mod tests {
    pub mod footer;
    pub mod generate;
    pub mod spec;
    pub mod tree;
}

use std::collections::BTreeMap;

use parqodec_format::{FieldDescription, Presence, Shape, StructDescription};
use parqodec_fuzz::{samples, take, unless_it_panics};
use tests::generate::{generator, resized};
use tests::spec::{STRUCTS, Struct, encoded};
use tests::tree::Tree;
use tests::{footer, generate, spec, tree};
use thrift::protocol::TType;

parqodec_fuzz::target!(check, seeds);

fn check(mut input: &[u8]) {
    let [number] = take(&mut input);
    let footer = Struct::named("FileMetaData").unwrap();
    let declared = STRUCTS.get(usize::from(number)).unwrap_or(footer);
    if declared.name == footer.name {
        footer::assert_decoders_agree(input);
    }
    let ours = (declared.transcode)(input);
    match &ours {
        Ok((text, written, length)) => {
            let again = (text.clone(), written.clone(), written.len());
            assert_eq!((declared.transcode)(written), Ok(again));
            let cut = (declared.transcode)(&input[..length - 1]);
            assert!(cut.unwrap_err().is_truncated());
        }
        Err(error) => assert!(error.offset() <= input.len() && !error.to_string().is_empty()),
    }

    // The `thrift` crate recurses into lists without a limit.
    let lists = input.iter().filter(|&byte| matches!(byte & 15, 9..=11));
    let mut rest = input;
    let Some(Ok(tree)) = (lists.count() < 1000).then(|| Tree::take(&mut rest)) else {
        return;
    };
    let Some(valid) = unless_it_panics(|| tree.to_bytes()) else {
        return;
    };
    // Written again, the bytes are valid Thrift, so the verdicts must be the same.
    let expected = read_struct(declared.description, &tree);
    match (declared.transcode)(&valid) {
        Ok((_, written, _)) => assert_eq!(Ok(Tree::from_bytes(&written).unwrap()), expected),
        Err(error) => assert!(expected.is_err() || error.to_string().contains("deep")),
    }
    if let Ok((_, written, length)) = ours {
        assert_eq!(length, input.len() - rest.len());
        // The `thrift` crate drops the high bits of a varint that is too long for its type.
        let is_long = |bytes: &[u8]| bytes[0] & bytes[1] >= 0x80 && bytes[2] > 1;
        if !input.windows(3).any(is_long) {
            assert_eq!(Ok(Tree::from_bytes(&written).unwrap()), expected);
        }
    }
}

#[derive(Debug, PartialEq)]
struct MissingField;

/// What a reader keeps of `tree`, by the table in the documentation of `parqodec-format`.
fn read_struct(declared: &StructDescription, tree: &Tree) -> Result<Tree, MissingField> {
    let Tree::Struct(fields) = tree else {
        unreachable!()
    };
    let mut kept = BTreeMap::new();
    for (id, value) in fields {
        if let Some(field) = declared.field(*id)
            && let Some(value) = read(shape_of(field), value)?
        {
            kept.retain(|_, _| !declared.is_union);
            kept.insert(*id, value);
        }
    }
    if declared.is_union && kept.is_empty() {
        kept.extend(fields.last().cloned());
    }
    for field in declared.fields {
        let default = match (field.presence, field.shape) {
            _ if kept.contains_key(&field.id) => continue,
            (Presence::Optional, _) => continue,
            (Presence::Required, _) => return Err(MissingField),
            (_, Shape::List(element)) => Tree::List(wire_type(*element), vec![]),
            _ => Tree::I64(0),
        };
        kept.insert(field.id, default);
    }
    Ok(Tree::Struct(kept.into_iter().collect()))
}

/// `None` if the value is of another type, and so is skipped.
fn read(shape: Shape, tree: &Tree) -> Result<Option<Tree>, MissingField> {
    Ok(match (shape, tree) {
        (Shape::Struct(declared), Tree::Struct(_)) => Some(read_struct(declared, tree)?),
        (Shape::List(element), Tree::List(_, items)) => {
            let items = items.iter().map(|item| read(*element, item));
            let items: Option<_> = items.collect::<Result<_, _>>()?;
            items.map(|items| Tree::List(wire_type(*element), items))
        }
        (Shape::String, Tree::Binary(bytes)) => Some(Tree::Binary(
            String::from_utf8_lossy(bytes).as_bytes().into(),
        )),
        _ if tree.wire_type() == wire_type(shape) => Some(tree.clone()),
        _ => tree.integer().and_then(|n| resized(n, wire_type(shape))),
    })
}

/// The strings that are `BString`s keep their bytes.
fn shape_of(field: &FieldDescription) -> Shape {
    match field.name {
        "key" | "value" => Shape::Binary,
        _ => field.shape,
    }
}

fn wire_type(shape: Shape) -> TType {
    match shape {
        Shape::Bool => TType::Bool,
        Shape::I8 => TType::I08,
        Shape::I16 => TType::I16,
        Shape::I32 | Shape::Enum(_) => TType::I32,
        Shape::I64 => TType::I64,
        Shape::Double => TType::Double,
        Shape::Binary | Shape::String => TType::String,
        Shape::List(_) => TType::List,
        Shape::Struct(_) => TType::Struct,
    }
}

fn seeds() -> Vec<Vec<u8>> {
    let mut random = samples(generator()).next().unwrap();
    let footers = (240..=255).map(|number| (number, "FileMetaData"));
    let mut seeds = Vec::new();
    for (number, name) in (0..).zip(STRUCTS.iter().map(|s| s.name)).chain(footers) {
        let tree = random.value(name);
        let trees = [random.disguise(name, &tree), tree];
        seeds.extend(trees.map(|tree| [vec![number], tree.to_bytes()].concat()));
    }
    seeds
}
