//! C and GLSL, in colour.

use egui::text::{LayoutJob, TextFormat};
use egui::{Color32, FontId, Ui};

use super::ACCENT;
use crate::pipeline::listing::Listing;

/// The lines of the `marked` units stand out.
pub fn show(ui: &mut Ui, id: impl std::hash::Hash + std::fmt::Debug, listing: &Listing, marked: &[usize]) {
    egui::Frame::new().fill(Color32::from_gray(15)).corner_radius(4).inner_margin(5).show(ui, |ui| {
        egui::ScrollArea::horizontal()
            .id_salt(id)
            .auto_shrink([false, true])
            .show(ui, |ui| ui.add(egui::Label::new(highlighted(listing, marked)).extend().selectable(true)));
    });
}

fn highlighted(listing: &Listing, marked: &[usize]) -> LayoutJob {
    const KEYWORDS: [&str; 12] =
        ["uniform", "in", "out", "flat", "layout", "void", "float", "if", "return", "discard", "const", "invariant"];
    let mut job = LayoutJob::default();
    for (index, (unit, line)) in listing.lines.iter().enumerate() {
        let background = if unit.is_some_and(|unit| marked.contains(&unit)) {
            Color32::from_rgb(62, 47, 24)
        } else {
            Color32::TRANSPARENT
        };
        let mut add = |text: &str, color| {
            job.append(
                text,
                0.0,
                TextFormat { font_id: FontId::monospace(11.0), color, background, ..TextFormat::default() },
            )
        };
        let (code, comment) = line.split_at(line.find("//").or(line.find("/*")).unwrap_or(line.len()));
        let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
        for word in code.as_bytes().chunk_by(|a, b| is_word(a) == is_word(b)).map(String::from_utf8_lossy) {
            let colour = match &*word {
                name if name.starts_with("GL_") => ACCENT,
                name if name.starts_with("gl") => Color32::from_rgb(130, 190, 255),
                name if name.starts_with(|c: char| c.is_ascii_digit()) => Color32::from_rgb(180, 220, 160),
                name if KEYWORDS.contains(&name)
                    || ["vec", "mat", "sampler"].iter().any(|kind| {
                        name.strip_prefix(kind)
                            .is_some_and(|rest| rest.len() == 1 && *kind != "sampler" || rest.contains(['D', 'C']))
                    }) =>
                {
                    Color32::from_rgb(205, 160, 240)
                }
                _ => Color32::from_gray(215),
            };
            add(&word, colour);
        }
        add(&format!("{comment}{}", if index + 1 < listing.lines.len() { "\n" } else { "" }), Color32::from_gray(140));
    }
    job
}
