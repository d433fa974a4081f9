//! Imports and inheritance: a block's bases are merged into it, base first.

use std::collections::{HashMap, VecDeque};
use std::path::{Path, PathBuf};

use wildmatch::WildMatch;

use super::syntax::{self, Node, Word};
use crate::diagnostic::{Diagnostic, SourceFile};
use crate::finder::Finder;
use crate::{files, limits};

/// The blocks that a script imports, directly or not. They serve as bases and samplers only.
pub struct Imported {
    /// The blocks of imported files, each with whether the import asks for it. Those that it does
    /// not ask for still serve as bases within their own file.
    pub blocks: Vec<(Node, bool)>,
    /// The script and the files that it imports.
    pub files: Vec<PathBuf>,
}

impl Imported {
    pub fn by(path: &Path, nodes: &[Node], finder: &Finder, faults: &mut Vec<Diagnostic>) -> Self {
        let is_import = |node: &&Node| node.word.key() == "import" && node.children.is_none();
        let mut imported = Self { blocks: Vec::new(), files: vec![path.to_owned()] };
        let identity = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let mut blocks_of = HashMap::from([(identity(path), 0..0)]);
        let mut pending: VecDeque<_> = nodes.iter().filter(is_import).cloned().collect();
        while let Some(import) = pending.pop_front() {
            let (wanted, path) = match locate(&import, finder, faults) {
                Ok(found) => found,
                Err(fault) => {
                    faults.push(fault);
                    continue;
                }
            };
            let range = blocks_of.entry(identity(&path)).or_insert_with(|| {
                let text = files::read_text(&path).unwrap_or_else(|error| {
                    faults.push(Diagnostic::error("missing-import", error.to_string()).at(&import.word.place));
                    String::new()
                });
                let (nodes, first) = (syntax::parse(&SourceFile::new(&path, text), faults), imported.blocks.len());
                pending.extend(nodes.iter().filter(is_import).cloned());
                imported
                    .blocks
                    .extend(nodes.into_iter().filter(|node| node.children.is_some()).map(|node| (node, false)));
                imported.files.push(path);
                first..imported.blocks.len()
            });
            let (name, blocks) = (wanted.text(), &mut imported.blocks[range.clone()]);
            blocks.iter_mut().for_each(|(block, asked)| *asked |= name == "*" || block.name() == name);
            if name != "*" && !blocks.iter().any(|(block, _)| block.name() == name) {
                let names: Vec<_> = blocks.iter().map(|(block, _)| block.name()).collect();
                let fault =
                    Diagnostic::error("missing-import", format!("that file defines no `{name}`")).at(&wanted.place);
                faults.push(fault.suggest(&name, names.iter().map(AsRef::as_ref)));
            }
        }
        imported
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
    let found = finder.find(&file.text()).ok_or_else(|| {
        let fault = Diagnostic::error("missing-import", format!("the script `{}` was not found", file.text()));
        fault.at(&file.place).help("name its folder with --resources")
    })?;
    faults.extend(found.case_warning().map(|warning| warning.at(&file.place)));
    Ok((wanted, found.path))
}

/// Merges bases into blocks.
pub struct Resolver<'a> {
    blocks: HashMap<String, Vec<(&'a Node, bool)>>,
    /// The bases that are being resolved, to find cycles.
    chain: Vec<&'a Node>,
    /// How many more nodes may be made.
    budget: usize,
}

impl<'a> Resolver<'a> {
    pub fn new(nodes: &'a [Node], imported: &'a Imported) -> Self {
        let own = nodes.iter().filter(|node| node.children.is_some()).map(|node| (node, true));
        let mut blocks = HashMap::<_, Vec<_>>::new();
        for (node, visible) in own.chain(imported.blocks.iter().map(|(node, asked)| (node, *asked))) {
            blocks.entry(node.name().into_owned()).or_default().push((node, visible));
        }
        Self { blocks, chain: Vec::new(), budget: limits::SCRIPT_NODES }
    }

    /// The top-level block that `name` means where it stands, preferring one of this `kind`.
    pub fn block(&self, kind: &str, name: &Word) -> Option<&'a Node> {
        let same_file = |node: &Node| std::sync::Arc::ptr_eq(&node.word.place.file, &name.place.file);
        let candidates = self
            .blocks
            .get(&*name.text())?
            .iter()
            .take(limits::NESTING)
            .filter(|(node, visible)| *visible || same_file(node));
        candidates.map(|&(node, _)| node).min_by_key(|node| (node.word.key() != kind, !same_file(node)))
    }

