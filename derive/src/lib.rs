//! The derive macro of `parqodec-records`, which documents and re-exports it.

mod attributes;
mod enums;
mod expansion;
mod fields;
mod structs;
#[cfg(test)]
mod tests;
mod wrappers;

use proc_macro::TokenStream;

/// It makes a type a row of a Parquet file, or a part of one.
#[proc_macro_derive(Record, attributes(parquet))]
pub fn derive_record(input: TokenStream) -> TokenStream {
    (syn::parse(input).and_then(|input| expansion::expand(&input)))
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}
