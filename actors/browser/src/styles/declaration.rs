//! The question and the answer of [`Renderer::styles`](crate::Renderer::styles).

use agentic_html_engine::NodeId;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Properties {
    /// Each of the author's declarations that wins anything, under the name that it is written with.
    /// Custom properties appear only as the [`Variable`]s of those that use them.
    All,
    /// One answer under each name, even if nothing sets it. But a shorthand whose parts have several winners, or
    /// are not all set, is answered as [`Self::All`] would, for those parts.
    Named(Vec<String>),
    /// As [`Self::All`], but at most eight, of colour, background, font, spacing and radius.
    MostTelling,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Declaration {
    pub property: String,
    /// As written, so it may be a shorthand's, and without `!important`. Empty if nothing sets the property.
    pub value: String,
    pub computed: String,
    pub important: bool,
    /// It is declared for an ancestor.
    pub inherited: bool,
    pub origin: DeclaredIn,
    /// Each `var()` that the value uses, followed through other variables.
    pub variables: Vec<Variable>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Variable {
    pub name: String,
    /// As written. Empty if nothing sets it.
    pub value: String,
    pub origin: DeclaredIn,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum DeclaredIn {
    /// In the browser's own sheet, or nowhere.
    Browser,
    /// In `style`.
    Attribute,
    /// In an attribute such as `bgcolor` or `width`, which any rule outranks.
    Hint,
    /// In a rule that a script made or changed, or in a sheet from another origin.
    Script {
        selector: String,
    },
    Rule(RuleSource),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RuleSource {
    pub sheet: Sheet,
    /// Where the selector starts. Declarations that follow a nested rule, or stand bare in a nested at-rule,
    /// have no selector of their own, so there it is where the declaration starts.
    pub rule: Position,
    pub declaration: Position,
    /// As written.
    pub selector: String,
    /// Finds its elements in a static page: nesting is resolved, and states and pseudo-elements are taken off.
    pub matching: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Sheet {
    /// In the form that [`Assets::get`](crate::Assets::get) takes.
    File(String),
    /// A `<style>` of the page.
    Element(NodeId),
}

/// From 0, within a sheet's own text. Only a line feed ends a line, and columns count UTF-16 units.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}
