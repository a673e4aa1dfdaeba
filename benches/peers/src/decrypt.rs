//! Opening a file that is encrypted with AES-128-GCM, and decoding its values and levels.

use std::hint::black_box;

use parqodec::encryption::{Decryption, Encryption, Key};
use parqodec::{Batch, Bytes, ReadOptions, Reader};
use parqodec_tools::rewrite::{RewriteOptions, rewrite};
use parquet_peer::{Strings, decrypts_to, read_encrypted};

use crate::arguments::{Common, Contender};
use crate::race::{Outcome, Race};
use crate::read::{PEER_BATCH_ROWS, counted, select, visit};
use crate::{Result, verify};

const KEY: &[u8] = b"not a real key.!";

fn open(file: &Bytes) -> Result<Reader> {
    let mut options = ReadOptions::default();
    options.decryption = Some(Decryption::new(Key::new(KEY)?));
    Ok(Reader::new(file.clone(), options)?)
}

pub fn measure(plain: &Bytes, common: &Common) -> Result<Vec<Outcome>> {
    let (reader, mut options) = (
        Reader::from_bytes(plain.clone())?,
        RewriteOptions::default(),
    );
    options.encryption = Some(Encryption::new(Key::new(KEY)?));
    let file = &Bytes::from(rewrite(&reader, Vec::new(), &options)?.sink);
    let (selection, rows) = (&select(&reader, None)?, usize::try_from(reader.rows())?);
    if common.verifies() {
        verify::same_columns(&open(file)?, plain, selection, None)?;
        if !decrypts_to(file, KEY, plain)? {
            return Err("the parquet crate decrypts other values".into());
        }
    }

    let mut race = Race::new(common);
    race.enter(Contender::Ours, None, move || {
        counted(rows * selection.columns.len(), || {
            let (reader, mut batch) = (open(file)?, Batch::new());
            let read = |&column: &usize| {
                let column = reader.column(column)?;
                visit(column, &selection.rows, None, &mut batch, |batch| {
                    black_box(batch);
                })
            };
            selection.columns.iter().map(read).sum()
        })
    });
    for size in PEER_BATCH_ROWS {
        for (contender, strings) in [
            (Contender::Arrow, Strings::Offsets),
            (Contender::Views, Strings::Views),
        ] {
            race.enter(contender, Some(format!("batches of {size}")), move || {
                counted(rows, || Ok(read_encrypted(file, KEY, size, strings)?))
            });
        }
    }
    race.run()
}
