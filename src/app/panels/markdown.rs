//! A lesson's page: headings, paragraphs, lists, code and tables. The title and the figures are left
//! out, since the window shows the real thing.

use egui::text::{LayoutJob, TextFormat};
use egui::{Color32, FontId, Ui};
use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};

use super::ACCENT;

enum Block {
    Text(LayoutJob),
    Heading(LayoutJob),
    Item(String, LayoutJob),
    Code(String),
    Table(Vec<Vec<LayoutJob>>),
}

#[derive(Default)]
struct Reader {
    blocks: Vec<Block>,
    text: LayoutJob,
    /// For each open list, the number of its next item, if it is numbered.
    lists: Vec<Option<u64>>,
    /// The mark of the item whose first text is still to come.
    mark: Option<String>,
    rows: Vec<Vec<LayoutJob>>,
    is_strong: bool,
    is_italic: bool,
    is_heading: bool,
    is_left_out: bool,
}

impl Reader {
    fn write(&mut self, text: &str, is_code: bool) {
        let (font_id, color) = match (is_code, self.is_heading) {
            (_, true) => (FontId::proportional(15.5), ACCENT),
            (true, _) => (FontId::monospace(12.0), Color32::from_rgb(235, 205, 160)),
            _ => (FontId::proportional(13.5), Color32::from_gray(if self.is_strong { 255 } else { 205 })),
        };
        let format =
            TextFormat { font_id, color, italics: self.is_italic, line_height: Some(18.0), ..TextFormat::default() };
        (!self.is_left_out).then(|| self.text.append(text, 0.0, format));
    }

    fn end_text(&mut self) {
        let text = std::mem::take(&mut self.text);
        if !text.text.trim().is_empty() {
            self.blocks.push(match self.mark.take() {
                _ if self.is_heading => Block::Heading(text),
                Some(mark) => Block::Item(mark, text),
                None => Block::Text(text),
            });
        }
    }

    fn read(&mut self, event: Event) {
        match event {
            Event::Text(text) => self.write(&text, false),
            Event::Code(text) => self.write(&text, true),
            Event::SoftBreak => self.write(" ", false),
            Event::HardBreak => self.write("\n", false),
            Event::Start(Tag::Strong) | Event::End(TagEnd::Strong) => self.is_strong ^= true,
            Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis) => self.is_italic ^= true,
            Event::Start(Tag::Image { .. } | Tag::Heading { level: HeadingLevel::H1, .. }) => self.is_left_out = true,
            Event::End(TagEnd::Image | TagEnd::Heading(HeadingLevel::H1)) => self.is_left_out = false,
            Event::Start(Tag::Heading { .. }) | Event::End(TagEnd::Heading(_)) => {
                self.end_text();
                self.is_heading ^= true;
            }
            Event::Start(Tag::List(first)) => {
                self.end_text();
                self.lists.push(first);
            }
            Event::End(TagEnd::List(_)) => drop(self.lists.pop()),
            Event::Start(Tag::Item) => {
                let number =
                    self.lists.last_mut().and_then(Option::as_mut).map(|next| std::mem::replace(next, *next + 1));
                self.mark = Some(number.map_or("•".into(), |number| format!("{number}.")));
            }
            Event::End(TagEnd::Paragraph | TagEnd::Item) => self.end_text(),
            Event::End(TagEnd::CodeBlock) => self.blocks.push(Block::Code(std::mem::take(&mut self.text).text)),
            Event::Start(Tag::TableHead | Tag::TableRow) => self.rows.push(Vec::new()),
            Event::End(TagEnd::TableCell) => {
                self.rows.last_mut().into_iter().for_each(|row| row.push(std::mem::take(&mut self.text)))
            }
            Event::End(TagEnd::Table) => self.blocks.push(Block::Table(std::mem::take(&mut self.rows))),
            _ => {}
        }
    }
}

pub fn show(ui: &mut Ui, markdown: &str) {
    let mut reader = Reader::default();
    Parser::new_ext(markdown, Options::ENABLE_TABLES).for_each(|event| reader.read(event));
    for (index, block) in reader.blocks.into_iter().enumerate() {
        ui.add_space(if matches!(block, Block::Heading(_)) { 10.0 } else { 3.0 });
        match block {
            Block::Text(text) | Block::Heading(text) => drop(ui.label(text)),
            Block::Item(mark, text) => drop(ui.horizontal_top(|ui| {
                ui.colored_label(ACCENT, mark);
                ui.add(egui::Label::new(text).wrap());
            })),
            Block::Code(text) => {
                let mut listing = crate::pipeline::listing::Listing::default();
                listing.push(text.trim_end());
                super::code::show(ui, index, &listing, &[]);
            }
            Block::Table(rows) => {
                let width = ui.available_width() / rows[0].len() as f32;
                egui::Grid::new(index).striped(true).max_col_width(width).show(ui, |ui| {
                    for row in rows {
                        row.into_iter().for_each(|cell| drop(ui.label(cell)));
                        ui.end_row();
                    }
                });
            }
        }
    }
}
