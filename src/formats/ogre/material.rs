//! Translates a script's top level, its materials and their techniques.

use std::collections::HashMap;

use super::imports::Imported;
use super::inherit::Resolver;
use super::syntax::Node;
use super::translate::{self, Translator};
use super::values::{Read, Values, case_warning};
use super::{Definition, pass, sampler, unit, words};
use crate::base::diagnostic::{Diagnostic, Place};
use crate::base::limits;
use crate::model::material::{Lighting, Material, Pass};

pub fn translate_all(nodes: &[Node], imported: &Imported, faults: &mut Vec<Diagnostic>) -> Vec<Definition> {
    let mut resolver = Resolver::new(nodes, imported);
    let (mut definitions, mut defined) = (Vec::new(), HashMap::<String, Place>::new());
    let mut in_definitions = 0;
    for node in nodes {
        let key = node.word.key();
        let too_many = || Diagnostic::error("limit", format!("a script may have {} materials", limits::MATERIALS));
        let too_many = (key == "material" && definitions.len() == limits::MATERIALS).then(too_many);
        if let Some(fault) = too_many.or(Diagnostic::past_limit(0, faults.len() + in_definitions)) {
            faults.push(fault.at(&node.word.place));
            break;
        }
        // Ogre builds no technique, pass or unit at the top level, so a named one is a base even without `abstract`.
        let is_part = [&words::MATERIAL, &words::TECHNIQUE, &words::PASS]
            .iter()
            .any(|outer| outer.blocks.split_whitespace().any(|block| block == key));
        let is_base = node.is_abstract || (is_part && node.children.is_some() && !node.values.is_empty());
        let mut translator = Translator::new(&mut resolver, &imported.variables, is_base);
        let block = translator.resolver.resolve(node, &mut translator.faults);
        if translator.resolver.is_spent() {
            let message = format!("inheritance expands this script to more than {} attributes", limits::SCRIPT_NODES);
            faults.push(Diagnostic::error("limit", message).at(&node.word.place));
            break;
        }
        match &*key {
            "import" => {}
            "set" => faults.extend(ignored_assignment(node, imported)),
            "material" | "sampler" if node.children.is_none() => {
                faults.extend(translate::shape_fault(node, &words::TOP))
            }
            "material" if node.values.is_empty() => {
                faults.push(Diagnostic::error("missing-value", "this material has no name").at(&node.word.place));
            }
            "material" => {
                faults.extend(case_warning(&node.word, &key));
                let definition = material(translator, &block);
                if node.is_abstract {
                    faults.extend(definition.diagnostics);
                } else if let Some(first) = defined.get(&definition.material.name) {
                    let message = format!("`{}` is already defined on line {}", definition.material.name, first.line());
                    faults.push(
                        Diagnostic::error("duplicate-name", message)
                            .at(&definition.place)
                            .help("the first definition is the one in use"),
                    );
                    faults.extend(definition.diagnostics);
                } else {
                    defined.insert(definition.material.name.clone(), definition.place.clone());
                    in_definitions += definition.diagnostics.iter().filter(|fault| fault.is_error()).count();
                    definitions.push(definition);
                }
                continue;
            }
            // These are never built, but their faults should not wait for an heir.
            "sampler" => drop(sampler::block(&mut translator, &block)),
            "technique" if is_base => drop(technique(&mut translator, &block)),
            "pass" if is_base => drop(pass::translate(&mut translator, &block)),
            "texture_unit" if is_base => drop(unit::translate(&mut translator, &block)),
            _ if is_base => {}
            _ => faults.extend(translate::misplaced(node, &words::TOP)),
        }
        faults.append(&mut translator.faults);
    }
    definitions
}

/// The warning for a top-level variable that is given a second value.
fn ignored_assignment(node: &Node, imported: &Imported) -> Option<Diagnostic> {
    let (name, value) = node.assignment()?;
    let first = imported.variables.get(name).filter(|first| first.text() != value.text())?;
    let message = format!("`{name}` keeps its value from line {}, as in Ogre", first.place.line());
    Some(Diagnostic::warning("no-effect", message).at(&value.place).help("set it within a material"))
}

/// Reads `set_texture_alias`. The first file that an alias gets is the one it keeps, even if a base gave it.
fn alias(translator: &mut Translator, values: &mut Values) -> Read<()> {
    let name = values.name()?.text();
    let file = values.name()?;
    let first = translator.aliases.entry(name.to_string()).or_insert_with(|| file.clone());
    if first.text() != file.text() {
        let message = format!("the alias `{name}` stays `{}`, the first file that it got, as in Ogre", first.text());
        let warning = Diagnostic::warning("no-effect", message).at(&file.place);
        values.warnings.push(warning.help("an heir can override a variable, as in `texture $image`"));
    }
    Ok(())
}

