//! What stands for `aes` in a build without the `encryption` feature.

use super::key::Cipher;
use crate::error::unsupported;
use crate::{Error, Result};

fn left_out() -> Error {
    unsupported!("this build of parqodec lacks the cargo feature `encryption`")
}

pub(super) fn check_built() -> Result<()> {
    Err(left_out())
}

pub(super) fn cipher(_: &[u8]) -> Result<Box<dyn Cipher>> {
    Err(left_out())
}

pub(super) fn random(_: &mut [u8]) -> Result<()> {
    Err(left_out())
}
