//! Parquet's compression codecs, with reusable contexts.
