//! What the demo's agent understands: a few words, and no model.

use agentic_html_proto::v1::{Action, Patch};

pub(super) const ABILITIES: &str = "I am a demo that follows a few rules, with no model. Try a colour (\"make it green\", \
    \"yellow background\"), bigger, smaller, bold, italic, centre, remove, or new words in quotes. \
    Say \"every\" to restyle all that look alike, on both pages.";

const COLOURS: [(&str, &str, &str); 9] = [
    // The name, as ink, and as a ground.
    ("red", "#b3261e", "#fde7e4"),
    ("orange", "#a84a00", "#ffe9d2"),
    ("yellow", "#7a6200", "#fff6c4"),
    ("green", "#1b6e3a", "#dff5e3"),
    ("blue", "#1558c0", "#e1ecff"),
    ("purple", "#6b35b5", "#eee3ff"),
    ("pink", "#b0246b", "#ffe3f0"),
    ("grey", "#5c5f66", "#ececee"),
    ("gray", "#5c5f66", "#ececee"),
];
const STYLES: [(&[&str], &str); 5] = [
    (&["bigger", "larger"], "zoom: 1.25"),
    (&["smaller"], "zoom: 0.8"),
    (&["bold", "bolder"], "font-weight: 800"),
    (&["italic", "italics"], "font-style: italic"),
    (&["centre", "center", "centred", "centered"], "text-align: center"),
];

pub(super) struct Wish {
    /// Each without its target.
    pub(super) patches: Vec<Patch>,
    /// The style is meant for every such element, and so for their rule.
    pub(super) is_for_all: bool,
}

fn patch(action: Action, content: Option<String>) -> Patch {
    Patch { action: action.into(), content, ..Patch::default() }
}

pub(super) fn wish_in(comment: &str) -> Wish {
    let (wording, rest) = match comment.splitn(3, ['"', '“', '”']).collect::<Vec<_>>()[..] {
        [before, wording, after] => (Some(wording), format!("{before} {after}")),
        _ => (None, comment.to_owned()),
    };
    let words: Vec<_> = rest.split(|letter: char| !letter.is_alphabetic()).map(str::to_lowercase).collect();
    let says = |wanted: &[&str]| words.iter().any(|word| wanted.contains(&word.as_str()));
    if wording.is_none() && says(&["remove", "delete"]) {
        return Wish { patches: vec![patch(Action::Delete, None)], is_for_all: false };
    }
    let colour =
        COLOURS.iter().find(|(name, ..)| says(&[name])).map(|(_, ink, ground)| match says(&["background"]) {
            true => format!("background: {ground}"),
            false => format!("color: {ink}"),
        });
    let styles = STYLES.iter().filter(|(names, _)| says(names)).map(|(_, style)| (*style).to_owned());
    let style = Some(colour.into_iter().chain(styles).collect::<Vec<_>>().join("; "))
        .filter(|style| !style.is_empty());
    let reword = wording.map(|text| patch(Action::SetText, Some(text.into())));
    let restyle = style.map(|style| patch(Action::ModifyStyle, Some(style)));
    let is_for_all = restyle.is_some() && says(&["every", "all", "everywhere"]);
    Wish { patches: reword.into_iter().chain(restyle).collect(), is_for_all }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quoted_words_are_wording_and_never_a_rule() {
        let contents = |comment| {
            wish_in(comment).patches.into_iter().filter_map(|patch| patch.content).collect::<Vec<_>>()
        };
        assert_eq!(
            contents("Say “Remove the red tape”, in bold"),
            ["Remove the red tape", "font-weight: 800"]
        );
        assert_eq!(contents("GREEN background, centred"), ["background: #dff5e3; text-align: center"]);
        assert!(contents("I am bored of this").is_empty());
        assert!(
            wish_in("Make every button green").is_for_all && !wish_in("Say “All yours”, in bold").is_for_all
        );
    }
}
