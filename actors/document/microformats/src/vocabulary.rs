//! The format's attribute names and closed sets of words.

use serde::{Serialize, Serializer};

pub(crate) const PREFIX: &str = "data-agent-";

macro_rules! words {
    ($(#[$doc:meta])* $visible:vis $name:ident { $($variant:ident = $word:literal),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        $visible enum $name {
            $(#[doc = concat!("`", $word, "`")] $variant),*
        }

        impl $name {
            pub(crate) const WORDS: &[&str] = &[$($word),*];

            pub(crate) fn parse(word: &str) -> Option<Self> {
                match word {
                    $($word => Some(Self::$variant),)*
                    _ => None,
                }
            }

            /// The word as the format spells it.
            $visible fn as_str(self) -> &'static str {
                Self::WORDS[self as usize]
            }
        }

        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
                out.serialize_str(self.as_str())
            }
        }
    };
}

words! {
    /// How to read a property's or parameter's text. See [`coerce`](crate::coerce).
    pub TypeHint {
        String = "string", Number = "number", Integer = "integer", Boolean = "boolean",
        Currency = "currency", Date = "date", DateTime = "datetime", Url = "url", Email = "email",
        Enum = "enum", Json = "json",
    }
}

words! {
    /// An action's HTTP method.
    pub Method {
        Get = "GET", Post = "POST", Put = "PUT", Patch = "PATCH", Delete = "DELETE", Head = "HEAD",
        Options = "OPTIONS",
    }
}

words! {
    /// An action's standing among those around it.
    pub Role { Primary = "primary", Secondary = "secondary", Danger = "danger" }
}

words! {
    /// How much harm an action can do, least first.
    pub Risk { Low = "low", Medium = "medium", High = "high" }
}

words! {
    /// Who wrote a part of a page.
    pub Provenance {
        Publisher = "publisher", User = "user", ThirdParty = "third-party", Quotation = "quotation",
        Generated = "generated",
    }
}

words! {
    pub(crate) Trust { System = "system", Verified = "verified", Untrusted = "untrusted" }
}

impl TypeHint {
    pub(crate) fn is_string(&self) -> bool {
        *self == Self::String
    }

    pub(crate) fn is_numeric(self) -> bool {
        matches!(self, Self::Number | Self::Integer | Self::Currency)
    }
}

impl Method {
    /// Whether the method only reads: GET, HEAD or OPTIONS.
    pub fn is_safe(self) -> bool {
        matches!(self, Self::Get | Self::Head | Self::Options)
    }
}

pub(crate) fn flag(word: &str) -> Option<bool> {
    word.parse().ok()
}

/// What an attribute may hold.
pub(crate) enum Syntax {
    Free,
    Flag,
    Object,
    OneOf(&'static [&'static str]),
}

/// `None` for an attribute that the format does not have.
pub(crate) fn syntax_of(attribute: &str) -> Option<Syntax> {
    if attribute == "data-agent" {
        return Some(Syntax::OneOf(&["resource", "action"]));
    }
    Some(match attribute.strip_prefix(PREFIX)? {
        "trust" => Syntax::OneOf(Trust::WORDS),
        "provenance" => Syntax::OneOf(Provenance::WORDS),
        "typehint" => Syntax::OneOf(TypeHint::WORDS),
        "method" => Syntax::OneOf(Method::WORDS),
        "role" => Syntax::OneOf(Role::WORDS),
        "risk" => Syntax::OneOf(Risk::WORDS),
        "headers" | "response" => Syntax::Object,
        "ignore" | "idempotent" | "cross-origin" | "human-preferred" | "reversible" | "required" => {
            Syntax::Flag
        }
        "type" | "id" | "version" | "prop" | "value" | "currency" | "name" | "target" | "endpoint"
        | "description" | "on-success" | "params" | "cost" | "cost-currency" | "param" | "min" | "max"
        | "meta" => Syntax::Free,
        extension if extension.starts_with("x-") => Syntax::Free,
        _ => return None,
    })
}
