//! The few shapes that charts are drawn with.

/// Words whose start, middle or end is at this place.
pub(crate) fn text(x: f64, y: usize, anchor: &str, words: &str) -> String {
    let words = words.replace(char::is_control, " ").replace('&', "&amp;").replace('<', "&lt;");
    let words = words.replace('>', "&gt;");
    format!("<text x='{x:.1}' y='{y}' text-anchor='{anchor}'>{words}</text>\n")
}

/// A filled rectangle.
pub(crate) fn bar(x: f64, y: usize, width: f64, height: usize, colour: &str) -> String {
    format!("<rect x='{x:.1}' y='{y}' width='{width:.1}' height='{height}' fill='{colour}'/>\n")
}

/// A whole file, with these shapes on white.
pub(crate) fn picture(width: f64, height: usize, shapes: &str) -> String {
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{width}' height='{height}' \
         font-family='sans-serif' font-size='12'>\n{}{shapes}</svg>\n",
        bar(0.0, 0, width, height, "white")
    )
}
