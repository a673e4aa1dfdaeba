//! Types that are stored as another.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Field, Result, Type};

use crate::attributes::Attributes;
use crate::expansion::Methods;

const KEYS: [&str; 5] = [
    "field_id",
    "logical_type",
    "encoding",
    "codec",
    "omit_stats",
];

pub(crate) fn newtype(field: &Field, own: &Attributes) -> Result<Methods> {
    let (inner, ty) = (
        Attributes::parse(&field.attrs, "a newtype's field", &KEYS)?,
        &field.ty,
    );
    Ok(Methods {
        shred: quote!(<#ty as __p::ToParquet>::shred(&self.0, slot, to)),
        shred_all: Some(quote! {
            <#ty as __p::ToParquet>::shred_all(values.map(|it| it.map(|it| &it.0)), slot, to)
        }),
        assemble: quote!(<#ty as __p::FromParquet>::assemble(binding, from, repetition).map(Self)),
        more_writing: quote!(const IS_LEAF: bool = <#ty as __p::ToParquet>::IS_LEAF;),
        more_reading: quote! {
            #[inline]
            fn null() -> __p::Option<Self> {
                <#ty as __p::FromParquet>::null().map(Self)
            }

            #[inline]
            fn assemble_run<__U>(
                binding: &__p::Binding,
                from: &mut __p::Assembly<'_>,
                repetition: u8,
                most: usize,
                wrap: impl ::core::ops::Fn(Self) -> __U + ::core::marker::Copy,
                out: &mut ::std::vec::Vec<__U>,
            ) -> __p::Result<()> {
                let wrap = move |it| wrap(Self(it));
                <#ty as __p::FromParquet>::assemble_run(binding, from, repetition, most, wrap, out)
            }
        },
        ..stored_as(ty, own, &inner)
    })
}

pub(crate) fn via(ty: &Type, own: &Attributes) -> Methods {
    let convert = quote!(<Self as ::core::convert::TryFrom<#ty>>::try_from);
    Methods {
        shred: quote!(__p::shred_via::<Self, #ty>(self, slot, to)),
        assemble: quote! {
            #convert(<#ty as __p::FromParquet>::assemble(binding, from, repetition)?)
                .map_err(|cause| binding.refusal::<Self>(from, cause))
        },
        more_reading: quote! {
            fn null() -> __p::Option<Self> {
                #convert(<#ty as __p::FromParquet>::null()?).ok()
            }
        },
        ..stored_as(ty, own, &Attributes::default())
    }
}

/// `own` are the attributes of the type, and `inner` those of its field.
fn stored_as(ty: &Type, own: &Attributes, inner: &Attributes) -> Methods {
    let [own_type, inner_type]: [TokenStream; 2] = [own, inner].map(Attributes::logical_type);
    let settings = inner.for_declarer(None);
    Methods {
        parts: vec![ty.clone()],
        declare: quote! {
            let annotation = declarer.annotation(annotation, #own_type)?;
            declarer.field::<#ty>(#settings, annotation)
        },
        bind: quote!(binder.annotated::<#ty>(shape, annotation, #own_type.or(#inner_type))),
        ..Methods::default()
    }
}
