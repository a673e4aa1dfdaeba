//! `#[parquet(..)]`.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::meta::ParseNestedMeta;
use syn::{Attribute, Error, Ident, LitInt, LitStr, Path, Result, Token, Type};

/// Each name with its variant of `EncodingChoice` or, after those, of `Encoding`.
const CHOICES: [(&str, &str); 3] = [
    ("default", "Default"),
    ("auto", "Auto"),
    ("dictionary", "Dictionary"),
];
const ENCODINGS: [(&str, &str); 7] = [
    ("plain", "Plain"),
    ("rle", "Rle"),
    ("delta_binary_packed", "DeltaBinaryPacked"),
    ("delta_length_byte_array", "DeltaLengthByteArray"),
    ("delta_byte_array", "DeltaByteArray"),
    ("byte_stream_split", "ByteStreamSplit"),
    ("alp", "Alp"),
];
/// Each with whether it takes a level.
const CODECS: [(&str, bool); 8] = [
    ("none", false),
    ("uncompressed", false),
    ("snappy", false),
    ("gzip", true),
    ("zstd", true),
    ("lz4", false),
    ("lz4_raw", false),
    ("brotli", true),
];

#[derive(Default)]
pub(crate) struct Attributes {
    pub(crate) name: Option<LitStr>,
    field_id: Option<i32>,
    logical_type: Option<LitStr>,
    encoding: Option<TokenStream>,
    codec: Option<LitStr>,
    omit_stats: bool,
    pub(crate) default: bool,
    pub(crate) skip: bool,
    pub(crate) via: Option<Type>,
    pub(crate) crate_path: Option<Path>,
}

impl Attributes {
    /// `place` is what they stand on, and takes only `keys`.
    pub(crate) fn parse(attributes: &[Attribute], place: &str, keys: &[&str]) -> Result<Self> {
        let (mut this, mut seen) = (Self::default(), Vec::new());
        for attribute in attributes.iter().filter(|it| it.path().is_ident("parquet")) {
            attribute.parse_nested_meta(|meta| {
                let key = meta.path.to_token_stream().to_string();
                if !keys.contains(&key.as_str()) {
                    let keys = keys.join(", ");
                    return Err(meta.error(format!("{place} takes no `{key}`, only: {keys}")));
                }
                if seen.contains(&key) {
                    return Err(meta.error(format!("`{key}` is given twice")));
                }
                if !seen.is_empty() && (this.skip || key == "skip") {
                    return Err(meta.error("a skipped field takes no other attribute"));
                }
                this.set(&key, &meta)?;
                seen.push(key);
                Ok(())
            })?;
        }
        Ok(this)
    }

    fn set(&mut self, key: &str, meta: &ParseNestedMeta<'_>) -> Result<()> {
        match key {
            "name" => self.name = Some(meta.value()?.parse()?),
            "field_id" => {
                let value = meta.value()?;
                let sign = value.parse::<Option<Token![-]>>()?.map_or("", |_| "-");
                let digits: LitInt = value.parse()?;
                let id = format!("{sign}{}", digits.base10_digits()).parse();
                let too_large = |_| Error::new(digits.span(), "a field id must fit an i32");
                self.field_id = Some(id.map_err(too_large)?);
            }
            "logical_type" => self.logical_type = Some(meta.value()?.parse()?),
            "encoding" => self.encoding = Some(encoding(&meta.value()?.parse()?)?),
            "codec" => self.codec = Some(codec(meta.value()?.parse()?)?),
            "crate" => self.crate_path = Some(meta.value()?.parse::<LitStr>()?.parse()?),
            "via" => self.via = Some(meta.value()?.parse()?),
            _ if meta.input.peek(Token![=]) => {
                return Err(meta.error(format!("`{key}` takes no value")));
            }
            "omit_stats" => self.omit_stats = true,
            "default" => self.default = true,
            _ => self.skip = true,
        }
        Ok(())
    }

    /// An `Option<&str>`.
    pub(crate) fn logical_type(&self) -> TokenStream {
        optional(self.logical_type.as_ref())
    }

    /// The support module's `Attributes`.
    pub(crate) fn for_declarer(&self, name: Option<&str>) -> TokenStream {
        let (name, field_id) = (optional(name), optional(self.field_id));
        let (encoding, codec) = (
            optional(self.encoding.as_ref()),
            optional(self.codec.as_ref()),
        );
        let (logical_type, omit_stats) = (self.logical_type(), self.omit_stats);
        quote!(__p::Attributes {
            name: #name,
            field_id: #field_id,
            logical_type: #logical_type,
            encoding: #encoding,
            codec: #codec,
            omit_stats: #omit_stats,
        })
    }
}

fn optional(value: Option<impl ToTokens>) -> TokenStream {
    match value {
        Some(value) => quote!(__p::Option::Some(#value)),
        None => quote!(__p::Option::None),
    }
}

fn encoding(text: &LitStr) -> Result<TokenStream> {
    let name = text.value().to_lowercase().replace('-', "_");
    let find = |table: &[(&str, &str)]| {
        let (_, variant) = table.iter().find(|(known, _)| *known == name)?;
        Some(Ident::new(variant, text.span()))
    };
    let choice = find(&CHOICES).map(|it| quote!(__p::EncodingChoice::#it));
    let fixed = find(&ENCODINGS).map(|it| quote!(__p::EncodingChoice::Fixed(__p::Encoding::#it)));
    choice.or(fixed).ok_or_else(|| {
        let names = Vec::from_iter(CHOICES.iter().chain(&ENCODINGS).map(|it| it.0)).join(", ");
        Error::new(
            text.span(),
            format!("unknown encoding; choose from: {names}"),
        )
    })
}

fn codec(text: LitStr) -> Result<LitStr> {
    let value = text.value().to_lowercase();
    let mut parts = value.splitn(2, ':');
    let (name, level) = (parts.next(), parts.next());
    let cause = match (CODECS.iter().find(|it| Some(it.0) == name), level) {
        (None, _) => format!(
            "unknown codec; choose from: {}",
            CODECS.map(|it| it.0).join(", ")
        ),
        (Some((name, false)), Some(_)) => format!("{name} has no levels"),
        (_, Some(level)) if level.parse::<i32>().is_err() => "a level is an integer".into(),
        _ => return Ok(text),
    };
    Err(Error::new(text.span(), cause))
}
