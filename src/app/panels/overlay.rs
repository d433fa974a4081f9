//! What lies over the picture: the stages and the driver's figures, messages, help and questions.

use std::collections::BTreeMap;

use egui::{Align2, Color32, Context, Grid, Rect, RichText, Ui, vec2};

use super::{ACCENT, GOOD, Panels, widgets};
use crate::app::session::{Action, Session};
use crate::inspect::explain;
use crate::model::material::StageSet;
use crate::pipeline::plan::Backend;
use crate::render::{Focus, Recipe, Settings};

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

/// The most messages that are shown at once.
const MESSAGES: usize = 5;

fn floating(context: &Context, id: &str, area: Rect, anchor: Align2, contents: impl FnOnce(&mut Ui)) {
    let frame =
        egui::Frame::new().fill(Color32::from_rgba_unmultiplied(20, 21, 25, 225)).corner_radius(8).inner_margin(10);
    let place = egui::Area::new(egui::Id::unique(id))
        .fade_in(false)
        .constrain_to(area)
        .anchor(anchor, anchor.to_sign() * vec2(-10.0, -10.0));
    place.show(context, |ui| frame.show(ui, contents));
}

pub fn show(context: &Context, area: Rect, session: &Session, panels: &mut Panels, actions: &mut Vec<Action>) {
    // A lesson has all this in its own panel.
    if session.viewer.document.lesson().is_none() {
        floating(context, "stages", area, Align2::LEFT_TOP, |ui| {
            switches(ui, session, actions);
            ui.add_space(2.0);
            ui.weak(match (panels.is_captured, session.viewer.document.is_on_turntable(), session.is_flying) {
                (true, ..) => "Esc lets the pointer go",
                (_, true, _) => "Drag to turn, scroll to zoom",
                (.., true) => "Arrows fly, dragging looks",
                _ => "Arrows walk, dragging looks",
            });
            ui.weak("Click to inspect, H for help");
            ui.add_space(4.0);
            ui.horizontal(|ui| {
                super::lesson::menu(ui, RichText::new("Lessons").color(ACCENT).size(14.0), session, actions);
                ui.weak("or PageDown");
            });
        });
    }
    messages(context, area, session);
    if panels.shows_help {
        floating(context, "help", area, Align2::CENTER_CENTER, help);
    }
    if let Some(question) = &session.question {
        egui::Modal::new(egui::Id::unique("question")).show(context, |ui| {
            ui.set_max_width(420.0);
            ui.label(&question.text);
            ui.add_space(6.0);
            ui.horizontal(|ui| {
                for (index, (label, _)) in question.answers.iter().enumerate() {
                    if ui.button(*label).clicked() {
                        actions.push(Action::Answer(index));
                    }
                }
            });
        });
    }
}

/// The stages, the backend and the units, and what a frame takes.
pub fn switches(ui: &mut Ui, session: &Session, actions: &mut Vec<Action>) {
    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
    let mut settings = session.viewer.settings;
    stages(ui, session, &mut settings);
    figures(ui, session, &mut settings);
    actions.extend((settings != session.viewer.settings).then_some(Action::Settings(settings)));
}

fn stages(ui: &mut Ui, session: &Session, settings: &mut Settings) {
    let document = &session.viewer.document;
    let mut stages = BTreeMap::new();
    for (number, stage) in document
        .previewed()
        .iter()
        .map(|&index| &document.bound[index])
        .chain(&document.bound)
        .flat_map(|bound| bound.material.stages())
    {
        stages.entry(number).or_insert(stage);
    }
    stages.remove(&StageSet::LAST);
    Grid::new("stages").min_col_width(0.0).spacing([8.0, 2.0]).show(ui, |ui| {
        for (&number, stage) in stages.iter().take(12) {
            let (mut is_on, name) =
                (!settings.off.contains(number), explain::label(stage).chars().take(24).collect::<String>());
            ui.label(RichText::new(number.to_string()).color(ACCENT).strong());
            if ui.checkbox(&mut is_on, RichText::new(name).size(14.0)).changed() {
                settings.off.toggle(number);
            }
            ui.weak(if is_on { stage.env.operation.gl().text } else { "off" });
            ui.end_row();
        }
    });
    if let Some(focus) = settings.focus {
        let text = match focus {
            Focus::Alone(number) => format!("Stage {number} alone"),
            Focus::UpTo(number) => format!("Up to stage {number}"),
        };
        ui.horizontal(|ui| {
            ui.colored_label(ACCENT, text);
            settings.focus.take_if(|_| ui.small_button("Show all").clicked());
        });
    }
    ui.add_space(4.0);
}

