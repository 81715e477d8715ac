//! Helper functions, of which a file gets those that it calls.

use std::collections::HashSet;

/// Placeholders, and the texts that they take in each copy of a function.
pub(super) struct Template {
    /// A function that has the first in its name is copied.
    pub placeholders: &'static [&'static str],
    pub copies: Vec<Vec<String>>,
}

/// Names and texts. A function comes after those that it calls.
pub(super) struct Library(Vec<(String, String)>);

fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// Each word that a parenthesis follows, outside comments.
fn calls(text: &str) -> impl Iterator<Item = &str> {
    let is_comment =
        |line: &&str| ["//", "/*", "%", "#"].iter().any(|mark| line.trim().starts_with(mark));
    let pieces = text
        .lines()
        .filter(move |line| !is_comment(line))
        .flat_map(|line| line.split_inclusive('('));
    pieces.filter_map(|piece| piece.strip_suffix('(')?.rsplit(|c| !is_word(c)).next())
}

impl Template {
    pub fn new<const N: usize>(
        placeholders: &'static [&'static str; N],
        copies: impl IntoIterator<Item = [impl ToString; N]>,
    ) -> Self {
        let texts = copies.into_iter().map(|copy| copy.iter().map(ToString::to_string).collect());
        Self { placeholders, copies: texts.collect() }
    }

    fn expand(&self, text: String) -> Vec<String> {
        if !calls(&text).next().is_some_and(|name| name.contains(self.placeholders[0])) {
            return vec![text];
        }
        let fill = |copy: &Vec<String>| {
            let pairs = self.placeholders.iter().zip(copy);
            pairs.fold(text.clone(), |text, (from, to)| text.replace(from, to))
        };
        self.copies.iter().map(fill).collect()
    }
}

impl Library {
    /// The functions of `source`, between which `gap` stands. What precedes the first gap is
    /// about the file.
    pub fn new(source: &str, gap: &str, templates: &[Template]) -> Self {
        let texts = source.split(gap).skip(1).map(|text| text.trim_end().to_owned()).collect();
        let texts = templates.iter().fold(texts, |texts: Vec<String>, template| {
            texts.into_iter().flat_map(|text| template.expand(text)).collect()
        });
        let named =
            |text: String| (calls(&text).next().unwrap_or_default().to_owned(), text.clone());
        Self(texts.into_iter().map(named).collect())
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(name, _)| name.as_str())
    }

    /// The functions that `code` calls, directly or not.
    pub fn called_by(&self, code: &str) -> Vec<&str> {
        let (mut wanted, mut texts) = (calls(code).collect::<HashSet<_>>(), Vec::new());
        for (name, text) in self.0.iter().rev() {
            if wanted.contains(name.as_str()) {
                wanted.extend(calls(text));
                texts.push(text.as_str());
            }
        }
        texts.reverse();
        texts
    }
}
