//! From choices to a case: first a palette of features, then fields, rows and a layout that use it.

use parqodec::{Batch, Result, Schema};

use super::choices::Choices;
use super::data::Data;
use super::layout::CODECS;
use super::{Case, Feature, Features, Layout, fields, shredding};

/// Draws before a feature that does not come up, or keeps coming up, is given up on.
const ATTEMPTS: usize = 40;

/// These make large files, so they are rare.
const HEAVY: Features = Features::of(&[Feature::ManyRows, Feature::LongLists, Feature::LongValues]);

/// Makes cases, from all features or from some.
#[derive(Clone, Debug)]
pub struct Generator {
    allowed: Features,
    favoured: Features,
    /// Sets of several features that no case has all of.
    combinations: Vec<Features>,
}

impl Generator {
    /// A generator of every feature, but for the codecs that this build lacks.
    pub fn new() -> Self {
        let missing = CODECS.iter().filter(|pair| !pair.1.is_available());
        Self {
            allowed: Features::ALL - Features::from_iter(missing.map(|pair| pair.0)),
            favoured: Features::NONE,
            combinations: Vec::new(),
        }
    }

    /// Leaves out a feature. Given several, it leaves out only their combination.
    #[must_use]
    pub fn without(mut self, features: impl Into<Features>) -> Self {
        let features = features.into();
        match features.len() {
            0 | 1 => self.allowed = self.allowed - features,
            _ => self.combinations.push(features),
        }
        self
    }

    /// Leaves out all features but these.
    #[must_use]
    pub fn only(mut self, features: Features) -> Self {
        self.allowed = self.allowed & features;
        self
    }

    /// Draws on these features in every case that mixes features, where it is otherwise by chance.
    #[must_use]
    pub fn favouring(mut self, features: Features) -> Self {
        self.favoured.add(features);
        self
    }

    /// Features that are left out, of which `feature` needs one. `None` if it can come up.
    ///
    /// ```
    /// # use parqodec_tools::generate::{Feature, Generator};
    /// let generator = Generator::new().without(Feature::List);
    /// assert_eq!(generator.lacks_for(Feature::ListTuple), Some(Feature::List.into()));
    /// assert_eq!(generator.lacks_for(Feature::Map), None);
    /// ```
    pub fn lacks_for(&self, feature: Feature) -> Option<Features> {
        let mut needed = [feature.into()].into_iter().chain(needs(feature));
        needed.find(|&options| (options & self.allowed).is_empty())
    }

    fn allows(&self, features: Features) -> bool {
        self.allowed.contains(features) && !self.combinations.iter().any(|&c| features.contains(c))
    }

    /// The case for `seed`.
    ///
    /// Even seeds go through the baseline and the features in turn, each in a small file with
    /// little else. Odd seeds mix features.
    pub fn case(&self, seed: u64) -> Case {
        let choices = &mut Choices::Seeded(seed);
        let turn = (seed / 2 % (self.allowed.len() as u64 + 1)) as usize;
        match (seed % 2, turn.checked_sub(1)) {
            (0, turn) => self.focused(turn.and_then(|n| self.allowed.iter().nth(n)), choices),
            _ => self.mixed(choices),
        }
    }

    /// The case that a fuzzer's bytes describe. Any bytes describe one.
    #[cfg(feature = "arbitrary")]
    pub fn arbitrary(&self, input: &mut arbitrary::Unstructured<'_>) -> arbitrary::Result<Case> {
        let mut choices = Choices::Bytes(input.peek_bytes(input.len()).unwrap_or_default());
        let case = self.mixed(&mut choices);
        if let Choices::Bytes(rest) = choices {
            input.bytes(input.len() - rest.len())?;
        }
        Ok(case)
    }

    /// The values and levels of `rows` rows, for each column of a schema of your own.
    ///
    /// ```
    /// # use parqodec_tools::generate::Generator;
    /// let schema = "message m { optional int32 day (DATE); repeated binary tags (STRING); }";
    /// let batches = Generator::new().batches(&schema.parse()?, 100, 7)?;
    /// assert_eq!(batches[1].as_ref().rows(), 100);
    /// # Ok::<(), parqodec::Error>(())
    /// ```
    pub fn batches(&self, schema: &Schema, rows: usize, seed: u64) -> Result<Vec<Batch>> {
        let fields = fields::of_schema(schema);
        let palette = self.allowed - HEAVY - Feature::NullPages;
        let rows = Data::new(palette, &mut Choices::Seeded(seed)).groups(&fields, rows);
        shredding::batches(schema, &fields, &rows)
    }

    fn focused(&self, feature: Option<Feature>, choices: &mut Choices<'_>) -> Case {
        self.search(feature.into(), choices, |_| feature.into())
    }

