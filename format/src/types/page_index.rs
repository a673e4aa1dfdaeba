//! The page index: where a chunk's data pages are, and what they hold.

use crate::thrift::{thrift_enum, thrift_struct};

thrift_struct! {
    /// Where each data page of a chunk lies.
    #[derive(Eq)]
    struct OffsetIndex {
        /// The pages, in file order.
        1: required page_locations: Vec<PageLocation>;
        /// For each page of a BYTE_ARRAY column, the summed lengths of its values.
        2: optional unencoded_byte_array_data_bytes: Vec<i64>;
    }

    /// Where one data page lies.
    #[derive(Eq)]
    struct PageLocation {
        /// The file offset of its header.
        1: required offset: i64;
        /// Its stored size, which here counts the header too.
        2: required compressed_page_size: i32;
        /// Its first row, counted from the start of the row group.
        3: required first_row_index: i64;
    }

    /// The statistics of each data page of a chunk, in the order of its [`OffsetIndex`].
    #[derive(Eq)]
    struct ColumnIndex {
        /// Whether each page is all null, which makes its bounds placeholders.
        1: required null_pages: Vec<bool>;
        /// Each page's lower bound.
        2: required min_values: Vec<Vec<u8>>;
        /// Each page's upper bound.
        3: required max_values: Vec<Vec<u8>>;
        /// Whether the bounds are sorted.
        4: required boundary_order: BoundaryOrder;
        /// How many nulls each page has.
        5: optional null_counts: Vec<i64>;
        /// Each page's count of every repetition level, one page after another.
        6: optional repetition_level_histograms: Vec<i64>;
        /// Each page's count of every definition level, one page after another.
        7: optional definition_level_histograms: Vec<i64>;
        /// How many NaNs each page has.
        8: optional nan_counts: Vec<i64>;
    }
}

thrift_enum! {
    /// How the bounds in a [`ColumnIndex`] move from page to page.
    enum BoundaryOrder {
        /// No order is promised.
        UNORDERED = 0;
        /// Neither bound ever falls.
        ASCENDING = 1;
        /// Neither bound ever rises.
        DESCENDING = 2;
    }
}
