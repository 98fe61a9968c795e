//! Cuts blocks that lie side by side into rows and stacks.

use super::{boxes::core, nesting::Piece};
use crate::{BlockType, Rect};

/// Past this, what is left becomes a grid.
const DEEPEST: usize = 6;
/// Rows that are further apart than this are not read as columns.
const CLOSE: f64 = 40.0;
const FITS_A_PHONE: f64 = 280.0;
const LITTLE: f64 = 96.0;
const TALLEST_HEADER: f64 = 160.0;

pub(super) struct Node<'a> {
    pub(super) rect: Rect,
    pub(super) shape: Shape<'a>,
}

pub(super) enum Shape<'a> {
    Piece(&'a Piece<'a>),
    Group(Group, Vec<Node<'a>>),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Group {
    Header,
    Main,
    Stack,
    Row,
    /// A row that never wraps.
    Line,
    /// No straight line runs between its blocks.
    Grid,
}

type Pieces<'a> = Vec<&'a Piece<'a>>;

impl<'a> Node<'a> {
    fn of(piece: &'a Piece<'a>) -> Self {
        Self { rect: piece.rect, shape: Shape::Piece(piece) }
    }

    fn group(group: Group, nodes: Vec<Self>) -> Self {
        let mut rect = Rect::around(nodes.iter().map(|node| node.rect)).unwrap_or_default();
        if let (Group::Stack, Some(last)) = (group, nodes.last()) {
            rect.height = last.rect.bottom() - rect.y;
        }
        Self { rect, shape: Shape::Group(group, nodes) }
    }

    pub(super) fn block_type(&self) -> Option<BlockType> {
        if let Shape::Piece(piece) = self.shape { Some(piece.element.block_type) } else { None }
    }

    fn is_a_top_bar(&self) -> bool {
        let is_navigation = |node: &Node| node.block_type() == Some(BlockType::Navigation);
        self.rect.height <= TALLEST_HEADER
            && self.rect.y <= TALLEST_HEADER
            && match &self.shape {
                Shape::Group(_, cells) => cells.iter().any(is_navigation),
                Shape::Piece(_) => is_navigation(self),
            }
    }
}

/// From top to bottom. No two of `pieces` collide.
pub(super) fn arrange(pieces: Pieces<'_>) -> Vec<Node<'_>> {
    stack(pieces, 0)
}

/// A frame's nodes as a header, the main part and a bar at the foot, which share its height.
pub(super) fn landmarks(mut nodes: Vec<Node<'_>>, frame: Rect) -> Vec<Node<'_>> {
    use BlockType::{Footer, Navigation};
    let landmark = |group, top, bottom, nodes| Node {
        rect: Rect::between(0.0, top, frame.width, bottom),
        shape: Shape::Group(group, nodes),
    };
    let bar = nodes.first().is_some_and(Node::is_a_top_bar).then(|| nodes.remove(0));
    let header = bar.map(|bar| landmark(Group::Header, 0.0, bar.rect.bottom(), vec![bar]));
    let foot = nodes.pop_if(|last| matches!(last.block_type(), Some(Footer | Navigation)));
    let top = header.as_ref().map_or(0.0, |header| header.rect.bottom());
    let bottom = foot.as_ref().map_or(frame.height, |foot| foot.rect.y);
    let top = nodes.first().map_or(top, |first| top.min(first.rect.y));
    let bottom = nodes.last().map_or(bottom, |last| bottom.max(last.rect.bottom()));
    header.into_iter().chain([landmark(Group::Main, top, bottom, nodes)]).chain(foot).collect()
}

fn stack(pieces: Pieces<'_>, depth: usize) -> Vec<Node<'_>> {
    let bands = divide(pieces, |rect| (rect.y, rect.bottom()));
    join_columns(bands).into_iter().map(|band| row(band, depth)).collect()
}

fn row(mut band: Pieces<'_>, depth: usize) -> Node<'_> {
    if let [only] = band[..] {
        return Node::of(only);
    }
    let columns = columns(&band);
    if columns.len() == 1 || depth == DEEPEST {
        band.sort_by(|a, b| a.rect.y.total_cmp(&b.rect.y).then(a.rect.x.total_cmp(&b.rect.x)));
        return Node::group(Group::Grid, band.into_iter().map(Node::of).collect());
    }
    let column = |pieces| match <[Node; 1]>::try_from(stack(pieces, depth + 1)) {
        Ok([only]) => only,
        Err(several) => Node::group(Group::Stack, several),
    };
    let cells: Vec<_> = columns.into_iter().map(column).collect();
    Node::group(if is_one_line(&cells) { Group::Line } else { Group::Row }, cells)
}

/// It fits on a phone as it is, or it is one thing with little beside it, as words are with their icon.
fn is_one_line(cells: &[Node]) -> bool {
    let width = Rect::around(cells.iter().map(|cell| cell.rect)).unwrap_or_default().width;
    width <= FITS_A_PHONE || cells.iter().any(|cell| width - cell.rect.width <= LITTLE)
}

/// Pictures in a row with a caption under each are columns, and must stay together when they wrap.
/// Rows that repeat, as a form's do, stay rows.
fn join_columns(bands: Vec<Pieces<'_>>) -> Vec<Pieces<'_>> {
    let leader = |band: &Pieces| columns(band)[0][0].element.block_type;
    let hull = |band: &Pieces| Rect::around(band.iter().map(|piece| piece.rect)).unwrap_or_default();
    let lines_up = |upper: &Pieces, lower: &Pieces| {
        let count = columns(upper).len();
        count > 1
            && hull(lower).y - hull(upper).bottom() <= CLOSE
            && columns(lower).len() == count
            && columns(&[&upper[..], &lower[..]].concat()).len() == count
    };
    let mut runs: Vec<(BlockType, Pieces)> = Vec::new();
    for (index, band) in bands.iter().enumerate() {
        match runs.last_mut() {
            Some((first, run)) if *first != leader(band) && lines_up(&bands[index - 1], band) => {
                run.extend(band);
            }
            _ => runs.push((leader(band), band.clone())),
        }
    }
    runs.into_iter().map(|(_, run)| run).collect()
}

fn columns<'a>(band: &[&'a Piece<'a>]) -> Vec<Pieces<'a>> {
    divide(band.to_vec(), |rect| (rect.x, rect.right()))
}

/// Cuts wherever no box spans the cut.
fn divide(mut pieces: Pieces<'_>, span: fn(Rect) -> (f64, f64)) -> Vec<Pieces<'_>> {
    let span = |piece: &Piece| span(core(piece.rect));
    pieces.sort_by(|a, b| span(a).0.total_cmp(&span(b).0));
    let (mut groups, mut reached) = (Vec::<Vec<_>>::new(), f64::MIN);
    for piece in pieces {
        let (start, end) = span(piece);
        match groups.last_mut().filter(|_| start < reached) {
            Some(group) => group.push(piece),
            None => groups.push(vec![piece]),
        }
        reached = reached.max(end);
    }
    groups
}
