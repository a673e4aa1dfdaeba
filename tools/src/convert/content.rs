//! What an input holds, by its name and its first bytes.

use std::io::{self, Cursor, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};
use flate2::read::MultiGzDecoder;
use parqodec::{Error, Result};

use super::ConvertOptions;
use super::input::Stream;

const HEAD: u64 = 4096;
const GZIP: &[u8] = b"\x1f\x8b";

const PARQUET: &str = "a Parquet file already; `parqodec rewrite` changes one";
/// How other files start, and what to do about them.
const OTHERS: &[(&[u8], &str)] = &[
    (b"PAR1", PARQUET),
    (b"PARE", PARQUET),
    (
        b"PK\x03\x04",
        "a spreadsheet or another zip archive; export it as CSV, or unpack it",
    ),
    (
        b"\xd0\xcf\x11\xe0",
        "an Excel workbook or another Office file; export it as CSV",
    ),
    (
        b"\x28\xb5\x2f\xfd",
        "compressed with zstd; pipe it through `zstd -dc`",
    ),
    (b"\xfd7zXZ", "compressed with xz; pipe it through `xz -dc`"),
    (b"BZh", "compressed with bzip2; pipe it through `bzip2 -dc`"),
    (GZIP, "gzipped twice; pipe it through `gzip -dc`"),
    (b"ARROW1", "an Arrow file, not text"),
    (b"Obj\x01", "an Avro file, not text"),
    (
        b"SQLite format 3\0",
        "an SQLite database; export a table as CSV",
    ),
];

/// The form of a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TextFormat {
    /// Delimited text, whose delimiter is given or detected.
    Csv,
    /// The same, with tabs unless a delimiter is given.
    Tsv,
    /// JSON lines, objects in any layout, or one array of objects.
    Json,
}

impl TextFormat {
    /// Fails if `name` and the text disagree. `start` is the first bytes of `head` but for space.
    fn detect(name: &Path, start: &[u8], head: &[u8]) -> Result<Self> {
        let first_line = head.split(|&byte| byte == b'\n').next().unwrap_or(head);
        let lacks_tabs = !head.contains(&b'\t') && first_line.iter().any(|it| b",;".contains(it));
        Err(Error::invalid_input(match (Self::of_name(name), start) {
            (None, [b'[', next]) if !b"{]".contains(next) => {
                "it starts with [, but is no JSON array of objects; if it is CSV, pass --from csv"
            }
            (None | Some(Self::Json), [b'{' | b'[', ..]) => return Ok(Self::Json),
            (Some(Self::Json), b"//" | b"/*" | b"``" | [b'#', ..]) => {
                "it starts with a comment or a code fence, which JSON does not allow; remove those lines"
            }
            (Some(Self::Json), [_, ..]) => {
                "its name says JSON, but it starts with neither { nor [; if it is CSV, pass --from csv"
            }
            (Some(_), b"{\"" | b"[{") => {
                "it starts like JSON, which its name does not say; pass --from json or --from csv"
            }
            (Some(Self::Tsv), _) if lacks_tabs => {
                "its name says TSV, but it has no tabs; pass --from csv, or for one column --from tsv"
            }
            (named, _) => return Ok(named.unwrap_or(Self::Csv)),
        }))
    }

    /// By the extension, or by the one before `.gz`.
    pub(crate) fn of_name(name: &Path) -> Option<Self> {
        let name = name.file_name()?.to_string_lossy().to_ascii_lowercase();
        let unzipped = name.strip_suffix(".gz").unwrap_or(&name);
        match unzipped.rsplit_once('.')?.1 {
            "csv" => Some(Self::Csv),
            "tsv" | "tab" => Some(Self::Tsv),
            "json" | "jsonl" | "ndjson" => Some(Self::Json),
            _ => None,
        }
    }
}

/// An input that is open at its start.
pub(crate) struct Content {
    pub(crate) text: Stream,
    pub(super) format: TextFormat,
    /// Whether it has nothing but space.
    pub(crate) is_empty: bool,
}

impl Content {
    pub(crate) fn of(stored: Stream, name: &Path, options: &ConvertOptions) -> Result<Self> {
        let (mut head, mut text) = peek(stored)?;
        if head.starts_with(GZIP) {
            (head, text) = peek(Box::new(Gunzipped(MultiGzDecoder::new(text))))?;
        }
        // A header may well start with PARENT or BZh.
        let is_binary = head.iter().any(|&byte| matches!(byte, 0 | 2..=8));
        let mut others = OTHERS.iter().filter(|_| is_binary);
        if let Some((_, what)) = others.find(|(magic, _)| head.starts_with(magic)) {
            return Err(Error::invalid_input(format_args!("the input is {what}")));
        } else if is_binary && head.get(257..262) == Some(b"ustar") {
            return Err(Error::invalid_input(
                "the input is a tar archive; unpack it",
            ));
        }
        let (encoding, mark) = Encoding::for_bom(&head).unwrap_or((UTF_8, 0));
        let (decoded, _) = encoding.decode_without_bom_handling(&head[mark..]);
        let start = Vec::from_iter(
            decoded
                .bytes()
                .filter(|it| !it.is_ascii_whitespace())
                .take(2),
        );
        let format = match options.format {
            Some(format) => format,
            None if options.csv.delimiter.is_some()
                && TextFormat::of_name(name) != Some(TextFormat::Json) =>
            {
                TextFormat::Csv
            }
            None => TextFormat::detect(name, &start, decoded.as_bytes())?,
        };
        Ok(Self {
            text,
            format,
            is_empty: start.is_empty() && (head.len() as u64) < HEAD,
        })
    }
}

/// The first bytes of `stream`, and the stream from its start.
fn peek(mut stream: Stream) -> io::Result<(Vec<u8>, Stream)> {
    let mut head = Vec::new();
    // A terminal would wait for a second end.
    if (stream.by_ref().take(HEAD).read_to_end(&mut head)? as u64) < HEAD {
        stream = Box::new(io::empty());
    }
    Ok((head.clone(), Box::new(Cursor::new(head).chain(stream))))
}

/// Its errors say that they are about gzip.
struct Gunzipped(MultiGzDecoder<Stream>);

impl Read for Gunzipped {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        use io::ErrorKind::{InvalidData, InvalidInput, UnexpectedEof};
        self.0.read(buffer).map_err(|cause| match cause.kind() {
            UnexpectedEof => io::Error::new(InvalidData, "the gzip data is cut short"),
            InvalidInput => {
                io::Error::new(InvalidData, format!("the gzip data is damaged: {cause}"))
            }
            _ => cause,
        })
    }
}
