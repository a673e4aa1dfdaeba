//! A file in memory that stands for a data set when a copy is planned. It has the partition columns
//! too, one row that is written as the first part is, and the metadata that is true of all parts.

use parqodec::{Reader, Result, WriteOptions};
use parqodec_records::flow::with_metadata;
use parqodec_records::{Selection, write_file};

use super::input::Input;
use super::metadata::{Meanings, Metadata, Rows};
use super::projection::Projection;
use super::rewritten::with_settings;
use super::{Notices, RewriteOptions, groups_with_rows, successor};
use crate::dataset::Dataset;
use crate::dataset::hive::Partitioning;

/// Also returns the rows of the data set. Of `options`, it takes only the metadata to remove.
pub(super) fn of(
    dataset: &Dataset,
    options: &RewriteOptions,
    notices: &mut Notices,
) -> Result<(Reader, u64)> {
    let options = RewriteOptions {
        remove_metadata: options.remove_metadata.clone(),
        decrypt: options.decrypt || options.encryption.is_some(),
        ..Default::default()
    };
    let (mut first, mut joined, mut rows) =
        (None::<(Input<'_>, Meanings)>, None::<Metadata>, 0_u64);
    for index in 0..dataset.parts().len() {
        let reader = dataset.open_part(index)?;
        dataset.in_part(index, || {
            let projection = Projection::new(reader.schema(), &options)?;
            let input = Input::new(reader, projection, &options, None)?;
            let metadata = Metadata::new(&input, Rows::Joined, notices)?;
            match &mut joined {
                Some(joined) => joined.join(metadata, notices),
                None => joined = Some(metadata),
            }
            rows = rows.saturating_add(input.rows());
            match &first {
                _ if input.rows() == 0 => {}
                Some((_, meanings)) => meanings.check(&input)?,
                None => first = Some(Meanings::of(&input)).map(|meanings| (input, meanings)),
            }
            Ok(())
        })?;
    }

    let columns = 0..dataset.schema().columns().len();
    let (restored, stored): (Vec<_>, _) =
        columns.partition(|&it| dataset.stored_columns(&[it]).is_empty());
    let mut write = WriteOptions::new();
    if let Some((input, _)) = &first {
        let group = groups_with_rows(&input.reader).next().unwrap_or(0);
        write = write.compression(successor(input.reader.chunk(group, 0)?.codec()?)?);
        write = with_settings(write, input, stored.into_iter())?;
    }
    let mut pairs = joined.map_or(Vec::new(), |mut metadata| {
        metadata.forget_order(notices);
        metadata.widen(dataset.schema(), &restored, notices);
        metadata.into_pairs(&options, notices)
    });
    pairs.retain(|pair| pair.key != Partitioning::KEY);
    let mut selection = Selection::default();
    selection.limit = Some(1);
    let mut row = dataset.batches(&selection)?;
    let file = write_file(&mut with_metadata(&mut row, pairs), Vec::new(), &write)?;
    Ok((Reader::from_bytes(file)?, rows))
}
