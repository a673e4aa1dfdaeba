//! Declarations shaped like the IDL.

/// Declares an open enum: a number with named constants.
macro_rules! thrift_enum {
    ($(
        $(#[$meta:meta])*
        enum $name:ident { $($(#[$value_meta:meta])* $value:ident = $number:literal;)* }
    )*) => {$(
        $(#[$meta])*
        #[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub i32);

        const _: () = {
            use std::fmt;
            use $crate::{error::Result, thrift::*};

            impl $name {
                $($(#[$value_meta])* pub const $value: Self = Self($number);)*

                /// The enum's name and known values.
                pub const DESCRIPTION: &'static EnumDescription = &EnumDescription {
                    name: stringify!($name),
                    values: &[$(($number, stringify!($value))),*],
                };

                /// The specification's name for this value, if it has one.
                pub fn name(self) -> Option<&'static str> {
                    Self::DESCRIPTION.name_of(self.0)
                }
            }

            impl fmt::Display for $name {
                fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                    match self.name() {
                        Some(name) => f.pad(name),
                        None => f.pad(&self.0.to_string()),
                    }
                }
            }

            impl fmt::Debug for $name {
                fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                    fmt::Display::fmt(self, f)
                }
            }

            impl Value for $name {
                const WIRE: WireType = i32::WIRE;
                const SHAPE: Shape = Shape::Enum(Self::DESCRIPTION);

                fn accepts(reader: Reader<'_>, wire: WireType) -> bool {
                    i32::accepts(reader, wire)
                }

                #[inline(always)]
                fn read(&mut self, reader: &mut Reader<'_>, wire: WireType) -> Result<()> {
                    self.0.read(reader, wire)
                }

                #[inline(always)]
                fn write(&self, out: &mut Vec<u8>) {
                    self.0.write(out);
                }
            }
        };
    )*};
}

/// Declares a struct. Fields go by ascending id, and are `required`, `optional` or `expected`
/// (see [`Presence`](super::Presence)).
macro_rules! thrift_struct {
    ($(
        $(#[$meta:meta])*
        struct $name:ident {
            $($(#[$field_meta:meta])* $id:literal: $presence:ident $field:ident: $type:ty;)*
        }
    )*) => {$(
        $(#[$meta])*
        #[derive(Clone, Debug, Default, PartialEq)]
        pub struct $name {
            $($(#[$field_meta])* pub $field: $crate::thrift::thrift_struct!(@type $presence $type),)*
        }

        #[allow(unused_variables, reason = "some structs have no fields")]
        const _: () = {
            use $crate::{error::Result, thrift::*};

            impl $name {
                #[inline(always)]
                fn clear(&mut self) {}

                #[inline(always)]
                fn write_fields(&self, writer: &mut FieldWriter<'_>) {
                    $(thrift_struct!(@write $presence writer, $id, &self.$field);)*
                }
            }

            impl Visitor<Self> for $name {
                #[inline(always)]
                fn field<const ID: i16, T: Value>(
                    &mut self,
                    reader: &mut Reader<'_>,
                    wire: WireType,
                ) -> Result<()> {
                    match ID {
                        $($id => thrift_struct!(@slot $presence self.$field).read(reader, wire),)*
                        _ => T::check(reader, wire),
                    }
                }
            }

            thrift_codec!($name, false, $($id, $field, thrift_struct!(@presence $presence), $type;)*);
        };
    )*};

    (@type optional $type:ty) => { Option<$type> };
    (@type $always:ident $type:ty) => { $type };
    (@presence required) => { Presence::Required };
    (@presence expected) => { Presence::Expected };
    (@presence optional) => { Presence::Optional };
    (@slot optional $field:expr) => { $field.insert(Default::default()) };
    (@slot $always:ident $field:expr) => { $field };
    (@write optional $writer:ident, $id:literal, $field:expr) => {
        if let Some(value) = $field {
            $writer.field($id, value)
        }
    };
    (@write $always:ident $writer:ident, $id:literal, $field:expr) => { $writer.field($id, $field) };
}

/// Declares a union. A member is `Variant(Payload)`, or `Variant = Payload` for a unit variant
/// whose payload is an empty struct. The first member is the default.
macro_rules! thrift_union {
    ($(
        $(#[$meta:meta])*
        union $name:ident {
            $($(#[$member_meta:meta])* $id:literal: $variant:ident $(($full:ty))? $(= $empty:ty)?;)*
        }
    )*) => {$(
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$member_meta])* $variant $(($full))?,)*
            /// A member that this crate does not know, or none at all.
            Unrecognized($crate::UnknownField),
        }

        const _: () = {
            use $crate::{error::Result, thrift::*};

            impl Default for $name {
                /// The first member.
                fn default() -> Self {
                    thrift_union!(@first $(Self::$variant $((<$full>::default()))?),*)
                }
            }

            impl $name {
                fn clear(&mut self) {
                    *self = Self::Unrecognized(UnknownField::default());
                }

                fn write_fields(&self, writer: &mut FieldWriter<'_>) {
                    match self {
                        $(Self::$variant $((thrift_union!(@bind value $full)))? => {
                            writer.field($id, $(value as &$full)? $(&<$empty>::default())?)
                        })*
                        Self::Unrecognized(field) => writer.unknown(field),
                    }
                }
            }

            impl Visitor<Self> for $name {
                fn field<const ID: i16, T: Value>(
                    &mut self,
                    reader: &mut Reader<'_>,
                    wire: WireType,
                ) -> Result<()> {
                    match ID {
                        $($id => {
                            let mut value = <$($full)? $($empty)?>::default();
                            value.read(reader, wire)?;
                            *self = Self::$variant $((value as $full))?;
                            Ok(())
                        })*
                        _ => T::check(reader, wire),
                    }
                }

                // Beside a known member, an unknown field is skipped as in any struct.
                fn keeps_unknown(&self) -> bool {
                    matches!(self, Self::Unrecognized(_))
                }

                fn unknown(&mut self, id: i16, wire_type: WireType, payload: &[u8]) {
                    *self = Self::Unrecognized(UnknownField { id, wire_type, payload: payload.to_vec() });
                }
            }

            thrift_codec!($name, true, $($id, $variant, Presence::Optional, $($full)? $($empty)?;)*);
        };
    )*};

    (@first $first:expr $(, $rest:expr)*) => { $first };
    (@bind $binding:ident $full:ty) => { $binding };
}

/// What structs and unions share. The type must be its own [`Visitor`](super::Visitor), and have
/// `clear`, which readies a default to be visited, and `write_fields`.
macro_rules! thrift_codec {
    ($name:ident, $is_union:literal, $($id:literal, $field:ident, $presence:expr, $type:ty;)*) => {
        impl Thrift for $name {
            const DESCRIPTION: &'static StructDescription = &StructDescription {
                name: stringify!($name),
                is_union: $is_union,
                fields: &[$(FieldDescription {
                    id: $id,
                    name: unraw(stringify!($field)),
                    presence: $presence,
                    shape: <$type>::SHAPE,
                }),*],
            };

            #[inline]
            fn decode_within(bytes: &[u8], allow: Allow<'_>) -> Result<(Self, usize)> {
                let mut reader = Reader::new(bytes, 0, &allow);
                let mut value = Self::default();
                value.read(&mut reader, Self::WIRE)?;
                Ok((value, reader.position()))
            }

            fn encode(&self, out: &mut Vec<u8>) {
                self.write(out);
            }
        }

        pub(crate) struct FieldIds;

        #[allow(non_upper_case_globals, dead_code, reason = "visitors match on only a few")]
        impl FieldIds {
            $(pub(crate) const $field: i16 = $id;)*
        }

        impl Struct for $name {
            type Id = FieldIds;

            #[inline(always)]
            fn walk(reader: &mut Reader<'_>, visitor: &mut impl Visitor<Self>) -> Result<()> {
                #[allow(unused_mut, reason = "some structs have no fields")]
                let mut fields = Fields::start(reader);
                let complete = true $(&& fields.next::<$id, $type>(reader, visitor)?)*;
                fields.finish(complete, reader, visitor)
            }

            fn visit(
                id: i16,
                wire: WireType,
                reader: &mut Reader<'_>,
                visitor: &mut impl Visitor<Self>,
            ) -> Result<bool> {
                match id {
                    $($id if <$type>::accepts(*reader, wire) => {
                        visitor.field::<$id, $type>(reader, wire).map(|()| true)
                    })*
                    _ => Ok(false),
                }
            }
        }

        impl Value for $name {
            const WIRE: WireType = WireType::Struct;
            const SHAPE: Shape = Shape::Struct(Self::DESCRIPTION);

            #[inline(always)]
            fn read(&mut self, reader: &mut Reader<'_>, _: WireType) -> Result<()> {
                self.clear();
                reader.detached(|reader| read_struct::<Self>(reader, self))
            }

            #[inline(always)]
            fn check(reader: &mut Reader<'_>, _: WireType) -> Result<()> {
                Self::walk(reader, &mut Checker)
            }

            #[inline]
            fn write(&self, out: &mut Vec<u8>) {
                let mut writer = FieldWriter::new(out);
                self.write_fields(&mut writer);
                writer.stop();
            }
        }
    };
}

pub(crate) use {thrift_codec, thrift_enum, thrift_struct, thrift_union};
