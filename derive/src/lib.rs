//! The derive macro of `parqodec-records`, which documents and re-exports it.
