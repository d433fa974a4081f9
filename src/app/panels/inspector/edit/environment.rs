//! The form for a stage's texture environment: its mode, its combiners and its constant colour.

use egui::{Label, RichText, Ui};

use super::form::{self, row};
use crate::app::panels::ACCENT;
use crate::app::panels::widgets::{select, select_gl, short};
use crate::base::names::Choice;
use crate::inspect::explain;
use crate::model::material::{
    Combine, Env, Format, Function, Mode, Operand, Operation, Register, Scale, Source, Stage,
};
use crate::pipeline::eval::formula::source_name;

/// Shows the form for `stage`, whose texture has this `format`, and whose pass has `stage_count` stages.
pub fn show(ui: &mut Ui, stage: &mut Stage, format: Format, stage_count: usize) {
    let env = &mut stage.env;
    row(ui, "mode", |ui| mode_and_output(ui, env, format));
    if let Operation::Combine(combiner) = &mut env.operation {
        let mut sources = vec![Source::Texture, Source::Previous, Source::Primary, Source::Constant, Source::Spare];
        sources.extend((0..stage_count as u8).map(Source::Unit));
        combine_rows(ui, "RGB", &mut combiner.rgb, Function::ALL, Operand::ALL, &sources);
        combine_rows(ui, "alpha", &mut combiner.alpha, Function::FOR_ALPHA, Operand::FOR_ALPHA, &sources);
    }
    row(ui, "constant", |ui| form::colour(ui, &mut env.constant));
    ui.weak("formula");
    ui.add(Label::new(RichText::new(formula(stage, format)).color(ACCENT)).wrap());
    ui.end_row();
}

fn mode_and_output(ui: &mut Ui, env: &mut Env, format: Format) {
    // `GL_COMBINE` starts out doing what the classic mode did.
    let combine = Operation::Combine(env.operation.lower(format).unwrap_or_default());
    let operations = Mode::ALL.iter().map(|&mode| Operation::Classic(mode)).chain([combine]);
    select(ui, "Mode", &mut env.operation, operations, |operation| short(operation.gl()));
    ui.weak("into");
    let registers = [Register::Previous, Register::Spare];
    select(ui, "Output", &mut env.output, registers, |register| source_name(register.source()));
}

/// Shows the colour combiner or the alpha combiner: one row for its function, and one for each argument that it reads.
fn combine_rows(
    ui: &mut Ui,
    name: &str,
    combine: &mut Combine,
    functions: &[Function],
    operands: &[Operand],
    sources: &[Source],
) {
    row(ui, name, |ui| {
        select_gl(ui, &format!("{name} function"), &mut combine.function, functions);
        select(ui, &format!("{name} scale"), &mut combine.scale, Scale::ALL, |scale| format!("× {}", scale.factor()));
    });
    for (slot, arg) in combine.slots[..combine.function.arity()].iter_mut().enumerate() {
        ui.weak(format!("    arg {slot}"));
        ui.horizontal(|ui| {
            let what = format!("{name} source {slot}");
            select(ui, &what, &mut arg.source, sources.iter().copied(), |&source| source_name(source));
            select_gl(ui, &format!("{name} operand {slot}"), &mut arg.operand, operands);
        });
        ui.end_row();
    }
}

/// The stage's colour formula. That of a classic mode depends on the texture's `format`.
fn formula(stage: &Stage, format: Format) -> String {
    let mut stage = stage.clone();
    if let Some(lookup) = stage.lookup_mut() {
        lookup.texture.format = Some(format);
    }
    if !stage.is_defined() {
        return "undefined for this format".into();
    }
    let [colour, _] = explain::formulas(&stage);
    colour
}
