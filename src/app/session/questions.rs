//! What the user is asked before something could be lost.

use super::editing::HOW_TO_SAVE;
use super::{Action, Session};
use crate::document::merge::merge;
use crate::document::save;

/// A question, and the action that each of its answers stands for.
pub struct Question {
    pub text: String,
    pub answers: Vec<(&'static str, Option<Action>)>,
}

impl Question {
    fn to_confirm(text: String, yes: &'static str, action: &Action) -> Self {
        Self { text, answers: vec![(yes, Some(action.clone())), ("Cancel", None)] }
    }
}

impl Session {
    /// The question to ask before `action`, if it could lose something.
    pub(super) fn question_before(&self, action: &Action) -> Option<Question> {
        let document = &self.viewer.document;
        match action {
            Action::Quit | Action::Open(_) if self.edits.is_unsaved() => {
                let mut question = Question::to_confirm("Your edits are not saved.".into(), "Discard edits", action);
                if document.own_script().is_some() {
                    question.answers.insert(0, ("Save", Some(Action::SaveAndThen(Box::new(action.clone())))));
                } else {
                    question.text += &format!(" {HOW_TO_SAVE}");
                }
                Some(question)
            }
            Action::SaveAs(path) if path.exists() && !document.is_own_script(path) => {
                let materials = save::materials(document, &self.edits, path);
                let names: Vec<_> = materials.iter().take(5).map(|material| material.name.as_str()).collect();
                let more = if materials.len() > names.len() { ", ..." } else { "" };
                let text = format!(
                    "{} exists already. Write {}{more} into it? A material of the same name is changed, and all else stays.",
                    path.display(),
                    names.join(", ")
                );
                Some(Question::to_confirm(text, "Save into it", action))
            }
            _ => None,
        }
    }

    /// The question about a material that has changed both here and in its file.
    pub(super) fn question_of_conflict(&self) -> Option<Question> {
        let edit = self.edits.conflict()?;
        let merged = merge(edit.common_ancestor.as_ref()?, &edit.edited, &edit.in_file);
        let choices = [
            ("Keep both", merged),
            ("Keep my edits", Some(edit.edited.clone())),
            ("Take the file's", Some(edit.in_file.clone())),
        ];
        let mut answers = Vec::new();
        for (label, material) in choices {
            if let Some(material) = material {
                answers.push((label, Some(Action::Settle(Box::new(material)))));
            }
        }
        let text = format!("`{}` has changed in its file, and has edits here that are not saved.", edit.edited.name);
        Some(Question { text, answers })
    }
}
