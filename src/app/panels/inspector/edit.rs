//! Changes a material's stages. The widgets work on a copy, and any difference becomes an action.

use std::collections::BTreeSet;

use egui::{Button, Grid, Ui};
use glam::{Mat4, Vec4};

use crate::app::panels::widgets::{self, numbers, select, select_gl, short};
use crate::app::session::{Action, Session};
use crate::base::limits;
use crate::base::names::{Choice, gl};
use crate::inspect::explain;
use crate::model::material::{
    Combine, Coords, Format, Function, Generation, Input, Lookup, Material, Mode, Operand, Operation, Pass, Register,
    Scale, Source, Stage, TexGen, Texture,
};
use crate::model::texture::STAND_IN;
use crate::pipeline::eval::formula;

const ANY: std::ops::RangeInclusive<f32> = -1e4..=1e4;

pub struct Editor {
    file_name: String,
    texture_name: String,
    /// Whether the drag that is going on has made an edit yet.
    is_dragging: bool,
}

impl Default for Editor {
    fn default() -> Self {
        Self { file_name: "edited.material".into(), texture_name: String::new(), is_dragging: false }
    }
}

fn row(ui: &mut Ui, name: &str, contents: impl FnOnce(&mut Ui)) {
    ui.weak(name);
    ui.push_id(name, |ui| ui.horizontal(contents));
    ui.end_row();
}

fn group(ui: &mut Ui, title: &str, rows: impl FnOnce(&mut Ui)) {
    egui::CollapsingHeader::new(egui::RichText::new(title).strong())
        .default_open(true)
        .show_unindented(ui, |ui| Grid::new(title).min_col_width(62.0).spacing([6.0, 4.0]).show(ui, rows));
}

fn colour(ui: &mut Ui, value: &mut Vec4) {
    let mut bytes @ [r, g, b] = std::array::from_fn(|channel| crate::base::colour::to_bytes(*value)[channel]);
    ui.color_edit_button_srgb(&mut bytes);
    if bytes != [r, g, b] {
        *value = crate::base::colour::from_bytes([bytes[0], bytes[1], bytes[2], 0]).with_w(value.w);
    }
    numbers(ui, value.as_mut(), 0.0..=1.0);
}

