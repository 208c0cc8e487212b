//! Each module uses only those that `lib.rs` declares before it.

use std::fs;
use std::path::Path;

#[test]
fn imports_go_one_way() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let lib = fs::read_to_string(source.join("lib.rs")).unwrap();
    let modules: Vec<&str> = lib.lines().filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';')).collect();
    assert!(modules.starts_with(&["model", "system"]) && modules.ends_with(&["cli"]));
    for (index, module) in modules.iter().enumerate() {
        for file in walkdir::WalkDir::new(source.join(module)).into_iter().map(Result::unwrap) {
            let text = fs::read_to_string(file.path()).unwrap_or_default();
            let later = modules[index + 1..].iter().find(|later| text.contains(&format!("crate::{later}")));
            assert_eq!(later, None, "{}", file.path().display());
        }
    }
}
