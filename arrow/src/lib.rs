//! Parquet to and from Arrow record batches.
