//! Reads the files that a script imports, directly or not. They supply bases, samplers and variables.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::lexer::Word;
use super::syntax::{self, Node};
use crate::base::diagnostic::{Diagnostic, SourceFile};
use crate::base::limits;
use crate::files;
use crate::files::finder::Finder;

/// The blocks and the variables that a script gets from other files.
pub struct Imported {
    /// The blocks of the imported files, which come in the order in which Ogre searches them.
    pub blocks: Vec<ImportedBlock>,
    /// The top-level variables of the script and its imports. The first value that a name gets is the one it keeps.
    pub variables: HashMap<String, Word>,
    /// The script and the files that it imports.
    pub files: Vec<PathBuf>,
}

/// A top-level block of an imported file.
pub struct ImportedBlock {
    pub node: Node,
    /// Whether an import asks for it. If none does, it still serves as a base within its own file.
    pub is_visible: bool,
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
        let mut wanted = self.unknown_samplers(nodes);
        for root in finder.roots() {
            if wanted.is_empty() {
                return;
            }
            for path in files::below(root) {
                if matches!(&*files::suffix(&path), "material" | "program") {
                    self.add_samplers_from(&path, &mut wanted);
                }
            }
        }
    }

    /// The names that a `sampler_ref` gives, but that neither `nodes` nor the imports define.
    fn unknown_samplers(&self, nodes: &[Node]) -> HashSet<String> {
        let mut names = HashSet::new();
        for node in nodes.iter().chain(self.blocks.iter().map(|block| &block.node)) {
            sampler_refs(node, &mut names);
        }
        let visible = self.blocks.iter().filter(|block| block.is_visible).map(|block| &block.node);
        for sampler in nodes.iter().chain(visible).filter(|node| is_sampler(node)) {
            names.remove(&*sampler.name());
        }
        names
    }

    /// Takes those of the `wanted` samplers that the script at `path` defines.
    fn add_samplers_from(&mut self, path: &Path, wanted: &mut HashSet<String>) {
        // The faults of a script that is not imported are not this script's.
        let Ok(text) = files::read_text(path) else { return };
        if !wanted.iter().any(|name| text.contains(name)) {
            return;
        }
        for node in syntax::parse(&SourceFile::new(path, text), &mut Vec::new()) {
            if is_sampler(&node) && wanted.remove(&*node.name()) {
                self.blocks.push(ImportedBlock { node, is_visible: true });
                self.files.push(path.to_owned());
            }
        }
    }
}

fn is_sampler(node: &Node) -> bool {
    node.word.key() == "sampler" && node.is_block()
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

/// Follows imports depth first, and reads each file once.
struct Reader<'a> {
    imported: Imported,
    /// Where each file's blocks are in `imported.blocks`.
    blocks_of: HashMap<PathBuf, Range<usize>>,
    finder: &'a Finder,
    faults: &'a mut Vec<Diagnostic>,
}

impl Reader<'_> {
    /// Takes the variables of one file's top level, and then follows its imports.
    fn follow(&mut self, nodes: &[Node], depth: usize) {
        for (name, value) in nodes.iter().filter_map(Node::assignment) {
            self.imported.variables.entry(name.into()).or_insert_with(|| value.clone());
        }
        for import in nodes.iter().filter(|node| node.word.key() == "import" && !node.is_block()) {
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
            let blocks = self.read_file(&path, import, depth)?;
            self.blocks_of.insert(file.clone(), blocks);
        }
        make_visible(&mut self.imported.blocks[self.blocks_of[&file].clone()], wanted)
    }

    /// Reads the file that `import` names and all that it imports in turn. Returns where its own blocks are.
    fn read_file(&mut self, path: &Path, import: &Node, depth: usize) -> Result<Range<usize>, Diagnostic> {
        self.imported.files.push(path.to_owned());
        let text = files::read_text(path)
            .map_err(|error| Diagnostic::error("missing-import", error.to_string()).at(&import.word.place))?;
        let nodes = syntax::parse(&SourceFile::new(path, text), self.faults);
        self.follow(&nodes, depth + 1);
        let first = self.imported.blocks.len();
        for node in nodes.into_iter().filter(Node::is_block) {
            self.imported.blocks.push(ImportedBlock { node, is_visible: false });
        }
        Ok(first..self.imported.blocks.len())
    }
}

/// Makes those of a file's `blocks` visible that are `wanted`, by their name or by `*`.
fn make_visible(blocks: &mut [ImportedBlock], wanted: &Word) -> Result<(), Diagnostic> {
    let name = wanted.text();
    if name != "*" && !blocks.iter().any(|block| block.node.name() == name) {
        let names: Vec<_> = blocks.iter().map(|block| block.node.name()).collect();
        let fault = Diagnostic::error("missing-import", format!("that file defines no `{name}`")).at(&wanted.place);
        return Err(fault.suggest(&name, names.iter().map(AsRef::as_ref)));
    }
    for block in blocks {
        block.is_visible |= name == "*" || block.node.name() == name;
    }
    Ok(())
}

/// The name that `import NAME from FILE` asks for, and the path of its file.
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
    if let Some(warning) = found.guess_warning().or(found.case_warning()) {
        faults.push(warning.at(&file.place));
    }
    Ok((wanted, found.path))
}
