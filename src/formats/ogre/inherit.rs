//! Merges a block's bases into it, in the order in which Ogre merges them.
//!
//! The order shows in the result. An outer block takes its bases before the blocks within it take theirs, and a
//! base hands down a variable only if the heir cannot yet see one of that name.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use wildmatch::WildMatch;

use super::imports::Imported;
use super::lexer::Word;
use super::syntax::Node;
use super::words::is_ours;
use crate::base::diagnostic::Diagnostic;
use crate::base::limits;

/// A block while its bases are merged into it.
#[derive(Clone)]
struct Block {
    /// Its keyword, its name and the bases that it has yet to take, without its children.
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

    fn has_gl_attribute(&self) -> bool {
        let mut attributes = self.inherited.iter().chain(&self.attributes);
        attributes.any(|attribute| is_ours(&attribute.word.key())) || self.blocks.iter().any(Self::has_gl_attribute)
    }

    fn has_wildcard(&self) -> bool {
        self.header.name().contains('*')
    }

    fn has_same_keyword(&self, other: &Self) -> bool {
        self.header.word.key() == other.header.word.key()
    }
}

/// The order of the blocks that an heir takes from several bases.
#[derive(Clone, Copy, PartialEq)]
enum Order {
    /// A later base's blocks come before an earlier one's.
    Ogres,
    /// They come in the order in which the bases are named. This holds for bases with GL's attributes, which are
    /// not written for Ogre. The bases are then merged from the last to the first, each in front of the others.
    AsWritten,
}

/// A block of an heir, with the block of the base that it overrides.
struct Pairing {
    block: Block,
    /// The index of that block among the base's, if there is one.
    partner: Option<usize>,
}

/// The names of the variables of each enclosing block.
type Scopes = Vec<HashSet<String>>;

fn in_one_file(a: &Word, b: &Word) -> bool {
    Arc::ptr_eq(&a.place.file, &b.place.file)
}