    pub(super) fn mixed(&self, choices: &mut Choices<'_>) -> Case {
        self.search(Features::NONE, choices, |choices| {
            let eighths = choices.pick(&[0, 1, 2, 4]);
            let mut palette = self.favoured & self.allowed;
            for _ in 0..choices.within(0..=5) {
                palette.add(choices.pick_any(self.allowed.iter()));
            }
            for feature in self.allowed.iter() {
                use Feature::*;
                palette.add_if(
                    match feature {
                        Columns | Optional | Struct | List | Map | Nested | Pages | Dictionary => {
                            choices.chance(eighths + 3, 8)
                        }
                        EmptyFile | ManyRows | LongLists | LongValues => {
                            choices.chance(eighths, 96)
                        }
                        _ => choices.chance(eighths, 10),
                    },
                    feature,
                );
            }
            palette
        })
    }

    /// Some features arise by chance, so only the finished case shows whether it will do.
    fn search(
        &self,
        wanted: Features,
        choices: &mut Choices<'_>,
        palette: impl Fn(&mut Choices<'_>) -> Features,
    ) -> Case {
        for _ in 0..ATTEMPTS {
            let palette = self.complete(palette(choices), choices);
            let case = draw(palette, choices);
            let features = case.features();
            if features.contains(wanted) && self.allows(features) {
                return case;
            }
        }
        let mut simplest = Choices::SIMPLEST;
        draw(Features::NONE, &mut simplest)
    }

    /// Adds what the features of `palette` cannot do without, and breaks up unwanted combinations.
    fn complete(&self, mut palette: Features, choices: &mut Choices<'_>) -> Features {
        let mut pending = Vec::from_iter(palette.iter());
        while let Some(feature) = pending.pop() {
            for options in needs(feature) {
                let options = options & self.allowed;
                if (palette & options).is_empty() {
                    let added = choices.pick_any(options.iter());
                    palette.add(added);
                    pending.extend(added);
                }
            }
        }
        for &combination in &self.combinations {
            if palette.contains(combination) {
                palette = palette - choices.pick_any(combination.iter());
            }
        }
        palette
    }
}

impl Default for Generator {
    fn default() -> Self {
        Self::new()
    }
}

/// A feature needs one of each of these sets.
fn needs(feature: Feature) -> Vec<Features> {
    use Feature::*;
    let sets: &[&[Feature]] = match feature {
        Utc => &[&[
            TimeMillis,
            TimeMicros,
            TimestampMillis,
            TimestampMicros,
            TimestampNanos,
        ]],
        NonFinite => &[&[Float, Double, Float16]],
        FarTimes => &[&[
            Date,
            TimestampMillis,
            TimestampMicros,
            TimestampNanos,
            Int96,
            Interval,
        ]],
        PaddedDecimals => &[&[DecimalBinary]],
        LongValues | DeltaLengthByteArray | DeltaByteArray => &[&[Binary, String]],
        DeltaFixed | SplitFixed => &[&[Fixed]],
        SplitFloat | Alp => &[&[Float, Double]],
        Rle | DictionaryBoolean => &[&[Boolean]],
        Unknown | NullPages | BitPackedLevels => &[&[Optional]],
        Variant => &[&[Binary]],
        File => &[&[Binary], &[Optional]],
        Nested => &[&[Struct, List, Map]],
        LongLists | ListNames | ListTwoLevel | ListArray | ListTuple | BareRepeated => &[&[List]],
        MapWithoutValues | MapNames | MapKeyValueInner | MapKeyValueOuter => &[&[Map]],
        DictionaryFallback => &[&[Dictionary], &[Pages]],
        PlainDictionary => &[&[Dictionary]],
        RowsSpanPages => &[&[List], &[Pages]],
        UncompressedPages => &[&[PageV2], &[Snappy, Gzip, Zstd]],
        ConvertedTypes => &[&[String, Signed, Unsigned, DecimalInt32, Date, List, Map]],
        _ => &[],
    };
    sets.iter().map(|set| Features::of(set)).collect()
}

fn draw(palette: Features, choices: &mut Choices<'_>) -> Case {
    let rows = match () {
        () if palette.contains(Feature::EmptyFile) => 0,
        () if palette.contains(Feature::ManyRows) => choices.within(1001..=4200),
        () => {
            let most = choices.pick(&[4, 12, 12, 40, 140]);
            choices.within(1..=most)
        }
    };
    let layout = Layout::draw(palette, rows, choices);
    let fields = fields::draw(palette, &layout, choices);
    let rows = Data::new(palette, choices).groups(&fields, rows);
    Case {
        fields,
        rows,
        layout,
    }
}
