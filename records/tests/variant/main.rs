//! Variant, through the public API.

mod building;
mod corpus;
mod decoding;
mod json;
mod peer;
mod shredded;
mod shredder;

use parqodec::{Reader, Result};
use parqodec_records::variant::{Builder, Variant};
use parqodec_records::{Event, RowReader, Selection, write_json_lines};
use proptest::test_runner::{Config, RngSeed};

fn seeded() -> Config {
    Config {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

/// The metadata and the value.
#[derive(Clone, Debug, PartialEq)]
struct Parts(Vec<u8>, Vec<u8>);

impl Parts {
    fn of(variant: Variant<'_>) -> Self {
        Self(
            variant.metadata().as_bytes().to_vec(),
            variant.value_bytes().to_vec(),
        )
    }

    fn from_json(text: &str) -> Self {
        Self::of(Builder::new().json(text).finish().unwrap())
    }

    fn view(&self) -> Variant<'_> {
        Variant::new(&self.0, &self.1).unwrap()
    }

    /// Unlike `==`, this tells the two zeros apart and finds NaN equal to itself.
    fn typed_text(&self) -> String {
        format!("{:?}", self.view())
    }
}

/// The last Variant of each row, if it has one.
fn variants(reader: &Reader) -> Result<Vec<Option<Parts>>> {
    let mut rows = RowReader::new(reader, &Selection::default())?;
    let (mut all, mut found) = (Vec::new(), None);
    while rows.read(&mut |event: Event<'_>| {
        if let Event::Variant(variant) = event {
            found = Some(Parts::of(variant));
        }
        Ok(())
    })? {
        all.push(found.take());
    }
    Ok(all)
}

fn json_lines(reader: &Reader, selection: &Selection) -> Result<String> {
    let mut out = Vec::new();
    write_json_lines(RowReader::new(reader, selection)?, &mut out)?;
    Ok(String::from_utf8(out).unwrap())
}
