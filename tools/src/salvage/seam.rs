//! Whether damage may have begun in a page and run on past its end.
//!
//! Sectors are overwritten without regard to pages, and a page whose tail is gone often still
//! decodes. The only sign is that what follows it is unreadable from its first byte. The other
//! direction needs no rule: damage that runs into a page's body has crossed its header.

use parqodec::Result;

use super::DamagedFile;
use super::extents::Extent;
use super::filler::filler;
use super::window::{Found, Window};

/// Whether the bytes after a page that ends at `end` are overwritten. `window` is its chunk's.
pub(super) fn is_torn(
    file: &DamagedFile,
    extent: &Extent,
    window: &mut Window<'_>,
    end: u64,
) -> Result<bool> {
    if end < extent.bytes.end {
        return Ok(!starts_page(window, end)?);
    }
    if end < extent.limit {
        if starts_page(window, end)? || starts_filler(window, end)? {
            return Ok(false);
        } else if extent.precedes_index {
            return Ok(true);
        }
    }
    // Anything else in between may be padding, so only the next chunk can tell.
    let mut next = Window::new(&*file.source, extent.limit..extent.next_end);
    Ok(extent.limit < extent.next_end && !starts_page(&mut next, extent.limit)?)
}

/// Whether at least the first bytes of a page header are at `at`. One alone could be chance.
fn starts_page(window: &mut Window<'_>, at: u64) -> Result<bool> {
    Ok(match window.peek(at, 3)?[..] {
        [0x15, 0 | 4 | 6, _] | [0x15, _, 0x15] => true,
        // Fields may come in any order. But unknown ones are passed over, even into a later header.
        [first, ..] if matches!((first >> 4, first & 0x0f), (0..=4, 5) | (0 | 5..=8, 12)) => {
            window.head(at)?.is_some()
        }
        _ => false,
    })
}

/// The same for what lies between chunks. Both indexes start with a list, of booleans or structs.
fn starts_filler(window: &mut Window<'_>, at: u64) -> Result<bool> {
    let first = window.peek(at, 2)?;
    Ok(
        matches!(first[..], [0x19, list] if matches!(list & 0x0f, 1 | 2 | 12))
            || matches!(filler(window, at)?, Found::Whole(..)),
    )
}
