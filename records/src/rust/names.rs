//! Identifiers for names that can be any text.

use std::collections::HashMap;

const KEYWORDS: &str = "abstract as async await become box break const continue crate do dyn else \
    enum extern false final fn for gen if impl in let loop macro match mod move mut override priv \
    pub ref return self static struct super trait true try type typeof unsafe unsized use virtual \
    where while yield";

/// What the source needs, or what its user would not expect to be hidden.
const TYPES_IN_SCOPE: &str = "Self Record Option Some None Result Ok Err Vec String Box Clone Copy \
    Debug Default Drop Eq From Into Iterator Ord PartialEq Send Sized Sync";

/// The identifiers of one scope.
pub(super) struct Names {
    are_types: bool,
    /// Each with the last number that was put after it.
    taken: HashMap<String, usize>,
}

impl Names {
    pub(super) fn of_types() -> Self {
        let taken = TYPES_IN_SCOPE.split(' ').map(|name| (name.to_owned(), 1));
        Self {
            are_types: true,
            taken: taken.collect(),
        }
    }

    pub(super) fn of_fields() -> Self {
        Self {
            are_types: false,
            taken: HashMap::new(),
        }
    }

    /// A new identifier that is as close to `name` as Rust's rules and customs allow.
    pub(super) fn add(&mut self, name: &str) -> String {
        let mut words = words(name);
        if (words.first()).is_none_or(|word| word.starts_with(|c: char| c.is_ascii_digit())) {
            words.insert(0, if self.are_types { "group" } else { "field" }.to_owned());
        }
        let joint = if self.are_types { "" } else { "_" };
        if self.are_types {
            (words.iter_mut()).for_each(|word| word[..1].make_ascii_uppercase());
        }
        let stem = words.join(joint);
        let is_keyword = KEYWORDS.split(' ').any(|keyword| keyword == stem);
        let first = stem.clone() + if is_keyword { "_" } else { "" };
        let (mut own, mut number) = (first.clone(), *self.taken.get(&first).unwrap_or(&1));
        while self.taken.contains_key(&own) {
            number += 1;
            own = format!("{stem}{joint}{number}");
        }
        self.taken.insert(own.clone(), 1);
        self.taken.insert(first, number);
        own
    }
}

/// The runs of ASCII letters and digits in lower case, also cut where a capital follows a small
/// letter. Other letters are left out, since Rust would normalise them or warn of look-alikes.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut follows_small = false;
    for c in name.chars() {
        if !c.is_alphanumeric() || (follows_small && c.is_ascii_uppercase()) {
            spaced.push(' ');
        }
        spaced.extend(c.is_ascii_alphanumeric().then(|| c.to_ascii_lowercase()));
        follows_small = c.is_ascii_lowercase();
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}
