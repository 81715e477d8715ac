//! Each module of both crates imports only from those that docs/design.md lists before it.

use std::{
    fs,
    path::{Path, PathBuf},
};

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The names in the first column of the table with this header, in order.
fn stages(header: &str) -> Vec<String> {
    let design = fs::read_to_string(in_repository("docs/design.md")).unwrap();
    let rows = design.lines().skip_while(|line| *line != header);
    let cells = rows.map_while(|row| row.split('|').nth(1));
    cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).map(String::from).collect()
}

/// A file without its comments and unit tests.
fn code(file: &Path) -> String {
    let text = fs::read_to_string(file).unwrap();
    let text = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
    text.lines().flat_map(|line| [line.split("//").next().unwrap(), "\n"]).collect()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// The first segment of a path, or of each path in a `{…}` group, at the start of `text`.
fn first_segments(text: &str) -> Vec<&str> {
    let (mut depth, mut starts) = (0, vec![0]);
    for (position, character) in text.char_indices() {
        depth += i32::from(character == '{') - i32::from(character == '}');
        match (character, depth) {
            (_, ..=0) => break,
            (',', 1) if !text[position + 1..].trim_start().starts_with('}') => {
                starts.push(position);
            }
            _ => {}
        }
    }
    starts.into_iter().filter_map(|start| words(&text[start..]).next()).collect()
}

/// The modules at and below `path`, each with the number of `super`s that lead to the root.
fn modules(path: &Path, depth: usize) -> Vec<(PathBuf, usize)> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|it| modules(&it.unwrap().path(), depth + 1)).collect(),
        _ if path.extension().is_none_or(|it| it != "rs") || path.ends_with("tests.rs") => vec![],
        _ => vec![(path.into(), depth - usize::from(path.ends_with("mod.rs")))],
    }
}

/// What the modules under `source` import from a later stage, directly or by a name in lib.rs.
fn breaches(source: &str, stages: &[String]) -> Vec<String> {
    let source = in_repository(source);
    let root = code(&source.join("lib.rs"));
    let rank = |module: &str| stages.iter().position(|stage| stage == module);
    let exporter = |name: &str| {
        let lists = root.split("\npub use ").skip(1).filter_map(|rest| rest.split(';').next());
        words(lists.into_iter().find(|list| words(list).any(|word| word == name))?).next()
    };
    let mut breaches = Vec::new();
    for (file, depth) in modules(&source, 0) {
        let shown = file.strip_prefix(&source).unwrap().to_str().unwrap();
        let own = words(shown).next().unwrap();
        if ["lib", "prelude"].contains(&own) {
            continue;
        }
        let own = rank(own).unwrap_or_else(|| panic!("docs/design.md does not list `{own}`"));
        let code = code(&file).replace(&"super::".repeat(depth), "crate::");
        for name in code.split("crate::").skip(1).flat_map(first_segments) {
            if name == "prelude" || rank(name).or_else(|| rank(exporter(name)?)) > Some(own) {
                breaches.push(format!("{shown} imports `{name}`"));
            }
        }
    }
    breaches
}

#[test]
fn imports_run_one_way() {
    for (source, header) in [("src", "| folder | job |"), ("hdl/src", "| module | job |")] {
        let mut stages = stages(header);
        assert_eq!(breaches(source, &stages), [""; 0], "in {source}");
        stages.reverse();
        assert!(breaches(source, &stages).len() > stages.len(), "imports in {source} go unseen");
    }
}
