/// Faults that a file's `created_by` gives away.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct KnownFaults {
    /// Byte array bounds may hold the bytes of other values.
    pub(super) binary_bounds: bool,
    /// Byte array decimals were compared in the wrong order.
    pub(super) decimal_bounds: bool,
    /// The pages' bounds of a fixed-length decimal or FLOAT16 were merged as unsigned bytes.
    pub(super) merged_bounds: bool,
    /// Each page of a chunk with a dictionary counted the nulls of the whole chunk.
    pub(super) repeated_null_counts: bool,
    /// A byte array chunk with a dictionary may have nulls although their count is 0.
    pub(super) zero_null_counts: bool,
    /// The bounds of a byte array chunk with a dictionary may cover only its first batch.
    pub(super) dictionary_bounds: bool,
    /// INT32 deltas may be wider than 32 bits.
    pub(crate) wide_deltas: bool,
    /// A DELTA_BYTE_ARRAY page may borrow a prefix from the page before.
    pub(crate) prefixes_cross_pages: bool,
}

impl KnownFaults {
    pub(crate) fn of(created_by: &str) -> Self {
        let created_by = created_by
            .split("(build")
            .next()
            .unwrap_or_default()
            .trim_end();
        let created_by = created_by.strip_suffix(" version").unwrap_or(created_by);
        let (writer, version) = created_by
            .split_once(" version ")
            .unwrap_or((created_by, ""));
        let mut numbers = version
            .trim_start_matches('v')
            .split(|c: char| !c.is_ascii_digit());
        let mut number = || {
            numbers
                .next()
                .and_then(|digits| digits.parse().ok())
                .unwrap_or(0_u32)
        };
        let version = (number(), number());
        let old_java = writer == "parquet-mr" && version < (1, 8);
        // Polars states its language and version only from 2.0 on.
        let old_polars = writer == "Polars" || writer == "Polars (python)" && version < (2, 0);
        let is_arrow = writer == "parquet-cpp-arrow";
        Self {
            // pola-rs/polars#29347 and #29321.
            merged_bounds: old_polars,
            repeated_null_counts: old_polars,
            // ARROW-12513. Until its fix, bounds covered the whole dictionary, and so were safe.
            zero_null_counts: writer == "parquet-cpp" || is_arrow && version < (6, 0),
            // apache/arrow#15042.
            dictionary_bounds: is_arrow && ((6, 0)..(11, 0)).contains(&version),
            // arrow-go calls itself parquet-go.
            wide_deltas: writer == "DuckDB" || writer == "parquet-go",
            binary_bounds: old_java,
            prefixes_cross_pages: old_java,
            // Arrow C++ has called itself parquet-cpp-arrow since 4.0, which has the fix.
            decimal_bounds: writer == "parquet-cpp"
                || writer.ends_with("parquet-go") && version == (0, 32),
        }
    }
}
