//! The figures in a lesson's labels and table. `[NAME.FIGURE]` in a text stands for one.

use std::collections::BTreeMap;

use super::studio::Workshop;
use crate::base::diagnostic;
use crate::model::material::{Arg, Material, Source};
use crate::pipeline::eval::formula;
use crate::pipeline::plan::Join;
use crate::render::Recipe;

/// Figures by their names, for one texture or measure.
pub type Figures = Vec<(String, String)>;

/// What the last frame took. These are filled in as the table is shown.
pub const OF_A_FRAME: [&str; 5] = ["ms", "draw_calls", "state_changes", "triangles", "vertex_calls"];
const OF_A_MATERIAL: [&str; 6] = ["passes", "carried", "triangles", "memory", "rgb", "alpha"];

/// A number of bytes, in few digits.
pub fn bytes(count: usize) -> String {
    match count {
        ..10_000 => format!("{count} B"),
        10_000..10_000_000 => format!("{} KiB", (count + 512) >> 10),
        _ => format!("{} MiB", (count + (1 << 19)) >> 20),
    }
}

/// `text` with each figure replaced by what `find` gives for its name.
pub fn fill<E>(text: &str, mut find: impl FnMut(&str) -> Result<String, E>) -> Result<String, E> {
    let mut pieces = text.split('[');
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let is_name = |name: &str| name.contains('.') && name.starts_with(char::is_alphabetic) && !name.contains(' ');
        filled += &match piece.split_once(']').filter(|(name, _)| is_name(name)) {
            Some((name, rest)) => find(name)? + rest,
            None => format!("[{piece}"),
        };
    }
    Ok(filled)
}

/// The figure `name`: one that is `known`, or one of a material or of the driver.
pub fn find(name: &str, known: &BTreeMap<String, String>, workshop: &mut Workshop) -> Result<String, String> {
    let (owner, figure) = name.rsplit_once('.').unwrap_or_default();
    let (driver, set) = (workshop.driver(), workshop.set);
    let count = |count: Option<usize>| count.map_or("none".into(), |count| count.to_string());
    let of_driver = [
        ("fixed_units", count(driver.fixed_units)),
        ("multitexture", if driver.lists_multitexture { "listed" } else { "not listed" }.into()),
        ("samplers", count(driver.samplers)),
        ("combined_samplers", driver.combined_samplers.to_string()),
        ("array_layers", driver.array_layers.to_string()),
        ("anisotropy", driver.anisotropy.to_string()),
    ];
    let found = match (owner, set.material(owner)) {
        ("frame", _) => OF_A_FRAME.contains(&figure).then(|| format!("[{name}]")),
        ("driver", _) => of_driver.iter().find(|(own, _)| *own == figure).map(|(_, value)| value.clone()),
        (_, Ok(index)) if OF_A_MATERIAL.contains(&figure) => Some(of_material(index, figure, workshop)),
        _ => known.get(name).cloned(),
    };
    found.ok_or_else(|| {
        let own: Vec<_> = match (owner, set.material(owner)) {
            ("frame", _) => OF_A_FRAME.to_vec(),
            ("driver", _) => of_driver.iter().map(|(own, _)| *own).collect(),
            (_, Ok(_)) => OF_A_MATERIAL.to_vec(),
            _ => Vec::new(),
        };
        let names: Vec<_> = own.iter().map(|own| format!("{owner}.{own}")).chain(known.keys().cloned()).collect();
        format!(
            "there is no figure `{name}`{}",
            diagnostic::hint(name, &names.iter().map(String::as_str).collect::<Vec<_>>())
        )
    })
}

fn of_material(index: usize, figure: &str, workshop: &mut Workshop) -> String {
    let set = workshop.set;
    let bound = workshop.library.bind(std::slice::from_ref(&set.materials[index])).remove(0);
    let recipe = || Recipe::new(&bound, &workshop.moment.settings, &workshop.driver(), false);
    match figure {
        "passes" => recipe().steps().to_string(),
        "carried" => {
            let splits = recipe().plans.into_iter().flat_map(|plan| plan.steps).filter_map(|step| step.split);
            splits.filter(|split| split.join == Join::Carry).count().to_string()
        }
        "triangles" => {
            let own = set.scene.objects.iter().filter(|object| object.material == index);
            (own.map(|object| object.indices.len() / 3).sum::<usize>() * recipe().steps()).to_string()
        }
        "memory" => {
            let stages = bound.material.stages().zip(bound.images.iter().flatten());
            let stored = stages.filter_map(|((_, stage), frames)| {
                let lookup = stage.lookup()?;
                let last = lookup.sampler.min.parts().1.map_or(0, |_| lookup.texture.mip_levels.unwrap_or(32));
                Some(frames.iter().flat_map(move |image| image.levels.iter().take(last as usize + 1)).map(Vec::len))
            });
            bytes(stored.flatten().sum())
        }
        _ => formula_of(&bound.material, figure == "alpha"),
    }
}

/// The last stage's arithmetic, in the letters of the specification.
fn formula_of(material: &Material, is_alpha: bool) -> String {
    let Some((_, stage)) = material.stages().last() else { return String::new() };
    let half = if is_alpha { stage.combiner().for_alpha() } else { stage.combiner().rgb };
    let letters = |arg: Arg| {
        let source = match arg.source {
            Source::Texture => "s".into(),
            Source::Unit(unit) => format!("s{unit}"),
            Source::Constant => "c".into(),
            Source::Primary => "f".into(),
            Source::Previous => "p".into(),
            Source::Spare => "spare".into(),
        };
        let name = format!("{}{source}", if arg.operand.is_alpha() { "A" } else { "C" });
        if arg.operand.is_inverted() { format!("(1−{name})") } else { name }
    };
    formula::filled(&half, half.slots.map(letters)).replace(" × ", "·").replace(' ', "")
}
