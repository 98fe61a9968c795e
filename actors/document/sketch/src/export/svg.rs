//! A sketch as an SVG that needs no other file and holds no script.

use base64::{Engine, prelude::BASE64_STANDARD};

use super::{
    arrow::Arrow,
    escaped,
    marks::{Subject, draw, line_of_text, rectangle},
    short,
    wrap::{LINE_HEIGHT, wrap},
};
use crate::{Element, Flow, FontSize, Frame, Images, Napkin, Rect, Shape, ShapeKind, Sketch};

const STYLE: &str = include_str!("picture.css");
/// A small sketch can make a huge picture, of many tables or of one backdrop shown many times.
pub const MOST_PICTURE_BYTES: usize = 48 << 20;
const MARGIN: f64 = 48.0;
const CAPTION_SIZE: f64 = 14.0;
const PIN_RADIUS: f64 = 11.0;

pub struct Picture {
    pub svg: String,
    pub width: f64,
    pub height: f64,
}

/// The whole canvas, or `only` one frame. The notes are listed beneath. `None` past [`MOST_PICTURE_BYTES`].
pub fn picture(Napkin { name, sketch, images }: &Napkin, only: Option<&Frame>) -> Option<Picture> {
    let frames: Vec<_> = only.map_or_else(|| sketch.all().collect(), |frame| vec![frame]);
    let shapes = |kind| sketch.all::<Shape>().filter(move |shape| only.is_none() && shape.kind == kind);
    let mut canvas = Canvas::default();
    shapes(ShapeKind::Container).try_for_each(|shape| canvas.shape(shape))?;
    frames.iter().try_for_each(|frame| canvas.frame(sketch, frame, images))?;
    shapes(ShapeKind::Text).try_for_each(|shape| canvas.shape(shape))?;
    sketch.all::<Flow>().filter(|_| only.is_none()).try_for_each(|flow| canvas.flow(sketch, flow))?;
    canvas.notes(sketch, &frames)?;

    let drawn = canvas.extent.unwrap_or_default();
    let all =
        Rect::between(drawn.x - MARGIN, drawn.y - MARGIN, drawn.right() + MARGIN, drawn.bottom() + MARGIN);
    let [x, y, width, height] = [all.x, all.y, all.width, all.height].map(short);
    let svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"{x} {y} {width} {height}\" width=\"{width}\" \
         height=\"{height}\" role=\"img\">\n<title>{}</title>\n<style>{}</style>\n{}\n{}\n</svg>\n",
        escaped(only.map_or(name, |frame| &frame.name)),
        STYLE.split_whitespace().collect::<Vec<_>>().join(" "),
        rectangle(all, "ground", 0.0),
        canvas.lines.join("\n"),
    );
    Some(Picture { svg, width, height })
}

#[derive(Default)]
struct Canvas {
    lines: Vec<String>,
    bytes: usize,
    extent: Option<Rect>,
}

impl Canvas {
    fn add(&mut self, markup: String, covers: impl IntoIterator<Item = Rect>) -> Option<()> {
        self.bytes += markup.len();
        self.lines.push(markup);
        self.extent = Rect::around(self.extent.into_iter().chain(covers));
        (self.bytes <= MOST_PICTURE_BYTES).then_some(())
    }

    fn shape(&mut self, shape: &Shape) -> Option<()> {
        let (recipe, area) = (shape.kind.recipe(), shape.rect());
        let size = shape.font_size.map_or(recipe.font_size, FontSize::get);
        self.add(
            draw(&recipe.marks, Subject { area, label: &shape.text, size, align: None, active: false }),
            [area],
        )
    }

    fn frame(&mut self, sketch: &Sketch, frame: &Frame, images: &Images) -> Option<()> {
        let area = frame.rect();
        let name = wrap(&frame.name, [area.width, 0.0], CAPTION_SIZE, true).concat();
        let name = line_of_text(&name, (area.x, area.y - 10.0), CAPTION_SIZE, "muted bold");
        self.add(name + &rectangle(area, "panel", 0.0), [area])?;

        let backdrop = sketch.backdrop_of(frame.id).filter(|_| !frame.hide_backdrop);
        if let Some((backdrop, png)) = backdrop.and_then(|it| Some((it, images.get(&*it.image)?))) {
            let Rect { x, y, width, height } = area;
            let height = short(height.min(backdrop.height.get() * width / backdrop.width.get()));
            self.add(
                format!(
                    "<image x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\" \
                 preserveAspectRatio=\"xMinYMin slice\" href=\"data:image/png;base64,{}\"/>",
                    BASE64_STANDARD.encode(png)
                ),
                [],
            )?;
        }
        for element in sketch.elements_of(frame.id) {
            let Element { label, align, active, .. } = element;
            let (recipe, area) = (element.block_type.recipe(), element.rect().within(area));
            let size = element.font_size.map_or(recipe.font_size, FontSize::get);
            self.add(
                draw(&recipe.marks, Subject { area, label, size, align: *align, active: *active }),
                [area],
            )?;
        }
        Some(())
    }

    fn flow(&mut self, sketch: &Sketch, flow: &Flow) -> Option<()> {
        let frame = |id| sketch.get::<Frame>(id).map(Frame::rect).unwrap_or_default();
        let (from, to) = (frame(flow.from_frame_id), frame(flow.to_frame_id));
        let block = flow.element_id.and_then(|id| sketch.get::<Element>(id).ok());
        let arrow = Arrow::between(block.map_or(from, |block| block.rect().within(from)), from, to);
        let ((x, y), intent) = (arrow.middle(), wrap(&flow.intent, [200.0, 0.0], 13.0, true).concat());
        let intent = line_of_text(&intent, (x, y - 8.0), 13.0, "intent middle bold");
        self.add(format!("<path class=\"flow\" d=\"{}\"/>{intent}", arrow.path()), arrow.extent())
    }

    fn notes(&mut self, sketch: &Sketch, frames: &[&Frame]) -> Option<()> {
        let mut legend = Vec::new();
        for frame in frames {
            for (number, note) in sketch.notes_of(frame.id) {
                let area = note.bounds.rect().within(frame.rect());
                self.add(rectangle(area, "noted", 4.0) + &pin(number, (area.right(), area.y)), [area])?;
                legend.push((number, note.said()));
            }
        }
        legend.sort();
        let drawn = self.extent.unwrap_or_default();
        let (x, mut y) = (drawn.x + 3.0 * PIN_RADIUS, drawn.bottom() + MARGIN);
        let width = (drawn.right() - x).clamp(320.0, 800.0);
        for (number, said) in legend {
            self.add(pin(number, (drawn.x + PIN_RADIUS, y - 5.0)), [])?;
            for line in wrap(&said, [width, 2000.0], CAPTION_SIZE, false) {
                self.add(
                    line_of_text(&line, (x, y), CAPTION_SIZE, "ink"),
                    [Rect { x, y, width, height: 0.0 }],
                )?;
                y += CAPTION_SIZE * LINE_HEIGHT;
            }
            y += PIN_RADIUS;
        }
        Some(())
    }
}

fn pin(number: usize, (x, y): (f64, f64)) -> String {
    let disc = Rect::between(x - PIN_RADIUS, y - PIN_RADIUS, x + PIN_RADIUS, y + PIN_RADIUS);
    rectangle(disc, "pin", PIN_RADIUS)
        + &line_of_text(&number.to_string(), (x, y + 4.0), 12.0, "inverse middle bold")
}
