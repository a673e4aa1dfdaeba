use super::Page;
use super::buffers::Counted;
use super::decompress::{Stored, decompress_start};
use super::streams::{no_data, split_levels, split_v2_levels};
use crate::encodings::levels::Decoder;
use crate::format::{DataPageHeader, PageType};
use crate::schema::Column;
use crate::{Bytes, Codec, Result};

/// The levels of a data page. They come from [`Page::levels`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PageLevels {
    /// The repetition levels, unless their maximum is 0.
    pub repetition: Option<Decoder>,
    /// The definition levels, unless their maximum is 0.
    pub definition: Option<Decoder>,
    /// The uncompressed bytes of those two, with the lengths that a version 1 page gives them.
    pub sizes: [usize; 2],
}

impl Page {
    /// The levels of a data page of `column`. Where the codec can stop early, little else is
    /// decompressed.
    pub fn levels(&self, codec: Codec, column: &Column) -> Result<PageLevels> {
        (self.find_levels(codec, column)).map_err(|error| self.locate(error))
    }

    fn find_levels(&self, codec: Codec, column: &Column) -> Result<PageLevels> {
        let (header, stored) = (&self.header, Stored::of(self, codec)?);
        let maxima = [column.max_repetition_level(), column.max_definition_level()];
        match (
            header.r#type,
            &header.data_page_header,
            &header.data_page_header_v2,
        ) {
            (PageType::DATA_PAGE_V2, _, Some(v2)) => {
                let [(repetition, first), (definition, second)] =
                    split_v2_levels(v2, stored.levels, maxima);
                Ok(PageLevels {
                    repetition,
                    definition,
                    sizes: [first.len(), second.len()],
                })
            }
            // A page without entries may have no streams at all.
            (PageType::DATA_PAGE, Some(_), _) if !self.has_entries() || maxima == [0; 2] => {
                Ok(PageLevels::default())
            }
            (PageType::DATA_PAGE, Some(v1), _) => {
                let Some(size) = stored.decompressed_size else {
                    return split(stored.rest, v1, maxima);
                };
                let mut wanted = 64_usize;
                loop {
                    let reservation = Counted::reserve(&self.budget, "the page", size)?;
                    let mut bytes = Vec::new();
                    decompress_start(
                        codec,
                        &stored.rest,
                        [size, wanted],
                        &mut bytes,
                        &self.budget,
                    )?;
                    let (have, bytes) = (bytes.len(), bytes.into());
                    match split(Counted { bytes, reservation }.share()?, v1, maxima) {
                        Err(_) if have < size => wanted = have.saturating_mul(4),
                        levels => return levels,
                    }
                }
            }
            _ => Err(no_data()),
        }
    }
}

fn split(mut body: Bytes, header: &DataPageHeader, maxima: [u8; 2]) -> Result<PageLevels> {
    let mut take = |encoding, max| -> Result<_> {
        let before = body.len();
        let (decoder, _) = split_levels(&mut body, encoding, max, header.num_values as usize)?;
        Ok((decoder, before.saturating_sub(body.len())))
    };
    let (repetition, first) = take(header.repetition_level_encoding, maxima[0])?;
    let (definition, second) = take(header.definition_level_encoding, maxima[1])?;
    Ok(PageLevels {
        repetition,
        definition,
        sizes: [first, second],
    })
}
