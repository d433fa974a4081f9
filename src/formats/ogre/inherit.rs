//! Inheritance: a block's bases are merged into it, in the order in which Ogre merges them.
//!
//! The order shows in the result. An outer block takes its bases before the blocks within it take theirs, and a
//! base hands down a variable only if the heir cannot yet see one of that name.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use wildmatch::WildMatch;

use super::imports::Imported;
use super::syntax::{Node, Word};
use crate::base::diagnostic::Diagnostic;
use crate::base::limits;

/// A block while its bases are merged into it.
#[derive(Clone)]
struct Block {
    /// Its kind, its name and the bases that it has yet to take, without its children.
    header: Node,
    /// The attributes that it has taken from bases. Its own follow them, and so override them.
    inherited: Vec<Node>,
    attributes: Vec<Node>,
    blocks: Vec<Block>,
}

impl Block {
    fn of(node: &Node) -> Self {
        let mut header = node.clone();
        let children = header.children.take().unwrap_or_default();
        Self::from_parts(header, children)
    }

    fn from_parts(header: Node, children: Vec<Node>) -> Self {
        let mut block = Self { header, inherited: Vec::new(), attributes: Vec::new(), blocks: Vec::new() };
        for mut child in children {
            match child.children.take() {
                Some(grandchildren) => block.blocks.push(Self::from_parts(child, grandchildren)),
                None => block.attributes.push(child),
            }
        }
        block
    }

    fn into_node(self) -> Node {
        let mut children = self.inherited;
        children.extend(self.attributes);
        children.extend(self.blocks.into_iter().map(Self::into_node));
        Node { children: Some(children), ..self.header }
    }

    fn size(&self) -> usize {
        1 + self.inherited.len() + self.attributes.len() + self.blocks.iter().map(Self::size).sum::<usize>()
    }

    fn variables(&self) -> HashSet<String> {
        let assignments = self.inherited.iter().chain(&self.attributes).filter_map(Node::assignment);
        assignments.map(|(name, _)| name.to_owned()).collect()
    }

    /// Removes the bases of this block and of all within it, and returns them.
    fn take_bases(&mut self) -> Vec<Word> {
        let mut bases = std::mem::take(&mut self.header.bases);
        for block in &mut self.blocks {
            bases.extend(block.take_bases());
        }
        bases
    }

    fn is_same_kind(&self, other: &Self) -> bool {
        self.header.word.key() == other.header.word.key()
    }
}

/// A block of an heir, with the index of the base's block that it overrides.
type Pairing = (Block, Option<usize>);

/// The names of the variables of each enclosing block.
type Scopes = Vec<HashSet<String>>;

fn in_one_file(a: &Word, b: &Word) -> bool {
    Arc::ptr_eq(&a.place.file, &b.place.file)
}

