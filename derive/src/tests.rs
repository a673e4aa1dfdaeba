use proc_macro2::TokenStream;
use quote::quote;

use crate::expansion::expand;

fn expansion(input: TokenStream) -> Result<String, String> {
    match expand(&syn::parse2(input).unwrap()) {
        Ok(tokens) => Ok(tokens.to_string()),
        Err(error) => Err(error.to_string()),
    }
}

#[test]
fn wrong_attributes_are_named() {
    for (attribute, expected) in [
        (
            quote!(rename = "b"),
            "a field takes no `rename`, only: name, ",
        ),
        (quote!(via = u8), "a field takes no `via`"),
        (quote!(name = "b", name = "c"), "`name` is given twice"),
        (quote!(name = b), "expected string literal"),
        (quote!(skip, name = "b"), "a skipped field takes no other"),
        (quote!(omit_stats, skip), "a skipped field takes no other"),
        (quote!(omit_stats = false), "`omit_stats` takes no value"),
        (quote!(field_id = 2147483648), "a field id must fit an i32"),
        (
            quote!(encoding = "delta"),
            "unknown encoding; choose from: ",
        ),
        (quote!(codec = "lzo"), "unknown codec; choose from: none, "),
        (quote!(codec = "snappy:1"), "snappy has no levels"),
        (quote!(codec = "zstd:max"), "a level is an integer"),
    ] {
        let error = expansion(quote!(
            struct S {
                #[parquet(#attribute)]
                a: u8,
            }
        ))
        .unwrap_err();
        assert!(error.starts_with(expected), "{error}");
    }
}

#[test]
fn types_without_a_schema_are_refused() {
    for (input, expected) in [
        ("struct S(u8, u8);", "columns need names"),
        ("struct S;", "columns need names"),
        ("union S { a: u8 }", "a union has no schema"),
        ("enum S { A(u8) }", "Parquet has no variants with fields"),
        (
            r#"enum S { A, #[parquet(name = "A")] B }"#,
            r#"the name "A" is used twice"#,
        ),
        (
            r#"struct S { r#in: u8, #[parquet(name = "in")] b: u8 }"#,
            r#"the name "in" is used twice"#,
        ),
        (
            "struct S { a: Vec<Option<core::option::Option<u8>>> }",
            "a column cannot tell `None`",
        ),
        ("struct S { a: Option<Box<S>> }", "`S` contains itself"),
        ("struct S(Vec<(u8, Self)>);", "`S` contains itself"),
        (
            "struct S(#[parquet(skip)] u8);",
            "a newtype's field takes no `skip`",
        ),
        (
            "#[parquet(codec = \"none\")] struct S {}",
            "this type takes no `codec`",
        ),
    ] {
        let error = expansion(input.parse().unwrap()).unwrap_err();
        assert!(error.starts_with(expected), "{input}: {error}");
    }
}

#[test]
fn only_types_that_own_their_fields_are_read() {
    for (input, is_read) in [
        (
            "struct S { a: other::S, #[parquet(skip)] b: Option<&'static S> }",
            true,
        ),
        ("struct S<'a> { a: Option<&'a str> }", false),
        ("struct S<'a>(Inner<'a>);", false),
    ] {
        let code = expansion(input.parse().unwrap()).unwrap();
        assert_eq!(code.contains("FromParquet for"), is_read, "{input}");
    }
}

#[test]
fn the_crate_can_have_another_path() {
    for input in ["struct S { a: u8 }", "struct S(u8);", "enum S { A }"] {
        let input = format!(r#"#[parquet(crate = "outer::rows")] {input}"#);
        let code = expansion(input.parse().unwrap()).unwrap();
        assert!(code.contains("use outer :: rows :: __support"), "{code}");
        assert!(!code.contains("parqodec"), "{code}");
    }
}
