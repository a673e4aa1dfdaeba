//! The manual's pages, parsed.

use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

pub(crate) struct Page {
    pub(crate) path: PathBuf,
    pub(crate) blocks: Vec<Block>,
    pub(crate) links: Vec<String>,
    pub(crate) anchors: Vec<String>,
}

pub(crate) struct Block {
    /// The page and the line, for messages.
    pub(crate) place: String,
    pub(crate) kind: String,
    /// What follows the kind, which GitHub does not show: the name of the file that this is.
    pub(crate) file: Option<String>,
    pub(crate) text: String,
}

pub(crate) fn root() -> PathBuf {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    root.canonicalize().unwrap()
}

pub(crate) fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = folder.read_dir().unwrap();
    entries.map(|entry| entry.unwrap().path())
}

pub(crate) fn pages() -> Vec<Page> {
    let files = entries(&root()).chain(entries(&root().join("docs")));
    let pages = files.filter(|path| path.extension() == Some("md".as_ref()));
    pages.map(parse).collect()
}

fn parse(path: PathBuf) -> Page {
    let source = fs::read_to_string(&path).unwrap();
    let (mut blocks, mut links, mut anchors) = (Vec::new(), Vec::new(), Vec::new());
    let (mut info, mut text) = (String::new(), String::new());
    for (event, range) in Parser::new_ext(&source, Options::ENABLE_TABLES).into_offset_iter() {
        match event {
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                links.push(dest_url.into_string());
            }
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(given))) => {
                (info, text) = (given.into_string(), String::new());
            }
            Event::Start(Tag::CodeBlock(_) | Tag::Heading { .. }) => {
                (info, text) = Default::default();
            }
            Event::Text(part) | Event::Code(part) => text += &part,
            Event::End(TagEnd::Heading(_)) => anchors.push(anchor(&text)),
            Event::End(TagEnd::CodeBlock) => {
                let line = source[..range.start].lines().count() + 1;
                let mut words = info.split_whitespace().map(String::from);
                blocks.push(Block {
                    place: format!("{}:{line}", path.display()),
                    kind: words.next().unwrap_or_default(),
                    file: words.next(),
                    text: text.clone(),
                });
            }
            _ => {}
        }
    }
    Page {
        path,
        blocks,
        links,
        anchors,
    }
}

/// As GitHub names a heading.
fn anchor(heading: &str) -> String {
    let is_dropped = |c: char| !c.is_alphanumeric() && !"-_ ".contains(c);
    heading
        .to_lowercase()
        .replace(is_dropped, "")
        .replace(' ', "-")
}
