use std::fmt;
use std::panic::RefUnwindSafe;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::aes;
use crate::Result;
use crate::error::too_large;

pub(super) type Nonce = [u8; 12];
pub(super) type Tag = [u8; 16];

/// Beyond this many, the chance that two random nonces are equal passes NIST's bound.
const MOST_NONCES: u64 = 1 << 32;

/// AES with one key. `text` and `out` must be equally long.
pub(super) trait Cipher: Send + Sync + RefUnwindSafe {
    /// Encrypts with GCM, in place. `None` if the text is too long for that.
    fn seal(&self, nonce: &Nonce, aad: &[u8], text: &mut [u8]) -> Option<Tag>;

    /// Decrypts with GCM. Returns whether the tag matches.
    fn open(&self, nonce: &Nonce, aad: &[u8], text: &[u8], tag: &Tag, out: &mut [u8]) -> bool;

    /// Encrypts or decrypts with CTR. Returns whether the counter suffices.
    fn count(&self, nonce: &Nonce, text: &[u8], out: &mut [u8]) -> bool;
}

/// An AES key. It cannot be read back or printed, and is zeroed when its last clone is dropped.
///
/// A key and its clones encrypt at most 2<sup>32</sup> modules together. Only clones are equal.
#[derive(Clone)]
pub struct Key {
    secret: Arc<Secret>,
    metadata: Option<Arc<[u8]>>,
}

struct Secret {
    cipher: Box<dyn Cipher>,
    nonces: AtomicU64,
}

impl Key {
    /// A key of 16, 24 or 32 bytes. Zeroing `bytes` is up to the caller.
    pub fn new(bytes: &[u8]) -> Result<Self> {
        let (cipher, nonces) = (aes::cipher(bytes)?, AtomicU64::new(0));
        Ok(Self {
            secret: Arc::new(Secret { cipher, nonces }),
            metadata: None,
        })
    }

    /// What a writer stores so that a [`KeyRetriever`](super::KeyRetriever) can find this key,
    /// such as its name. It may be stored in plain text.
    pub fn with_metadata(mut self, metadata: impl AsRef<[u8]>) -> Self {
        self.metadata = Some(metadata.as_ref().into());
        self
    }

    pub(super) fn metadata(&self) -> Option<Vec<u8>> {
        self.metadata.as_deref().map(Vec::from)
    }

    pub(super) fn cipher(&self) -> &dyn Cipher {
        &*self.secret.cipher
    }

    /// The nonce for one more encryption.
    pub(super) fn nonce(&self) -> Result<Nonce> {
        if self.secret.nonces.fetch_add(1, Relaxed) >= MOST_NONCES {
            return Err(too_large!(
                "the key has encrypted {MOST_NONCES} modules, which is all that is safe"
            ));
        }
        let mut nonce = Nonce::default();
        aes::random(&mut nonce).map(|()| nonce)
    }
}

impl PartialEq for Key {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.secret, &other.secret) && self.metadata == other.metadata
    }
}

impl Eq for Key {}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Key").finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ErrorKind;

    #[test]
    fn a_key_and_its_clones_run_out_together() {
        let key = Key::new(&[1; 16]).unwrap();
        key.secret.nonces.store(MOST_NONCES - 2, Relaxed);
        let named = key.clone().with_metadata("name");
        assert_ne!(key.nonce().unwrap(), named.nonce().unwrap());
        for key in [key, named] {
            assert_eq!(key.nonce().unwrap_err().kind(), ErrorKind::LimitExceeded);
        }
    }
}