impl Editor {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        session: &Session,
        index: usize,
        chosen: &mut (usize, usize),
        actions: &mut Vec<Action>,
    ) {
        let document = &session.viewer.document;
        if !document.is_editable(index) {
            ui.label(crate::app::session::NOT_EDITABLE);
            return;
        }
        let mut material = document.materials[index].clone();
        self.commands(ui, session, index, actions);
        ui.separator();
        super::stage_row(ui, &material, chosen);
        chosen.0 = chosen.0.min(material.passes.len() - 1);
        arrange(ui, &mut material, chosen);
        let stages = &mut material.passes[chosen.0].stages;
        let count = stages.len();
        if let Some(stage) = stages.get_mut(chosen.1) {
            let bound = document.bound[index].material.passes.get(chosen.0).and_then(|pass| pass.stages.get(chosen.1));
            let format = bound.map_or(Format::Rgba, Stage::format);
            group(ui, "Environment", |ui| environment(ui, stage, format, count));
            group(ui, "Texture", |ui| self.texture(ui, stage, document.materials.iter().flat_map(Material::lookups)));
            stage
                .lookup_mut()
                .into_iter()
                .for_each(|lookup| group(ui, "Coordinates", |ui| coordinates(ui, &mut lookup.coords)));
        }
        let is_held = ui.input(|input| input.pointer.primary_down());
        if material != document.materials[index] {
            actions.push(Action::Edit {
                material: Box::new(material),
                continues: std::mem::replace(&mut self.is_dragging, is_held),
            });
        }
        self.is_dragging &= is_held;
    }

    fn commands(&mut self, ui: &mut Ui, session: &Session, index: usize, actions: &mut Vec<Action>) {
        let document = &session.viewer.document;
        let edits = &session.edits;
        ui.horizontal(|ui| {
            let history = [
                ("Undo", edits.can_undo(), Action::Undo),
                ("Redo", edits.can_redo(), Action::Redo),
                ("Reset", edits.is_edited(document, index), Action::ResetMaterial),
            ];
            for (label, is_possible, action) in history {
                if ui.add_enabled(is_possible, Button::new(label)).clicked() {
                    actions.push(action);
                }
            }
            ui.separator();
            if let Some(script) = document.own_script() {
                let save = ui.add_enabled(edits.is_unsaved(), Button::new("Save"));
                if save.on_hover_text(script.display().to_string()).clicked() {
                    actions.push(Action::Save(script.to_owned()));
                }
            }
            if ui.button("Save as").clicked() {
                actions.push(Action::Save(self.file_name.trim().into()));
            }
            ui.add(egui::TextEdit::singleline(&mut self.file_name).desired_width(f32::INFINITY));
        });
    }

    fn texture<'a>(&mut self, ui: &mut Ui, stage: &mut Stage, known: impl Iterator<Item = &'a Lookup>) {
        let old = stage.lookup().map(|lookup| lookup.texture.files[0].clone());
        let mut name = old.clone();
        row(ui, "image", |ui| {
            let names: BTreeSet<_> = known.map(|lookup| Some(lookup.texture.files[0].clone())).chain([None]).collect();
            select(ui, "Image", &mut name, names, |name| {
                name.as_deref()
                    .map_or("none", |name| name.rsplit('/').next().unwrap_or(name))
                    .chars()
                    .take(22)
                    .collect()
            });
            let field = ui.add(
                egui::TextEdit::singleline(&mut self.texture_name)
                    .hint_text("or a file, then Enter")
                    .desired_width(130.0),
            );
            if field.lost_focus() && !self.texture_name.trim().is_empty() {
                let typed = std::mem::take(&mut self.texture_name).trim().to_owned();
                name = Some(
                    std::path::Path::new(&typed)
                        .canonicalize()
                        .map_or(typed, |path| path.to_string_lossy().into_owned()),
                );
            }
        });
        if name != old {
            let kept =
                |name| Lookup { texture: Texture::named(name), ..stage.lookup().cloned().unwrap_or(Lookup::named("")) };
            stage.input = name.map_or(Input::None, |name| Input::Texture(Box::new(kept(name))));
        }
        let Some(Lookup { texture, sampler, .. }) = stage.lookup_mut() else { return };
        row(ui, "format", |ui| {
            select(
                ui,
                "Format",
                &mut texture.format,
                [None].into_iter().chain(Format::ALL.iter().copied().map(Some)),
                |format| format.map_or("the file's".into(), |format| short(format.gl())),
            )
        });
        row(ui, "wrap", |ui| {
            sampler
                .wrap
                .iter_mut()
                .zip(["Wrap s", "Wrap t", "Wrap r"])
                .take(texture.kind.axes())
                .for_each(|(wrap, what)| select_gl(ui, what, wrap, Choice::ALL))
        });
        if sampler.wrap.iter().any(|wrap| matches!(wrap.gl(), gl::CLAMP | gl::CLAMP_TO_BORDER)) {
            row(ui, "border", |ui| colour(ui, &mut sampler.border));
        }
        row(ui, "filter", |ui| {
            select_gl(ui, "Minification", &mut sampler.min, Choice::ALL);
            select_gl(ui, "Magnification", &mut sampler.mag, Choice::ALL);
        });
        row(ui, "LOD bias", |ui| {
            numbers(ui, std::slice::from_mut(&mut sampler.lod_bias), -16.0..=16.0);
            ui.weak("anisotropy");
            select(ui, "Anisotropy", &mut sampler.anisotropy, [1.0, 2.0, 4.0, 8.0, 16.0], f32::to_string);
        });
    }
}

