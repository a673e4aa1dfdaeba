//! Random trees that follow the specification, and odd ways to write the same thing.

use proptest::prelude::*;
use proptest::test_runner::TestRng;
use thrift::protocol::TType;

use crate::spec::{Enum, Struct, element};
use crate::tree::Tree;

const INTEGERS: [TType; 4] = [TType::I08, TType::I16, TType::I32, TType::I64];
const OTHERS: [TType; 8] = [
    TType::Bool,
    TType::Double,
    TType::String,
    TType::Uuid,
    TType::List,
    TType::Set,
    TType::Map,
    TType::Struct,
];

#[derive(Clone, Debug)]
pub(crate) struct Generator(TestRng);

pub(crate) fn generator() -> impl Strategy<Value = Generator> {
    Just(()).prop_perturb(|(), rng| Generator(rng))
}

/// The wire type of a declared type.
pub(crate) fn wire_type(kind: &str) -> TType {
    match kind {
        "bool" => TType::Bool,
        "i8" => TType::I08,
        "i16" => TType::I16,
        "i64" => TType::I64,
        "double" => TType::Double,
        "binary" | "string" => TType::String,
        _ if element(kind).is_some() => TType::List,
        _ if Struct::named(kind).is_some() => TType::Struct,
        _ => TType::I32,
    }
}

/// The integer at another width, if it fits.
pub(crate) fn resized(value: i64, wire_type: TType) -> Option<Tree> {
    match wire_type {
        TType::I08 => value.try_into().ok().map(Tree::I8),
        TType::I16 => value.try_into().ok().map(Tree::I16),
        TType::I32 => value.try_into().ok().map(Tree::I32),
        TType::I64 => Some(Tree::I64(value)),
        _ => None,
    }
}

impl Generator {
    /// A value of a declared type, as a correct writer would write it.
    pub(crate) fn value(&mut self, kind: &str) -> Tree {
        if let Some(kind) = element(kind) {
            // From 15 on the length has a byte of its own.
            let long = !matches!(kind, "RowGroup" | "ColumnChunk") && self.one_in(10);
            let length = self.below(4) + if long { 13 } else { 0 };
            return Tree::List(
                wire_type(kind),
                (0..length).map(|_| self.value(kind)).collect(),
            );
        }
        if let Some(declared) = Struct::named(kind) {
            let mut fields = declared.fields();
            if declared.is_union() {
                fields = vec![fields.swap_remove(self.below(fields.len()))];
            }
            fields.retain(|field| field.mark != "?" || !self.one_in(3));
            return Tree::Struct(fields.iter().map(|f| (f.id, self.value(f.kind))).collect());
        }
        if let Some(declared) = Enum::named(kind) {
            return Tree::I32(self.below(declared.values().len() + 4) as i32 - 1);
        }
        if kind == "string" {
            let text: String = (0..self.length())
                .map(|_| self.pick(&['a', '.', 'é', '€']))
                .collect();
            return Tree::Binary(text.into());
        }
        self.anything(wire_type(kind), 0)
    }

    /// Any value of a wire type, with containers down to `depth`.
    pub(crate) fn anything(&mut self, wire_type: TType, depth: usize) -> Tree {
        let count = if depth == 0 { 0 } else { self.below(4) };
        let (first, second) = (self.any_type(), self.any_type());
        // Every length of varint is as likely as another.
        let (bits, shift) = (self.0.next_u64(), self.below(64));
        let mut child = |wire_type| self.anything(wire_type, depth - 1);
        match wire_type {
            TType::Bool => Tree::Bool(bits % 2 == 0),
            TType::I08 => Tree::I8(bits as i8),
            TType::I16 => Tree::I16(bits as i16 >> (shift % 16)),
            TType::I32 => Tree::I32(bits as i32 >> (shift % 32)),
            TType::I64 => Tree::I64(bits as i64 >> shift),
            TType::Double => Tree::Double(bits),
            TType::Uuid => Tree::Uuid([bits as u8; 16]),
            TType::List => Tree::List(first, (0..count).map(|_| child(first)).collect()),
            TType::Set => Tree::Set(first, (0..count).map(|_| child(first)).collect()),
            TType::Map => Tree::Map((0..count).map(|_| (child(first), child(second))).collect()),
            TType::Struct => {
                Tree::Struct((0..count).map(|i| (i as i16 * 9, child(first))).collect())
            }
            _ => Tree::Binary(
                (0..self.length())
                    .map(|_| self.0.next_u32() as u8)
                    .collect(),
            ),
        }
    }

    /// The same value with fields shuffled or repeated, integers at other widths, unknown fields,
    /// and known ids that have other types.
    pub(crate) fn disguise(&mut self, kind: &str, tree: &Tree) -> Tree {
        match tree {
            Tree::List(declared, items) => {
                let width = self.pick(&INTEGERS);
                let others = items.iter().map(|item| resized(item.integer()?, width));
                if let Some(items) = others.collect() {
                    return Tree::List(width, items);
                }
                let kind = element(kind).unwrap();
                let mut disguise = |item: &Tree| match item {
                    Tree::Struct(_) => self.disguise(kind, item),
                    _ => item.clone(),
                };
                Tree::List(*declared, items.iter().map(&mut disguise).collect())
            }
            Tree::Struct(fields) => self.disguise_struct(Struct::named(kind).unwrap(), fields),
            _ => {
                let width = self.one_in(5).then(|| self.pick(&INTEGERS));
                let other = tree
                    .integer()
                    .zip(width)
                    .and_then(|(n, width)| resized(n, width));
                other.unwrap_or_else(|| tree.clone())
            }
        }
    }

    fn disguise_struct(&mut self, declared: &Struct, fields: &[(i16, Tree)]) -> Tree {
        let known = declared.fields();
        let kind = |id| {
            known
                .iter()
                .find(|field| field.id == id)
                .map(|field| field.kind)
        };
        let mut fields: Vec<_> = fields
            .iter()
            .map(|(id, v)| (*id, self.disguise(kind(*id).unwrap(), v)))
            .collect();
        if self.one_in(3) {
            for index in 0..fields.len() {
                fields.swap(index, self.below(index + 1));
            }
        }
        if !fields.is_empty() && self.one_in(5) {
            let index = self.below(fields.len());
            let id = fields[index].0;
            fields.insert(index, (id, self.value(kind(id).unwrap())));
        }
        while self.one_in(2) {
            let id = self.below(24) as i16 * self.pick(&[1, 1, 1, -1, 600]);
            let (other, usual) = (self.any_type(), kind(id).map(wire_type));
            let alike =
                |usual| usual == other || [usual, other].iter().all(|t| INTEGERS.contains(t));
            if !usual.is_some_and(alike) {
                fields.insert(self.below(fields.len() + 1), (id, self.anything(other, 3)));
            }
        }
        Tree::Struct(fields)
    }

    pub(crate) fn any_type(&mut self) -> TType {
        if self.one_in(3) {
            self.pick(&INTEGERS)
        } else {
            self.pick(&OTHERS)
        }
    }

    pub(crate) fn below(&mut self, bound: usize) -> usize {
        self.0.next_u32() as usize % bound
    }

    fn length(&mut self) -> usize {
        self.below(6) + if self.one_in(40) { 125 } else { 0 }
    }

    fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == 0
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }
}
