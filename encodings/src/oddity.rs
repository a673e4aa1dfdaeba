use std::cmp::Ordering;
use std::fmt;

/// A way in which encoded values depart from the specification and can still be decoded.
/// [`Decoder::oddity`](crate::Decoder::oddity) finds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Oddity {
    /// This many bytes follow the last value.
    SpareBytes(usize),
    /// The last bit-packed run or miniblock lacks this many bytes of its padding.
    MissingPadding(usize),
    /// A delta header counts this many values more than were read.
    SpareValues(usize),
    /// A miniblock has this bit width, which is more than its type has.
    WideDeltas(u8),
    /// Delta blocks and their miniblocks have these sizes, which are not multiples of 128 and 32.
    BlockSize(usize, usize),
    /// The first DELTA_BYTE_ARRAY value takes a prefix from before its page.
    BorrowedPrefix,
    /// An RLE or bit-packed run has the length 0.
    EmptyRun,
}

impl Oddity {
    /// For values that should end at `end`, in data of `size` bytes.
    pub(crate) fn of_end(end: usize, size: usize) -> Option<Self> {
        match end.cmp(&size) {
            Ordering::Less => Some(Self::SpareBytes(size - end)),
            Ordering::Equal => None,
            Ordering::Greater => Some(Self::MissingPadding(end - size)),
        }
    }
}

impl fmt::Display for Oddity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::SpareBytes(size) => write!(f, "{size} bytes follow the last value"),
            Self::MissingPadding(size) => write!(f, "the last run lacks {size} bytes of padding"),
            Self::SpareValues(count) => {
                write!(f, "the delta header counts {count} values too many")
            }
            Self::WideDeltas(width) => {
                write!(f, "deltas of {width} bits are wider than their type")
            }
            Self::BlockSize(block, miniblock) => write!(
                f,
                "blocks of {block} and miniblocks of {miniblock} are not multiples of 128 and 32"
            ),
            Self::BorrowedPrefix => f.write_str("the first value borrows from the page before"),
            Self::EmptyRun => f.write_str("a run has the length 0"),
        }
    }
}
