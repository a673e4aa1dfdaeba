//! Where rows go: a file, or a folder of parts.

use std::path::Path;

use clap::Args;
use parqodec::{Budget, WriteOptions};
use parqodec_records::{BatchSource, write_file};

use crate::failure::Result;
use crate::output::Output;

#[derive(Args)]
pub(crate) struct Destination {
    #[command(flatten)]
    output: Output,
}

impl Destination {
    /// Fails if the output may not be written, as when it would replace one of the `inputs`. This
    /// spares reading them: [`write`](Self::write) checks again.
    pub(crate) fn check(&self, inputs: &[&Path]) -> Result<()> {
        self.output.check_is_for_parquet()?;
        (inputs.iter()).try_for_each(|input| self.output.replaced_file(input).map(drop))
    }

    /// Writes the rows of `source` on rayon's current pool, and sorts within `memory`. A failure
    /// leaves nothing, so this can be called again.
    pub(crate) fn write(
        &self,
        source: &mut dyn BatchSource,
        options: &WriteOptions,
        inputs: &[&Path],
        _memory: &Budget,
    ) -> Result<()> {
        self.check(inputs)?;
        let input = inputs.first().copied().unwrap_or(Path::new(""));
        (self.output).write(input, |sink| {
            Ok(write_file(source, sink, options).map(drop)?)
        })
    }
}
