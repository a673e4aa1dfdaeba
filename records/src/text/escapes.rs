use std::borrow::Cow;

use parqodec::schema::is_hidden;

use crate::value::TextSink;

/// Whether any byte passes `test`. Without an early exit, the loop runs on vectors.
#[inline(always)]
pub(super) fn any_byte(text: &str, test: impl Fn(u8) -> bool) -> bool {
    text.bytes().fold(false, |found, byte| found | test(byte))
}

/// Spells out the characters that a terminal would obey or hide.
///
/// ```
/// assert_eq!(parqodec_records::escape_hidden("a\tb\u{1b}[2Jé"), r"a\tb\u{1b}[2Jé");
/// ```
#[doc(hidden)]
pub fn escape_hidden(text: &str) -> Cow<'_, str> {
    if !any_byte(text, |byte| !matches!(byte, b' '..=b'~')) || !text.contains(is_hidden) {
        return text.into();
    }
    let mut escaped = String::new();
    for c in text.chars() {
        match is_hidden(c) {
            true => escaped.extend(c.escape_default()),
            false => escaped.push(c),
        }
    }
    escaped.into()
}

/// Escapes more than JSON demands, so that the result is safe in a terminal too.
#[inline]
pub(crate) fn write_json_string(text: &str, out: &mut impl TextSink) {
    out.append(b"\"");
    match any_byte(text, |b| {
        !matches!(b, b' '..=b'~') | (b == b'"') | (b == b'\\')
    }) {
        true => write_json_escapes(text, out),
        false => out.append(text.as_bytes()),
    }
    out.append(b"\"");
}

fn write_json_escapes(text: &str, out: &mut impl TextSink) {
    let needs_escape = |&(_, c): &(usize, char)| c == '"' || c == '\\' || is_hidden(c);
    let mut copied = 0;
    for (at, c) in text.char_indices().filter(needs_escape) {
        out.append(&text.as_bytes()[copied..at]);
        copied = at + c.len_utf8();
        out.append(b"\\");
        match c {
            '"' | '\\' => out.append(&[c as u8]),
            '\n' => out.append(b"n"),
            '\r' => out.append(b"r"),
            '\t' => out.append(b"t"),
            // Every hidden character has 16 bits.
            _ => {
                out.append(b"u");
                crate::LogicalValue::Binary(&(c as u16).to_be_bytes()).put_text(out);
            }
        }
    }
    out.append(&text.as_bytes()[copied..]);
}
