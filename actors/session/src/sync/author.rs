use agentic_html_model::Author;

/// Whoever saved the file.
pub(crate) fn outside_author() -> Author {
    Author { id: "file".into(), name: "The page's author".into() }
}