/// Merges bases into blocks.
pub struct Resolver<'a> {
    /// The top-level blocks by name, each with whether other files can see it.
    blocks: HashMap<String, Vec<(&'a Node, bool)>>,
    /// The top-level blocks that are being resolved, to find cycles.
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

    /// The top-level blocks that `name` can mean where it stands, in the order in which Ogre prefers them: its own
    /// file before the imports, and within a file the last block first.
    fn candidates(&self, name: &Word) -> Vec<&'a Node> {
        let named = self.blocks.get(&*name.text()).into_iter().flatten().take(limits::NESTING);
        let mut nodes: Vec<_> =
            named.filter(|(node, visible)| *visible || in_one_file(&node.word, name)).map(|&(node, _)| node).collect();
        for file in nodes.chunk_by_mut(|a, b| in_one_file(&a.word, &b.word)) {
            file.reverse();
        }
        nodes.sort_by_key(|node| !in_one_file(&node.word, name));
        nodes
    }

    /// The top-level block of this `kind` that `name` means where it stands.
    pub fn block(&self, kind: &str, name: &Word) -> Option<&'a Node> {
        self.candidates(name).into_iter().find(|node| node.word.key() == kind)
    }

    /// Whether the script has outgrown the limit.
    pub fn is_spent(&self) -> bool {
        self.budget == 0
    }

    fn spend(&mut self, nodes: usize) {
        self.budget = self.budget.saturating_sub(nodes);
    }

    /// The top-level `node`, with the bases of every block in it merged in.
    pub fn resolve(&mut self, node: &'a Node, faults: &mut Vec<Diagnostic>) -> Node {
        if node.children.is_some() { self.resolved(node, faults).into_node() } else { node.clone() }
    }

    fn resolved(&mut self, node: &'a Node, faults: &mut Vec<Diagnostic>) -> Block {
        let mut block = Block::of(node);
        self.spend(block.size());
        self.chain.push(node);
        self.inherit(&mut block, &mut Scopes::new(), faults);
        self.chain.pop();
        block
    }

    fn inherit(&mut self, heir: &mut Block, scopes: &mut Scopes, faults: &mut Vec<Diagnostic>) {
        for name in std::mem::take(&mut heir.header.bases) {
            if self.is_spent() {
                return;
            }
            match self.base(&heir.header, &name, faults) {
                Ok(base) => self.overlay(base, heir, scopes, faults),
                Err(fault) => faults.push(fault.at(&name.place)),
            }
        }
        scopes.push(heir.variables());
        for block in &mut heir.blocks {
            self.inherit(block, scopes, faults);
        }
        scopes.pop();
    }

    /// The base that `name` means, as Ogre has it by the time it comes to `heir`.
    fn base(&mut self, heir: &Node, name: &Word, faults: &mut Vec<Diagnostic>) -> Result<Block, Diagnostic> {
        let base = self.find_base(heir, name, faults)?;
        if self.chain.iter().any(|&link| std::ptr::eq(link, base)) {
            return Err(Diagnostic::error("inheritance-cycle", format!("`{}` inherits from itself", name.text())));
        }
        if self.chain.len() > limits::NESTING {
            return Err(Diagnostic::error("limit", format!("the chain of bases is longer than {}", limits::NESTING)));
        }
        let comes_later = in_one_file(&base.word, name) && base.word.place.bytes.start > name.place.bytes.start;
        if !comes_later {
            return Ok(self.resolved(base, faults));
        }
        let mut block = Block::of(base);
        self.spend(block.size());
        if let Some(lost) = block.take_bases().first() {
            let message = format!(
                "`{}` is defined further down, so it hands down nothing from its own base `{}`, as in Ogre",
                name.text(),
                lost.text()
            );
            faults.push(Diagnostic::warning("lost-base", message).at(&name.place).help("move it above its heirs"));
        }
        Ok(block)
    }

    fn find_base(&self, heir: &Node, name: &Word, faults: &mut Vec<Diagnostic>) -> Result<&'a Node, Diagnostic> {
        let candidates = self.candidates(name);
        let Some(&first) = candidates.first() else {
            let message = format!("`{}` is not defined in this file or its imports", name.text());
            let fault = Diagnostic::error("unknown-base", message).help("import the file that defines it");
            // A search through very many names for each of very many faults would take quadratic time.
            if self.blocks.len() > 1000 {
                return Err(fault);
            }
            return Err(fault.suggest(&name.text(), self.blocks.keys().map(String::as_str)));
        };
        let base = candidates.into_iter().find(|node| node.word.key() == heir.word.key()).unwrap_or(first);
        if !std::ptr::eq(base, first) {
            let message = format!("Ogre takes the `{}` of this name as the base", first.word.text());
            faults.push(Diagnostic::warning("unlike-ogre", message).at(&name.place).help("rename one of the two"));
        }
        if name.place.text().starts_with('"') {
            let warning = Diagnostic::warning("unlike-ogre", "Ogre does not find a base whose name is in quotes");
            faults.push(warning.at(&name.place).help("give the base a name that needs none"));
        }
        Ok(base)
    }

    /// Merges `base` into `heir`.
    fn overlay(&mut self, base: Block, heir: &mut Block, scopes: &mut Scopes, faults: &mut Vec<Diagnostic>) {
        self.spend(1 + base.blocks.len() * heir.blocks.len() + heir.inherited.len() + heir.attributes.len());
        if self.is_spent() {
            return;
        }
        let own = heir.variables();
        let is_visible = |name: &str| own.contains(name) || scopes.iter().any(|scope| scope.contains(name));
        let attributes = base.inherited.into_iter().chain(base.attributes);
        heir.inherited.extend(attributes.filter(|node| !node.assignment().is_some_and(|(name, _)| is_visible(name))));

        let mut pairings = self.pair(&base.blocks, std::mem::take(&mut heir.blocks), faults);
        scopes.push(heir.variables());
        // A block that is not overridden stays after the one that precedes it in the base.
        let mut next = 0;
        for (index, block) in base.blocks.into_iter().enumerate() {
            self.spend(pairings.len());
            if self.is_spent() {
                break;
            }
            if let Some(at) = pairings.iter().position(|(_, partner)| *partner == Some(index)) {
                self.overlay(block, &mut pairings[at].0, scopes, faults);
                next = at + 1;
            } else {
                pairings.insert(next, (block, None));
                next += 1;
            }
        }
        scopes.pop();
        heir.blocks = pairings.into_iter().map(|(block, _)| block).collect();
    }

    /// Pairs an heir's blocks with those of its base: first by name, and then the unnamed ones in order.
    fn pair(&mut self, bases: &[Block], heirs: Vec<Block>, faults: &mut Vec<Diagnostic>) -> Vec<Pairing> {
        let mut pairings = Vec::new();
        let mut taken = vec![false; bases.len()];
        // An unnamed block pairs with none that lies before the partner of an earlier named one.
        let mut unnamed = Vec::new();
        let mut furthest = 0;
        for mut heir in heirs {
            let name = heir.header.name().into_owned();
            if name.is_empty() {
                unnamed.push((pairings.len(), furthest));
                pairings.push((heir, None));
                continue;
            }
            let glob = name.contains('*').then(|| WildMatch::new(&name));
            let fits = |base: &Block| match &glob {
                Some(glob) => glob.matches(&base.header.name()),
                None => base.header.name() == name,
            };
            let mut partners: Vec<_> =
                (0..bases.len()).filter(|&index| bases[index].is_same_kind(&heir) && fits(&bases[index])).collect();
            if glob.is_none() {
                partners.truncate(1);
            }
            if partners.iter().any(|&index| taken[index]) {
                let message = format!("`{name}` names a block of the base that an earlier one overrides already");
                faults.push(Diagnostic::warning("no-effect", message).at(&heir.header.word.place));
            }
            partners.retain(|&index| !taken[index]);
            for &index in &partners {
                taken[index] = true;
                furthest = furthest.max(index);
            }
            if glob.is_none() {
                pairings.push((heir, partners.first().copied()));
                continue;
            }
            for lost in heir.take_bases() {
                let warning =
                    Diagnostic::warning("lost-base", "a block with `*` in its name takes no base, as in Ogre");
                faults.push(warning.at(&lost.place));
            }
            self.spend(partners.len() * heir.size());
            for index in partners.into_iter().take_while(|_| !self.is_spent()) {
                let mut copy = heir.clone();
                copy.header.values = bases[index].header.values.clone();
                pairings.push((copy, Some(index)));
            }
        }
        for (at, first) in unnamed {
            let (heir, partner) = &mut pairings[at];
            let fits = |base: &Block| base.is_same_kind(heir) && base.header.name().is_empty();
            *partner = (first..bases.len()).find(|&index| !taken[index] && fits(&bases[index]));
            if let Some(index) = *partner {
                taken[index] = true;
            }
        }
        pairings
    }
}
