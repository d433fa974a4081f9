//! Shows the list of keys.

use egui::{Grid, TextWrapMode, Ui};

use super::ACCENT;

const KEYS: [(&str, &str); 19] = [
    ("PageDown, PageUp", "the next lesson, and the one before"),
    ("1, 2", "switch the lightmap and the detail"),
    ("0, 3 to 7", "switch the other stages"),
    ("Up, Down, W A S D", "walk; Shift hurries"),
    ("Left, Right, dragging", "look around"),
    ("C", "capture the pointer; Esc lets it go"),
    ("F", "walk or fly; Q and E sink and rise"),
    ("R", "reset the view"),
    ("B", "the other backend"),
    ("U", "limit the units: 2, 1, all"),
    ("Click", "inspect a pixel"),
    ("I", "show or hide the inspector"),
    ("Space", "pause animations"),
    ("P, F12", "save a screenshot"),
    ("F11", "full screen"),
    ("H, F1", "this help"),
    ("Ctrl+Z, Ctrl+Y", "undo and redo an edit"),
    ("Ctrl+S", "save the edits into the open script"),
    ("Ctrl+Q", "quit"),
];

pub fn show(ui: &mut Ui) {
    ui.style_mut().wrap_mode = Some(TextWrapMode::Extend);
    ui.heading("Keys");
    Grid::new("keys").spacing([18.0, 4.0]).show(ui, |ui| {
        for (keys, meaning) in KEYS {
            ui.colored_label(ACCENT, keys);
            ui.label(meaning);
            ui.end_row();
        }
    });
    ui.add_space(6.0);
    ui.weak("Drop a .material, .gltf, .glb or .obj file, or a lesson's folder, on the window to open it.");
}
