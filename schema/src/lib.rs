//! Parquet schemas: the tree, logical types, levels and the text form.
