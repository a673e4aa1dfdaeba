//! `convert --recipe`.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use parqodec_store::Folder;
use parqodec_tools::dataset::Bundle;
use parqodec_tools::recipe::{Recipe, RecipeOptions, Samples};

use crate::changes::print_notices;
use crate::destination::start_folder;
use crate::failure::{Failure, Result};
use crate::layout::Layout;
use crate::output::Output;
use crate::progress::showing;

const LARGEST_RECIPE: u64 = 16 << 20;

/// Runs the recipes in the file at `path` on the samples in `folder`.
pub(crate) fn run(
    path: &Path,
    folder: &Path,
    output: &Output,
    layout: &Layout,
    mut options: RecipeOptions,
) -> Result<()> {
    let recipes = load(path)?;
    let samples = Samples::new(Folder::new(folder)?, Some(&output.output))?;
    let settings = recipes
        .iter()
        .map(|recipe| layout.for_rows(recipe.schema(), None));
    let settings = settings.collect::<Result<Vec<_>>>()?;
    let (unfinished, mut bundle) = start_folder(&output.output, |folder| {
        Bundle::new(folder).map(|bundle| (bundle.canceller(), bundle))
    })?;
    for name in recipes.iter().flat_map(Recipe::file_names) {
        let file = Output::new(output.output.join(name), output.force);
        for input in [path]
            .into_iter()
            .chain(layout.key_file().map(PathBuf::as_path))
        {
            file.replaced_file(input)?;
        }
    }
    let mut notices = samples.notices().to_vec();
    for (recipe, (write, metadata)) in recipes.iter().zip(settings) {
        (options.metadata, options.progress) = (metadata, Default::default());
        let job = || recipe.run(&samples, &write, &options, |name| bundle.create(name));
        notices.extend(showing(&options.progress, job)?.notices);
    }
    unfinished.finish(|| bundle.commit(output.force))?;
    print_notices(&notices);
    Ok(())
}

fn load(path: &Path) -> Result<Vec<Recipe>> {
    let mut text = String::new();
    let read =
        File::open(path).and_then(|file| file.take(LARGEST_RECIPE).read_to_string(&mut text));
    // Without its kind, so that it gets no advice that is meant for a Parquet file.
    read.map_err(|cause| Failure::Of(path.into(), Box::new(io::Error::other(cause).into())))?;
    Recipe::parse(&text).map_err(|error| Failure::Refusal(format!("{}: {error}", path.display())))
}
