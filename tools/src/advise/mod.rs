//! Finds the encodings, codecs and row groups that suit a file, by trying them on samples.
//!
//! ```
//! use parqodec::{BatchRef, Encoding, Reader, WriteOptions, Writer};
//! use parqodec_tools::advise::{AdviseOptions, advise};
//!
//! let schema = "message m { required int64 id; }".parse()?;
//! let mut writer = Writer::new(Vec::new(), schema, &WriteOptions::new())?;
//! writer.write(&[BatchRef::new(&Vec::from_iter(0..5000_i64))])?;
//! let reader = Reader::from_bytes(writer.finish()?)?;
//!
//! let advice = advise(&reader, &AdviseOptions::default())?;
//! let chosen = advice.columns[0].chosen.unwrap();
//! assert_eq!(chosen.setting.encoding, Encoding::DeltaBinaryPacked.into());
//! assert!(advice.size < reader.size() / 10);
//! # Ok::<(), parqodec::Error>(())
//! ```

mod cost;
mod findings;
mod forecast;
mod growth;
mod plan;
mod readers;
mod sample;
mod scope;
mod stored;
mod trials;

use std::time::Duration;

use parqodec::{Codec, Compression, EncodingChoice, Reader, Result};

pub use cost::Preference;
pub use findings::{Finding, Obstacle, Problem};
pub use plan::{LEAST_GAIN, Plan};
pub use readers::Peer;

use crate::Progress;
use crate::parallel::map_largest_first;
use crate::rewrite::metadata::categoricals;
use scope::Scope;
use stored::Stored;

/// What [`advise`] tries, and how it chooses.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AdviseOptions {
    /// The codecs to try. By default none, Snappy and zstd at level 3.
    pub codecs: Vec<Compression>,
    /// Only encodings that all of these read are tried. By default pyarrow and DuckDB.
    pub readers: Vec<Peer>,
    /// What decoding time is worth.
    pub preference: Preference,
    /// The most columns that get settings of their own. 24 by default.
    pub limit: usize,
    /// The threads to use; 0, the default, means as many as rayon's current pool has.
    /// Only the times depend on it.
    pub threads: usize,
    /// Told how far the job has come.
    pub progress: Progress,
}

impl Default for AdviseOptions {
    fn default() -> Self {
        let codecs = [
            Compression::new(Codec::Uncompressed),
            Compression::new(Codec::Snappy),
            Compression::with_level(Codec::Zstd, 3),
        ];
        Self {
            codecs: codecs.into_iter().flatten().collect(),
            readers: vec![Peer::Pyarrow, Peer::DuckDb],
            preference: Preference::default(),
            limit: 24,
            threads: 0,
            progress: Progress::default(),
        }
    }
}

/// A way to store a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Setting {
    /// A dictionary, or a fixed encoding.
    pub encoding: EncodingChoice,
    /// The codec and its level.
    pub compression: Compression,
}

/// What a sample predicts for a whole column in one setting.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Trial {
    /// The setting.
    pub setting: Setting,
    /// The bytes, counted as for [`ColumnAdvice::size`].
    pub size: u64,
    /// The time to decode it on one thread. It is measured, and has no part in the advice.
    /// It is zero for a column that was not tried.
    pub time: Duration,
    /// The size, plus what its modelled decoding time is worth in bytes. The lowest is the best.
    pub score: u64,
}

/// What [`advise`] found for one column.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ColumnAdvice {
    /// The column's index.
    pub column: usize,
    /// Its bytes now: pages, page indexes and entries in the footer, but no Bloom filters.
    pub size: u64,
    /// Its score now.
    pub score: u64,
    /// The codec of its largest chunk.
    pub codec: Option<Codec>,
    /// The encodings of that chunk's data pages, in their order.
    pub encodings: Vec<parqodec::format::Encoding>,
    /// The best first. There are none if no fair sample could be taken and written.
    pub trials: Vec<Trial>,
    /// The column that was sampled: this one, or in a wide file one of the same type and size.
    pub sampled: usize,
    /// What the plan makes of it. `None` if it stays as it is.
    pub chosen: Option<Trial>,
    /// What stands in for the trials if there are none, and row groups are joined.
    carried: Option<Trial>,
}

impl ColumnAdvice {
    /// What a plan can choose from.
    fn candidates(&self) -> &[Trial] {
        match self.trials.is_empty() {
            true => self.carried.as_slice(),
            false => &self.trials,
        }
    }
}

