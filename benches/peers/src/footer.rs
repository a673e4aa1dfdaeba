//! Opening a file: the footer and the schema.

use parqodec::{Bytes, Reader};
use parquet_peer::{Statistics, open_footer};

use crate::arguments::{Common, Contender};
use crate::race::{Lap, Outcome, Race};
use crate::{Result, heap};

pub fn measure(file: &Bytes, common: &Common) -> Result<Vec<Outcome>> {
    let mut race = Race::new(common);
    enter(&mut race, Contender::Ours, None, || {
        Ok(Reader::from_bytes(file.clone())?)
    })?;
    for statistics in [Statistics::Keep, Statistics::Skip] {
        let setting = Some(format!("{statistics:?} statistics").to_lowercase());
        enter(&mut race, Contender::Columns, setting, move || {
            Ok(open_footer(file, statistics)?)
        })?;
    }
    race.run()
}

fn enter<'a, T>(
    race: &mut Race<'a>,
    contender: Contender,
    setting: Option<String>,
    open: impl Fn() -> Result<T> + 'a,
) -> Result<()> {
    let (peak, opened) = heap::peak(&open);
    opened?;
    race.enter(contender, setting, move || {
        Ok(Lap(Lap::of(&open)?.0, Some(peak)))
    });
    Ok(())
}
