//! At this size, work that grew with its square would outlast the tests' patience.

use crate::support::{self, Folder, root};

const SIZE: &str = "400000";

#[test]
fn work_grows_in_proportion() {
    let (folder, cases) = (Folder::new(), root().join("tests/suite/limits/growth.d"));
    let names = support::run(folder.dino().arg(&cases)).stdout;
    assert!(names.contains("table_churn"));
    for name in names.lines() {
        let output = support::run(folder.dino().arg(&cases).args([name, SIZE]));
        assert_eq!(output.stdout.trim(), SIZE, "{name}: {output:?}");
    }
}
