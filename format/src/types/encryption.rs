//! What modular encryption adds to the metadata.

use crate::thrift::{thrift_struct, thrift_union};

thrift_union! {
    /// The cipher of an encrypted file.
    union EncryptionAlgorithm {
        /// AES-GCM throughout.
        1: AesGcmV1(AesGcmV1);
        /// AES-CTR for the bodies of pages, and AES-GCM for the rest.
        2: AesGcmCtrV1(AesGcmCtrV1);
    }

    /// Which key encrypts a column.
    union ColumnCryptoMetaData {
        /// The footer's.
        1: EncryptionWithFooterKey = EncryptionWithFooterKey;
        /// One of its own.
        2: EncryptionWithColumnKey(EncryptionWithColumnKey);
    }
}

thrift_struct! {
    /// The plain text that precedes an encrypted footer.
    #[derive(Eq)]
    struct FileCryptoMetaData {
        /// The file's cipher.
        1: required encryption_algorithm: EncryptionAlgorithm;
        /// What a reader needs to look up the footer's key.
        2: optional key_metadata: Vec<u8>;
    }

    /// The parameters of [`EncryptionAlgorithm::AesGcmV1`].
    #[derive(Eq, Hash)]
    struct AesGcmV1 {
        /// The start of the additional authenticated data, if the file stores it.
        1: optional aad_prefix: Vec<u8>;
        /// The part of that data that tells this file from others.
        2: optional aad_file_unique: Vec<u8>;
        /// Whether there is a prefix that the reader has to provide.
        3: optional supply_aad_prefix: bool;
    }

    /// The parameters of [`EncryptionAlgorithm::AesGcmCtrV1`].
    #[derive(Eq, Hash)]
    struct AesGcmCtrV1 {
        /// The start of the additional authenticated data, if the file stores it.
        1: optional aad_prefix: Vec<u8>;
        /// The part of that data that tells this file from others.
        2: optional aad_file_unique: Vec<u8>;
        /// Whether there is a prefix that the reader has to provide.
        3: optional supply_aad_prefix: bool;
    }

    /// The empty payload of [`ColumnCryptoMetaData::EncryptionWithFooterKey`].
    struct EncryptionWithFooterKey {}

    /// The parameters of [`ColumnCryptoMetaData::EncryptionWithColumnKey`].
    #[derive(Eq, Hash)]
    struct EncryptionWithColumnKey {
        /// The names from below the root down to the column.
        1: required path_in_schema: Vec<String>;
        /// What a reader needs to look up the column's key.
        2: optional key_metadata: Vec<u8>;
    }
}
