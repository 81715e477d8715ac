//! Runs the tables of docs/translation.md. The page holds the results, and each column of code
//! must give them. This is a binary of its own because its many expressions compile slowly.

/// The text of each expression, and its value.
macro_rules! values {
    ($($code:expr;)*) => {
        vec![$(Entry::new(stringify!($code), &$code.shown())),*]
    };
}

/// The text of each statement, and what it leaves in a fresh array.
macro_rules! writes {
    ($array:ident = $start:expr; $($code:expr;)*) => {
        [$({
            let mut $array = $start;
            $code;
            Entry::new(stringify!($code), &$array.shown())
        }),*]
    };
}

mod ours;
mod peer;
#[path = "../suite/python.rs"]
mod python;

#[derive(Debug, PartialEq)]
struct Entry {
    /// Without spaces, since `stringify!` chooses its own.
    code: String,
    result: String,
}

impl Entry {
    fn new(code: &str, result: &str) -> Self {
        Self { code: code.split_whitespace().collect(), result: result.to_owned() }
    }
}

/// A value as the page writes it, which is as JSON.
trait Shown {
    fn shown(&self) -> String;
}

macro_rules! scalars {
    ($($scalar:ty),*) => {$(
        impl Shown for $scalar {
            fn shown(&self) -> String {
                format!("{self:?}")
            }
        }
    )*};
}
scalars!(bool, i32, usize, f64);

impl<T: Shown> Shown for [T] {
    fn shown(&self) -> String {
        list(&[self.len()], &mut self.iter().map(Shown::shown))
    }
}

/// Nested lists of elements that come in row-major order.
fn list(dims: &[usize], elements: &mut dyn Iterator<Item = String>) -> String {
    let [len, inner @ ..] = dims else { return elements.next().unwrap() };
    format!("[{}]", Vec::from_iter((0..*len).map(|_| list(inner, elements))).join(", "))
}

/// The code and the result of each row that has a cell under one of these headings.
fn column(headings: &[&str]) -> Vec<(String, String)> {
    let cells = |line: &str| -> Vec<String> {
        let line = line.trim_matches('|').replace("\\|", "¦");
        line.split('|').map(|cell| cell.trim_matches([' ', '`']).replace('¦', "|")).collect()
    };
    let lines: Vec<_> = include_str!("../../docs/translation.md").lines().collect();
    let mut found = Vec::new();
    for table in lines.split(|line| !line.starts_with('|')) {
        let [head, _rule, rows @ ..] = table else { continue };
        let Some(place) = cells(head).iter().position(|cell| headings.contains(&&**cell)) else {
            continue;
        };
        let rows = rows.iter().map(|row| cells(row)).filter(|row| !row[place].is_empty());
        found.extend(rows.map(|row| (row[place].clone(), row[row.len() - 1].clone())));
    }
    found
}

#[track_caller]
fn assert_column(heading: &str, computed: &[Entry]) {
    let page = column(&["input", heading]);
    for ((code, result), computed) in page.iter().zip(computed) {
        assert_eq!(&Entry::new(code, result), computed, "the page, and what ran");
    }
    assert_eq!(page.len(), computed.len(), "the rows of the page, and those that ran");
}

#[test]
fn psiray_gives_the_results() {
    assert_column("psiray", &ours::entries());
}

#[test]
fn ndarray_gives_the_results() {
    assert_column("ndarray", &peer::entries());
}

#[test]
#[ignore = "needs Python with NumPy"]
fn numpy_gives_the_results() {
    const SCRIPT: &str = r#"
import json, sys
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

inputs, rows = json.loads(sys.argv[1])
for name, values in inputs:
    globals()[name] = np.array(json.loads(values))
    print(values)
for code, _ in rows:
    y = np.array([1, 2, 3])
    if code.startswith("y"):
        exec(code)
        code = "y"
    print(json.dumps(np.asarray(eval(code)).tolist()))
"#;
    let page = [column(&["input"]), column(&["NumPy"])];
    let printed = python::run(SCRIPT, serde_json::to_string(&page).unwrap());
    let results = page.iter().flatten().zip(printed.lines());
    let computed: Vec<_> = results.map(|((code, _), result)| Entry::new(code, result)).collect();
    assert!(!page[1].is_empty());
    assert_column("NumPy", &computed);
}
