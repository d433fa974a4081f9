//! Translates a script's top level, its materials and their techniques.

use std::collections::HashMap;

use super::inherit::{Imported, Resolver};
use super::syntax::Node;
use super::translate::{self, Translator};
use super::values::case_warning;
use super::{Definition, pass, unit, words};
use crate::diagnostic::{Diagnostic, Place};
use crate::limits;
use crate::material::{Lighting, Material, Pass};

pub fn translate_all(nodes: &[Node], imported: &Imported, faults: &mut Vec<Diagnostic>) -> Vec<Definition> {
    let (mut resolver, globals) = (Resolver::new(nodes, imported), translate::variables(nodes));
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
        let mut translator = Translator::new(&mut resolver, &globals, node.is_abstract);
        let block = translator.resolver.resolve(node, &mut translator.faults);
        if translator.resolver.is_spent() {
            let message = format!("inheritance expands this script to more than {} attributes", limits::SCRIPT_NODES);
            faults.push(Diagnostic::error("limit", message).at(&node.word.place));
            break;
        }
        match &*key {
            "import" | "set" => {}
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
            "sampler" => drop(unit::sampler_block(&mut translator, &block)),
            "technique" if node.is_abstract => drop(technique(&mut translator, &block)),
            "pass" if node.is_abstract => drop(pass::translate(&mut translator, &block)),
            "texture_unit" if node.is_abstract => drop(unit::translate(&mut translator, &block)),
            _ if node.is_abstract => {}
            _ => faults.extend(translate::misplaced(node, &words::TOP)),
        }
        faults.append(&mut translator.faults);
    }
    definitions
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
    /// Whether it is of the default scheme and the first level of detail.
    is_default: bool,
    needs_engine: Option<Diagnostic>,
}

fn material(mut translator: Translator, block: &Node) -> Definition {
    translator.faults.extend(header_fault(&translator, block));
    // An alias holds for the whole material, wherever it stands.
    translator.walk(block, &words::MATERIAL, |translator, key, _, values| {
        if key == "set_texture_alias" {
            translator.aliases.insert(values.name()?.text().into_owned(), values.name()?.clone());
        }
        Ok(matches!(key, "set_texture_alias" | "technique"))
    });
    let mut techniques = Vec::new();
    translator.walk(block, &words::MATERIAL, |translator, key, node, values| {
        values.skip_rest();
        techniques.extend((key == "technique" && node.children.is_some()).then(|| technique(translator, node)));
        Ok(matches!(key, "set_texture_alias" | "technique"))
    });
    let has_default = techniques.iter().any(|technique| technique.is_default);
    let candidates = techniques.into_iter().filter(|technique| technique.is_default || !has_default);
    let chosen = candidates.min_by_key(|technique| technique.needs_engine.is_some());
    let (mut passes, needs_engine) =
        chosen.map(|technique| (technique.passes, technique.needs_engine)).unwrap_or_default();
    if passes.is_empty() {
        passes.push(Pass { lighting: Some(Lighting::default()), ..Pass::default() });
    }
    let name = block.name().into_owned();
    let cut_short = Diagnostic::past_limit(0, translator.faults.len());
    translator.faults.extend(cut_short.map(|fault| fault.at(&block.word.place)));
    crate::diagnostic::tidy(&mut translator.faults);
    Definition {
        needs_engine: needs_engine.map(|note| Diagnostic {
            message: format!("`{name}` {}, so only the engine can draw it", note.message),
            ..note
        }),
        material: Material { name, passes },
        place: block.values[0].place.clone(),
        textures: translator.textures,
        diagnostics: translator.faults,
    }
}

fn technique(translator: &mut Translator, block: &Node) -> Technique {
    let (mut passes, mut default_scheme, mut first_lod) = (Vec::new(), true, true);
    translator.next_stage = 0;
    translator.walk(block, &words::TECHNIQUE, |translator, key, node, values| {
        match key {
            "scheme" => default_scheme = values.name()?.text() == "Default",
            "lod_index" => first_lod = values.integer(0..=65_535)? == 0,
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
    Technique { passes, is_default: default_scheme && first_lod, needs_engine: translator.needs_engine.take() }
}
