//! The parts of the format that a file may use, and sets of them.

use std::fmt;
use std::ops::{BitAnd, BitOr, Sub};
use std::str::FromStr;

macro_rules! features {
    ($($group:ident { $($variant:ident $name:literal $description:literal;)* })*) => {
        /// Something that a file uses beyond the baseline, which is one required INT32 column in
        /// one uncompressed, PLAIN, version 1 page.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Feature {
            $($(#[doc = $description] $variant,)*)*
        }

        impl Feature {
            /// Every feature.
            pub const ALL: &[Self] = &[$($(Self::$variant,)*)*];

            /// The name on the command line, such as `decimal-int32`.
            pub fn name(self) -> &'static str {
                match self { $($(Self::$variant => $name,)*)* }
            }

            /// What a file with this feature holds.
            pub fn description(self) -> &'static str {
                match self { $($(Self::$variant => $description,)*)* }
            }
        }

        impl Features {
            $(pub(super) const $group: Self = Self::of(&[$(Feature::$variant),*]);)*
        }
    };
}

features! {
    TYPES {
        Boolean "boolean" "BOOLEAN";
        Int64 "int64" "INT64";
        Int96 "int96" "The deprecated INT96 timestamp";
        Float "float" "FLOAT";
        Double "double" "DOUBLE";
        Binary "binary" "BYTE_ARRAY without an annotation";
        Fixed "fixed" "FIXED_LEN_BYTE_ARRAY without an annotation";
        String "string" "STRING";
        Enum "enum" "ENUM";
        Json "json" "JSON";
        Bson "bson" "BSON";
        Uuid "uuid" "UUID";
        Signed "signed" "Signed INTEGER of 8 to 64 bits";
        Unsigned "unsigned" "Unsigned INTEGER of 8 to 64 bits";
        Float16 "float16" "FLOAT16";
        DecimalInt32 "decimal-int32" "DECIMAL in INT32";
        DecimalInt64 "decimal-int64" "DECIMAL in INT64";
        DecimalFixed "decimal-fixed" "DECIMAL of up to 38 digits in FIXED_LEN_BYTE_ARRAY";
        DecimalBinary "decimal-binary" "DECIMAL of up to 38 digits in BYTE_ARRAY";
        DecimalWide "decimal-wide" "DECIMAL of 39 to 76 digits";
        Date "date" "DATE";
        TimeMillis "time-millis" "TIME in milliseconds";
        TimeMicros "time-micros" "TIME in microseconds";
        TimeNanos "time-nanos" "TIME in nanoseconds";
        TimestampMillis "timestamp-millis" "TIMESTAMP in milliseconds";
        TimestampMicros "timestamp-micros" "TIMESTAMP in microseconds";
        TimestampNanos "timestamp-nanos" "TIMESTAMP in nanoseconds";
        Interval "interval" "INTERVAL";
        Geometry "geometry" "GEOMETRY";
        Geography "geography" "GEOGRAPHY";
        Unknown "unknown" "UNKNOWN, which holds only nulls";
    }
    CONTENTS {
        Utc "utc" "A TIME or TIMESTAMP that is adjusted to UTC";
        NonFinite "non-finite" "NaN or an infinity";
        FarTimes "far-times" "A year outside 1 to 9999 (1678 to 2261 in nanoseconds), or a part of an INTERVAL above 2^31 - 1";
        PaddedDecimals "padded-decimals" "A DECIMAL in a BYTE_ARRAY with more bytes than it needs";
        LongValues "long-values" "A value of more than 1,000 bytes";
        LongLists "long-lists" "A list or map of more than 100 entries";
        ManyRows "many-rows" "More than 1,000 rows";
        EmptyFile "empty-file" "No rows";
        Columns "columns" "Several top-level fields";
        OddNames "odd-names" "A name with dots, spaces, quotes or letters outside ASCII";
        Optional "optional" "An optional field";
        Struct "struct" "A group of fields";
        List "list" "A list";
        Map "map" "A MAP";
        MapWithoutValues "map-without-values" "A MAP of keys alone";
        Variant "variant" "VARIANT, unshredded";
        File "file" "FILE, with its bytes inline";
        Nested "nested" "A group, list or map within another";
        Pages "pages" "Several data pages in a chunk";
        NullPages "null-pages" "A page with levels but no values";
        RowGroups "row-groups" "Several row groups";
    }
    ENCODINGS {
        Dictionary "dictionary" "A dictionary";
        DictionaryFallback "dictionary-fallback" "Dictionary pages, then PLAIN ones";
        DictionaryBoolean "dictionary-boolean" "A dictionary of booleans";
        Rle "rle" "RLE booleans";
        DeltaBinaryPacked "delta-binary-packed" "DELTA_BINARY_PACKED";
        DeltaLengthByteArray "delta-length-byte-array" "DELTA_LENGTH_BYTE_ARRAY";
        DeltaByteArray "delta-byte-array" "DELTA_BYTE_ARRAY on BYTE_ARRAY";
        DeltaFixed "delta-fixed" "DELTA_BYTE_ARRAY on FIXED_LEN_BYTE_ARRAY";
        SplitFloat "split-float" "BYTE_STREAM_SPLIT on FLOAT or DOUBLE";
        SplitInteger "split-integer" "BYTE_STREAM_SPLIT on INT32 or INT64";
        SplitFixed "split-fixed" "BYTE_STREAM_SPLIT on FIXED_LEN_BYTE_ARRAY";
        Alp "alp" "ALP, which the specification has in preview";
    }
    CODECS {
        Snappy "snappy" "SNAPPY";
        Gzip "gzip" "GZIP";
        Zstd "zstd" "ZSTD";
        Brotli "brotli" "BROTLI";
        Lz4Raw "lz4-raw" "LZ4_RAW";
        Lz4Hadoop "lz4-hadoop" "The deprecated LZ4, in Hadoop's framing";
    }
    LIST_STYLES {
        ListNames "list-names" "A three-level LIST with the names bag and array_element";
        ListTwoLevel "list-two-level" "A LIST whose repeated field is the element";
        ListArray "list-array" "A two-level LIST whose element is named array";
        ListTuple "list-tuple" "A two-level LIST whose element's name ends in _tuple";
        BareRepeated "bare-repeated" "A repeated field outside any LIST";
    }
    MAP_STYLES {
        MapNames "map-names" "A MAP whose fields have other names than key_value, key and value";
        MapKeyValueInner "map-key-value-inner" "MAP_KEY_VALUE on the repeated group of a MAP";
        MapKeyValueOuter "map-key-value-outer" "MAP_KEY_VALUE in place of MAP";
    }
    SWITCHES {
        ConvertedTypes "converted-types" "A converted type without its logical type";
        FieldIds "field-ids" "Field ids";
        PageV2 "page-v2" "Version 2 data pages";
        UncompressedPages "uncompressed-pages" "A version 2 page that opts out of its chunk's codec";
        PlainDictionary "plain-dictionary" "The deprecated name PLAIN_DICTIONARY";
        BitPackedLevels "bit-packed-levels" "Levels in the deprecated BIT_PACKED encoding";
        RowsSpanPages "rows-span-pages" "A row that goes on in the next version 1 page";
        EmptyPages "empty-pages" "A data page without levels or values";
        EmptyRowGroups "empty-row-groups" "A row group without rows";
        Checksums "checksums" "Page checksums";
        Statistics "statistics" "Statistics of chunks";
        PageStatistics "page-statistics" "Statistics in page headers";
        PageIndex "page-index" "The offset index and the column index";
    }
}

