//! What frameworks say of a page's elements. The modules in `page/` describe each field.
//!
//! Any index here may be out of range, or lead in a circle.

use serde::Deserialize;

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Claims {
    pub react: Vec<ReactClaim>,
    pub vue: Vec<VueClaim>,
    pub stamps: Vec<Stamp>,
}

/// A name, and the value if that is a short string.
pub(crate) type Prop = (String, Option<String>);

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct ReactClaim {
    pub name: String,
    pub component: bool,
    pub node: Option<usize>,
    pub owner: Option<usize>,
    pub library: bool,
    pub frame: Option<Frame>,
    pub current: bool,
    pub at: Option<Place>,
    pub props: Option<Vec<Prop>>,
    pub children: Vec<Option<Child>>,
    pub definition: Option<Definition>,
}

#[derive(Debug, Deserialize)]
pub(crate) struct Frame {
    pub module: String,
    pub line: u32,
    pub column: u32,
}

#[derive(Debug, Deserialize)]
pub(crate) struct Definition {
    pub name: String,
    pub file: Option<String>,
    pub compiled: bool,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct VueClaim {
    pub names: Vec<String>,
    pub component: bool,
    pub node: Option<usize>,
    pub owner: Option<usize>,
    pub props: Vec<Prop>,
    pub children: Vec<Child>,
    pub file: Option<String>,
    pub template: Vec<Child>,
}

#[derive(Debug, Deserialize)]
#[serde(untagged)]
pub(crate) enum Child {
    Claim(usize),
    Text(String),
}

#[derive(Debug, Deserialize)]
pub(crate) struct Stamp {
    pub node: usize,
    pub at: Place,
    pub users: Vec<Place>,
}

#[derive(Debug, Deserialize)]
pub(crate) struct Place {
    pub file: String,
    pub line: usize,
    pub column: usize,
}
