//! Parses CSS selectors with the `selectors` crate.

use std::fmt;

use cssparser::{ParseError, ParseErrorKind, ToCss, serialize_identifier};
use html5ever::{LocalName, Namespace};
use precomputed_hash::PrecomputedHash;
use selectors::parser::{self, ParseRelative, SelectorParseErrorKind};

pub(super) type SelectorList = selectors::SelectorList<Css>;

/// Both parsing and matching recurse over brackets.
const MAX_NESTING: u8 = 16;

/// `Err` says what is wrong with the text.
pub(super) fn parse(text: &str) -> Result<SelectorList, &'static str> {
    let mut input = cssparser::Parser::new(text);
    input.set_nested_block_limit(MAX_NESTING);
    SelectorList::parse(&Css, &mut input, ParseRelative::No).map_err(|error| match error.kind {
        ParseErrorKind::Custom(SelectorParseErrorKind::UnsupportedPseudoClassOrElement) => {
            "it has an unknown pseudo-class (a colon inside a name is written `\\:`)"
        }
        ParseErrorKind::Custom(SelectorParseErrorKind::DanglingCombinator) => "it ends with a combinator",
        ParseErrorKind::Basic(cssparser::BasicParseErrorKind::TooManyNestedBlocks) => {
            "it is nested too deeply"
        }
        _ if text.trim().is_empty() => "it is empty",
        _ => "it does not parse (punctuation and a leading digit in a name need CSS escapes)",
    })
}

#[derive(Debug, Clone)]
pub(super) struct Css;

impl selectors::SelectorImpl for Css {
    type ExtraMatchingData<'a> = ();
    type AttrValue = Name;
    type Identifier = Name;
    type LocalName = Name;
    type NamespacePrefix = Name;
    type NamespaceUrl = Namespace;
    type BorrowedLocalName = Name;
    type BorrowedNamespaceUrl = Namespace;
    type NonTSPseudoClass = PseudoClass;
    type PseudoElement = PseudoElement;
}

/// An interned string, so that comparing it with a tag or attribute name is one instruction.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct Name(pub(super) LocalName);

impl From<&str> for Name {
    fn from(name: &str) -> Self {
        Self(name.into())
    }
}

impl AsRef<str> for Name {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

impl PrecomputedHash for Name {
    fn precomputed_hash(&self) -> u32 {
        self.0.precomputed_hash()
    }
}

impl ToCss for Name {
    fn to_css<W: fmt::Write>(&self, out: &mut W) -> fmt::Result {
        serialize_identifier(&self.0, out)
    }
}

/// The pseudo-classes that do not come from the shape of the tree.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum PseudoClass {
    Link,
    Checked,
    Disabled,
    Enabled,
    Required,
    Optional,
    Lang(Name),
    /// A state that only a live page has, such as `:hover`. It matches nothing.
    Live(Name),
}

const LIVE_STATES: &[&str] =
    &["active", "focus", "focus-visible", "focus-within", "hover", "target", "visited"];

impl parser::NonTSPseudoClass for PseudoClass {
    fn is_active_or_hover(&self) -> bool {
        false
    }

    fn is_user_action_state(&self) -> bool {
        matches!(self, Self::Live(_))
    }
}

impl ToCss for PseudoClass {
    fn to_css<W: fmt::Write>(&self, out: &mut W) -> fmt::Result {
        match self {
            Self::Link => out.write_str(":link"),
            Self::Checked => out.write_str(":checked"),
            Self::Disabled => out.write_str(":disabled"),
            Self::Enabled => out.write_str(":enabled"),
            Self::Required => out.write_str(":required"),
            Self::Optional => out.write_str(":optional"),
            Self::Lang(language) => write!(out, ":lang({})", language.to_css_string()),
            Self::Live(state) => write!(out, ":{}", state.to_css_string()),
        }
    }
}

/// Valid CSS that never matches an element.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct PseudoElement(Name);

impl parser::PseudoElement for PseudoElement {}

impl ToCss for PseudoElement {
    fn to_css<W: fmt::Write>(&self, out: &mut W) -> fmt::Result {
        write!(out, "::{}", self.0.to_css_string())
    }
}

type Parsed<T> = Result<T, ParseError<SelectorParseErrorKind>>;

fn unsupported<T>() -> Parsed<T> {
    Err(ParseError::custom(SelectorParseErrorKind::UnsupportedPseudoClassOrElement))
}

impl<'i> selectors::Parser<'i> for Css {
    type Impl = Css;
    type Error = SelectorParseErrorKind;

    fn parse_nth_child_of(&self) -> bool {
        true
    }

    fn parse_is_and_where(&self) -> bool {
        true
    }

    fn parse_has(&self) -> bool {
        true
    }

    /// A mistake inside `:is()` should be reported, not read as "no match".
    fn allow_forgiving_selectors(&self) -> bool {
        false
    }

    fn parse_non_ts_pseudo_class(&self, name: &str) -> Parsed<PseudoClass> {
        Ok(match name.to_ascii_lowercase().as_str() {
            "link" | "any-link" => PseudoClass::Link,
            "checked" => PseudoClass::Checked,
            "disabled" => PseudoClass::Disabled,
            "enabled" => PseudoClass::Enabled,
            "required" => PseudoClass::Required,
            "optional" => PseudoClass::Optional,
            state if LIVE_STATES.contains(&state) => PseudoClass::Live(state.into()),
            _ => return unsupported(),
        })
    }

    fn parse_non_ts_functional_pseudo_class(
        &self,
        name: &str,
        arguments: &mut cssparser::Parser<'i>,
        _after_part: bool,
    ) -> Parsed<PseudoClass> {
        if !name.eq_ignore_ascii_case("lang") {
            return unsupported();
        }
        Ok(PseudoClass::Lang(Name::from(&**arguments.expect_ident_or_string()?)))
    }

    fn parse_pseudo_element(&self, name: &str) -> Parsed<PseudoElement> {
        Ok(PseudoElement(name.into()))
    }
}
