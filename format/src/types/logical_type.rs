//! What stored values mean.

use crate::thrift::{thrift_enum, thrift_struct, thrift_union};

thrift_union! {
    /// An annotation on a schema node.
    union LogicalType {
        /// UTF-8 text.
        1: String = StringType;
        /// The outer group of a map.
        2: Map = MapType;
        /// The outer group of a list.
        3: List = ListType;
        /// The name of an enum's value.
        4: Enum = EnumType;
        /// An integer scaled by a power of ten.
        5: Decimal(DecimalType);
        /// Days from 1970-01-01.
        6: Date = DateType;
        /// A time of day.
        7: Time(TimeType);
        /// A date and time.
        8: Timestamp(TimestampType);
        /// An integer of a given width and sign.
        10: Integer(IntType);
        /// A column that holds only nulls. Not to be confused with [`Self::Unrecognized`].
        11: Unknown = NullType;
        /// JSON text.
        12: Json = JsonType;
        /// BSON bytes.
        13: Bson = BsonType;
        /// A UUID in 16 bytes.
        14: Uuid = UUIDType;
        /// A half-precision float in 2 bytes.
        15: Float16 = Float16Type;
        /// A group that holds a Variant.
        16: Variant(VariantType);
        /// Well-known binary shapes on a plane.
        17: Geometry(GeometryType);
        /// Well-known binary shapes on a spheroid.
        18: Geography(GeographyType);
        /// A group that refers to a file or to part of one.
        19: File = FileType;
    }

    /// The resolution of a time or timestamp.
    union TimeUnit {
        /// Milliseconds.
        1: Millis = MilliSeconds;
        /// Microseconds.
        2: Micros = MicroSeconds;
        /// Nanoseconds.
        3: Nanos = NanoSeconds;
    }
}

thrift_struct! {
    /// The parameters of [`LogicalType::Decimal`].
    #[derive(Eq, Hash)]
    struct DecimalType {
        /// Digits after the point.
        1: required scale: i32;
        /// Digits in all.
        2: required precision: i32;
    }

    /// The parameters of [`LogicalType::Time`].
    #[derive(Eq, Hash)]
    struct TimeType {
        /// True for UTC, false for local time.
        1: required is_adjusted_to_utc: bool;
        /// What the integer counts.
        2: required unit: TimeUnit;
    }

    /// The parameters of [`LogicalType::Timestamp`].
    #[derive(Eq, Hash)]
    struct TimestampType {
        /// True for an instant, false for a wall-clock reading in no particular zone.
        1: required is_adjusted_to_utc: bool;
        /// What the integer counts.
        2: required unit: TimeUnit;
    }

    /// The parameters of [`LogicalType::Integer`].
    #[derive(Eq, Hash)]
    struct IntType {
        /// 8, 16, 32 or 64.
        1: required bit_width: i8;
        /// Whether values can be negative.
        2: required is_signed: bool;
    }

    /// The parameters of [`LogicalType::Variant`].
    #[derive(Eq, Hash)]
    struct VariantType {
        /// Which Variant specification the writer followed.
        1: optional specification_version: i8;
    }

    /// The parameters of [`LogicalType::Geometry`].
    #[derive(Eq, Hash)]
    struct GeometryType {
        /// The coordinate reference system. Absent means `OGC:CRS84`.
        1: optional crs: String;
    }

    /// The parameters of [`LogicalType::Geography`].
    #[derive(Eq, Hash)]
    struct GeographyType {
        /// The coordinate reference system. Absent means `OGC:CRS84`.
        1: optional crs: String;
        /// How edges run between their ends. Absent means spherical.
        2: optional algorithm: EdgeInterpolationAlgorithm;
    }

    /// The empty payload of [`LogicalType::String`].
    struct StringType {}
    /// The empty payload of [`LogicalType::Uuid`].
    struct UUIDType {}
    /// The empty payload of [`LogicalType::Map`].
    struct MapType {}
    /// The empty payload of [`LogicalType::List`].
    struct ListType {}
    /// The empty payload of [`LogicalType::Enum`].
    struct EnumType {}
    /// The empty payload of [`LogicalType::Date`].
    struct DateType {}
    /// The empty payload of [`LogicalType::Float16`].
    struct Float16Type {}
    /// The empty payload of [`LogicalType::Unknown`].
    struct NullType {}
    /// The empty payload of [`LogicalType::Json`].
    struct JsonType {}
    /// The empty payload of [`LogicalType::Bson`].
    struct BsonType {}
    /// The empty payload of [`LogicalType::File`].
    struct FileType {}
    /// The empty payload of [`TimeUnit::Millis`].
    struct MilliSeconds {}
    /// The empty payload of [`TimeUnit::Micros`].
    struct MicroSeconds {}
    /// The empty payload of [`TimeUnit::Nanos`].
    struct NanoSeconds {}
}

thrift_enum! {
    /// The path that a geography's edge takes between two points.
    enum EdgeInterpolationAlgorithm {
        /// A great circle.
        SPHERICAL = 0;
        /// A geodesic by Vincenty's formulae.
        VINCENTY = 1;
        /// A geodesic by Thomas's method.
        THOMAS = 2;
        /// A geodesic by Andoyer's method.
        ANDOYER = 3;
        /// A geodesic by Karney's method.
        KARNEY = 4;
    }
}
