//! The fewest settings that come near the best trial of every column.

use parqodec::schema::{Column, PhysicalType};
use parqodec::{Encoding, EncodingChoice};

use super::scope::Scope;
use super::{ColumnAdvice, Setting, Trial};

/// The share of the file's score that a plan must save. Any gain will do for one that joins tiny
/// row groups.
pub const LEAST_GAIN: f64 = 0.05;
/// The share of the best score that each option on the command line must save.
const PRICE: f64 = 0.0005;

/// What to ask of [`rewrite`](crate::rewrite::rewrite).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Plan {
    /// For the columns that are not named below. Without it, they stay as they are.
    pub all: Option<Setting>,
    /// For single columns, in the file's order.
    pub columns: Vec<(usize, Setting)>,
    /// The rows of the new row groups, if the old ones are tiny.
    pub row_group_rows: Option<u64>,
    /// About the bytes that a higher limit on named columns would save.
    pub forgone: u64,
}

/// Finds the plan, and notes in each column what it chose. The bytes outside the columns are
/// `rest_now`, and `rest` after the rewrite.
pub(super) fn choose(
    columns: &[Column],
    advised: &mut [ColumnAdvice],
    [rest_now, rest]: [u64; 2],
    scope: &Scope,
    limit: usize,
) -> Option<Plan> {
    let best = |own: &ColumnAdvice| {
        own.candidates()
            .first()
            .map_or(own.score, |trial| trial.score)
    };
    let price = PRICE * (rest as f64 + advised.iter().map(|own| best(own) as f64).sum::<f64>());
    // New row groups leave no column as it is.
    let mut bases = Vec::from_iter(scope.tiny_groups.is_none().then_some(None));
    for trial in advised.iter().flat_map(ColumnAdvice::candidates) {
        if !bases.contains(&Some(trial.setting)) {
            bases.push(Some(trial.setting));
        }
    }
    let drafts = (bases.into_iter()).map(|all| Draft::new(columns, advised, all, price, limit));
    let draft = drafts.min_by(|a, b| a.score.total_cmp(&b.score))?;

    let now = rest_now as f64 + advised.iter().map(|own| own.score as f64).sum::<f64>();
    let least = scope.tiny_groups.map_or(LEAST_GAIN * now, |_| 0.0);
    if now - (draft.score + rest as f64) <= least {
        return None;
    }
    for (own, column) in advised.iter_mut().zip(columns) {
        own.chosen = draft.all.and_then(|all| under(all, own, column));
    }
    let mut named = Vec::new();
    for (column, trial) in draft.named {
        advised[column].chosen = Some(trial);
        named.push((column, trial.setting));
    }
    named.sort_by_key(|&(column, _)| column);
    let forgone = |own: &ColumnAdvice| {
        let size = own.chosen.map_or(own.size, |trial| trial.size);
        (own.trials.first()).map_or(0, |best| size.saturating_sub(best.size))
    };
    Some(Plan {
        all: draft.all,
        columns: named,
        row_group_rows: scope.tiny_groups.map(|_| scope.group_rows),
        forgone: match draft.is_cut {
            true => advised.iter().map(forgone).fold(0, u64::saturating_add),
            false => 0,
        },
    })
}

/// One setting for all, and the exceptions that gain most.
struct Draft {
    all: Option<Setting>,
    named: Vec<(usize, Trial)>,
    /// With the price of the options. Infinite if some column is left without a setting.
    score: f64,
    /// Whether the limit kept out an exception that would have paid.
    is_cut: bool,
}

impl Draft {
    fn new(
        columns: &[Column],
        advised: &[ColumnAdvice],
        all: Option<Setting>,
        price: f64,
        limit: usize,
    ) -> Self {
        let priced = |trial: &Trial| {
            let new_encoding = all.is_none_or(|all| all.encoding != trial.setting.encoding);
            let new_codec = all.is_none_or(|all| all.compression != trial.setting.compression);
            trial.score as f64 + price * f64::from(u8::from(new_encoding) + u8::from(new_codec))
        };
        let mut scores =
            Vec::from_iter(advised.iter().zip(columns).map(|(own, column)| match all {
                Some(all) => {
                    under(all, own, column).map_or(f64::INFINITY, |trial| trial.score as f64)
                }
                None => own.score as f64,
            }));
        let mut gains = Vec::from_iter(advised.iter().filter_map(|own| {
            let best = (own.candidates().iter()).min_by(|a, b| priced(a).total_cmp(&priced(b)))?;
            let gain = scores[own.column] - priced(best);
            (gain > 0.0).then_some((gain, own.column, *best))
        }));
        gains.sort_by(|a, b| b.0.total_cmp(&a.0));
        let is_cut = gains.len() > limit;
        let named = gains.into_iter().take(limit).map(|(_, column, trial)| {
            scores[column] = priced(&trial);
            (column, trial)
        });
        Self {
            all,
            named: named.collect(),
            score: scores.iter().sum::<f64>() + all.map_or(0.0, |_| 2.0 * price),
            is_cut,
        }
    }
}

/// The trial of what a setting for all columns makes of this one.
fn under(mut all: Setting, own: &ColumnAdvice, column: &Column) -> Option<Trial> {
    let is_boolean = column.physical_type() == PhysicalType::Boolean;
    if is_boolean && all.encoding == EncodingChoice::Dictionary {
        all.encoding = Encoding::Plain.into();
    }
    own.candidates().iter().find(|t| t.setting == all).copied()
}
