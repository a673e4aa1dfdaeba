//! The samples of a folder, read side by side and handed over in the order of their ids.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::{fs, io, mem, slice, thread};

use parqodec::{Batch, Error, Result};
use parqodec_store::Folder;
use rayon::prelude::*;

use super::sample::Sample;
use super::{Recipe, RecipeOptions};
use crate::convert::Stream;

/// The most samples that are open at a time.
const WIDEST: usize = 64;
/// The most bytes of rows that wait for their turn.
const MOST_WAITING: usize = 256 << 20;
/// The bytes of rows that are handed over at a time, while they are still in cache.
const WAVE: usize = 4 << 20;
/// About what a file's reader holds for each thread.
const READER: usize = 4 << 20;

/// The subfolders of a folder. Each is a sample, whose id is its name.
#[derive(Clone, Debug)]
pub struct Samples {
    folder: Folder,
    ids: Vec<String>,
    /// The subfolder that is left out for being the output.
    output: Option<String>,
    notices: Vec<String>,
}

impl Samples {
    /// Lists them, but for hidden ones and for `output`. Fails if there are none.
    pub fn new(folder: Folder, output: Option<&Path>) -> Result<Self> {
        let (mut ids, mut notices) = (folder.folders()?, Vec::new());
        ids.sort_unstable();
        let real = |path: Option<&Path>| fs::canonicalize(path?).ok();
        let output = real(output).zip(real(folder.path()));
        let mut left_out = None;
        ids.retain(|id| {
            let why = match &output {
                _ if id.starts_with('.') => "hidden",
                Some((output, folder)) if *output == folder.join(id) => {
                    left_out = Some(id.clone());
                    "the output"
                }
                _ => return true,
            };
            notices.push(format!(
                "the folder {id} is {why}, so it is not taken for a sample"
            ));
            false
        });
        if ids.is_empty() {
            let cause = "there are no folders in it; a recipe reads one file from the folder of each sample";
            return Err(Error::invalid_input(cause));
        }
        Ok(Self {
            folder,
            ids,
            output: left_out,
            notices,
        })
    }

    /// Fails if the output folder has the file of a sample.
    pub(super) fn check_output(&self, recipe: &Recipe) -> Result<()> {
        match &self.output {
            Some(id) if self.folder.read(&format!("{id}/{}", recipe.path)).is_ok() => {
                let cause = format!("the output {id} is a sample's folder; write to another");
                Err(Error::invalid_input(cause))
            }
            _ => Ok(()),
        }
    }

    /// Their ids, in order.
    pub fn ids(&self) -> &[String] {
        &self.ids
    }

    /// A sentence on each folder that was left out.
    pub fn notices(&self) -> &[String] {
        &self.notices
    }
}

enum State {
    Waiting,
    Fetched(io::Result<Stream>),
    Open(Box<Sample>),
    Done,
    Failed(Error),
}

struct Slot<'a> {
    id: &'a str,
    state: State,
    /// Rows that have not been handed over, with their bytes.
    pieces: VecDeque<(Vec<Batch>, usize)>,
    has_rows: bool,
}

pub(super) struct Waves<'a> {
    recipe: &'a Recipe,
    options: &'a RecipeOptions,
    folder: Folder,
    ids: slice::Iter<'a, String>,
    slots: VecDeque<Slot<'a>>,
    width: usize,
    /// The most bytes for rows and readers.
    room: usize,
    /// The samples that had no rows.
    pub(super) empty: Vec<&'a str>,
}

impl<'a> Waves<'a> {
    pub(super) fn new(
        recipe: &'a Recipe,
        samples: &'a Samples,
        options: &'a RecipeOptions,
    ) -> Self {
        let memory = options.memory.limit();
        let width = (memory >> 23).clamp(2, WIDEST);
        options.progress.expect(samples.ids.len() as u64);
        Self {
            recipe,
            options,
            folder: samples
                .folder
                .clone()
                .with_cache((memory / 8 / width) as u64),
            ids: samples.ids.iter(),
            slots: VecDeque::new(),
            width,
            room: (memory / 8).min(MOST_WAITING),
            empty: Vec::new(),
        }
    }

