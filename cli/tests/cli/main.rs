//! The binary, run as a user runs it.

mod advise;
mod appending;
mod cat;
mod changing;
mod conform;
mod convert;
mod corpus;
mod diff;
mod dump;
mod encryption;
mod errors;
mod folders;
mod generate;
mod inspecting;
mod kills;
mod levels;
mod limits;
mod output;
mod parts;
mod printing;
mod recipes;
mod report;
mod rewrite;
mod salvage;
mod schemas;
mod selecting;
mod snapshots;
mod statistics;
mod urls;
mod verify;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use parqodec::format::{FileMetaData, MAGIC, Thrift, Trailer};
use parqodec::{BatchRef, ByteArrays, Compression, Reader, WriteOptions, Writer};
use serde_json::Value;
use tempfile::TempDir;

const SCHEMA: &str = "\
message post {
  required int64 id = 1;
  optional binary title (STRING);
  optional group price {
    required int32 amount (DECIMAL(9,2));
    required int32 since (DATE);
  }
  repeated int32 votes;
}
";

const ROWS: &str = r#"{"id":1,"title":"=SUM(1,2)","price":{"amount":"1.50","since":"1970-01-01"},"votes":[3,4]}
{"id":2,"title":"","price":null,"votes":[]}
{"id":30,"title":null,"price":{"amount":"-0.05","since":"2024-02-29"},"votes":[5]}
"#;

/// A directory of its own in which commands run. It starts with `in.parquet`, which holds
/// [`ROWS`], uncompressed, in row groups of two rows and one.
struct Place(TempDir);

impl Place {
    fn new() -> Self {
        let titles = ByteArrays::from_strs(["=SUM(1,2)", ""]).unwrap();
        let votes = BatchRef::new(&[3, 4, 5]).with_repetition(&[0, 1, 0, 0]);
        let batches = [
            BatchRef::new(&[1_i64, 2, 30]),
            BatchRef::new(&titles).with_definition(&[1, 1, 0]),
            BatchRef::new(&[150, -5]).with_definition(&[1, 0, 1]),
            BatchRef::new(&[0, 19_782]).with_definition(&[1, 0, 1]),
            votes.with_definition(&[1, 1, 0, 1]),
        ];
        let place = Self(TempDir::new().unwrap());
        place.write(SCHEMA, &WriteOptions::new().row_group_rows(2), &batches);
        place
    }

    /// Replaces `in.parquet`.
    fn write(&self, schema: &str, options: &WriteOptions, batches: &[BatchRef<'_>]) {
        let options = options.clone().compression(Compression::UNCOMPRESSED);
        let mut writer = Writer::new(Vec::new(), schema.parse().unwrap(), &options).unwrap();
        writer.add_metadata(("note", "n".repeat(100)));
        writer.write(batches).unwrap();
        fs::write(self.path("in.parquet"), writer.finish().unwrap()).unwrap();
    }

    fn edit_footer(&self, edit: impl FnOnce(&mut FileMetaData)) {
        let old = self.open("in.parquet").footer().bytes().clone();
        let (mut metadata, _) = FileMetaData::decode(&old).unwrap();
        edit(&mut metadata);
        let (mut file, mut footer) = (self.read("in.parquet"), Vec::new());
        metadata.encode(&mut footer);
        file.truncate(file.len() - Trailer::SIZE - old.len());
        let length = (footer.len() as u32).to_le_bytes();
        let file = [&file[..], &footer, &length, &MAGIC].concat();
        fs::write(self.path("in.parquet"), file).unwrap();
    }

    /// Makes the first title start with a byte that is not UTF-8, and so its checksum wrong.
    fn damage_title(&self) {
        let mut file = self.read("in.parquet");
        let at = file.windows(4).position(|bytes| bytes == b"=SUM").unwrap();
        file[at] = 0xff;
        fs::write(self.path("in.parquet"), file).unwrap();
    }

    fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    fn open(&self, name: &str) -> Reader {
        Reader::from_bytes(self.read(name)).unwrap()
    }

    fn files(&self) -> Vec<String> {
        let entries = self.0.path().read_dir().unwrap();
        let mut names: Vec<_> = entries
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .collect();
        names.sort();
        names
    }

    /// `arguments` are separated by spaces.
    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_parqodec"));
        command.current_dir(&self.0).args(arguments.split(' '));
        command
    }

    fn run(&self, arguments: &str) -> Output {
        self.command(arguments).output().unwrap()
    }

    /// What a command that must succeed prints.
    #[track_caller]
    fn ok(&self, arguments: &str) -> String {
        let output = self.run(arguments);
        let outcome = (output.status.code(), text(output.stderr));
        assert_eq!(outcome, (Some(0), String::new()), "{arguments}");
        text(output.stdout)
    }

    #[track_caller]
    fn objects(&self, arguments: &str) -> Vec<Value> {
        let lines = self.ok(&format!("{arguments} --format jsonl"));
        let parse = |line| serde_json::from_str(line).unwrap();
        lines.lines().map(parse).collect()
    }

    /// Checks the exit code, and that the message holds `cause`.
    #[track_caller]
    fn fails(&self, arguments: &str, code: i32, cause: &str) {
        let output = self.run(arguments);
        let message = text(output.stderr);
        assert_eq!(output.status.code(), Some(code), "{arguments}: {message}");
        assert!(message.contains(cause), "{arguments}: {message}");
    }
}

fn text(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap()
}
