//! The boxes that float over the picture: the switches, the messages, the help and a question.

use std::cmp::Reverse;

use egui::{Align2, Area, Color32, Context, Frame, Id, Key, Modal, Rect, RichText, Ui, vec2};

use super::{ACCENT, GOOD, Panels, help, lesson_menu, switches, widgets};
use crate::app::session::{Action, Question, Session};

/// The most messages that are shown at once.
const MAX_MESSAGES: usize = 5;

/// Shows the boxes over `area`, which is the picture's part of the window.
pub fn show(context: &Context, area: Rect, session: &Session, panels: &Panels, actions: &mut Vec<Action>) {
    // A lesson has the switches and the menu in its own panel.
    if session.viewer.document.lesson().is_none() {
        floating(context, "stages", area, Align2::LEFT_TOP, |ui| {
            switches::show(ui, session, actions);
            ui.add_space(2.0);
            ui.weak(movement_hint(session, panels));
            ui.weak("Click to inspect, H for help");
            ui.add_space(4.0);
            ui.horizontal(|ui| {
                lesson_menu::show(ui, RichText::new("Lessons").color(ACCENT).size(14.0), session, actions);
                ui.weak("or PageDown");
            });
        });
    }
    messages(context, area, session);
    if panels.shows_help {
        floating(context, "help", area, Align2::CENTER_CENTER, help::show);
    }
    if let Some(question) = &session.question {
        Modal::new(Id::unique("question")).show(context, |ui| ask(ui, question, actions));
    }
}

/// Shows `contents` in a dark box, near the corner or the middle of `area` that `anchor` names.
fn floating(context: &Context, id: &str, area: Rect, anchor: Align2, contents: impl FnOnce(&mut Ui)) {
    let frame = Frame::new().fill(Color32::from_rgba_unmultiplied(20, 21, 25, 225)).corner_radius(8).inner_margin(10);
    let inwards = anchor.to_sign() * vec2(-10.0, -10.0);
    let place = Area::new(Id::unique(id)).fade_in(false).constrain_to(area).anchor(anchor, inwards);
    place.show(context, |ui| frame.show(ui, contents));
}

fn movement_hint(session: &Session, panels: &Panels) -> &'static str {
    if panels.is_captured {
        "Esc lets the pointer go"
    } else if session.viewer.document.is_on_turntable() {
        "Drag to turn, scroll to zoom"
    } else if session.is_flying {
        "Arrows fly, dragging looks"
    } else {
        "Arrows walk, dragging looks"
    }
}

/// Shows why the last reload or save failed, then the other findings with the gravest first, and then the notice.
fn messages(context: &Context, area: Rect, session: &Session) {
    let mut others: Vec<_> = session.diagnostics.iter().chain(&session.counts.faults).collect();
    others.sort_by_key(|finding| Reverse(finding.severity));
    let findings: Vec<_> = session.failure.iter().chain(&session.remarks).chain(others).collect();
    if findings.is_empty() && session.notice.is_none() {
        return;
    }
    floating(context, "messages", area, Align2::LEFT_BOTTOM, |ui| {
        ui.set_max_width((area.width() - 40.0).clamp(40.0, 760.0));
        if !session.failure.is_empty() {
            ui.strong("This is the last good picture.");
        }
        widgets::findings(ui, findings.iter().copied().take(MAX_MESSAGES));
        if findings.len() > MAX_MESSAGES {
            ui.weak(format!("and {} more", findings.len() - MAX_MESSAGES));
        }
        if let Some(notice) = &session.notice {
            ui.colored_label(GOOD, notice);
        }
    });
}

fn ask(ui: &mut Ui, question: &Question, actions: &mut Vec<Action>) {
    ui.set_max_width(420.0);
    ui.label(&question.text);
    ui.add_space(6.0);
    ui.horizontal(|ui| {
        for (index, (label, action)) in question.answers.iter().enumerate() {
            // Esc gives the answer that does nothing, if there is one.
            let is_escaped = action.is_none() && ui.input(|input| input.key_pressed(Key::Escape));
            if ui.button(*label).clicked() || is_escaped {
                actions.push(Action::Answer(index));
            }
        }
    });
}