/// Adds, removes and moves stages.
fn arrange(ui: &mut Ui, material: &mut Material, (pass, index): &mut (usize, usize)) {
    let unused = material.stages().map(|(number, _)| number + 1).max().unwrap_or(0);
    // Where no stage has a number of its own, a new one needs none, and the script stays one that Ogre reads.
    let has_numbers = material.stages().any(|(_, stage)| stage.number.is_some());
    let (numbers, state) = (material.numbers().swap_remove(*pass), &mut material.passes[*pass]);
    let count = state.stages.len();
    *index = (*index).min(count.saturating_sub(1));
    ui.horizontal(|ui| {
        let mut button = |label, is_possible| ui.add_enabled(is_possible, Button::new(label)).clicked();
        let [add, remove, earlier, later] = [
            ("Add stage", count < limits::STAGES),
            ("Remove", count > 0),
            ("Earlier", *index > 0),
            ("Later", *index + 1 < count),
        ]
        .map(|(label, is_possible)| button(label, is_possible));
        let mut order: Vec<_> = (0..count).collect();
        if add {
            let stage = Stage::new(Lookup::named(format!("{STAND_IN}stage {unused}")), Mode::Modulate);
            state.stages.push(Stage {
                number: Some(unused)
                    .filter(|&number| has_numbers && numbers.last().map(|last| last + 1) != Some(number)),
                ..stage
            });
            *index = count;
        } else if remove {
            order.remove(*index);
            reorder(state, &order);
        } else if earlier || later {
            let other = if earlier { *index - 1 } else { *index + 1 };
            order.swap(std::mem::replace(index, other), other);
            reorder(state, &order);
        }
    });
}

/// Keeps the stages at the indices of `order`. The crossbar follows them, and the keys follow the new order.
fn reorder(pass: &mut Pass, order: &[usize]) {
    let moved = |source| match source {
        Source::Unit(unit) => order
            .iter()
            .position(|&old| old == usize::from(unit))
            .map_or(Source::Texture, |new| Source::Unit(new as u8)),
        other => other,
    };
    let mut places = order.to_vec();
    places.sort_unstable();
    pass.stages = order
        .iter()
        .zip(places)
        .map(|(&old, place)| Stage { number: pass.stages[place].number, ..pass.stages[old].clone() })
        .collect();
    for stage in &mut pass.stages {
        if let Operation::Combine(combiner) = &mut stage.env.operation {
            *combiner = combiner.rewired(moved);
        }
    }
}

fn environment(ui: &mut Ui, stage: &mut Stage, format: Format, stages: usize) {
    let env = &mut stage.env;
    row(ui, "mode", |ui| {
        // GL_COMBINE starts out doing what the mode did.
        let combine = Operation::Combine(env.operation.lower(format).unwrap_or_default());
        select(
            ui,
            "Mode",
            &mut env.operation,
            Mode::ALL.iter().map(|&mode| Operation::Classic(mode)).chain([combine]),
            |operation| short(operation.gl()),
        );
        ui.weak("into");
        select(ui, "Output", &mut env.output, [Register::Previous, Register::Spare], |register| {
            formula::source_name(register.source())
        });
    });
    if let Operation::Combine(combiner) = &mut env.operation {
        half(ui, "RGB", &mut combiner.rgb, Function::ALL, Operand::ALL, stages);
        half(ui, "alpha", &mut combiner.alpha, Function::FOR_ALPHA, Operand::FOR_ALPHA, stages);
    }
    row(ui, "constant", |ui| colour(ui, &mut env.constant));
    let mut settled = stage.clone();
    settled.lookup_mut().into_iter().for_each(|lookup| lookup.texture.format = Some(format));
    ui.weak("formula");
    ui.add(
        egui::Label::new(
            egui::RichText::new(if settled.is_defined() {
                explain::formulas(&settled)[0].clone()
            } else {
                "undefined for this format".into()
            })
            .color(crate::app::panels::ACCENT),
        )
        .wrap(),
    );
    ui.end_row();
}

