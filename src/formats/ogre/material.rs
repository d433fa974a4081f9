//! Translates a script's top level, its materials and their techniques.

use std::collections::HashMap;

use super::imports::Imported;
use super::inherit::Resolver;
use super::syntax::Node;
use super::translate::{self, Translator};
use super::values::{Outcome, Values, case_warning};
use super::{Definition, pass, sampler, unit, words};
use crate::base::diagnostic::{self, Diagnostic, Place};
use crate::base::limits;
use crate::model::material::{Lighting, Material, Pass};

/// The materials that the top-level `nodes` define.
pub fn translate_all(nodes: &[Node], imported: &Imported, faults: &mut Vec<Diagnostic>) -> Vec<Definition> {
    let mut resolver = Resolver::new(nodes, imported);
    let mut defined = Defined::default();
    for node in nodes {
        if let Some(fault) = defined.past_limit(node, faults.len()) {
            faults.push(fault.at(&node.word.place));
            break;
        }
        let mut translator = Translator::new(&mut resolver, &imported.variables, is_base(node));
        let resolved = translator.resolver.resolve(node, &mut translator.faults);
        if translator.resolver.is_spent() {
            let message = format!("inheritance expands this script to more than {} attributes", limits::SCRIPT_NODES);
            faults.push(Diagnostic::error("limit", message).at(&node.word.place));
            break;
        }
        if node.word.key() == "material" && node.is_block() && !node.values.is_empty() {
            faults.extend(case_warning(&node.word, "material"));
            let definition = material(translator, &resolved);
            if node.is_abstract {
                faults.extend(definition.diagnostics);
            } else {
                defined.add(definition, faults);
            }
        } else {
            faults.extend(top_level_fault(node, imported));
            translate_for_faults(&mut translator, &resolved);
            faults.append(&mut translator.faults);
        }
    }
    defined.definitions
}

/// The materials of a script so far.
#[derive(Default)]
struct Defined {
    definitions: Vec<Definition>,
    /// Where each name was defined.
    places: HashMap<String, Place>,
    /// The number of errors within the definitions.
    errors: usize,
}

impl Defined {
    /// The reason to stop before the `next` node, if the script has too many materials or too many faults.
    fn past_limit(&self, next: &Node, other_faults: usize) -> Option<Diagnostic> {
        if next.word.key() == "material" && self.definitions.len() == limits::MATERIALS {
            return Some(Diagnostic::error("limit", format!("a script may have {} materials", limits::MATERIALS)));
        }
        Diagnostic::past_limit(0, other_faults + self.errors)
    }

    /// Adds a material, unless its name is taken.
    fn add(&mut self, definition: Definition, faults: &mut Vec<Diagnostic>) {
        let name = &definition.material.name;
        if let Some(first) = self.places.get(name) {
            let message = format!("`{name}` is already defined on line {}", first.line());
            let fault = Diagnostic::error("duplicate-name", message).at(&definition.place);
            faults.push(fault.help("the first definition is the one in use"));
            faults.extend(definition.diagnostics);
            return;
        }
        self.places.insert(name.clone(), definition.place.clone());
        self.errors += definition.diagnostics.iter().filter(|fault| fault.is_error()).count();
        self.definitions.push(definition);
    }
}

/// Whether a top-level node is there only to be inherited from.
fn is_base(node: &Node) -> bool {
    // Ogre builds no technique, pass or unit at the top level, so a named one is a base even without `abstract`.
    let key = node.word.key();
    let is_part_of_material =
        [words::MATERIAL, words::TECHNIQUE, words::PASS].iter().any(|outer| outer.has_block(&key));
    node.is_abstract || (is_part_of_material && node.is_block() && !node.values.is_empty())
}

