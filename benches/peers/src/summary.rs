//! Writing `_metadata` for the parts in a folder.

use std::fs::{self, File};
use std::path::Path;

use parqodec::Reader;
use parqodec_tools::dataset::{SummaryWriter, hive, summarize};

use crate::Result;
use crate::arguments::{Contender, Summary};
use crate::race::{Lap, Outcome, Race};

pub fn measure(folder: &Path, job: &Summary) -> Result<Vec<Outcome>> {
    let mut parts = Vec::new();
    for entry in fs::read_dir(folder)? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        if job.collected && hive::is_part(&name) {
            parts.push((Reader::from_bytes(fs::read(folder.join(&name))?)?, name));
        }
    }
    parts.sort_by(|a, b| a.1.cmp(&b.1));
    let mut race = Race::new(&job.common);
    race.enter(Contender::Ours, None, || {
        Lap::of(|| {
            let Some(((first, name), rest)) = parts.split_first() else {
                return Ok(summarize(folder)?);
            };
            let mut summary = SummaryWriter::new(name, first)?;
            rest.iter()
                .try_for_each(|(part, name)| summary.add(name, part))?;
            summary.write_metadata(File::create(folder.join(hive::METADATA))?)?;
            Ok(())
        })
    });
    race.run()
}
