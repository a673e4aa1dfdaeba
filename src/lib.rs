//! A low-level Apache Parquet codec.