/// What is wrong with a top-level node that defines no material, if anything is.
fn top_level_fault(node: &Node, imported: &Imported) -> Option<Diagnostic> {
    match &*node.word.key() {
        "material" | "sampler" if !node.is_block() => translate::shape_fault(node, &words::TOP),
        "material" => Some(Diagnostic::error("missing-value", "this material has no name").at(&node.word.place)),
        "set" => ignored_assignment(node, imported),
        "import" | "sampler" => None,
        _ if is_base(node) => None,
        _ => translate::misplaced(node, &words::TOP),
    }
}

/// Translates a sampler or a base and discards the result, so that its faults do not wait for a material to use it.
fn translate_for_faults(translator: &mut Translator, node: &Node) {
    match &*node.word.key() {
        "sampler" => {
            sampler::translate(translator, node);
        }
        "technique" if translator.is_abstract => {
            technique(translator, node);
        }
        "pass" if translator.is_abstract => {
            pass::translate(translator, node);
        }
        "texture_unit" if translator.is_abstract => {
            unit::translate(translator, node);
        }
        _ => {}
    }
}

/// The warning for a top-level variable that is given a second value.
fn ignored_assignment(node: &Node, imported: &Imported) -> Option<Diagnostic> {
    let (name, value) = node.assignment()?;
    let first = imported.variables.get(name).filter(|first| first.text() != value.text())?;
    let message = format!("`{name}` keeps its value from line {}, as in Ogre", first.place.line());
    Some(Diagnostic::warning("no-effect", message).at(&value.place).help("set it within a material"))
}

fn material(mut translator: Translator, block: &Node) -> Definition {
    let name = block.name().into_owned();
    translator.faults.extend(header_fault(&translator, block));
    let mut techniques = techniques(&mut translator, block);
    let chosen = choose(&techniques);
    let Technique { mut passes, mut needs_engine, .. } = match chosen {
        Some(index) => techniques.swap_remove(index),
        // A material with no technique is drawn as a pass with no attributes is.
        None => Technique::of(vec![Pass { lighting: Some(Lighting::default()), ..Pass::default() }]),
    };
    if passes.is_empty() {
        passes.push(invisible_pass());
        if needs_engine.is_none() && !translator.is_abstract {
            let message =
                "this material draws nothing: its technique has no pass that runs under one directional light";
            translator.faults.push(Diagnostic::warning("no-pass", message).at(&block.word.place));
        }
    }
    if let Some(note) = &mut needs_engine {
        note.message = format!("`{name}` {}, so only the engine can draw it", note.message);
    }
    if let Some(fault) = Diagnostic::past_limit(0, translator.faults.len()) {
        translator.faults.push(fault.at(&block.word.place));
    }
    diagnostic::tidy(&mut translator.faults);
    Definition {
        material: Material { name, passes },
        technique: chosen.unwrap_or(0),
        place: block.values[0].place.clone(),
        textures: translator.textures,
        routines: translator.routines,
        needs_engine,
        diagnostics: translator.faults,
    }
}

fn invisible_pass() -> Pass {
    let mut pass = Pass::default();
    pass.raster.colour_mask = [false; 4];
    pass.raster.depth.write = false;
    pass
}

/// Ogre takes the first word of a header as the name, and silently drops the others.
fn header_fault(translator: &Translator, block: &Node) -> Option<Diagnostic> {
    let name = block.name();
    let extra = block.values.get(1)?;
    let word = extra.text();
    let fault = if let Some(base) = word.strip_prefix(':') {
        let message = format!("`{name}` does not inherit, since the colon is part of the next word");
        Diagnostic::error("missing-colon", message).help(format!("write `{name} : {base}`"))
    } else if translator.resolver.block("material", extra).is_some() {
        let message = format!("`{name}` does not inherit from `{word}`");
        Diagnostic::error("missing-colon", message).help(format!("write `{name} : {word}`"))
    } else {
        let message = format!("this material is named just `{name}`");
        Diagnostic::warning("extra-value", message).help("put a name with blanks in quotes, or a colon before a base")
    };
    Some(fault.at(&extra.place))
}

