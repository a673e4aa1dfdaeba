//! Untyped Thrift values, read and written by the `thrift` crate.

use thrift::TConfiguration;
use thrift::protocol::*;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Tree {
    Bool(bool),
    I8(i8),
    I16(i16),
    I32(i32),
    I64(i64),
    /// The bits, so that a NaN equals itself.
    Double(u64),
    Binary(Vec<u8>),
    Uuid([u8; 16]),
    List(TType, Vec<Tree>),
    Set(TType, Vec<Tree>),
    Map(Vec<(Tree, Tree)>),
    Struct(Vec<(i16, Tree)>),
}

impl Tree {
    pub(crate) fn wire_type(&self) -> TType {
        match self {
            Self::Bool(_) => TType::Bool,
            Self::I8(_) => TType::I08,
            Self::I16(_) => TType::I16,
            Self::I32(_) => TType::I32,
            Self::I64(_) => TType::I64,
            Self::Double(_) => TType::Double,
            Self::Binary(_) => TType::String,
            Self::Uuid(_) => TType::Uuid,
            Self::List(..) => TType::List,
            Self::Set(..) => TType::Set,
            Self::Map(_) => TType::Map,
            Self::Struct(_) => TType::Struct,
        }
    }

    pub(crate) fn integer(&self) -> Option<i64> {
        match *self {
            Self::I8(value) => Some(value.into()),
            Self::I16(value) => Some(value.into()),
            Self::I32(value) => Some(value.into()),
            Self::I64(value) => Some(value),
            _ => None,
        }
    }

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.write(&mut TCompactOutputProtocol::new(&mut bytes))
            .unwrap();
        bytes
    }

    /// Reads a struct that fills `bytes`.
    pub(crate) fn from_bytes(mut bytes: &[u8]) -> thrift::Result<Self> {
        let tree = Self::take(&mut bytes)?;
        assert_eq!(bytes, []);
        Ok(tree)
    }

    /// Takes a struct off the front of `bytes`.
    pub(crate) fn take(bytes: &mut &[u8]) -> thrift::Result<Self> {
        let limits = TConfiguration::builder().max_string_size(Some(bytes.len()));
        let mut input = TCompactInputProtocol::with_config(bytes, limits.build()?);
        Self::read(&mut input, TType::Struct)
    }

    fn write(&self, out: &mut impl TOutputProtocol) -> thrift::Result<()> {
        match self {
            Self::Bool(value) => out.write_bool(*value),
            Self::I8(value) => out.write_i8(*value),
            Self::I16(value) => out.write_i16(*value),
            Self::I32(value) => out.write_i32(*value),
            Self::I64(value) => out.write_i64(*value),
            Self::Double(bits) => out.write_double(f64::from_bits(*bits)),
            Self::Binary(bytes) => out.write_bytes(bytes),
            Self::Uuid(bytes) => out.write_uuid(&bytes.to_vec().try_into().unwrap()),
            Self::List(element, items) => {
                out.write_list_begin(&TListIdentifier::new(*element, items.len() as i32))?;
                items.iter().try_for_each(|item| item.write(out))?;
                out.write_list_end()
            }
            Self::Set(element, items) => {
                out.write_set_begin(&TSetIdentifier::new(*element, items.len() as i32))?;
                items.iter().try_for_each(|item| item.write(out))?;
                out.write_set_end()
            }
            Self::Map(pairs) => {
                let key = pairs.first().map(|(key, _)| key.wire_type());
                let value = pairs.first().map(|(_, value)| value.wire_type());
                out.write_map_begin(&TMapIdentifier::new(key, value, pairs.len() as i32))?;
                for (key, value) in pairs {
                    key.write(out)?;
                    value.write(out)?;
                }
                out.write_map_end()
            }
            Self::Struct(fields) => {
                out.write_struct_begin(&TStructIdentifier::new(""))?;
                for (id, value) in fields {
                    out.write_field_begin(&TFieldIdentifier::new("", value.wire_type(), *id))?;
                    value.write(out)?;
                    out.write_field_end()?;
                }
                out.write_field_stop()?;
                out.write_struct_end()
            }
        }
    }

    fn read(input: &mut impl TInputProtocol, wire_type: TType) -> thrift::Result<Self> {
        let items = |input: &mut _, element, count: i32| {
            (0..count)
                .map(|_| Self::read(input, element))
                .collect::<thrift::Result<_>>()
        };
        Ok(match wire_type {
            TType::Bool => Self::Bool(input.read_bool()?),
            TType::I08 => Self::I8(input.read_i8()?),
            TType::I16 => Self::I16(input.read_i16()?),
            TType::I32 => Self::I32(input.read_i32()?),
            TType::I64 => Self::I64(input.read_i64()?),
            TType::Double => Self::Double(input.read_double()?.to_bits()),
            TType::String => Self::Binary(input.read_bytes()?),
            TType::Uuid => Self::Uuid(input.read_uuid()?.into_bytes()),
            TType::List => {
                let list = input.read_list_begin()?;
                Self::List(
                    list.element_type,
                    items(input, list.element_type, list.size)?,
                )
            }
            TType::Set => {
                let set = input.read_set_begin()?;
                Self::Set(set.element_type, items(input, set.element_type, set.size)?)
            }
            TType::Map => {
                let map = input.read_map_begin()?;
                let mut pairs = Vec::new();
                for _ in 0..map.size {
                    let key = Self::read(input, map.key_type.unwrap())?;
                    pairs.push((key, Self::read(input, map.value_type.unwrap())?));
                }
                Self::Map(pairs)
            }
            TType::Struct => {
                input.read_struct_begin()?;
                let mut fields = Vec::new();
                while let TFieldIdentifier {
                    id: Some(id),
                    field_type,
                    ..
                } = input.read_field_begin()?
                {
                    fields.push((id, Self::read(input, field_type)?));
                }
                input.read_struct_end()?;
                Self::Struct(fields)
            }
            other => return Err(format!("{other} is not the type of a value").into()),
        })
    }
}
