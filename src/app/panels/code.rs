//! Shows C and GLSL with syntax highlighting.

use std::fmt::Debug;
use std::hash::Hash;

use egui::text::{LayoutJob, TextFormat};
use egui::{Color32, FontId, Frame, Label, ScrollArea, Ui};

use super::ACCENT;
use crate::pipeline::listing::Listing;

const PLAIN: Color32 = Color32::from_gray(215);
const COMMENT: Color32 = Color32::from_gray(140);
const GL_FUNCTION: Color32 = Color32::from_rgb(130, 190, 255);
const NUMBER: Color32 = Color32::from_rgb(180, 220, 160);
const KEYWORD: Color32 = Color32::from_rgb(205, 160, 240);
const MARKED_LINE: Color32 = Color32::from_rgb(62, 47, 24);

const KEYWORDS: [&str; 12] =
    ["uniform", "in", "out", "flat", "layout", "void", "float", "if", "return", "discard", "const", "invariant"];

/// Shows `listing` in a box that scrolls sideways. The lines that belong to the `marked` units stand out.
pub fn show(ui: &mut Ui, id: impl Hash + Debug, listing: &Listing, marked: &[usize]) {
    let text = Label::new(highlighted(listing, marked)).extend().selectable(true);
    Frame::new().fill(Color32::from_gray(15)).corner_radius(4).inner_margin(5).show(ui, |ui| {
        ScrollArea::horizontal().id_salt(id).auto_shrink([false, true]).show(ui, |ui| ui.add(text));
    });
}

fn highlighted(listing: &Listing, marked: &[usize]) -> LayoutJob {
    let is_in_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let mut job = LayoutJob::default();
    for (index, (unit, line)) in listing.lines.iter().enumerate() {
        let is_marked = unit.is_some_and(|unit| marked.contains(&unit));
        let background = if is_marked { MARKED_LINE } else { Color32::TRANSPARENT };
        let style = |color| TextFormat { font_id: FontId::monospace(11.0), color, background, ..TextFormat::default() };
        let (code, comment) = line.split_at(line.find("//").or(line.find("/*")).unwrap_or(line.len()));
        for token in code.as_bytes().chunk_by(|a, b| is_in_word(a) == is_in_word(b)) {
            let token = String::from_utf8_lossy(token);
            job.append(&token, 0.0, style(colour_of(&token)));
        }
        let line_end = if index + 1 < listing.lines.len() { "\n" } else { "" };
        job.append(&format!("{comment}{line_end}"), 0.0, style(COMMENT));
    }
    job
}

fn colour_of(token: &str) -> Color32 {
    if token.starts_with("GL_") {
        ACCENT
    } else if token.starts_with("gl") {
        GL_FUNCTION
    } else if token.starts_with(|c: char| c.is_ascii_digit()) {
        NUMBER
    } else if KEYWORDS.contains(&token) || is_type(token) {
        KEYWORD
    } else {
        PLAIN
    }
}

/// Whether `token` is a type such as `vec3`, `sampler2D` or `samplerCube`. The uniform `sampler0` is none.
fn is_type(token: &str) -> bool {
    if let Some(size) = token.strip_prefix("vec").or(token.strip_prefix("mat")) {
        size.len() == 1
    } else {
        token.strip_prefix("sampler").is_some_and(|shape| shape.contains(['D', 'C']))
    }
}