/// Translates all techniques of the material `block`.
fn techniques(translator: &mut Translator, block: &Node) -> Vec<Technique> {
    // An alias holds for the whole material, wherever it stands, so a first walk reads the aliases.
    translator.walk(block, &words::MATERIAL, |translator, key, _, values| {
        if key == "set_texture_alias" {
            alias(translator, values)?;
        }
        Ok(matches!(key, "set_texture_alias" | "technique"))
    });
    let mut techniques = Vec::new();
    translator.walk(block, &words::MATERIAL, |translator, key, node, values| {
        values.skip_rest();
        if key == "technique" && node.is_block() {
            techniques.push(technique(translator, node));
        }
        Ok(matches!(key, "set_texture_alias" | "technique"))
    });
    techniques
}

/// Reads `set_texture_alias`. The first file that an alias gets is the one it keeps, even if a base gave it.
fn alias(translator: &mut Translator, values: &mut Values) -> Outcome<()> {
    let name = values.name()?.text();
    let file = values.name()?;
    let first = translator.aliases.entry(name.to_string()).or_insert_with(|| file.clone());
    if first.text() != file.text() {
        let message = format!("the alias `{name}` stays `{}`, the first file that it got, as in Ogre", first.text());
        let warning = Diagnostic::warning("no-effect", message).at(&file.place);
        values.warn(warning.help("an heir can override a variable, as in `texture $image`"));
    }
    Ok(())
}

const DEFAULT_SCHEME: &str = "Default";

/// One way to draw a material, with what decides whether it is the one to take.
struct Technique {
    passes: Vec<Pass>,
    scheme: String,
    lod_index: u32,
    /// Whether a rule limits it to one vendor's or one device's drivers.
    is_for_one_gpu: bool,
    /// Why only the engine can draw it, if that is so.
    needs_engine: Option<Diagnostic>,
}

impl Technique {
    fn of(passes: Vec<Pass>) -> Self {
        Self { passes, scheme: DEFAULT_SCHEME.to_owned(), lod_index: 0, is_for_one_gpu: false, needs_engine: None }
    }

    /// The lowest rank is the best: the finest level of detail, then one that can be drawn, then one for any GPU.
    fn rank(&self) -> (u32, bool, bool) {
        (self.lod_index, self.needs_engine.is_some(), self.is_for_one_gpu)
    }
}

/// The index of the first technique of the best rank in the default scheme, or else in the first scheme.
fn choose(techniques: &[Technique]) -> Option<usize> {
    let has_default = techniques.iter().any(|technique| technique.scheme == DEFAULT_SCHEME);
    let scheme = if has_default { DEFAULT_SCHEME } else { &techniques.first()?.scheme };
    let in_scheme = (0..techniques.len()).filter(|&index| techniques[index].scheme == scheme);
    in_scheme.min_by_key(|&index| techniques[index].rank())
}

fn technique(translator: &mut Translator, block: &Node) -> Technique {
    let mut technique = Technique::of(Vec::new());
    translator.next_stage = 0;
    translator.walk(block, &words::TECHNIQUE, |translator, key, node, values| {
        match key {
            "scheme" => technique.scheme = values.name()?.text().into_owned(),
            "lod_index" => technique.lod_index = values.truncated(0..=65_535)?,
            "gpu_vendor_rule" | "gpu_device_rule" => {
                technique.is_for_one_gpu |= values.pick(&[("include", true), ("exclude", false)])?;
                values.skip_rest();
            }
            // The walk reports the missing braces.
            "pass" if !node.is_block() => {}
            "pass" => {
                let iterations = pass::translate(translator, node);
                if technique.passes.len() + iterations.len() > limits::PASSES {
                    let message = format!("a technique may have {} passes", limits::PASSES);
                    return Err(Diagnostic::error("limit", message).at(&node.word.place));
                }
                technique.passes.extend(iterations);
            }
            _ => return Ok(false),
        }
        Ok(true)
    });
    technique.needs_engine = translator.needs_engine.take();
    technique
}
