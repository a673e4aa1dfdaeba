//! Small files, damaged at every byte, give values or an error with a place.

use parqodec::{
    Batch, Bytes, Chunk, Encoding, EncodingChoice, ErrorKind, PageVersion, Reader, Result,
    WriteOptions,
};
use parqodec_tools::rewrite::{RewriteOptions, rewrite};

use crate::generate::{CODECS, Table};
use crate::model::{footer_start, read, uncompressed, without_checksums};

/// Does everything to a file. Returns whether anything failed.
fn exercise(bytes: Vec<u8>, what: &str) -> bool {
    let mut options = without_checksums();
    options.memory = parqodec::Budget::new(32 << 20);
    let file = match Reader::new(Bytes::from(bytes), options) {
        Ok(file) => file,
        Err(error) => {
            assert!(
                matches!(error.kind(), ErrorKind::Corrupt | ErrorKind::Unsupported),
                "{what}: {error:?}"
            );
            return true;
        }
    };
    let mut errors = Vec::new();
    for column in file.schema().columns() {
        for group in file.row_groups() {
            match file.chunk(group, column) {
                Ok(chunk) => errors.extend(visit(&chunk).into_iter().filter_map(Result::err)),
                Err(error) => errors.push(error),
            }
        }
    }
    let mut reencode = RewriteOptions::default();
    reencode.reencode = true;
    for options in [RewriteOptions::default(), reencode] {
        match rewrite(&file, Vec::new(), &options) {
            Ok(copy) if options.reencode => {
                let copy = Reader::from_bytes(copy.sink).expect(what);
                crate::model::read_all(&copy).expect(what);
            }
            result => errors.extend(result.err()),
        }
    }
    for error in &errors {
        // Damage can make a footer claim encryption, and `rewrite` then refuses the whole file.
        let has_place = error.place().row_group.is_some();
        assert!(has_place || file.is_encrypted(), "{what}: {error:?}");
        assert_ne!(error.kind(), ErrorKind::Io, "{what}: {error:?}");
    }
    !errors.is_empty()
}

fn visit(chunk: &Chunk) -> [Result<()>; 6] {
    let skip = || {
        let (mut reader, mut batch) = (chunk.reader().keep_dictionary(), Batch::new());
        while reader.skip(5)? + reader.read(2, &mut batch)? > 0 {
            assert_eq!(batch.values.as_ref().iter().count(), batch.values.len());
        }
        Ok(())
    };
    let pages = || {
        let codec = chunk.codec()?;
        chunk.pages()?.try_for_each(|page| {
            page?
                .decompress(codec)
                .map(drop)
                .map_err(|error| chunk.locate(error))
        })
    };
    [
        read(chunk.reader(), 4).map(drop),
        skip(),
        pages(),
        chunk.summary().map(drop),
        chunk.stated_page_summaries().map(drop),
        chunk.bloom_filter_bytes().map(drop),
    ]
}

fn damage(bytes: &Bytes, positions: std::ops::Range<usize>, what: &str) {
    assert!(!exercise(bytes.to_vec(), what));
    let mut noticed = 0;
    for at in positions.clone() {
        for byte in [bytes[at] ^ 1, bytes[at].wrapping_add(2), 0, 0xff] {
            if byte != bytes[at] {
                let mut damaged = bytes.to_vec();
                damaged[at] = byte;
                noticed += usize::from(exercise(damaged, &format!("{what}, {byte} at {at}")));
            }
        }
    }
    assert!(noticed > positions.len() / 8, "{what}: {noticed}");
}

fn small(field: &str, options: WriteOptions) -> Bytes {
    let options = options.checksums(false).page_rows(6);
    Table::new(field, 9, 11).write(&options)
}

fn pages_end(bytes: &Bytes) -> usize {
    crate::model::first_chunk(bytes).byte_range().unwrap().end as usize
}

#[test]
fn pages_of_every_encoding() {
    let cases: [(&str, EncodingChoice); 14] = [
        ("optional boolean b;", Encoding::Plain.into()),
        ("repeated boolean b;", Encoding::Rle.into()),
        ("required int96 t;", Encoding::Plain.into()),
        ("optional binary d (DECIMAL(30,0));", Encoding::Plain.into()),
        ("repeated int32 n;", EncodingChoice::Dictionary),
        ("optional binary s (STRING);", EncodingChoice::Dictionary),
        ("optional int32 n;", Encoding::DeltaBinaryPacked.into()),
        (
            "required int64 n (DECIMAL(4,0));",
            Encoding::DeltaBinaryPacked.into(),
        ),
        (
            "optional binary s (STRING);",
            Encoding::DeltaLengthByteArray.into(),
        ),
        (
            "optional binary s (STRING);",
            Encoding::DeltaByteArray.into(),
        ),
        (
            "required fixed_len_byte_array(3) f;",
            Encoding::DeltaByteArray.into(),
        ),
        (
            "repeated group g { repeated float x; }",
            Encoding::ByteStreamSplit.into(),
        ),
        ("optional float x;", Encoding::Alp.into()),
        ("required double x;", Encoding::Alp.into()),
    ];
    for (number, (field, encoding)) in cases.into_iter().enumerate() {
        let version = [PageVersion::V1, PageVersion::V2][number % 2];
        let bytes = small(
            field,
            uncompressed().encoding(encoding).page_version(version),
        );
        damage(
            &bytes,
            0..pages_end(&bytes),
            &format!("{field} {encoding:?}"),
        );
    }
}

#[test]
fn pages_of_every_codec() {
    for codec in &CODECS[1..] {
        let bytes = small(
            "optional int32 n (INT_8);",
            WriteOptions::new().compression(codec.parse().unwrap()),
        );
        damage(&bytes, 0..pages_end(&bytes), codec);
    }
}

#[test]
fn the_page_index_and_the_footer() {
    for field in [
        "optional double x;",
        "repeated group g { optional fixed_len_byte_array(2) d (DECIMAL(4,1)); }",
    ] {
        let bytes = small(field, uncompressed().encoding(EncodingChoice::Dictionary));
        damage(&bytes, pages_end(&bytes)..bytes.len(), field);
    }
}

#[test]
fn files_cut_short_with_or_without_their_footer() {
    let bytes = small("repeated binary s (STRING);", uncompressed());
    let footer = footer_start(&bytes);
    for size in 0..bytes.len() {
        let error = Reader::from_bytes(bytes.slice(..size)).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Corrupt);
        assert!(
            size < 12 || error.to_string().contains("cut short"),
            "{error}"
        );
    }
    for size in 0..footer {
        assert!(exercise(
            [&bytes[..size], &bytes[footer..]].concat(),
            &format!("cut at {size}")
        ));
    }
}

#[test]
fn levels_must_fit_the_uncompressed_size() {
    let options = WriteOptions::new().page_version(PageVersion::V2);
    let nulls = parqodec::BatchRef::new(&[0_i32; 0]).with_definition(&[0; 20]);
    let bytes = crate::model::write("optional int32 n;", &options, &[nulls]);
    let mut page = crate::model::data_pages(&crate::model::first_chunk(&bytes)).remove(0);
    // Four bytes of levels, and a Snappy stream that holds nothing.
    page.body = [&page.body[..4], &[0]].concat().into();
    page.header.uncompressed_page_size = 4;
    assert_eq!(page.decompress(parqodec::Codec::Snappy).unwrap().len(), 4);
    page.header.uncompressed_page_size = 1;
    let error = page.decompress(parqodec::Codec::Snappy).unwrap_err();
    let cause = "levels of 4 bytes do not fit an uncompressed page of 1";
    assert!(error.to_string().contains(cause), "{error}");
}
