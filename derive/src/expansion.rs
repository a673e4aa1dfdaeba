//! What the implementations for all kinds of type share. `__p` is the support module.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Error, Fields, Result, Type, parse_quote};

use crate::attributes::Attributes;
use crate::fields::{borrows, check_type, mentions};
use crate::{enums, structs, wrappers};

/// The bodies of a type's methods.
#[derive(Default)]
pub(crate) struct Methods {
    /// The types that it stores.
    pub(crate) parts: Vec<Type>,
    /// The types that it fills with their default.
    pub(crate) defaults: Vec<Type>,
    pub(crate) is_record: bool,
    /// It has `annotation` and `declarer`.
    pub(crate) declare: TokenStream,
    /// It has `self`, `slot` and `to`.
    pub(crate) shred: TokenStream,
    /// It has `values`, `slot` and `to`.
    pub(crate) shred_all: Option<TokenStream>,
    /// It has `shape`, `annotation` and `binder`.
    pub(crate) bind: TokenStream,
    /// It has `binding`, `from` and `repetition`.
    pub(crate) assemble: TokenStream,
    /// Whole items of `ToParquet`.
    pub(crate) more_writing: TokenStream,
    /// Whole items of `FromParquet`.
    pub(crate) more_reading: TokenStream,
}

pub(crate) fn expand(input: &DeriveInput) -> Result<TokenStream> {
    let is_named = matches!(&input.data, Data::Struct(it) if matches!(it.fields, Fields::Named(_)));
    let keys = &["name", "logical_type", "via", "crate"][usize::from(!is_named)..];
    let attributes = Attributes::parse(&input.attrs, "this type", keys)?;
    let refuse = |cause| Err(Error::new(input.ident.span(), cause));
    let methods = match (&attributes.via, &input.data) {
        (Some(_), _) if attributes.name.is_some() => {
            return refuse("`via` leaves no use for `name`");
        }
        (Some(via), _) => wrappers::via(via, &attributes),
        (_, Data::Enum(data)) => enums::methods(data, &attributes)?,
        (_, Data::Union(_)) => return refuse("a union has no schema; use a struct"),
        (_, Data::Struct(data)) => match (&data.fields, data.fields.iter().next()) {
            (Fields::Named(fields), _) => structs::methods(&input.ident, fields, &attributes)?,
            (fields, Some(field)) if fields.len() == 1 => wrappers::newtype(field, &attributes)?,
            _ => return refuse("columns need names: use named fields, or a newtype of one field"),
        },
    };
    (methods.parts.iter()).try_for_each(|ty| check_type(ty, &input.ident))?;
    let writing = writing(input, &methods);
    let reading = (!methods.parts.iter().any(borrows)).then(|| reading(input, &methods));
    let records = (attributes.crate_path).unwrap_or_else(|| parse_quote!(::parqodec_records));
    let name = &input.ident;
    // A generic type is checked where it is declared with its arguments.
    let check = (input.generics.params.is_empty())
        .then(|| quote!(const _: () = <#name as __p::ToParquet>::RECURSIVE_TYPES_HAVE_NO_SCHEMA;));
    Ok(quote! {
        #[allow(unused_variables, unreachable_code, clippy::all, clippy::pedantic)]
        const _: () = {
            use #records::__support as __p;
            #check
            #writing
            #reading
        };
    })
}

fn writing(input: &DeriveInput, methods: &Methods) -> TokenStream {
    let mut generics = input.generics.clone();
    let parameters = input.generics.type_params().map(|it| &it.ident);
    for parameter in parameters.filter(|it| methods.parts.iter().any(|ty| mentions(ty, it))) {
        (generics.make_where_clause().predicates).push(parse_quote!(#parameter: __p::ToParquet));
    }
    let (name, (parameters, arguments, bounds)) = (&input.ident, generics.split_for_impl());
    let (declare, shred, more) = (&methods.declare, &methods.shred, &methods.more_writing);
    let checks = methods.parts.iter().map(|ty| {
        quote_spanned!(ty.span()=> let () = <#ty as __p::ToParquet>::RECURSIVE_TYPES_HAVE_NO_SCHEMA;)
    });
    let shred_all = methods.shred_all.iter();
    let record = (methods.is_record)
        .then(|| quote!(impl #parameters __p::Record for #name #arguments #bounds {}));
    quote! {
        #record

        #[automatically_derived]
        impl #parameters __p::ToParquet for #name #arguments #bounds {
            const RECURSIVE_TYPES_HAVE_NO_SCHEMA: () = { #(#checks)* };

            fn declare(
                annotation: __p::Option<__p::LogicalType>,
                declarer: &mut __p::Declarer,
            ) -> __p::Result<__p::Field> {
                #declare
            }

            #[inline]
            fn shred(&self, slot: __p::Slot<'_>, to: &mut __p::Shredder) -> __p::Result<()> {
                #shred
            }

            #(fn shred_all<'__a>(
                values: impl ::core::iter::ExactSizeIterator<Item = __p::Option<&'__a Self>>
                    + ::core::clone::Clone,
                slot: __p::Slot<'_>,
                to: &mut __p::Shredder,
            ) -> __p::Result<()>
            where
                Self: '__a,
            {
                #shred_all
            })*

            #more
        }
    }
}

fn reading(input: &DeriveInput, methods: &Methods) -> TokenStream {
    let mut generics = input.generics.clone();
    let predicates = &mut generics.make_where_clause().predicates;
    // With `for`, a part that can only be written is an error where the type is read, not here.
    for ty in &methods.parts {
        predicates.push(parse_quote!(for<'__a> #ty: __p::FromParquet));
    }
    for ty in &methods.defaults {
        predicates.push(parse_quote!(#ty: ::core::default::Default));
    }
    let (name, (parameters, arguments, bounds)) = (&input.ident, generics.split_for_impl());
    let (bind, assemble, more) = (&methods.bind, &methods.assemble, &methods.more_reading);
    quote! {
        #[automatically_derived]
        impl #parameters __p::FromParquet for #name #arguments #bounds {
            fn bind<'__s>(
                shape: &'__s __p::Shape,
                annotation: __p::Option<&__p::LogicalType>,
                binder: &mut __p::Binder<'__s>,
            ) -> __p::Result<__p::Binding> {
                #bind
            }

            #[inline]
            fn assemble(
                binding: &__p::Binding,
                from: &mut __p::Assembly<'_>,
                repetition: u8,
            ) -> __p::Result<Self> {
                #assemble
            }

            #more
        }
    }
}
