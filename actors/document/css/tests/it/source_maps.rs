//! From built CSS to its source.

use agentic_html_css::original_position;

#[test]
fn a_position_leads_to_the_mapping_at_or_before_it_on_its_line() {
    let map = r#"{"version":3,"sourceRoot":"src","sources":["a.scss","b.scss"],"names":[],"mappings":"EAAA,ICIA,I;;AACA"}"#;
    let source = |line, column| original_position(map.as_bytes(), line, column);
    assert_eq!(source(0, 5), Some(("src/a.scss".to_owned(), 1)));
    assert_eq!(source(0, 6), Some(("src/b.scss".to_owned(), 5)));
    assert_eq!(source(2, 0), Some(("src/b.scss".to_owned(), 6)));
    assert_eq!([source(0, 1), source(0, 10), source(1, 0), source(9, 0)], [None, None, None, None]);
    assert_eq!(original_position(format!(")]}}'\n{map}").as_bytes(), 0, 6), source(0, 6));
}

#[test]
fn what_is_no_map_leads_nowhere() {
    for map in [&b""[..], b"\xff", b"{}", br#"{"version":3,"sources":[],"names":[],"mappings":"AAAA"}"#] {
        assert_eq!(original_position(map, 0, 0), None);
    }
}
