//! What the tokens of fields can tell.

use std::collections::HashSet;

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::{Error, GenericArgument, Ident, PathArguments, Result, Type};

use crate::attributes::Attributes;

/// The names of a struct's fields or an enum's variants in the file.
#[derive(Default)]
pub(crate) struct Names(HashSet<String>);

impl Names {
    pub(crate) fn add(&mut self, ident: &Ident, attributes: &Attributes) -> Result<String> {
        let (name, span): (_, Span) = match &attributes.name {
            Some(name) => (name.value(), name.span()),
            None => (ident.unraw().to_string(), ident.span()),
        };
        match self.0.insert(name.clone()) {
            true => Ok(name),
            false => Err(Error::new(span, format!("the name {name:?} is used twice"))),
        }
    }
}

/// Refuses what is plainly wrong with a field of `owner`. Aliases can hide it from this check.
pub(crate) fn check_type(ty: &Type, owner: &Ident) -> Result<()> {
    let path = match ty {
        Type::Path(path) if path.qself.is_none() => &path.path,
        Type::Reference(it) => return check_type(&it.elem, owner),
        Type::Slice(it) => return check_type(&it.elem, owner),
        Type::Group(it) => return check_type(&it.elem, owner),
        Type::Tuple(it) => return it.elems.iter().try_for_each(|ty| check_type(ty, owner)),
        _ => return Ok(()),
    };
    let Some(last) = path.segments.last() else {
        return Ok(());
    };
    let is_bare = path.segments.len() == 1 && path.leading_colon.is_none();
    if is_bare && (last.ident == *owner || last.ident == "Self") {
        let cause = format!("`{owner}` contains itself, but a Parquet schema has a fixed depth");
        return Err(Error::new_spanned(ty, cause));
    }
    let PathArguments::AngleBracketed(arguments) = &last.arguments else {
        return Ok(());
    };
    arguments
        .args
        .iter()
        .try_for_each(|argument| match argument {
            GenericArgument::Type(inner) if is_option(ty) && is_option(inner) => {
                let cause = "a column cannot tell `None` from `Some(None)`; use one `Option`";
                Err(Error::new_spanned(ty, cause))
            }
            GenericArgument::Type(inner) => check_type(inner, owner),
            _ => Ok(()),
        })
}

fn is_option(ty: &Type) -> bool {
    matches!(ty, Type::Path(it) if it.path.segments.last().is_some_and(|it| it.ident == "Option"))
}

/// Whether the type has a reference or a lifetime in it.
pub(crate) fn borrows(ty: &Type) -> bool {
    let is_mark =
        |token: &TokenTree| matches!(token, TokenTree::Punct(it) if "&'".contains(it.as_char()));
    has_token(ty.to_token_stream(), &is_mark)
}

pub(crate) fn mentions(ty: &Type, name: &Ident) -> bool {
    let is_name = |token: &TokenTree| matches!(token, TokenTree::Ident(it) if it == name);
    has_token(ty.to_token_stream(), &is_name)
}

fn has_token(tokens: TokenStream, test: &dyn Fn(&TokenTree) -> bool) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Group(group) => has_token(group.stream(), test),
        _ => test(&token),
    })
}
