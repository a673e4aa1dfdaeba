//! The caller's threads, lent to a writer.

use std::fmt;
use std::sync::{Mutex, PoisonError};

use crate::Result;

/// One job for each index.
type Job<'a> = &'a (dyn Fn(usize) + Sync);
type Run = dyn Fn(usize, Job<'_>) + Send + Sync;

#[derive(Default)]
pub(super) struct Threads(pub(super) Option<Box<Run>>);

impl Threads {
    /// The results of `work` in the order of `items`, or the first of their errors. `is_worth_it`
    /// says whether the work repays waking a thread.
    pub(super) fn map<T: Send, U: Send>(
        &self,
        items: impl IntoIterator<Item = T>,
        is_worth_it: bool,
        work: impl Fn(&mut T) -> Result<U> + Sync,
    ) -> Result<Vec<U>> {
        let Some(run) = self.0.as_ref().filter(|_| is_worth_it) else {
            return items.into_iter().map(|mut item| work(&mut item)).collect();
        };
        let jobs = Vec::from_iter(items.into_iter().map(|item| Mutex::new((item, None))));
        run(jobs.len(), &|index| {
            if let Some(Ok(mut job)) = jobs.get(index).map(Mutex::lock) {
                let (item, result) = &mut *job;
                result.get_or_insert_with(|| work(item));
            }
        });
        let finish = |job: Mutex<(T, Option<Result<U>>)>| {
            let (mut item, result) = job.into_inner().unwrap_or_else(PoisonError::into_inner);
            result.unwrap_or_else(|| work(&mut item))
        };
        jobs.into_iter().map(finish).collect()
    }
}

impl fmt::Debug for Threads {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Threads").field(&self.0.is_some()).finish()
    }
}