/// Ogre takes the first word of a header as the name, and silently drops the others.
fn header_fault(translator: &Translator, block: &Node) -> Option<Diagnostic> {
    let (name, extra) = (block.name(), block.values.get(1)?);
    let fault = match extra.text().strip_prefix(':') {
        Some(base) => Diagnostic::error(
            "missing-colon",
            format!("`{name}` does not inherit, since the colon is part of the next word"),
        )
        .help(format!("write `{name} : {base}`")),
        None if translator.resolver.block("material", extra).is_some() => {
            Diagnostic::error("missing-colon", format!("`{name}` does not inherit from `{}`", extra.text()))
                .help(format!("write `{name} : {}`", extra.text()))
        }
        None => Diagnostic::warning("extra-value", format!("this material is named just `{name}`"))
            .help("put a name with blanks in quotes, or a colon before a base"),
    };
    Some(fault.at(&extra.place))
}

struct Technique {
    passes: Vec<Pass>,
    scheme: String,
    lod_index: u32,
    /// Whether a rule limits it to one vendor's or one device's drivers.
    is_for_one_gpu: bool,
    needs_engine: Option<Diagnostic>,
}

fn material(mut translator: Translator, block: &Node) -> Definition {
    translator.faults.extend(header_fault(&translator, block));
    // An alias holds for the whole material, wherever it stands.
    translator.walk(block, &words::MATERIAL, |translator, key, _, values| {
        if key == "set_texture_alias" {
            alias(translator, values)?;
        }
        Ok(matches!(key, "set_texture_alias" | "technique"))
    });
    let mut techniques = Vec::new();
    translator.walk(block, &words::MATERIAL, |translator, key, node, values| {
        values.skip_rest();
        techniques.extend((key == "technique" && node.children.is_some()).then(|| technique(translator, node)));
        Ok(matches!(key, "set_texture_alias" | "technique"))
    });
    let chosen = choose(&techniques);
    let (mut passes, needs_engine) = match chosen.map(|index| techniques.swap_remove(index)) {
        Some(technique) => (technique.passes, technique.needs_engine),
        // A material with no technique is drawn as a pass with no attributes is.
        None => (vec![Pass { lighting: Some(Lighting::default()), ..Pass::default() }], None),
    };
    if passes.is_empty() {
        let mut nothing = Pass::default();
        nothing.raster.colour_mask = [false; 4];
        nothing.raster.depth.write = false;
        passes.push(nothing);
        if needs_engine.is_none() && !translator.is_abstract {
            let message =
                "this material draws nothing: its technique has no pass that runs under one directional light";
            translator.faults.push(Diagnostic::warning("no-pass", message).at(&block.word.place));
        }
    }
    let name = block.name().into_owned();
    let cut_short = Diagnostic::past_limit(0, translator.faults.len());
    translator.faults.extend(cut_short.map(|fault| fault.at(&block.word.place)));
    crate::base::diagnostic::tidy(&mut translator.faults);
    Definition {
        needs_engine: needs_engine.map(|note| Diagnostic {
            message: format!("`{name}` {}, so only the engine can draw it", note.message),
            ..note
        }),
        material: Material { name, passes },
        technique: chosen.unwrap_or(0),
        place: block.values[0].place.clone(),
        textures: translator.textures,
        routines: translator.routines,
        diagnostics: translator.faults,
    }
}

/// The index of the first technique that can be drawn, among those of the default scheme, or else of the first
/// scheme, that have the finest level of detail.
fn choose(techniques: &[Technique]) -> Option<usize> {
    let scheme = &techniques.iter().min_by_key(|technique| technique.scheme != "Default")?.scheme;
    let rank =
        |technique: &Technique| (technique.lod_index, technique.needs_engine.is_some(), technique.is_for_one_gpu);
    let of_the_scheme = (0..techniques.len()).filter(|&index| techniques[index].scheme == *scheme);
    of_the_scheme.min_by_key(|&index| rank(&techniques[index]))
}

fn technique(translator: &mut Translator, block: &Node) -> Technique {
    let mut passes = Vec::new();
    let mut scheme = "Default".to_owned();
    let mut lod_index = 0;
    let mut is_for_one_gpu = false;
    translator.next_stage = 0;
    translator.walk(block, &words::TECHNIQUE, |translator, key, node, values| {
        match key {
            "scheme" => scheme = values.name()?.text().into_owned(),
            "lod_index" => lod_index = values.truncated(0..=65_535)?,
            "gpu_vendor_rule" | "gpu_device_rule" => {
                is_for_one_gpu |= values.pick(&[("include", true), ("exclude", false)])?;
                values.skip_rest();
            }
            "pass" if node.children.is_none() => {}
            "pass" => {
                let more = pass::translate(translator, node);
                if passes.len() + more.len() > limits::PASSES {
                    return Err(Diagnostic::error("limit", format!("a technique may have {} passes", limits::PASSES))
                        .at(&node.word.place));
                }
                passes.extend(more);
            }
            _ => return Ok(false),
        }
        Ok(true)
    });
    Technique { passes, scheme, lod_index, is_for_one_gpu, needs_engine: translator.needs_engine.take() }
}
