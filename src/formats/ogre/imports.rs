//! The files that a script imports, directly or not. They supply bases, samplers and variables.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::syntax::{self, Node, Word};
use crate::base::diagnostic::{Diagnostic, SourceFile};
use crate::base::limits;
use crate::files;
use crate::files::finder::Finder;

/// What a script imports.
pub struct Imported {
    /// The blocks of imported files, each with whether an import asks for it. Those that none asks for still serve
    /// as bases within their own file. Files come in the order in which Ogre searches them.
    pub blocks: Vec<(Node, bool)>,
    /// The top-level variables of the script and its imports. The first value that a name gets is the one it keeps.
    pub variables: HashMap<String, Word>,
    /// The script and the files that it imports.
    pub files: Vec<PathBuf>,
}

impl Imported {
    /// Reads all that `nodes`, the top level of the file `path`, import.
    pub fn by(path: &Path, nodes: &[Node], finder: &Finder, faults: &mut Vec<Diagnostic>) -> Self {
        let imported = Self { blocks: Vec::new(), variables: HashMap::new(), files: vec![path.to_owned()] };
        let blocks_of = HashMap::from([(files::identity(path), 0..0)]);
        let mut reader = Reader { imported, blocks_of, finder, faults };
        reader.follow(nodes, 0);
        let mut imported = reader.imported;
        imported.add_samplers(nodes, finder);
        imported
    }

    /// Samplers are global in Ogre and need no import, so those that are still unknown are looked for in the other
    /// scripts of the finder's folders.
    fn add_samplers(&mut self, nodes: &[Node], finder: &Finder) {
        let is_sampler = |node: &Node| node.word.key() == "sampler" && node.children.is_some();
        let mut wanted = HashSet::new();
        for node in nodes.iter().chain(self.blocks.iter().map(|(node, _)| node)) {
            sampler_refs(node, &mut wanted);
        }
        let visible = self.blocks.iter().filter(|(_, asked)| *asked).map(|(node, _)| node);
        for sampler in nodes.iter().chain(visible).filter(|node| is_sampler(node)) {
            wanted.remove(&*sampler.name());
        }
        for root in finder.roots() {
            if wanted.is_empty() {
                return;
            }
            for path in files::below(root) {
                if !matches!(&*files::suffix(&path), "material" | "program") {
                    continue;
                }
                // The faults of a script that is not imported are not this script's.
                let Ok(text) = files::read_text(&path) else { continue };
                if !wanted.iter().any(|name| text.contains(name)) {
                    continue;
                }
                for node in syntax::parse(&SourceFile::new(&path, text), &mut Vec::new()) {
                    if is_sampler(&node) && wanted.remove(&*node.name()) {
                        self.blocks.push((node, true));
                        self.files.push(path.clone());
                    }
                }
            }
        }
    }
}

/// Adds the names that `sampler_ref` gives within `node`.
fn sampler_refs(node: &Node, names: &mut HashSet<String>) {
    if node.word.key() == "sampler_ref" {
        names.insert(node.name().into_owned());
    }
    for child in node.children() {
        sampler_refs(child, names);
    }
}

struct Reader<'a> {
    imported: Imported,
    /// Where each file's blocks are in `imported.blocks`.
    blocks_of: HashMap<PathBuf, std::ops::Range<usize>>,
    finder: &'a Finder,
    faults: &'a mut Vec<Diagnostic>,
}

impl Reader<'_> {
    /// Takes the variables of one file's top level, and then follows its imports.
    fn follow(&mut self, nodes: &[Node], depth: usize) {
        for (name, value) in nodes.iter().filter_map(Node::assignment) {
            self.imported.variables.entry(name.into()).or_insert_with(|| value.clone());
        }
        for import in nodes.iter().filter(|node| node.word.key() == "import" && node.children.is_none()) {
            if let Err(fault) = self.import(import, depth) {
                self.faults.push(fault);
            }
        }
    }

    fn import(&mut self, import: &Node, depth: usize) -> Result<(), Diagnostic> {
        if depth == limits::NESTING {
            let message = format!("the chain of imports is longer than {}", limits::NESTING);
            return Err(Diagnostic::error("limit", message).at(&import.word.place));
        }
        // An imported file's own imports count from its folder.
        let finder =
            if depth == 0 { self.finder.clone() } else { self.finder.starting_at(&import.word.place.file.path) };
        let (wanted, path) = locate(import, &finder, self.faults)?;
        let file = files::identity(&path);
        if !self.blocks_of.contains_key(&file) {
            // The entry comes first, so that files which import each other are read once.
            self.blocks_of.insert(file.clone(), 0..0);
            self.imported.files.push(path.clone());
            let text = files::read_text(&path)
                .map_err(|error| Diagnostic::error("missing-import", error.to_string()).at(&import.word.place))?;
            let nodes = syntax::parse(&SourceFile::new(&path, text), self.faults);
            self.follow(&nodes, depth + 1);
            let first = self.imported.blocks.len();
            let blocks = nodes.into_iter().filter(|node| node.children.is_some());
            self.imported.blocks.extend(blocks.map(|node| (node, false)));
            self.blocks_of.insert(file.clone(), first..self.imported.blocks.len());
        }
        let name = wanted.text();
        let blocks = &mut self.imported.blocks[self.blocks_of[&file].clone()];
        for (block, asked) in &mut *blocks {
            *asked |= name == "*" || block.name() == name;
        }
        if name != "*" && !blocks.iter().any(|(block, _)| block.name() == name) {
            let names: Vec<_> = blocks.iter().map(|(block, _)| block.name()).collect();
            let fault = Diagnostic::error("missing-import", format!("that file defines no `{name}`")).at(&wanted.place);
            return Err(fault.suggest(&name, names.iter().map(AsRef::as_ref)));
        }
        Ok(())
    }
}

fn locate<'a>(
    import: &'a Node,
    finder: &Finder,
    faults: &mut Vec<Diagnostic>,
) -> Result<(&'a Word, PathBuf), Diagnostic> {
    let [wanted, _from, file] = import.values.as_slice() else {
        let fault = Diagnostic::error("bad-import", "this import is malformed").at(&import.word.place);
        return Err(fault.help("write `import * from \"file.material\"`, or a block's name for the `*`"));
    };
    let found = finder.search(&file.text());
    let found = found.map_err(|missing| missing.diagnostic("missing-import", "script").at(&file.place))?;
    faults.extend(found.guess_warning().or(found.case_warning()).map(|warning| warning.at(&file.place)));
    Ok((wanted, found.path))
}
