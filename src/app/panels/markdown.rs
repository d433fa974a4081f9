//! Shows a lesson's page, with its headings, paragraphs, lists, code and tables. The title and the pictures are left
//! out, since the window shows the real thing.

use std::mem::take;

use egui::text::{LayoutJob, TextFormat};
use egui::{Color32, FontId, Grid, Label, Ui};
use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};

use super::{ACCENT, code};
use crate::pipeline::listing::Listing;

/// A part of the page that is laid out below the one before it.
enum Block {
    Text(LayoutJob),
    Heading(LayoutJob),
    /// An item of a list has its bullet or its number, and its text.
    Item(String, LayoutJob),
    Code(String),
    Table(Vec<Vec<LayoutJob>>),
}

/// Gathers the Markdown parser's events into blocks.
#[derive(Default)]
struct Reader {
    blocks: Vec<Block>,
    /// The text of the block or the table cell that is being read.
    text: LayoutJob,
    /// For each open list, the number of its next item, if it is numbered.
    lists: Vec<Option<u64>>,
    /// The bullet or the number of the item whose first text is still to come.
    mark: Option<String>,
    /// The rows of the table that is being read.
    rows: Vec<Vec<LayoutJob>>,
    is_strong: bool,
    is_italic: bool,
    is_heading: bool,
    is_left_out: bool,
}

impl Reader {
    fn write(&mut self, text: &str, is_code: bool) {
        if self.is_left_out {
            return;
        }
        let mut format = if self.is_heading {
            TextFormat::simple(FontId::proportional(15.5), ACCENT)
        } else if is_code {
            TextFormat::simple(FontId::monospace(12.0), Color32::from_rgb(235, 205, 160))
        } else {
            TextFormat::simple(FontId::proportional(13.5), Color32::from_gray(if self.is_strong { 255 } else { 205 }))
        };
        format.italics = self.is_italic;
        format.line_height = Some(18.0);
        self.text.append(text, 0.0, format);
    }

    /// Makes a block of the text that has been read, unless it is blank.
    fn end_text(&mut self) {
        let text = take(&mut self.text);
        if text.text.trim().is_empty() {
            return;
        }
        let mark = self.mark.take();
        if self.is_heading {
            self.blocks.push(Block::Heading(text));
        } else if let Some(mark) = mark {
            self.blocks.push(Block::Item(mark, text));
        } else {
            self.blocks.push(Block::Text(text));
        }
    }

    fn start_item(&mut self) {
        if let Some(Some(number)) = self.lists.last_mut() {
            self.mark = Some(format!("{number}."));
            *number += 1;
        } else {
            self.mark = Some("•".into());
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
            Event::End(TagEnd::List(_)) => {
                self.lists.pop();
            }
            Event::Start(Tag::Item) => self.start_item(),
            Event::End(TagEnd::Paragraph | TagEnd::Item) => self.end_text(),
            Event::End(TagEnd::CodeBlock) => self.blocks.push(Block::Code(take(&mut self.text).text)),
            Event::Start(Tag::TableHead | Tag::TableRow) => self.rows.push(Vec::new()),
            Event::End(TagEnd::TableCell) => {
                if let Some(row) = self.rows.last_mut() {
                    row.push(take(&mut self.text));
                }
            }
            Event::End(TagEnd::Table) => self.blocks.push(Block::Table(take(&mut self.rows))),
            _ => {}
        }
    }
}

pub fn show(ui: &mut Ui, markdown: &str) {
    let mut reader = Reader::default();
    for event in Parser::new_ext(markdown, Options::ENABLE_TABLES) {
        reader.read(event);
    }
    for (index, block) in reader.blocks.into_iter().enumerate() {
        ui.add_space(if matches!(block, Block::Heading(_)) { 10.0 } else { 3.0 });
        show_block(ui, index, block);
    }
}

/// `index` tells one block's scroll position and column widths from another's.
fn show_block(ui: &mut Ui, index: usize, block: Block) {
    match block {
        Block::Text(text) | Block::Heading(text) => {
            ui.label(text);
        }
        Block::Item(mark, text) => {
            ui.horizontal_top(|ui| {
                ui.colored_label(ACCENT, mark);
                ui.add(Label::new(text).wrap());
            });
        }
        Block::Code(text) => {
            let mut listing = Listing::default();
            listing.push(text.trim_end());
            code::show(ui, index, &listing, &[]);
        }
        Block::Table(rows) => {
            let width = ui.available_width() / rows[0].len() as f32;
            Grid::new(index).striped(true).max_col_width(width).show(ui, |ui| {
                for row in rows {
                    for cell in row {
                        ui.label(cell);
                    }
                    ui.end_row();
                }
            });
        }
    }
}
