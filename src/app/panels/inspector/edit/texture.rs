//! The form for a stage's texture: its image, its format, and how it is wrapped and filtered.

use std::collections::BTreeSet;
use std::path::Path;

use egui::{TextEdit, Ui};

use super::form::{self, row};
use crate::app::panels::widgets::{number, select, select_gl, short};
use crate::base::names::{Choice, gl};
use crate::model::material::{Format, Input, Kind, Lookup, Sampler, Stage, Texture};

/// Shows the form for `stage`. It offers the images of the `known` lookups, and a field whose text is `typed`.
pub fn show<'a>(ui: &mut Ui, stage: &mut Stage, known: impl Iterator<Item = &'a Lookup>, typed: &mut String) {
    let old_name = stage.lookup().map(|lookup| lookup.texture.files[0].clone());
    let mut name = old_name.clone();
    row(ui, "image", |ui| choose_image(ui, &mut name, known, typed));
    if name != old_name {
        set_image(stage, name);
    }
    if let Some(lookup) = stage.lookup_mut() {
        row(ui, "format", |ui| choose_format(ui, &mut lookup.texture.format));
        sampler_rows(ui, &mut lookup.sampler, lookup.texture.kind);
    }
}

fn choose_image<'a>(
    ui: &mut Ui,
    name: &mut Option<String>,
    known: impl Iterator<Item = &'a Lookup>,
    typed: &mut String,
) {
    let mut names: BTreeSet<_> = known.map(|lookup| Some(lookup.texture.files[0].clone())).collect();
    names.insert(None);
    select(ui, "Image", name, names, |name| name.as_deref().map_or("none".into(), shortened));
    let field = ui.add_sized(
        [130.0, ui.spacing().interact_size.y],
        TextEdit::singleline(typed).hint_text("or a file, then Enter"),
    );
    if field.lost_focus() && !typed.trim().is_empty() {
        *name = Some(absolute_if_found(typed.trim()));
        typed.clear();
    }
}

/// As much of a path's last part as fits into the list.
fn shortened(path: &str) -> String {
    let file_name = path.rsplit('/').next().unwrap_or(path);
    file_name.chars().take(22).collect()
}

/// A name that leads to a file from the working folder becomes that file's full path. Any other is left to the finder.
fn absolute_if_found(name: &str) -> String {
    match crate::files::canonical(Path::new(name)) {
        Ok(path) => path.to_string_lossy().into_owned(),
        Err(_) => name.to_owned(),
    }
}

/// Gives `stage` another image, or none. Its sampler and its coordinates are kept.
fn set_image(stage: &mut Stage, name: Option<String>) {
    let Some(name) = name else {
        stage.input = Input::None;
        return;
    };
    match stage.lookup_mut() {
        Some(lookup) => lookup.texture = Texture::named(name),
        None => stage.input = Input::Texture(Box::new(Lookup::named(name))),
    }
}

fn choose_format(ui: &mut Ui, format: &mut Option<Format>) {
    let options = [None].into_iter().chain(Format::ALL.iter().copied().map(Some));
    select(ui, "Format", format, options, |format| format.map_or("the file's".into(), |format| short(format.gl())));
}

fn sampler_rows(ui: &mut Ui, sampler: &mut Sampler, kind: Kind) {
    row(ui, "wrap", |ui| {
        for (wrap, what) in sampler.wrap[..kind.axes()].iter_mut().zip(["Wrap s", "Wrap t", "Wrap r"]) {
            select_gl(ui, what, wrap, Choice::ALL);
        }
    });
    if sampler.wrap.iter().any(|wrap| matches!(wrap.gl(), gl::CLAMP | gl::CLAMP_TO_BORDER)) {
        row(ui, "border", |ui| form::colour(ui, &mut sampler.border));
    }
    row(ui, "filter", |ui| {
        select_gl(ui, "Minification", &mut sampler.min, Choice::ALL);
        select_gl(ui, "Magnification", &mut sampler.mag, Choice::ALL);
    });
    row(ui, "LOD bias", |ui| {
        number(ui, &mut sampler.lod_bias, -16.0..=16.0);
        ui.weak("anisotropy");
        select(ui, "Anisotropy", &mut sampler.anisotropy, [1.0, 2.0, 4.0, 8.0, 16.0], f32::to_string);
    });
}
