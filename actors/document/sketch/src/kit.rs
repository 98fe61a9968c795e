//! The block types, and how each is drawn.
//!
//! `kit.json` is the one description of them. The canvas draws from it too, so a sketch and its
//! export look alike.

use std::{collections::HashMap, sync::LazyLock};

use serde::{Deserialize, Serialize};

use crate::{Align, FrameType, Rect, ShapeKind};

pub const JSON: &str = include_str!("kit.json");

macro_rules! block_types {
    ($($name:ident),*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        #[serde(rename_all = "lowercase")]
        pub enum BlockType {
            $($name),*
        }

        impl BlockType {
            pub const ALL: &[Self] = &[$(Self::$name),*];
        }
    };
}

block_types! {
    Heading, Text, Button, Link, Image, Video, Icon, Avatar, Badge, Divider, Input, Textarea, Search, Select,
    Checkbox, Radio, Toggle, Slider, Navigation, Tabs, Breadcrumb, Pagination, List, Table, Chart, Map,
    Progress, Alert, Card, Section, Form, Modal, Footer
}

/// How a value of one of our enums is written.
pub fn spelling(choice: impl Serialize) -> String {
    serde_json::to_value(choice).ok().and_then(|json| Some(json.as_str()?.to_owned())).unwrap_or_default()
}

#[derive(Deserialize)]
struct Kit {
    frames: HashMap<String, [f64; 2]>,
    shapes: HashMap<String, Recipe>,
    blocks: HashMap<String, Recipe>,
}

static KIT: LazyLock<Kit> = LazyLock::new(|| serde_json::from_str(JSON).expect("a test reads the kit"));

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Recipe {
    pub(crate) size: [f64; 2],
    pub(crate) font_size: f64,
    pub(crate) marks: Vec<Mark>,
}

#[derive(Deserialize)]
pub(crate) struct Mark {
    #[serde(flatten)]
    pub(crate) figure: Figure,
    #[serde(default)]
    pub(crate) paint: String,
    pub(crate) when: Option<When>,
    #[serde(default)]
    pub(crate) round: f64,
    #[serde(default)]
    pub(crate) bold: bool,
    /// Text starts at the top of its box, not in the middle.
    #[serde(default)]
    pub(crate) top: bool,
    pub(crate) align: Option<Align>,
    /// What is drawn in each cell.
    #[serde(default)]
    pub(crate) marks: Vec<Mark>,
}

/// The last three divide a box among the items of the label.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Figure {
    Box(Places),
    Line(Places),
    Text(Places),
    Across(Places),
    Down(Places),
    Grid(Places),
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum When {
    Active,
    Inactive,
}

/// Pairs of x and y, each written as `12`, `50%` or `100%-12`.
#[derive(Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Places(Vec<(f64, f64)>);

impl TryFrom<String> for Places {
    type Error = std::num::ParseFloatError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let place = |word: &str| match word.split_once('%') {
            Some((share, "")) => Ok((share.parse::<f64>()? / 100.0, 0.0)),
            Some((share, offset)) => Ok((share.parse::<f64>()? / 100.0, offset.parse()?)),
            None => Ok((0.0, word.parse()?)),
        };
        text.split(' ').map(place).collect::<Result<_, _>>().map(Self)
    }
}

impl Places {
    pub(crate) fn points(&self, area: Rect) -> Vec<(f64, f64)> {
        let point =
            |[x, y]: &[(f64, f64); 2]| (area.x + x.0 * area.width + x.1, area.y + y.0 * area.height + y.1);
        self.0.as_chunks().0.iter().map(point).collect()
    }

    pub(crate) fn rect(&self, area: Rect) -> Rect {
        match self.points(area)[..] {
            [(left, top), (right, bottom)] => Rect::between(left, top, right, bottom),
            _ => area,
        }
    }
}

impl BlockType {
    pub(crate) fn recipe(self) -> &'static Recipe {
        &KIT.blocks[&spelling(self)]
    }
}

impl ShapeKind {
    pub(crate) const ALL: &[Self] = &[Self::Container, Self::Text];

    pub(crate) fn recipe(self) -> &'static Recipe {
        &KIT.shapes[&spelling(self)]
    }
}

impl FrameType {
    pub(crate) const ALL: &[Self] = &[Self::Phone, Self::Tablet, Self::Desktop, Self::Custom];

    pub(crate) fn size(self) -> [f64; 2] {
        KIT.frames[&spelling(self)]
    }

    pub(crate) fn for_width(width: f64) -> Self {
        Self::ALL.iter().copied().find(|preset| preset.size()[0] == width).unwrap_or(Self::Custom)
    }
}

/// The items of a label: its lines, or else what lies between its bars, or else its commas.
pub(crate) fn items(label: &str) -> Vec<&str> {
    let separator = ['\n', '|'].into_iter().find(|separator| label.trim().contains(*separator));
    label.trim().split(separator.unwrap_or(',')).map(str::trim).collect()
}
