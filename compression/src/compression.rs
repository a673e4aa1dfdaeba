//! A writer's choice of codec and level.

use std::fmt;
use std::str::FromStr;

use crate::error::Cause;
use crate::{Codec, Error};

/// The text form of each codec that can be written. A codec displays as its first name.
const NAMES: [(&str, Codec); 8] = [
    ("none", Codec::Uncompressed),
    ("snappy", Codec::Snappy),
    ("gzip", Codec::Gzip),
    ("zstd", Codec::Zstd),
    ("lz4", Codec::Lz4Raw),
    ("brotli", Codec::Brotli),
    ("uncompressed", Codec::Uncompressed),
    ("lz4_raw", Codec::Lz4Raw),
];

/// A codec that this build can write, with a level that the codec takes.
///
/// The text form is `none`, `snappy`, `gzip`, `zstd`, `lz4` or `brotli` in any letter case, with an
/// optional `:LEVEL`. `lz4` means `LZ4_RAW`; `lz4_raw` and `uncompressed` are accepted too.
///
/// ```
/// use parqodec_compression::{Codec, Compression};
///
/// # if Codec::Zstd.is_available() {
/// let compression: Compression = "ZSTD:3".parse()?;
/// assert_eq!(compression, Compression::with_level(Codec::Zstd, 3)?);
/// assert_eq!(compression.to_string(), "zstd:3");
/// assert!("zstd:23".parse::<Compression>().is_err());
/// # }
/// # Ok::<(), parqodec_compression::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Compression {
    codec: Codec,
    level: Option<i32>,
}

impl Compression {
    /// No compression.
    pub const UNCOMPRESSED: Self = Self {
        codec: Codec::Uncompressed,
        level: None,
    };

    /// The codec at its default level: 1 for ZSTD, 6 for GZIP and 2 for BROTLI.
    ///
    /// # Errors
    ///
    /// The codec is `LZO`, the deprecated `LZ4`, or left out of this build.
    pub fn new(codec: Codec) -> Result<Self, Error> {
        if codec == Codec::Lz4 {
            return Err(Cause::ReadOnly.of(codec));
        }
        if !codec.is_available() {
            return Err(Cause::Unavailable.of(codec));
        }
        let level = codec.levels().map(|levels| levels.default);
        Ok(Self { codec, level })
    }

    /// The codec at a level: 0 to 9 for GZIP, 0 to 11 for BROTLI, and -131072 to 22 for ZSTD, where
    /// 0 stands for 3.
    ///
    /// # Errors
    ///
    /// As for [`new`](Self::new), or the codec has no such level.
    pub fn with_level(codec: Codec, level: i32) -> Result<Self, Error> {
        Self::new(codec)?;
        match codec.levels() {
            Some(levels) if (levels.min..=levels.max).contains(&level) => Ok(Self {
                codec,
                level: Some(level),
            }),
            _ => Err(Cause::Level(level.to_string()).of(codec)),
        }
    }

    /// The codec.
    pub const fn codec(self) -> Codec {
        self.codec
    }

    /// The level, if the codec has levels.
    pub const fn level(self) -> Option<i32> {
        self.level
    }
}

/// Snappy if it is built in, and otherwise no compression.
impl Default for Compression {
    fn default() -> Self {
        Self::new(Codec::Snappy).unwrap_or(Self::UNCOMPRESSED)
    }
}

impl fmt::Display for Compression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let entry = NAMES.iter().find(|(_, codec)| *codec == self.codec);
        let name = entry.map_or("", |(name, _)| name);
        match self.level {
            Some(level) => f.pad(&format!("{name}:{level}")),
            None => f.pad(name),
        }
    }
}

impl FromStr for Compression {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let mut parts = text.splitn(2, ':');
        let name = parts.next().unwrap_or_default();
        let Some(&(_, codec)) = NAMES
            .iter()
            .find(|(known, _)| known.eq_ignore_ascii_case(name))
        else {
            return Err(Error::unknown_name(name));
        };
        let Some(level) = parts.next() else {
            return Self::new(codec);
        };
        match level.parse() {
            Ok(level) => Self::with_level(codec, level),
            Err(_) => Err(Cause::Level(format!("{level:?}")).of(codec)),
        }
    }
}
