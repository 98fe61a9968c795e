//! Whether the props and children that React has are what a JSX tag would give.

use crate::capture::claims::{Child, ReactClaim};
use crate::outline::{Part, Role, Value};
use crate::project::{Files, TagId};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Agreement {
    /// It has more than the tag gives, as a clone may.
    Loose,
    Exact,
}

pub(super) fn agreement(
    files: &Files,
    id: TagId,
    claim: &ReactClaim,
    claims: &[ReactClaim],
) -> Option<Agreement> {
    let (outline, tag) = (files[id.file].outline(), files.tag(id));
    let is_same = |one: &str, other: &str| one.split_ascii_whitespace().eq(other.split_ascii_whitespace());
    match tag.role {
        Role::Element if claim.component || tag.name != claim.name => return None,
        Role::Fragment => return None,
        _ => {}
    }
    let Some(props) = &claim.props else { return Some(Agreement::Exact) };
    let mut is_exact = tag.spreads || props.iter().all(|(name, _)| tag.attribute(name).is_some());
    for attribute in tag
        .attributes
        .iter()
        .filter(|attribute| !matches!(&*attribute.name, "key" | "ref" | "children" | "css"))
    {
        let (_, value) = props.iter().find(|(name, _)| *name == attribute.name)?;
        if let (Value::Fixed(written), Some(value)) = (&attribute.value, value)
            && !is_same(written, value)
        {
            let is_kept = |class: &str| value.split_ascii_whitespace().any(|other| other == class);
            (attribute.name == "className" && written.split_ascii_whitespace().all(is_kept)).then_some(())?;
            is_exact = false;
        }
    }
    let is_from = |(part, child): (&Part, &Option<Child>)| match (part, child) {
        (&Part::Phrase(phrase), Some(Child::Text(text))) => is_same(&outline.phrases[phrase].text, text),
        (Part::Phrase(_), _) => false,
        (&Part::Tag(inner), Some(child)) if outline.tags[inner].role == Role::Element => {
            matches!(child, Child::Claim(child) if claims.get(*child).is_some_and(|child| child.name == outline.tags[inner].name))
        }
        _ => true,
    };
    match tag.parts[..] {
        [] => is_exact &= claim.children.is_empty() || tag.spreads || tag.attribute("children").is_some(),
        // A sole child that is computed may be a list of any length.
        [Part::Hole(_)] => {}
        [Part::Tag(inner)] if outline.tags[inner].role != Role::Element => {}
        _ => (tag.parts.len() == claim.children.len() && tag.parts.iter().zip(&claim.children).all(is_from))
            .then_some(())?,
    }
    Some(if is_exact { Agreement::Exact } else { Agreement::Loose })
}

/// Whether a tag has anything of its own that a match would have confirmed.
pub(super) fn is_distinctive(files: &Files, id: TagId) -> bool {
    let tag = files.tag(id);
    tag.attributes.iter().any(|attribute| matches!(attribute.value, Value::Fixed(_)))
        || tag.parts.iter().any(|part| matches!(part, Part::Phrase(_)))
}
