//! The nodes of a schema.

use super::LogicalType;
use crate::thrift::{thrift_enum, thrift_struct};

thrift_enum! {
    /// A physical type: how values are stored.
    enum Type {
        /// One bit.
        BOOLEAN = 0;
        /// A 32-bit integer.
        INT32 = 1;
        /// A 64-bit integer.
        INT64 = 2;
        /// Twelve bytes, in practice a legacy timestamp.
        INT96 = 3;
        /// A 32-bit float.
        FLOAT = 4;
        /// A 64-bit float.
        DOUBLE = 5;
        /// Any number of bytes.
        BYTE_ARRAY = 6;
        /// As many bytes as [`SchemaElement::type_length`] says.
        FIXED_LEN_BYTE_ARRAY = 7;
    }

    /// The annotations that came before [`LogicalType`].
    enum ConvertedType {
        /// Text.
        UTF8 = 0;
        /// The outer group of a map.
        MAP = 1;
        /// The repeated group of a map. Some writers put it on the outer one.
        MAP_KEY_VALUE = 2;
        /// The outer group of a list.
        LIST = 3;
        /// The name of an enum's value.
        ENUM = 4;
        /// A decimal, with its precision and scale in the [`SchemaElement`].
        DECIMAL = 5;
        /// Days from 1970-01-01.
        DATE = 6;
        /// Milliseconds from midnight.
        TIME_MILLIS = 7;
        /// Microseconds from midnight.
        TIME_MICROS = 8;
        /// Milliseconds from the Unix epoch.
        TIMESTAMP_MILLIS = 9;
        /// Microseconds from the Unix epoch.
        TIMESTAMP_MICROS = 10;
        /// A `u8`.
        UINT_8 = 11;
        /// A `u16`.
        UINT_16 = 12;
        /// A `u32`.
        UINT_32 = 13;
        /// A `u64`.
        UINT_64 = 14;
        /// An `i8`.
        INT_8 = 15;
        /// An `i16`.
        INT_16 = 16;
        /// An `i32`.
        INT_32 = 17;
        /// An `i64`.
        INT_64 = 18;
        /// JSON text.
        JSON = 19;
        /// BSON bytes.
        BSON = 20;
        /// Months, days and milliseconds, as three little-endian `u32`.
        INTERVAL = 21;
    }

    /// How often a field occurs in its parent.
    enum FieldRepetitionType {
        /// Once.
        REQUIRED = 0;
        /// At most once.
        OPTIONAL = 1;
        /// Any number of times.
        REPEATED = 2;
    }
}

thrift_struct! {
    /// One node of the schema tree: a group or a leaf.
    #[derive(Eq, Hash)]
    struct SchemaElement {
        /// A leaf's physical type.
        1: optional r#type: Type;
        /// The size in bytes of a fixed-length value.
        2: optional type_length: i32;
        /// How often the node occurs. Only the root goes without.
        3: optional repetition_type: FieldRepetitionType;
        /// The node's own name, not its path.
        4: required name: String;
        /// How many children a group has. Some writers give leaves a 0.
        5: optional num_children: i32;
        /// The annotation for readers that predate logical types.
        6: optional converted_type: ConvertedType;
        /// The scale of a [`ConvertedType::DECIMAL`].
        7: optional scale: i32;
        /// The precision of a [`ConvertedType::DECIMAL`].
        8: optional precision: i32;
        /// An id chosen by the application, as Iceberg does.
        9: optional field_id: i32;
        /// What the values mean.
        10: optional logical_type: LogicalType;
    }
}
