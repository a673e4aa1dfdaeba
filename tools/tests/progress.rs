//! Every long job ends with all of its work counted as done.

use parqodec::{BatchRef, Budget, Bytes, Reader, WriteOptions, Writer};
use parqodec_tools::Progress;
use parqodec_tools::inspect::{ScanOptions, scan};
use parqodec_tools::rewrite::{RewriteOptions, rewrite};
use parqodec_tools::salvage::{DamagedFile, SalvageOptions, salvage};
use parqodec_tools::verify::{VerifyOptions, verify};

#[test]
fn jobs_count_all_their_work() {
    let schema = "message m { required int32 a; required int32 b; }";
    let options = WriteOptions::new().row_group_rows(2);
    let mut writer = Writer::new(Vec::new(), schema.parse().unwrap(), &options).unwrap();
    writer.write(&[BatchRef::new(&[1, 2, 3, 4, 5]); 2]).unwrap();
    let file = Bytes::from(writer.finish().unwrap());
    let reader = Reader::from_bytes(file.clone()).unwrap();

    let scanning = Progress::default();
    scanning.expect(3);
    scan(
        &reader,
        &ScanOptions::new()
            .columns(&[1])
            .row_groups(&[0, 2])
            .threads(2)
            .progress(&scanning),
    )
    .unwrap();
    assert_eq!(scanning.fraction(), Some(0.5));

    let verifying = VerifyOptions::default();
    verify(file.clone(), &verifying).unwrap();
    let rewriting = RewriteOptions::default();
    rewrite(&reader, Vec::new(), &rewriting).unwrap();
    let salvaging = SalvageOptions::default();
    let damaged = DamagedFile::new(file, None, Budget::default()).unwrap();
    salvage(&damaged, Vec::new(), &salvaging).unwrap();
    for progress in [verifying.progress, rewriting.progress, salvaging.progress] {
        assert_eq!(progress.fraction(), Some(1.0));
    }
}
