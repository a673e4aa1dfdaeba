//! Parquet's value and level encodings, on SIMD kernels.
