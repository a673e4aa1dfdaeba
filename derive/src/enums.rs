//! Enums without fields, as the names of their variants.

use proc_macro2::Literal;
use quote::quote;
use syn::{DataEnum, Error, Result};

use crate::attributes::Attributes;
use crate::expansion::Methods;
use crate::fields::Names;

pub(crate) fn methods(data: &DataEnum, own: &Attributes) -> Result<Methods> {
    let (mut known, mut names) = (Names::default(), Vec::new());
    for variant in &data.variants {
        if !variant.fields.is_empty() {
            let cause = "Parquet has no variants with fields; use a struct of options, or `via`";
            return Err(Error::new_spanned(&variant.fields, cause));
        }
        let attributes = Attributes::parse(&variant.attrs, "a variant", &["name"])?;
        names.push(known.add(&variant.ident, &attributes)?);
    }
    let variants = Vec::from_iter(data.variants.iter().map(|variant| &variant.ident));
    let bytes = names
        .iter()
        .map(|name| Literal::byte_string(name.as_bytes()));
    let logical_type = own.logical_type();
    Ok(Methods {
        declare: quote! {
            let annotation = declarer.annotation(annotation, #logical_type)?;
            let annotation = annotation.or(__p::Option::Some(__p::LogicalType::Enum));
            <str as __p::ToParquet>::declare(annotation, declarer)
        },
        shred: quote! {
            <str as __p::ToParquet>::shred(match *self { #(Self::#variants {} => #names,)* }, slot, to)
        },
        bind: quote!(__p::bind_name::<Self>(shape, binder)),
        assemble: quote! {
            __p::assemble_name(binding, from, repetition, |name| match name {
                #(#bytes => __p::Option::Some(Self::#variants {}),)*
                _ => __p::Option::None,
            })
        },
        ..Methods::default()
    })
}