fn half(ui: &mut Ui, name: &str, combine: &mut Combine, functions: &[Function], operands: &[Operand], stages: usize) {
    row(ui, name, |ui| {
        select_gl(ui, &format!("{name} function"), &mut combine.function, functions);
        select(ui, &format!("{name} scale"), &mut combine.scale, Scale::ALL, |scale| format!("× {}", scale.factor()));
    });
    for (slot, arg) in combine.slots[..combine.function.arity()].iter_mut().enumerate() {
        ui.weak(format!("    arg {slot}"));
        ui.horizontal(|ui| {
            let sources = [Source::Texture, Source::Previous, Source::Primary, Source::Constant, Source::Spare]
                .into_iter()
                .chain((0..stages as u8).map(Source::Unit));
            select(ui, &format!("{name} source {slot}"), &mut arg.source, sources, |&source| {
                formula::source_name(source)
            });
            select_gl(ui, &format!("{name} operand {slot}"), &mut arg.operand, operands);
        });
        ui.end_row();
    }
}

fn coordinates(ui: &mut Ui, coords: &mut Coords) {
    row(ui, "UV set", |ui| select(ui, "UV set", &mut coords.set, 0..limits::UV_SETS as u8, u8::to_string));
    let mut axes = coords.texgen();
    row(ui, "texgen", |ui| {
        for (axis, mode) in axes.iter_mut().enumerate() {
            let options =
                [None].into_iter().chain(TexGen::modes(axis).into_iter().filter(|mode| mode.suits(axis)).map(Some));
            let name = |mode: &Option<TexGen>| {
                mode.map_or("off".into(), |mode| short(mode.gl()).split('_').next().unwrap_or_default().to_lowercase())
            };
            widgets::select(ui, ["Texgen s", "Texgen t", "Texgen r", "Texgen q"][axis], mode, options, name);
        }
    });
    for (plane, name) in axes
        .iter_mut()
        .zip(["s plane", "t plane", "r plane", "q plane"])
        .filter_map(|(mode, name)| Some((mode.as_mut()?.plane_mut()?, name)))
    {
        row(ui, name, |ui| numbers(ui, plane.as_mut(), ANY));
    }
    if axes != coords.texgen() {
        coords.generation = Generation::Axes(axes);
    }
    let transform = &mut coords.transform;
    let mut is_free = transform.matrix.is_some();
    row(ui, "matrix", |ui| {
        drop(ui.add_enabled(!transform.is_animated(), egui::Checkbox::new(&mut is_free, "all 4x4 numbers")))
    });
    transform.matrix = is_free.then(|| transform.matrix.unwrap_or(transform.at(0.0)));
    if let Some(matrix) = transform.matrix.filter(|_| !transform.is_animated()) {
        let mut rows = matrix.transpose().to_cols_array_2d();
        rows.iter_mut()
            .zip(["s", "t", "r", "q"])
            .for_each(|(values, name)| row(ui, name, |ui| numbers(ui, values, ANY)));
        transform.matrix = Some(Mat4::from_cols_array_2d(&rows).transpose());
        return;
    }
    row(ui, "scale", |ui| numbers(ui, transform.scale.as_mut(), 0.001..=1e4));
    for (name, fixed, speed) in [
        ("scroll", &mut transform.scroll.as_mut()[..], &mut transform.scroll_speed.as_mut()[..]),
        ("rotate", std::slice::from_mut(&mut transform.rotate), std::slice::from_mut(&mut transform.rotate_speed)),
    ] {
        row(ui, name, |ui| {
            if name == "rotate" {
                drop(ui.add(egui::DragValue::new(&mut fixed[0]).range(ANY).suffix("°")))
            } else {
                numbers(ui, fixed, ANY)
            }
            ui.weak("a second");
            numbers(ui, speed, ANY);
        });
    }
}