fn figures(ui: &mut Ui, session: &Session, settings: &mut Settings) {
    let (driver, recipes) = (session.viewer.driver(), &session.viewer.prepared.recipes);
    let limit = driver.units(settings.backend).unwrap_or(0);
    Grid::new("driver").min_col_width(0.0).spacing([8.0, 2.0]).show(ui, |ui| {
        let mut row = |key: &str, name: &str, contents: &mut dyn FnMut(&mut Ui)| {
            ui.label(RichText::new(key).color(ACCENT).strong());
            ui.weak(name);
            ui.horizontal(|ui| {
                ui.spacing_mut().item_spacing.x = 2.0;
                contents(ui);
            });
            ui.end_row();
        };
        row("B", "backend", &mut |ui| {
            for backend in [Backend::Fixed, Backend::Shader] {
                let button = ui.add_enabled(
                    driver.units(backend).is_some(),
                    egui::Button::selectable(settings.backend == backend, backend.to_string()),
                );
                if button.on_disabled_hover_text("This context does not have it").clicked() {
                    settings.backend = backend;
                }
            }
        });
        let query =
            if settings.backend == Backend::Fixed { "GL_MAX_TEXTURE_UNITS" } else { "GL_MAX_TEXTURE_IMAGE_UNITS" };
        row("U", "units", &mut |ui| {
            for units in [1, 2].into_iter().chain(settings.units.filter(|&units| units > 2)) {
                ui.selectable_value(&mut settings.units, Some(units), units.to_string());
            }
            ui.selectable_value(&mut settings.units, None, format!("all {limit}")).on_hover_text(query);
        });
        row("", "passes", &mut |ui| {
            ui.label(recipes.iter().map(Recipe::steps).max().unwrap_or(0).to_string());
            if let Some(written) = session.viewer.folded_passes() {
                ui.weak(format!(" folded from {written}"));
            }
        });
        row("", "frame", &mut |ui| {
            drop(ui.label(format!("{:.1} ms, {} draw(s)", session.frame_ms, session.counts.draw_calls)))
        });
        if session.has_animation() {
            row("", "time", &mut |ui| {
                drop(ui.label(format!("{:.1} s{}", session.time, if session.is_playing { "" } else { ", paused" })))
            });
        }
    });
}

fn messages(context: &Context, area: Rect, session: &Session) {
    let mut findings: Vec<_> = session.diagnostics.iter().chain(&session.counts.faults).collect();
    findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    if findings.is_empty() && session.failure.is_empty() && session.notice.is_none() {
        return;
    }
    floating(context, "messages", area, Align2::LEFT_BOTTOM, |ui| {
        ui.set_max_width((area.width() - 40.0).clamp(40.0, 760.0));
        if !session.failure.is_empty() {
            ui.strong("This is the last good picture.");
        }
        let count = session.failure.len() + findings.len();
        session.failure.iter().chain(findings).take(MESSAGES).for_each(|finding| widgets::finding(ui, finding));
        if count > MESSAGES {
            ui.weak(format!("and {} more", count - MESSAGES));
        }
        session.notice.iter().for_each(|notice| drop(ui.colored_label(GOOD, notice)));
    });
}

fn help(ui: &mut Ui) {
    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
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
