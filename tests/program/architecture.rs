//! Holds the source against the rules of `docs/architecture.md`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// A module's path, such as `["pipeline", "plan"]`.
type Module = Vec<String>;

/// The code of every module, without its comments and its tests.
fn modules() -> BTreeMap<Module, String> {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut modules = BTreeMap::new();
    for entry in walkdir::WalkDir::new(&source).min_depth(2) {
        let path = entry.unwrap().into_path();
        let name = path.file_name().unwrap().to_str().unwrap();
        if !name.ends_with(".rs") || name.ends_with("tests.rs") {
            continue;
        }
        let relative = path.strip_prefix(&source).unwrap().with_extension("");
        let module = relative.iter().map(|part| part.to_str().unwrap().to_owned()).filter(|part| part != "mod");
        let text = std::fs::read_to_string(&path).unwrap();
        let code = text.split("mod tests {").next().unwrap().lines().filter(|line| !line.trim().starts_with("//"));
        modules.insert(module.collect(), code.collect::<Vec<_>>().join("\n"));
    }
    modules
}

/// The paths that begin with `crate` or `super` in the `code` of `module`, each from the crate's root.
fn paths_in(module: &Module, code: &str) -> Vec<Module> {
    let mut paths = Vec::new();
    for (start, _) in code.match_indices("crate::").chain(code.match_indices("super::")) {
        if code[..start].ends_with("::") {
            continue;
        }
        let rest = &code[start..];
        let end = rest.find(|c: char| !c.is_alphanumeric() && !"_:".contains(c)).unwrap_or(rest.len());
        // In `crate::a::{b, c}`, each name between the braces ends one path.
        let group = match rest[end..].strip_prefix('{') {
            Some(after_brace) if rest[..end].ends_with("::") => after_brace.split('}').next().unwrap(),
            _ => "",
        };
        for last in group.split(',') {
            let mut path = module.clone();
            for part in format!("{}{}", &rest[..end], last.trim()).split("::") {
                match part {
                    "crate" => path.clear(),
                    "super" => {
                        path.pop();
                    }
                    _ => path.push(part.to_owned()),
                }
            }
            paths.push(path);
        }
    }
    paths
}

#[test]
fn folders_import_only_from_those_below_them() {
    let table = include_str!("../../docs/architecture.md").lines().filter(|line| line.starts_with("| `"));
    let rows: Vec<Vec<&str>> =
        table.map(|row| row.split('|').nth(1).unwrap().split('`').skip(1).step_by(2).collect()).collect();
    let row_of = |folder: &str| rows.iter().position(|row| row.contains(&folder));
    let mut wrong = Vec::new();
    for (module, code) in modules() {
        let own = row_of(&module[0]).unwrap_or_else(|| panic!("`{}` is in no row", module[0]));
        for path in paths_in(&module, &code) {
            let is_allowed = [&module[0], "Error", "Result"].contains(&path[0].as_str());
            if !is_allowed && row_of(&path[0]).is_none_or(|row| row <= own) {
                wrong.push(format!("{} imports {}", module.join("::"), path.join("::")));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

/// A file may use what its folder's `mod.rs` defines, as long as that does not lead back through another file.
#[test]
fn no_files_of_a_folder_import_each_other_in_a_circle() {
    let modules = modules();
    let mut imports = BTreeMap::<Module, BTreeSet<Module>>::new();
    for (module, code) in &modules {
        let folder = &module[..module.len() - 1];
        for path in paths_in(module, code).iter().filter(|path| path.len() > folder.len() && path.starts_with(folder)) {
            let sibling = path[..module.len()].to_vec();
            let sibling = if modules.contains_key(&sibling) { Some(sibling) } else { exporter(&modules, &sibling) };
            imports.entry(module.clone()).or_default().extend(sibling.filter(|sibling| sibling != module));
        }
    }
    // Peel off the files that import none of those that are left. Only circles, and what leads to them, remain.
    loop {
        let left: BTreeSet<_> = imports.keys().cloned().collect();
        imports.retain(|_, imported| !imported.is_disjoint(&left));
        if imports.len() == left.len() {
            break;
        }
    }
    let names: Vec<_> = imports.keys().map(|module| module.join("::")).collect();
    assert!(names.is_empty(), "{names:#?}");
}

/// The file that defines `item`, if its folder's `mod.rs` only passes it on.
fn exporter(modules: &BTreeMap<Module, String>, item: &[String]) -> Option<Module> {
    let (name, folder) = item.split_last()?;
    let names_it =
        |statement: &&str| statement.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == name);
    let uses = modules.get(folder)?.split(';').filter_map(|statement| Some(statement.split_once("use ")?.1));
    let file = uses.filter(names_it).find_map(|used| used.trim_start_matches("self::").split("::").next())?;
    Some([folder, &[file.to_owned()]].concat()).filter(|module| modules.contains_key(module))
}

#[test]
fn clap_and_unsafe_code_and_the_disk_each_have_one_home() {
    let homes = [("clap", "cli"), ("unsafe ", "render::gl"), ("fs::", "files"), ("walkdir", "files")];
    let mut wrong = Vec::new();
    for (module, code) in modules() {
        let module = module.join("::");
        for (word, home) in homes {
            if code.contains(word) && !module.starts_with(home) {
                wrong.push(format!("{module} has `{word}`"));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}
