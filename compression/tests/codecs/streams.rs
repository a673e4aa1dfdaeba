//! Streams of [`TEXT`] made by Python's `gzip` module and by pyarrow, in hex.

pub(crate) const TEXT: &[u8] =
    b"Row groups hold column chunks, column chunks hold pages, and pages hold \
    values: 0000000000000000 0101010101010101. Row groups hold column chunks.";

/// One block.
pub(crate) const SNAPPY: &str = "\
    910174526f772067726f75707320686f6c6420636f6c756d6e206368756e6b732c360f0009222470616765732c20\
    616e64090b09162076616c7565733a20303a010008203031360200102e20526f77667300002e";

/// One member, with a file name in its header.
pub(crate) const GZIP: &str = "\
    1f8b08080000000002ff70616765000bca2f57482fca2f2d2856c8c8cf495148cecf29cdcd5348ce28cdcb2ed641\
    e542541424a6a7026512f3a04c886859624e696ab19582011a50303044857a0a41f8acd40300a249bca891000000";

/// Quality 11, which draws on the built-in dictionary.
pub(crate) const BROTLI: &str = "\
    1b9000a08c94abe56c2105b2b9544717d16a6b6211041fce39e8e080fd5f9207146a74b2f486b5b57f2fc42f7b3e\
    09dd13e979a97e3b5750057e559c5c1264bb149803e6ba2b135b01";

/// A frame that states its content size.
pub(crate) const ZSTD: &str = "\
    28b52ffd20916502006403526f772067726f75707320686f6c6420636f6c756d6e206368756e6b732c7061676573\
    2c20616e76616c7565733a20302030312e202e070076b8714e1eb87e390770c957d40014793a01";

/// A frame that does not. Its sixth byte is the window size.
pub(crate) const ZSTD_STREAMED: &str = "\
    28b52ffd004854020022040e14a05763a43040692fb86239067571a45bdeffad01e50298cd81aac5639c306f7626\
    aad66927cc9be8c0f6d08c584c74c2bcb56d16eb2385050076b8714e1e70bd76c9aa22cf3c010000";

/// One block.
pub(crate) const LZ4_BLOCK: &str = "\
    fa0f526f772067726f75707320686f6c6420636f6c756d6e206368756e6b732c0f000222009370616765732c2061\
    6e0b000216009b76616c7565733a203001003a20303102002f2e2073000650756e6b732e";

/// One frame.
pub(crate) const LZ4_FRAME: &str = "\
    04224d1860408252000000fa0f526f772067726f75707320686f6c6420636f6c756d6e206368756e6b732c0f0002\
    22009370616765732c20616e0b000216009b76616c7565733a203001003a20303102002f2e2073000650756e6b73\
    2e00000000";

/// Not the text, but 9 MiB of zeros.
pub(crate) const BROTLI_ZEROS: &str = "\
    cbffff3f002400e2b14072efffeaffff014800c46101e8de3f00";

pub(crate) fn bytes(hex: &str) -> Vec<u8> {
    let byte = |at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap();
    (0..hex.len()).step_by(2).map(byte).collect()
}
