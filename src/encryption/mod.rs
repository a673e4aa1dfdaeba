//! Modular encryption: keys, and the options that read and write with them.
//!
//! Only the cargo feature `encryption` brings the ciphers. Without it, [`Key::new`] fails.
//!
//! ```
//! use parqodec::encryption::{Decryption, Encryption, Key};
//! use parqodec::{BatchRef, Bytes, ReadOptions, Reader, WriteOptions, Writer};
//!
//! # let secret = [7; 32];
//! let key = Key::new(&secret)?;
//! let options = WriteOptions::new().encryption(Encryption::new(key.clone()));
//! let mut writer = Writer::new(Vec::new(), "message m { required int32 n; }".parse()?, &options)?;
//! writer.write(&[BatchRef::new(&[7, 3, 5])])?;
//! let file = Bytes::from(writer.finish()?);
//! assert!(Reader::from_bytes(file.clone()).is_err());
//!
//! let mut options = ReadOptions::default();
//! options.decryption = Some(Decryption::new(key));
//! assert_eq!(Reader::new(file, options)?.rows(), 3);
//! # Ok::<(), parqodec::Error>(())
//! ```
#![deny(clippy::indexing_slicing, clippy::arithmetic_side_effects)]

#[cfg_attr(not(feature = "encryption"), path = "no_aes.rs")]
mod aes;
mod chunk;
mod decryptor;
mod encryptor;
mod key;
mod keys;
mod module;
mod options;
mod page_encryptor;

pub(crate) use chunk::ChunkDecryptor;
pub(crate) use decryptor::Decryptor;
pub(crate) use encryptor::Encryptor;
pub use key::Key;
pub use keys::{KeyRequest, KeyRetriever, Keys};
pub(crate) use module::{Module, Modules, module_size};
pub use options::{Algorithm, Decryption, Encryption};
pub(crate) use page_encryptor::PageEncryptor;
