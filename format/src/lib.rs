//! Parquet's Thrift metadata and file framing, read and written.