    /// The next rows, in pieces whose ends depend on the files alone. None at the end.
    pub(super) fn next(&mut self) -> Result<Vec<Vec<Batch>>> {
        let (mut wave, mut size) = (Vec::new(), 0);
        while size < WAVE.min(self.room / 2) {
            let Some(slot) = self.slots.front_mut() else {
                if self.ids.len() == 0 {
                    break;
                }
                self.advance();
                continue;
            };
            if let Some((piece, bytes)) = slot.pieces.pop_front() {
                wave.push(piece);
                size += bytes;
                continue;
            }
            match &slot.state {
                State::Done => {
                    self.empty.extend(Some(slot.id).filter(|_| !slot.has_rows));
                    self.slots.pop_front();
                    self.options.progress.advance(1);
                }
                State::Failed(error) => return Err(of_sample(error, slot.id, self.recipe)),
                _ => self.advance(),
            }
        }
        Ok(wave)
    }

    /// Reads on in the first sample, and in those after it while there is room.
    fn advance(&mut self) {
        let new = self.ids.by_ref().take(self.width - self.slots.len());
        self.slots.extend(new.map(|id| Slot {
            id,
            state: State::Waiting,
            pieces: VecDeque::new(),
            has_rows: false,
        }));
        let (recipe, folder) = (self.recipe, &self.folder);
        let fetch = |id: &str| folder.read(&format!("{id}/{}", recipe.path));
        if folder.path().is_none() {
            // Requests wait for the network, so more of them run at once than there are cores.
            thread::scope(|scope| {
                for slot in self
                    .slots
                    .iter_mut()
                    .filter(|slot| matches!(slot.state, State::Waiting))
                {
                    let work = move || slot.state = State::Fetched(fetch(slot.id));
                    // Without a thread, it is fetched when its turn comes.
                    let _ = thread::Builder::new().spawn_scoped(scope, work);
                }
            });
        }
        let reader = READER * rayon::current_num_threads();
        let size = |slot: &Slot<'_>| {
            let pieces: usize = slot.pieces.iter().map(|piece| piece.1).sum();
            pieces + reader * usize::from(matches!(slot.state, State::Open(_)))
        };
        let held = AtomicUsize::new(self.slots.iter().map(size).sum());
        // Each thread takes its share of the room, so that large files are read side by side too.
        let (csv, room) = (&self.options.csv, self.room);
        let share = (room / rayon::current_num_threads()).max(1);
        let read = |(position, slot): (usize, &mut Slot<'_>)| {
            if position > 0 && held.load(Relaxed) >= room {
                return;
            }
            let before = size(slot);
            let open = |id, stored: io::Result<_>| {
                Sample::open(recipe, id, stored?, csv).map(|it| it.map(Box::new))
            };
            let sample = match mem::replace(&mut slot.state, State::Done) {
                State::Waiting => open(slot.id, fetch(slot.id)),
                State::Fetched(stored) => open(slot.id, stored),
                State::Open(sample) => Ok(Some(sample)),
                ended => return slot.state = ended,
            };
            let state =
                sample.and_then(|it| it.map_or(Ok(State::Done), |it| slot.fill(it, recipe, share)));
            slot.state = state.unwrap_or_else(State::Failed);
            held.fetch_add(size(slot).saturating_sub(before), Relaxed);
        };
        self.slots
            .iter_mut()
            .enumerate()
            .par_bridge()
            .for_each(read);
    }
}

impl Slot<'_> {
    /// Reads until the file ends or `share` bytes wait.
    fn fill(&mut self, mut sample: Box<Sample>, recipe: &Recipe, share: usize) -> Result<State> {
        let mut waiting: usize = self.pieces.iter().map(|piece| piece.1).sum();
        while waiting < share {
            let Some(piece) = sample.read(recipe)? else {
                return Ok(State::Done);
            };
            let size = |batch: &Batch| batch.values.allocated() + batch.definition.len();
            let bytes = piece.iter().map(size).sum();
            self.pieces.push_back((piece, bytes));
            (waiting, self.has_rows) = (waiting + bytes, true);
        }
        Ok(State::Open(sample))
    }
}

/// Names the file, below the folder of samples.
fn of_sample(error: &Error, id: &str, recipe: &Recipe) -> Error {
    let cause = format!("{id}/{}: {error}", recipe.path);
    match error.io_error() {
        Some(io) => io::Error::new(io.kind(), cause).into(),
        None => Error::new(error.kind(), cause),
    }
}
