//! Errors across the bridge, and conversions that can fail.

use arrow_schema::ArrowError;
use parqodec::Error;

pub(crate) fn external(error: Error) -> ArrowError {
    ArrowError::ExternalError(Box::new(error))
}

/// Each of `values` through `convert`, or else the first that it refuses. The loop has no exit, so
/// it can be vectorised.
pub(crate) fn try_map<S: Copy, T: Default>(
    mut values: impl Iterator<Item = S> + Clone,
    convert: impl Fn(S) -> Option<T>,
) -> Result<Vec<T>, S> {
    let mut all_fit = true;
    let converted = Vec::from_iter(values.clone().map(|value| {
        let converted = convert(value);
        all_fit &= converted.is_some();
        converted.unwrap_or_default()
    }));
    let misfit = (!all_fit).then(|| values.find(|&value| convert(value).is_none()));
    misfit.flatten().map_or(Ok(converted), Err)
}
