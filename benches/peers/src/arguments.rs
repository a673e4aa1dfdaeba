use std::fmt;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};

/// Times parqodec against the parquet crate, in memory, and prints JSON lines.
#[derive(Parser)]
pub struct Arguments {
    #[command(subcommand)]
    pub job: Job,
}

#[derive(Subcommand)]
pub enum Job {
    /// Open each file and decode every value and level
    Read(Read),
    /// Encrypt each file with AES-128-GCM, then time reading all of it
    Decrypt(Common),
    /// Decode each file, then time writing it. "bytes" is the size of the output
    Write(Write),
    /// Decode each file into record batches, with strings as offsets and as views
    ArrowRead(Common),
    /// The same, then time writing those batches
    ArrowWrite(Write),
    /// Open each file. "bytes" is the peak of the heap
    Footer(Common),
    /// Rewrite each file with a page index, then time finding a key. "bytes" is the most that is read
    Lookup(Lookup),
    /// Write `_metadata` for the parts in each folder
    Summary(Summary),
    /// Time writing or reading structs. "columns" is parquet_derive, and "arrow" is serde_arrow
    Structs(Structs),
    /// Print the instruction set that parqodec uses here
    Simd,
}

#[derive(Args)]
pub struct Summary {
    #[command(flatten)]
    pub common: Common,
    /// Open the parts before the clock starts
    #[arg(long)]
    pub collected: bool,
}

#[derive(Args)]
pub struct Common {
    #[arg(required = true)]
    pub files: Vec<PathBuf>,
    /// Time these contenders only
    #[arg(long, value_delimiter = ',')]
    pub only: Vec<Contender>,
    /// The rounds to take the best of. Peers that are far behind get fewer
    #[arg(long, default_value = "5")]
    pub rounds: NonZeroUsize,
    /// The time of the fastest peer outside this program, to judge "far behind" by
    #[arg(long, value_name = "MICROSECONDS")]
    pub peer_micros: Option<u64>,
    /// Use these top-level fields only
    #[arg(long, value_delimiter = ',', value_name = "NAME")]
    pub column: Vec<String>,
    /// Time each top-level field by itself
    #[arg(long)]
    pub per_column: bool,
    /// Repeat each contender for this long and verify nothing, for a profiler
    #[arg(long = "loop", value_name = "SECONDS", conflicts_with = "rounds")]
    pub loop_seconds: Option<u64>,
    /// Do not compare values with the parquet crate's
    #[arg(long)]
    pub no_verify: bool,
}

impl Common {
    pub fn wants(&self, contender: Contender) -> bool {
        self.only.is_empty() || self.only.contains(&contender)
    }

    pub fn verifies(&self) -> bool {
        !self.no_verify && self.loop_seconds.is_none()
    }
}

#[derive(Args)]
pub struct Read {
    #[command(flatten)]
    pub common: Common,
    /// The rows in a batch [default: each reader's best]
    #[arg(long, value_name = "ROWS")]
    pub batch: Option<NonZeroUsize>,
    /// Skip this many rows, read --take rows, and so on
    #[arg(long, value_name = "ROWS")]
    pub skip: Option<NonZeroUsize>,
    /// The rows to read after each skip
    #[arg(long, value_name = "ROWS", default_value = "100", requires = "skip")]
    pub take: NonZeroUsize,
    /// Add the contenders "copies" and "threads", which scans on this many
    #[arg(long, conflicts_with_all = ["batch", "skip"])]
    pub threads: Option<NonZeroUsize>,
}

#[derive(Args)]
pub struct Write {
    #[command(flatten)]
    pub common: Common,
    /// The codec of the output [default: that of the input]
    #[arg(long)]
    pub codec: Option<Codec>,
    /// The rows in each call to the writer [default: each writer's best]
    #[arg(long, value_name = "ROWS")]
    pub batch: Option<NonZeroUsize>,
    /// The most rows in a row group
    #[arg(long, value_name = "ROWS", default_value = "1048576")]
    pub row_group_rows: NonZeroUsize,
    /// The size of a page, with no limit on its rows
    #[arg(long, value_name = "BYTES")]
    pub page_size: Option<NonZeroUsize>,
    /// Add the contenders "copies" and "threads", which encodes column chunks on this many
    #[arg(long, conflicts_with = "batch")]
    pub threads: Option<NonZeroUsize>,
    /// Keep the output of the contender "auto" in this new file
    #[arg(long, value_name = "FILE", conflicts_with = "per_column")]
    pub keep_auto: Option<PathBuf>,
    /// Write ALP. All columns must be of floats
    #[arg(long)]
    pub alp: bool,
    /// Keep the output of the contender "columns" in this new file
    #[arg(long, value_name = "FILE", conflicts_with = "per_column")]
    pub keep_columns: Option<PathBuf>,
}

#[derive(Args)]
pub struct Lookup {
    #[command(flatten)]
    pub common: Common,
    /// The column to search, a required INT64
    #[arg(long, value_name = "COLUMN")]
    pub by: String,
    /// The keys to find, one at a time
    #[arg(long, value_delimiter = ',', required = true)]
    pub key: Vec<i64>,
    /// The most rows in a page [default: the writer's]
    #[arg(long, value_name = "ROWS")]
    pub page_rows: Option<NonZeroUsize>,
    /// Keep the rewritten file in this new one
    #[arg(long, value_name = "FILE")]
    pub keep: Option<PathBuf>,
}

#[derive(Args)]
pub struct Structs {
    #[command(flatten)]
    pub write: Write,
    /// The struct
    #[arg(long)]
    pub of: Rows,
    /// The most rows to take from the file
    #[arg(long)]
    pub rows: u64,
    /// Time reading instead of writing
    #[arg(long)]
    pub read: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Rows {
    /// The numbers of lineitem
    Numbers,
    /// All of lineitem
    Line,
    /// The nested rows of events
    Event,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Codec {
    None,
    Snappy,
    /// Level 1
    Zstd,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Contender {
    /// parqodec with its defaults
    Ours,
    /// parqodec's Arrow reader or writer with view arrays
    OursViews,
    /// parqodec's writer with EncodingChoice::Auto
    Auto,
    /// parqodec on several threads
    Threads,
    /// The whole job on each of as many threads, which shows what the machine allows
    Copies,
    /// Compression, decompression or a copy alone
    Floor,
    /// The parquet crate's column reader or writer, or its footer parser
    Columns,
    /// The parquet crate's Arrow reader or writer
    Arrow,
    /// The same with view arrays
    Views,
}

impl Contender {
    pub fn is_peer(self) -> bool {
        matches!(self, Self::Columns | Self::Arrow | Self::Views)
    }
}

impl fmt::Display for Contender {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.to_possible_value().ok_or(fmt::Error)?.get_name())
    }
}