impl fmt::Display for Feature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Feature {
    type Err = parqodec::Error;

    fn from_str(name: &str) -> parqodec::Result<Self> {
        let mut all = Self::ALL.iter().copied();
        all.find(|feature| feature.name().eq_ignore_ascii_case(name))
            .ok_or_else(|| {
                parqodec::Error::invalid_input(format_args!("there is no feature named {name:?}"))
            })
    }
}

/// A set of features. Its text form joins their names with `+`, and is `baseline` if it is empty.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Features(u128);

impl Features {
    /// No features.
    pub const NONE: Self = Self(0);
    /// Every feature.
    pub const ALL: Self = Self(Self::SHAPING.0 | Self::OPTIONS.0);
    const SHAPING: Self = Self(Self::TYPES.0 | Self::CONTENTS.0 | Self::ENCODINGS.0);
    /// Those that a [`Layout`](super::Layout) switches on.
    pub const OPTIONS: Self =
        Self(Self::CODECS.0 | Self::LIST_STYLES.0 | Self::MAP_STYLES.0 | Self::SWITCHES.0);

    /// The set of these.
    pub const fn of(features: &[Feature]) -> Self {
        match features {
            [] => Self::NONE,
            [first, rest @ ..] => Self(1 << *first as u32 | Self::of(rest).0),
        }
    }

    /// Whether the set has a feature, or all of another set.
    pub fn contains(self, other: impl Into<Self>) -> bool {
        (other.into() - self).is_empty()
    }

    /// The number of features.
    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    /// Whether there are none.
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The features, in the order of [`Feature::ALL`].
    pub fn iter(self) -> impl Iterator<Item = Feature> + Clone {
        let all = Feature::ALL.iter().copied();
        all.filter(move |&feature| self.0 >> feature as u32 & 1 == 1)
    }

    pub(super) fn add(&mut self, features: impl Into<Self>) {
        self.0 |= features.into().0;
    }

    pub(super) fn add_if(&mut self, condition: bool, feature: Feature) {
        self.0 |= u128::from(condition) << feature as u32;
    }
}

impl From<Feature> for Features {
    fn from(feature: Feature) -> Self {
        Self(1 << feature as u32)
    }
}

impl From<Option<Feature>> for Features {
    fn from(feature: Option<Feature>) -> Self {
        feature.map_or(Self::NONE, Self::from)
    }
}

impl<T: Into<Self>> FromIterator<T> for Features {
    fn from_iter<I: IntoIterator<Item = T>>(features: I) -> Self {
        features.into_iter().fold(Self::NONE, Self::bitor)
    }
}

impl<T: Into<Self>> BitOr<T> for Features {
    type Output = Self;

    fn bitor(self, other: T) -> Self {
        Self(self.0 | other.into().0)
    }
}

impl<T: Into<Self>> BitAnd<T> for Features {
    type Output = Self;

    fn bitand(self, other: T) -> Self {
        Self(self.0 & other.into().0)
    }
}

impl<T: Into<Self>> Sub<T> for Features {
    type Output = Self;

    fn sub(self, other: T) -> Self {
        Self(self.0 & !other.into().0)
    }
}

impl fmt::Display for Features {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.is_empty() {
            true => f.pad("baseline"),
            false => f.pad(&Vec::from_iter(self.iter().map(Feature::name)).join("+")),
        }
    }
}

impl fmt::Debug for Features {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for Features {
    type Err = parqodec::Error;

    fn from_str(text: &str) -> parqodec::Result<Self> {
        text.split('+').map(Feature::from_str).collect()
    }
}
