/// Faults that a file's `created_by` gives away.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct KnownFaults {
    /// Byte array bounds may hold the bytes of other values.
    pub(super) binary_bounds: bool,
    /// Byte array decimals were compared in the wrong order.
    pub(super) decimal_bounds: bool,
    /// A DELTA_BYTE_ARRAY page may borrow a prefix from the page before.
    pub(crate) prefixes_cross_pages: bool,
}

impl KnownFaults {
    pub(crate) fn of(created_by: &str) -> Self {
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
        Self {
            binary_bounds: old_java,
            prefixes_cross_pages: old_java,
            // Arrow C++ has called itself parquet-cpp-arrow since 4.0, which has the fix.
            decimal_bounds: writer == "parquet-cpp"
                || writer.ends_with("parquet-go") && version == (0, 32),
        }
    }
}