/// A resolver finds the blocks that names mean, and merges bases into their heirs.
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
        let own = nodes.iter().filter(|node| node.is_block()).map(|node| (node, true));
        let mut blocks = HashMap::<_, Vec<_>>::new();
        for (node, visible) in own.chain(imported.blocks.iter().map(|block| (&block.node, block.is_visible))) {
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

    /// The top-level block with this `keyword` that `name` means where it stands.
    pub fn block(&self, keyword: &str, name: &Word) -> Option<&'a Node> {
        self.candidates(name).into_iter().find(|node| node.word.key() == keyword)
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
        if node.is_block() { self.resolve_block(node, faults).into_node() } else { node.clone() }
    }

    fn resolve_block(&mut self, node: &'a Node, faults: &mut Vec<Diagnostic>) -> Block {
        let mut block = Block::of(node);
        self.spend(block.size());
        self.chain.push(node);
        self.inherit(&mut block, &mut Scopes::new(), faults);
        self.chain.pop();
        block
    }

    fn inherit(&mut self, heir: &mut Block, scopes: &mut Scopes, faults: &mut Vec<Diagnostic>) {
        let mut bases = Vec::new();
        for name in std::mem::take(&mut heir.header.bases) {
            if self.is_spent() {
                return;
            }
            match self.base(&heir.header, &name, faults) {
                Ok(base) => bases.push(base),
                Err(fault) => faults.push(fault.at(&name.place)),
            }
        }
        let order = if bases.iter().any(Block::has_gl_attribute) { Order::AsWritten } else { Order::Ogres };
        if order == Order::AsWritten {
            bases.reverse();
        }
        for base in bases {
            self.overlay(base, heir, order, scopes, faults);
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
            return Ok(self.resolve_block(base, faults));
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
    fn overlay(
        &mut self,
        base: Block,
        heir: &mut Block,
        order: Order,
        scopes: &mut Scopes,
        faults: &mut Vec<Diagnostic>,
    ) {
        self.spend(1 + base.blocks.len() * heir.blocks.len() + heir.inherited.len() + heir.attributes.len());
        if self.is_spent() {
            return;
        }
        let own = heir.variables();
        let is_visible = |name: &str| own.contains(name) || scopes.iter().any(|scope| scope.contains(name));
        let is_shadowed = |attribute: &Node| attribute.assignment().is_some_and(|(name, _)| is_visible(name));
        let handed_down = base.inherited.into_iter().chain(base.attributes).filter(|attribute| !is_shadowed(attribute));
        let position = if order == Order::AsWritten { 0 } else { heir.inherited.len() };
        heir.inherited.splice(position..position, handed_down);

        let mut pairings = self.pair(&base.blocks, std::mem::take(&mut heir.blocks), faults);
        scopes.push(heir.variables());
        // A block that is not overridden stays after the one that precedes it in the base.
        let mut next = 0;
        for (index, block) in base.blocks.into_iter().enumerate() {
            self.spend(pairings.len());
            if self.is_spent() {
                break;
            }
            if let Some(at) = pairings.iter().position(|pairing| pairing.partner == Some(index)) {
                self.overlay(block, &mut pairings[at].block, order, scopes, faults);
                next = at + 1;
            } else {
                pairings.insert(next, Pairing { block, partner: None });
                next += 1;
            }
        }
        scopes.pop();
        heir.blocks = pairings.into_iter().map(|pairing| pairing.block).collect();
    }

    /// Pairs an heir's blocks with those of its base: first by name, and then the unnamed ones in order.
    fn pair(&mut self, bases: &[Block], heirs: Vec<Block>, faults: &mut Vec<Diagnostic>) -> Vec<Pairing> {
        let mut pairings = Vec::new();
        let mut taken = vec![false; bases.len()];
        // An unnamed block pairs with none that lies before the partner of an earlier named one.
        let mut unnamed = Vec::new();
        let mut furthest = 0;
        for heir in heirs {
            if heir.header.name().is_empty() {
                unnamed.push((pairings.len(), furthest));
                pairings.push(Pairing { block: heir, partner: None });
                continue;
            }
            let partners = take_named_partners(&heir, bases, &mut taken, faults);
            furthest = furthest.max(partners.last().copied().unwrap_or(0));
            if heir.has_wildcard() {
                pairings.extend(self.copy_for_each(heir, &partners, bases, faults));
            } else {
                pairings.push(Pairing { block: heir, partner: partners.first().copied() });
            }
        }
        for (at, first) in unnamed {
            let pairing = &mut pairings[at];
            let fits = |base: &Block| base.has_same_keyword(&pairing.block) && base.header.name().is_empty();
            if let Some(index) = (first..bases.len()).find(|&index| !taken[index] && fits(&bases[index])) {
                pairing.partner = Some(index);
                taken[index] = true;
            }
        }
        pairings
    }

    /// Pairs a copy of `heir`, whose name has a wildcard, with each of its `partners`, and names it after that.
    fn copy_for_each(
        &mut self,
        mut heir: Block,
        partners: &[usize],
        bases: &[Block],
        faults: &mut Vec<Diagnostic>,
    ) -> Vec<Pairing> {
        for lost in heir.take_bases() {
            let warning = Diagnostic::warning("lost-base", "a block with `*` in its name takes no base, as in Ogre");
            faults.push(warning.at(&lost.place));
        }
        self.spend(partners.len() * heir.size());
        if self.is_spent() {
            return Vec::new();
        }
        let mut pairings = Vec::new();
        for &index in partners {
            let mut block = heir.clone();
            block.header.values = bases[index].header.values.clone();
            pairings.push(Pairing { block, partner: Some(index) });
        }
        pairings
    }
}

/// The indices, in order, of the `bases` that the named block `heir` overrides. They are marked as `taken`.
/// A plain name means the first block of that name, and one with a wildcard means all that it matches.
fn take_named_partners(heir: &Block, bases: &[Block], taken: &mut [bool], faults: &mut Vec<Diagnostic>) -> Vec<usize> {
    let name = heir.header.name();
    let candidates = (0..bases.len()).filter(|&index| bases[index].has_same_keyword(heir));
    let mut partners: Vec<_> = if heir.has_wildcard() {
        let pattern = WildMatch::new(&name);
        candidates.filter(|&index| pattern.matches(&bases[index].header.name())).collect()
    } else {
        candidates.filter(|&index| bases[index].header.name() == name).take(1).collect()
    };
    if partners.iter().any(|&index| taken[index]) {
        let message = format!("`{name}` names a block of the base that an earlier one overrides already");
        faults.push(Diagnostic::warning("no-effect", message).at(&heir.header.word.place));
    }
    partners.retain(|&index| !taken[index]);
    for &index in &partners {
        taken[index] = true;
    }
    partners
}
