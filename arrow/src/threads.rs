use parqodec::Result;
use rayon::prelude::*;

/// What `work` makes of each item, or its first error. If `is_shared`, it runs on rayon's current
/// pool.
pub(crate) fn map_each<T: Send, U: Send>(
    items: impl Iterator<Item = T>,
    is_shared: bool,
    work: impl Fn(T) -> Result<U> + Send + Sync,
) -> Result<Vec<U>> {
    if !is_shared || rayon::current_num_threads() == 1 {
        return items.map(work).collect();
    }
    let outcomes: Vec<_> = Vec::from_iter(items).into_par_iter().map(work).collect();
    outcomes.into_iter().collect()
}
