//! Structs with named fields.

use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{FieldsNamed, Ident, LitStr, Result};

use crate::attributes::Attributes;
use crate::expansion::Methods;
use crate::fields::Names;

const KEYS: [&str; 8] = [
    "name",
    "field_id",
    "logical_type",
    "encoding",
    "codec",
    "omit_stats",
    "default",
    "skip",
];

pub(crate) fn methods(name: &Ident, fields: &FieldsNamed, own: &Attributes) -> Result<Methods> {
    let mut names = Names::default();
    let (mut parts, mut defaults, mut members, mut skipped) = (vec![], vec![], vec![], vec![]);
    let (mut declared, mut bound, mut assembled, mut runs) = (vec![], vec![], vec![], vec![]);
    for (field, member) in (fields.named.iter()).filter_map(|it| Some((it, it.ident.as_ref()?))) {
        let (attributes, ty) = (
            Attributes::parse(&field.attrs, "a field", &KEYS)?,
            &field.ty,
        );
        if attributes.skip || attributes.default {
            defaults.push(ty.clone());
        }
        if attributes.skip {
            skipped.push(quote!(#member: ::core::default::Default::default()));
            continue;
        }
        let (name, index) = (names.add(member, &attributes)?, parts.len());
        let (settings, has_default) = (attributes.for_declarer(Some(&name)), attributes.default);
        let logical_type = attributes.logical_type();
        let (assemble, run) = match has_default {
            true => (quote!(assemble_or_default), quote!(or_default)),
            false => (quote!(assemble), quote!(new)),
        };
        declared.push(quote!(declarer.field::<#ty>(#settings, __p::Option::None)?));
        bound.push(quote!(binder.field::<#ty>(shape, #name, #logical_type, #has_default)?));
        assembled.push(quote!(__p::#assemble::<#ty>(binding.part(#index), from, repetition)?));
        runs.push(quote!(__p::Run::<#ty>::#run(binding.part(#index), from, places.len())?));
        parts.push(ty.clone());
        members.push(member);
    }
    let locals = Vec::from_iter((0..parts.len()).map(|index| format_ident!("__{index}")));
    let indices = 0..parts.len();
    let name = (own.name.as_ref()).map_or_else(|| name.unraw().to_string(), LitStr::value);
    let logical_type = own.logical_type();
    Ok(Methods {
        declare: quote! {
            let annotation = declarer.annotation(annotation, #logical_type)?;
            __p::Result::Ok(__p::Declarer::group(#name, annotation, &[#(#declared),*]))
        },
        shred: quote! {
            let [#(#locals),*] = to.fields(slot)?;
            #(<#parts as __p::ToParquet>::shred(&self.#members, #locals, to)?;)*
            __p::Result::Ok(())
        },
        shred_all: Some(quote! {
            let [#(#locals),*] = to.fields(slot)?;
            #(<#parts as __p::ToParquet>::shred_all(
                values.clone().map(|value| value.map(|value| &value.#members)),
                #locals,
                to,
            )?;)*
            __p::Result::Ok(())
        }),
        bind: quote! {
            binder.group::<Self>(shape, |binder| __p::Result::Ok(::std::vec![#(#bound),*]))
        },
        assemble: quote!(__p::Result::Ok(Self { #(#members: #assembled,)* #(#skipped,)* })),
        more_reading: quote! {
            fn assemble_rows(
                binding: &__p::Binding,
                from: &mut __p::Assembly<'_>,
                places: ::core::ops::Range<usize>,
                out: &mut ::std::vec::Vec<Self>,
            ) -> __p::Result<()> {
                if binding.is_nullable() {
                    return __p::assemble_each(binding, from, places, out);
                }
                #(let mut #locals = #runs;)*
                __p::join_runs(places, out, || __p::Result::Ok(Self {
                    #(#members: #locals.take(binding, #indices, from)?,)*
                    #(#skipped,)*
                }))
            }
        },
        is_record: true,
        parts,
        defaults,
        ..Methods::default()
    })
}
