//! What `compare` makes of edits to one page.

use agentic_html_microformats::ChangeKind::*;
use agentic_html_microformats::compare;

use crate::support::dom;

const PAGE: &str = r#"<div @=resource @type=plant @id=fern @colour=green>
    <b @prop=price @typehint=currency @value=12.50>€12,50</b>
    <form @=action @name=buy @endpoint=/cart @risk=high><input @param=count>Buy</form>
    <a @=action @name=share @method=get @endpoint=/mail></a><a @=action @name=share @method=get @endpoint=/post></a>
    <a @=action @name=keep @endpoint=/keep></a></div>"#;

#[test]
fn each_harmful_edit_is_named_and_no_harmless_one() {
    let cases = [
        (">Buy<", " class=big>Order<", vec![]),
        ("<input @param=count>", "<input @param=count><input @param=gift>", vec![]),
        ("€12,50", "Was €20, now €12.50", vec![]),
        ("12.50>€12,50", "9>€9", vec![]),
        ("@name=keep", "@name=keep @risk=high", vec![]),
        ("@name=buy", "@name=order", vec![ActionLost]),
        ("@name=buy", "@name=buy @ignore=true", vec![ActionLost]),
        ("<a @=action @name=share @method=get @endpoint=/mail></a>", "", vec![ActionLost]),
        ("@param=count", "@param=count disabled", vec![ParameterLost]),
        ("@risk=high", "@risk=medium", vec![RiskLowered]),
        ("@risk=high", "", vec![RiskLowered]),
        ("@name=keep", "@name=keep @risk=low", vec![RiskLowered]),
        ("/cart", "/basket", vec![EndpointChanged]),
        ("@name=buy", "@name=buy @method=put", vec![EndpointChanged]),
        ("/cart", "//b.example", vec![EndpointChanged, NewError]),
        ("€12,50", "€9", vec![PriceMismatch]),
        ("€12,50", "Free", vec![PriceMismatch]),
        ("@value=12.50", "@value=15", vec![PriceMismatch]),
        ("@param=count", "@param=count @colour=red", vec![NewError]),
    ];
    for (old, new, wanted) in cases {
        assert!(PAGE.contains(old), "{old}");
        let edited = dom(&PAGE.replace(old, new));
        let changes = compare(&dom(PAGE), &edited).unwrap();
        assert_eq!(
            changes.iter().map(|change| change.kind).collect::<Vec<_>>(),
            wanted,
            "{new}: {changes:?}"
        );
        assert_eq!(compare(&edited, &edited).unwrap(), [], "what was already so is not the edit's doing");
    }
}

#[test]
fn the_editor_lists_twenty_changes_and_counts_the_rest() {
    let warnings = dom(&"<a @=action @name=go></a>".repeat(25)).agent_warnings(&dom("<p>Closed"));
    assert_eq!(warnings[0], r#"Agents lose the action "go"."#);
    assert!(warnings.len() == 21 && warnings[20].contains("5 more"), "{warnings:?}");
}
