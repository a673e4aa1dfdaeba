//! Statistics, and the orders that their bounds follow.

use crate::thrift::{thrift_struct, thrift_union};

thrift_struct! {
    /// Bounds and counts of a page or chunk, as its writer claims them.
    ///
    /// Bounds are PLAIN-encoded, byte arrays without their length.
    #[derive(Eq)]
    struct Statistics {
        /// The deprecated upper bound, by signed comparison whatever the type.
        1: optional max: Vec<u8>;
        /// The deprecated lower bound, by signed comparison whatever the type.
        2: optional min: Vec<u8>;
        /// How many entries are null. Absent does not mean none.
        3: optional null_count: i64;
        /// How many different values there are.
        4: optional distinct_count: i64;
        /// An upper bound in the column's [`ColumnOrder`].
        5: optional max_value: Vec<u8>;
        /// A lower bound in the column's [`ColumnOrder`].
        6: optional min_value: Vec<u8>;
        /// Whether `max_value` occurs in the data.
        7: optional is_max_value_exact: bool;
        /// Whether `min_value` occurs in the data.
        8: optional is_min_value_exact: bool;
        /// How many values are NaN. Absent does not mean none.
        9: optional nan_count: i64;
    }

    /// Figures from which to estimate a chunk's size once decoded.
    #[derive(Eq)]
    struct SizeStatistics {
        /// The summed lengths of a BYTE_ARRAY column's values.
        1: optional unencoded_byte_array_data_bytes: i64;
        /// How often each repetition level occurs, from 0 up.
        2: optional repetition_level_histogram: Vec<i64>;
        /// How often each definition level occurs, from 0 up.
        3: optional definition_level_histogram: Vec<i64>;
    }

    /// The statistics of a geometry or geography chunk.
    struct GeospatialStatistics {
        /// A box around all its shapes.
        1: optional bbox: BoundingBox;
        /// The well-known binary type codes that occur. Empty means not known.
        2: optional geospatial_types: Vec<i32>;
    }

    /// The range of each coordinate of some shapes.
    struct BoundingBox {
        /// The western edge.
        1: required xmin: f64;
        /// The eastern edge.
        2: required xmax: f64;
        /// The least Y.
        3: required ymin: f64;
        /// The greatest Y.
        4: required ymax: f64;
        /// The least Z.
        5: optional zmin: f64;
        /// The greatest Z.
        6: optional zmax: f64;
        /// The least measure.
        7: optional mmin: f64;
        /// The greatest measure.
        8: optional mmax: f64;
    }

    /// The empty payload of [`ColumnOrder::TypeOrder`].
    struct TypeDefinedOrder {}
    /// The empty payload of [`ColumnOrder::Ieee754TotalOrder`].
    struct IEEE754TotalOrder {}
    /// The empty payload of [`ColumnOrder::Int96TimestampOrder`].
    struct Int96TimestampOrder {}
}

thrift_union! {
    /// The comparison by which a column's bounds were chosen.
    union ColumnOrder {
        /// That of the logical type, or else of the physical type.
        1: TypeOrder = TypeDefinedOrder;
        /// IEEE 754's `totalOrder`, for floats.
        2: Ieee754TotalOrder = IEEE754TotalOrder;
        /// Earlier before later, for INT96 timestamps.
        3: Int96TimestampOrder = Int96TimestampOrder;
    }
}
