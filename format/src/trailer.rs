//! The bytes that frame a file.

use crate::error::{Cause, Error};

/// The first and last four bytes of a file.
pub const MAGIC: [u8; 4] = *b"PAR1";

/// What replaces [`MAGIC`] when the footer is encrypted.
pub const ENCRYPTED_MAGIC: [u8; 4] = *b"PARE";

/// The last eight bytes of a file, which locate the footer.
///
/// ```
/// use parqodec_format::Trailer;
///
/// let trailer = Trailer::decode(*b"\x2c\x01\0\0PAR1")?;
/// assert_eq!(trailer, Trailer { footer_length: 300, encrypted: false });
/// # Ok::<(), parqodec_format::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Trailer {
    /// How many of the bytes just before the trailer are the footer.
    pub footer_length: u32,
    /// Whether those are a [`FileCryptoMetaData`](crate::FileCryptoMetaData) and ciphertext.
    pub encrypted: bool,
}

impl Trailer {
    /// The encoded size in bytes.
    pub const SIZE: usize = 8;

    /// Reads a trailer. Fails unless the bytes end in one of the two magics.
    pub fn decode(bytes: [u8; Self::SIZE]) -> Result<Self, Error> {
        let [a, b, c, d, magic @ ..] = bytes;
        let encrypted = match magic {
            MAGIC => false,
            ENCRYPTED_MAGIC => true,
            _ => return Err(Error::new(Cause::Magic(magic), size_of::<u32>())),
        };
        Ok(Self {
            footer_length: u32::from_le_bytes([a, b, c, d]),
            encrypted,
        })
    }

    /// Where the footer starts in a file of `file_size` bytes, if it fits after the first magic.
    pub fn footer_start(self, file_size: u64) -> Option<u64> {
        let end = file_size.checked_sub(Self::SIZE as u64)?;
        let start = end.checked_sub(self.footer_length.into())?;
        (start >= MAGIC.len() as u64).then_some(start)
    }

    /// The bytes to end a file with.
    pub fn encode(self) -> [u8; Self::SIZE] {
        let [a, b, c, d] = self.footer_length.to_le_bytes();
        let [e, f, g, h] = if self.encrypted {
            ENCRYPTED_MAGIC
        } else {
            MAGIC
        };
        [a, b, c, d, e, f, g, h]
    }
}
