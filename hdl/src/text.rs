//! Lists, lines and templates, for generated files in any language.

use std::fmt::Display;

pub(crate) fn list(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// A list that is broken into lines of at most 80 characters.
pub(crate) fn rows(items: impl IntoIterator<Item = impl ToString>) -> Vec<String> {
    let mut rows: Vec<String> = Vec::new();
    for item in items.into_iter().map(|item| item.to_string()) {
        match rows.last_mut() {
            Some(row) if row.len() + item.len() + 2 <= 80 => *row += &format!(" {item},"),
            _ => rows.push(format!("{item},")),
        }
    }
    rows.last_mut().map(String::pop);
    rows
}

pub(crate) fn indented(lines: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<String> {
    let indent = |line: &str| {
        if line.is_empty() {
            String::new()
        } else {
            format!("    {}", line.replace('\n', "\n    "))
        }
    };
    lines.into_iter().map(|line| indent(line.as_ref())).collect()
}

/// The groups that hold lines, with an empty line between each two.
pub(crate) fn paragraphs(groups: impl IntoIterator<Item = Vec<String>>) -> Vec<String> {
    groups.into_iter().filter(|group| !group.is_empty()).collect::<Vec<_>>().join(&String::new())
}

/// A tuple, in Python.
pub(crate) fn tuple(items: impl IntoIterator<Item = impl ToString>) -> String {
    let items: Vec<_> = items.into_iter().collect();
    let comma = if items.len() == 1 { "," } else { "" };
    format!("({}{comma})", list(items))
}

/// `head` and a function's parameters, on one line if they fit.
pub(crate) fn with_parameters(head: &str, parameters: &[String]) -> String {
    match list(parameters) {
        line if head.len() + line.len() < 96 => format!("{head}({line})"),
        _ => format!("{head}(\n{})", indented(rows(parameters)).join("\n")),
    }
}

/// `template` with each `@key@` replaced by its value.
pub(crate) fn filled(template: &str, values: &[(&str, &dyn Display)]) -> String {
    let fill = |text: String, (key, value): &(&str, &dyn Display)| {
        text.replace(&format!("@{key}@"), &value.to_string())
    };
    values.iter().fold(template.into(), fill)
}
