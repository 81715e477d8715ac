//! Each stage of the library imports only from those before it.

use std::{fs, path::Path};

/// Each stage's folder, then its names at the crate's root.
const STAGES: [&[&str]; 9] = [
    &["shape", "ShapeError", "n", "extent"],
    &["element"],
    &["array", "Array", "Csr", "Inline", "View", "ViewMut"],
    &["form"],
    &["eval", "Machine"],
    &["expr"],
    &["linalg"],
    &["signal"],
    &["interop", "npy", "npz"],
];

/// The first name of each path that starts with `crate::`, outside comments.
fn roots(source: &str) -> Vec<String> {
    let code = String::from_iter(source.lines().filter_map(|line| line.split("//").next()));
    let name = |path: &str| {
        String::from_iter(path.trim().chars().take_while(|&c| c.is_alphanumeric() || c == '_'))
    };
    let mut roots = Vec::new();
    for path in code.split("crate::").skip(1) {
        roots.push(name(path));
        let mut depth = 0;
        for (at, character) in path.char_indices() {
            depth += i32::from(character == '{') - i32::from(character == '}');
            match (depth, character) {
                (..=0, _) => break,
                (1, '{' | ',') => roots.push(name(&path[at + 1..])),
                _ => {}
            }
        }
    }
    roots.retain(|root| !root.is_empty());
    roots
}

fn check_folder(folder: &Path, allowed: &[&str]) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            check_folder(&path, allowed);
            continue;
        }
        for root in roots(&fs::read_to_string(&path).unwrap()) {
            assert!(allowed.contains(&&*root), "{} imports `{root}`", path.display());
        }
    }
}

#[test]
fn imports_run_one_way() {
    let sample = "use crate::{a::{b, c}, d,\n};\n// crate::e\nfn f() { crate::g::h(i, j) }";
    assert_eq!(roots(sample), ["a", "d", "g"]);
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    for (place, stage) in STAGES.iter().enumerate() {
        check_folder(&source.join(stage[0]), &STAGES[..=place].concat());
    }
}
