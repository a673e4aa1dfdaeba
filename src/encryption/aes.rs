//! The ciphers, from RustCrypto, which finds AES and carry-less multiplication at run time.

use std::io;
use std::panic::RefUnwindSafe;

use aes_gcm::aes::{Aes128Enc, Aes192Enc, Aes256Enc};
use aes_gcm::{AeadInOut, AesGcm};
use ctr::cipher::consts::{U12, U16};
use ctr::cipher::{
    BlockCipherEncrypt, BlockSizeUser, InOutBuf, InnerIvInit, KeyInit, StreamCipherCore,
};
use ctr::{CtrCore, flavors::Ctr32BE};

use super::key::{Cipher, Nonce, Tag};
use crate::Result;
use crate::error::invalid;

/// Fails in a build without the ciphers.
pub(super) fn check_built() -> Result<()> {
    Ok(())
}

pub(super) fn cipher(key: &[u8]) -> Result<Box<dyn Cipher>> {
    (Schedules::<Aes128Enc>::boxed(key))
        .or_else(|| Schedules::<Aes192Enc>::boxed(key))
        .or_else(|| Schedules::<Aes256Enc>::boxed(key))
        .ok_or_else(|| invalid!("a key has 16, 24 or 32 bytes, not {}", key.len()))
}

/// Fills `bytes` from the system's random source.
pub(super) fn random(bytes: &mut [u8]) -> Result<()> {
    let explain = |error| io::Error::other(format!("the system gives no random bytes: {error}"));
    Ok(getrandom::fill(bytes).map_err(explain)?)
}

/// Both zero themselves when they are dropped.
struct Schedules<A> {
    gcm: AesGcm<A, U12>,
    block: A,
}

trait Aes: BlockCipherEncrypt + BlockSizeUser<BlockSize = U16> + KeyInit + Clone {}

impl<A: BlockCipherEncrypt + BlockSizeUser<BlockSize = U16> + KeyInit + Clone> Aes for A {}

impl<A: Aes + Send + Sync + RefUnwindSafe + 'static> Schedules<A> {
    /// `None` if the key has another length.
    fn boxed(key: &[u8]) -> Option<Box<dyn Cipher>> {
        let block = A::new_from_slice(key).ok()?;
        let gcm = block.clone().into();
        Some(Box::new(Self { gcm, block }))
    }
}

impl<A: Aes + Send + Sync + RefUnwindSafe> Cipher for Schedules<A> {
    fn seal(&self, nonce: &Nonce, aad: &[u8], text: &mut [u8]) -> Option<Tag> {
        let tag = (self.gcm).encrypt_inout_detached(nonce.into(), aad, text.into());
        Some(tag.ok()?.into())
    }

    fn open(&self, nonce: &Nonce, aad: &[u8], text: &[u8], tag: &Tag, out: &mut [u8]) -> bool {
        InOutBuf::new(text, out).is_ok_and(|both| {
            (self.gcm)
                .decrypt_inout_detached(nonce.into(), aad, both, tag.into())
                .is_ok()
        })
    }

    fn count(&self, nonce: &Nonce, text: &[u8], out: &mut [u8]) -> bool {
        let mut iv = [0; 16];
        iv[..12].copy_from_slice(nonce);
        iv[15] = 1;
        let stream = CtrCore::<&A, Ctr32BE>::inner_iv_init(&self.block, (&iv).into());
        InOutBuf::new(text, out).is_ok_and(|both| stream.try_apply_keystream_partial(both).is_ok())
    }
}