    /// Whether the script has outgrown the limit.
    pub fn is_spent(&self) -> bool {
        self.budget == 0
    }

    fn spend(&mut self, nodes: usize) {
        self.budget = self.budget.saturating_sub(nodes);
    }

    /// `node` with the bases of every block in it merged in.
    pub fn resolve(&mut self, node: &'a Node, faults: &mut Vec<Diagnostic>) -> Node {
        self.spend(1);
        let Some(children) = &node.children else { return node.clone() };
        let mut resolved = Vec::with_capacity(children.len());
        for child in children {
            if !self.is_spent() {
                resolved.push(self.resolve(child, faults));
            }
        }
        for name in node.bases.iter().rev() {
            match self.base(node, name) {
                Ok(base) if !self.is_spent() => {
                    self.chain.push(base);
                    let base = self.resolve(base, faults);
                    self.chain.pop();
                    resolved = self.overlay(base.children.unwrap_or_default(), resolved);
                }
                Ok(_) => {}
                Err(fault) => faults.push(fault.at(&name.place)),
            }
        }
        Node {
            word: node.word.clone(),
            values: node.values.clone(),
            bases: Vec::new(),
            is_abstract: node.is_abstract,
            children: Some(resolved),
        }
    }

    fn base(&self, heir: &Node, name: &Word) -> Result<&'a Node, Diagnostic> {
        let base = self.block(&heir.word.key(), name).ok_or_else(|| {
            let fault = Diagnostic::error(
                "unknown-base",
                format!("`{}` is not defined in this file or its imports", name.text()),
            );
            let fault = fault.help("import the file that defines it");
            // A search through very many names for each of very many faults would take quadratic time.
            if self.blocks.len() > 1000 {
                fault
            } else {
                fault.suggest(&name.text(), self.blocks.keys().map(String::as_str))
            }
        })?;
        if std::ptr::eq(base, heir) || self.chain.iter().any(|&link| std::ptr::eq(link, base)) {
            return Err(Diagnostic::error("inheritance-cycle", format!("`{}` inherits from itself", name.text())));
        }
        if self.chain.len() == limits::NESTING {
            return Err(Diagnostic::error("limit", format!("the chain of bases is longer than {}", limits::NESTING)));
        }
        Ok(base)
    }

    /// The children of a block that inherits `base` and says `own` itself.
    fn overlay(&mut self, base: Vec<Node>, own: Vec<Node>) -> Vec<Node> {
        let (base_blocks, mut merged): (Vec<_>, Vec<_>) = base.into_iter().partition(|node| node.children.is_some());
        self.spend(base_blocks.len() * own.len());
        if self.is_spent() {
            return own;
        }
        // Each of the heir's nodes, with the index of the base's block that it overrides.
        let (mut heirs, mut taken) = (Vec::<(Node, Option<usize>)>::new(), vec![false; base_blocks.len()]);
        for node in own {
            let is_glob = node.children.is_some() && node.name().contains('*');
            let pairs = |base: &Node| {
                let names_match = if is_glob {
                    WildMatch::new(&node.name()).matches(&base.name())
                } else {
                    base.name() == node.name()
                };
                node.children.is_some() && base.word.key() == node.word.key() && names_match
            };
            let free = (0..base_blocks.len()).filter(|&index| !taken[index] && pairs(&base_blocks[index]));
            let partners: Vec<_> = free.take(if is_glob { usize::MAX } else { 1 }).collect();
            partners.iter().for_each(|&index| taken[index] = true);
            if is_glob {
                self.spend(partners.len() * size(&node));
                let clones = partners.iter().take_while(|_| !self.is_spent());
                heirs.extend(
                    clones.map(|&index| {
                        (Node { values: base_blocks[index].values.clone(), ..node.clone() }, Some(index))
                    }),
                );
            } else {
                heirs.push((node, partners.first().copied()));
            }
        }
        // A block that is not overridden stays after the one that precedes it in the base.
        let mut next = 0;
        for (index, block) in base_blocks.into_iter().enumerate() {
            if let Some(at) = heirs.iter().position(|(_, partner)| *partner == Some(index)) {
                let own = heirs[at].0.children.take().unwrap_or_default();
                heirs[at].0.children = Some(self.overlay(block.children.unwrap_or_default(), own));
                next = at + 1;
            } else {
                self.spend(heirs.len());
                heirs.insert(next, (block, None));
                next += 1;
            }
            if self.is_spent() {
                break;
            }
        }
        merged.extend(heirs.into_iter().map(|(node, _)| node));
        merged
    }
}

fn size(node: &Node) -> usize {
    1 + node.children().iter().map(size).sum::<usize>()
}
