//! The rules. docs/verify.md describes each of them.

use std::fmt;

/// How much a finding matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    /// The file departs from the specification in a way that readers cope with.
    Warning,
    /// A part of the file could not be checked. It may be sound.
    Unchecked,
    /// The file breaks the specification or contradicts itself, and a reader may fail or be misled.
    Error,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Warning => "warning",
            Self::Unchecked => "unchecked",
            Self::Error => "error",
        })
    }
}

macro_rules! rules {
    ($($rule:ident $name:literal $severity:ident,)*) => {
        /// What a [`Finding`](super::Finding) is about. It displays as its name.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Rule {
            $(#[doc = concat!("`", $name, "`: [`Severity::", stringify!($severity), "`].")] $rule,)*
        }

        impl Rule {
            /// Every rule.
            pub const ALL: &[Self] = &[$(Self::$rule),*];

            /// The name, which does not change between versions.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$rule => $name,)*
                }
            }

            /// The severity of all its findings.
            pub fn severity(self) -> Severity {
                match self {
                    $(Self::$rule => Severity::$severity,)*
                }
            }
        }
    };
}

rules! {
    Framing "framing" Error,
    Footer "footer" Error,
    FooterForm "footer-form" Warning,
    Overlap "overlap" Error,
    Gap "gap" Warning,
    FileRows "file-rows" Error,
    ColumnCount "column-count" Error,
    RowGroupTotals "row-group-totals" Warning,

    SchemaTree "schema-tree" Error,
    SchemaForm "schema-form" Warning,
    DuplicateName "duplicate-name" Warning,
    Annotation "annotation" Error,
    IgnoredAnnotation "ignored-annotation" Warning,
    AnnotationConflict "annotation-conflict" Error,
    AnnotationPair "annotation-pair" Warning,
    UndefinedCrs "undefined-crs" Warning,
    GroupLayout "group-layout" Error,
    LegacyLayout "legacy-layout" Warning,

    ChunkMetadata "chunk-metadata" Error,
    ChunkSize "chunk-size" Error,
    UncompressedSize "uncompressed-size" Warning,
    PageOffset "page-offset" Error,
    LoosePageOffset "loose-page-offset" Warning,
    ValueCount "value-count" Error,
    RowCount "row-count" Error,
    Encodings "encodings" Error,
    LooseEncodings "loose-encodings" Warning,
    Deprecated "deprecated" Warning,
    ExposedStatistics "exposed-statistics" Error,

    PageHeader "page-header" Error,
    PageCounts "page-counts" Error,
    Checksum "checksum" Error,
    Compression "compression" Error,
    CompressionFlag "compression-flag" Warning,
    PageData "page-data" Error,
    EncodingForm "encoding-form" Warning,
    EmptyRun "empty-run" Error,
    Dictionary "dictionary" Error,
    DictionaryKey "dictionary-key" Error,
    DictionaryOrder "dictionary-order" Error,

    Levels "levels" Error,
    RowStart "row-start" Error,
    ListLevels "list-levels" Error,
    SiblingLevels "sibling-levels" Error,
    Utf8 "utf8" Error,
    Domain "domain" Error,
    DoubtfulValue "doubtful-value" Warning,
    VariantForm "variant-form" Warning,
    Sorting "sorting" Error,

    ColumnOrder "column-order" Error,
    Bounds "bounds" Error,
    LegacyBounds "legacy-bounds" Error,
    Exactness "exactness" Error,
    BoundForm "bound-form" Warning,
    IgnoredBounds "ignored-bounds" Warning,
    FloatStatistics "float-statistics" Warning,
    NullCount "null-count" Error,
    NestedNullCount "nested-null-count" Warning,
    NanCount "nan-count" Error,
    DistinctCount "distinct-count" Error,
    SizeStatistics "size-statistics" Error,
    GeospatialStatistics "geospatial-statistics" Error,

    PageIndex "page-index" Error,
    PageLocation "page-location" Error,
    NullPage "null-page" Error,
    BoundaryOrder "boundary-order" Error,
    BloomFilter "bloom-filter" Error,
    BloomFilterValue "bloom-filter-value" Error,

    PartSchema "part-schema" Error,
    PartitionValue "partition-value" Error,
    StaleSummary "stale-summary" Error,

    Encrypted "encrypted" Unchecked,
    Unsupported "unsupported" Unchecked,
    Limit "limit" Unchecked,
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