/// What [`advise`] found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Advice {
    /// Each column, in the file's order.
    pub columns: Vec<ColumnAdvice>,
    /// What is amiss in the file, or would be in the result. By kind, then largest column first.
    pub findings: Vec<Finding>,
    /// What to ask of [`rewrite`](crate::rewrite::rewrite). `None` if there is nothing to gain.
    pub plan: Option<Plan>,
    /// The predicted size of the file after that.
    pub size: u64,
}

/// Writes samples of each column in each suitable encoding and codec, reads them back, and plans
/// the rewrite with the lowest score. The same file and options always give the same plan.
pub fn advise(reader: &Reader, options: &AdviseOptions) -> Result<Advice> {
    let (columns, threads) = (
        reader.schema().columns(),
        crate::parallel::threads(options.threads),
    );
    let stored = map_largest_first(columns, threads, |_| (), |c| Stored::of(reader, c))?;
    let declared = columns
        .iter()
        .zip(categoricals(reader, &Default::default()));
    let encodings = Vec::from_iter(
        declared.map(|(column, own)| readers::encodings(column, own.is_some(), &options.readers)),
    );
    let [kept, joined] = [false, true].map(|may_join| Scope::of(reader, &stored, may_join));
    let rest_now = kept.rest(reader, &stored);
    let attempt = |scope: &Scope| -> Result<Advice> {
        let mut advised = try_columns(reader, &stored, &encodings, scope, options)?;
        let rest = scope.rest(reader, &stored);
        let plan = plan::choose(
            columns,
            &mut advised,
            [rest_now, rest],
            scope,
            options.limit,
        );
        let sizes = (advised.iter()).map(|own| own.chosen.map_or(own.size, |trial| trial.size));
        Ok(Advice {
            size: match plan {
                Some(_) => sizes.fold(rest, u64::saturating_add),
                None => reader.size(),
            },
            findings: Vec::new(),
            columns: advised,
            plan,
        })
    };

    let obstacle = match joined.tiny_groups {
        Some(_) => scope::loss_in_joining(reader)?,
        None => None,
    };
    let joins = joined.tiny_groups.is_some() && obstacle.is_none();
    let (mut advice, obstacle) = match joins.then(|| attempt(&joined)).transpose()? {
        Some(advice) if advice.plan.is_some() => (advice, None),
        _ => (attempt(&kept)?, obstacle.or(Some(Obstacle::NoGain))),
    };
    let tiny_groups = (joined.tiny_groups).map(|count| Problem::TinyRowGroups { count, obstacle });
    advice.findings = findings::of(columns, &stored, &advice.columns, tiny_groups);
    Ok(advice)
}

/// Each column with its trials, for the row groups of `scope`.
fn try_columns(
    reader: &Reader,
    stored: &[Stored],
    encodings: &[Vec<EncodingChoice>],
    scope: &Scope,
    options: &AdviseOptions,
) -> Result<Vec<ColumnAdvice>> {
    let (columns, threads) = (
        reader.schema().columns(),
        crate::parallel::threads(options.threads),
    );
    let models = scope::models(columns, stored, encodings);
    let sampled = Vec::from_iter((0..columns.len()).filter(|&index| models[index] == index));
    options.progress.expect(sampled.len() as u64);
    let subject = |index: usize| trials::Subject {
        reader,
        column: &columns[index],
        stored: &stored[index],
        scope,
        options,
    };
    let run = |&index: &usize| {
        (subject(index).trials(&encodings[index])).inspect(|_| options.progress.advance(1))
    };
    let trials = map_largest_first(&sampled, threads, |&at| stored[at].uncompressed as u64, run)?;

    let of_column = |(column, own): (usize, &Stored)| {
        let model = models[column];
        let ratio = own.size() / stored[model].size().max(1.0);
        let scaled = |trial: &Trial| trial.scaled(if model == column { 1.0 } else { ratio });
        let trials = &trials[sampled.partition_point(|&index| index < model)];
        ColumnAdvice {
            column,
            size: own.size() as u64,
            score: options.preference.score(own.size(), own.nanoseconds()),
            codec: own.codec,
            encodings: own.pages.encodings.clone(),
            trials: trials.iter().flatten().map(scaled).collect(),
            sampled: model,
            chosen: None,
            carried: (trials.as_ref()).and_then(|_| subject(column).carried(&encodings[column])),
        }
    };
    Ok(stored.iter().enumerate().map(of_column).collect())
}

impl Trial {
    fn scaled(&self, ratio: f64) -> Self {
        Self {
            setting: self.setting,
            size: (self.size as f64 * ratio) as u64,
            time: Duration::from_nanos((self.time.as_nanos() as f64 * ratio) as u64),
            score: (self.score as f64 * ratio) as u64,
        }
    }
}
