//! A draft is one material of a script that is being changed. It adds, moves and removes blocks and lines.
//!
//! A block is addressed by its indices in the material as it reads, with all bases merged in: `[0, 1, 2]` is the
//! third texture unit of the second pass of the first technique. Every change answers `None` if it cannot be made.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use super::layout::{self, Layout};
use crate::base::diagnostic::{Place, SourceFile};
use crate::files::EditableText;
use crate::files::finder::Finder;
use crate::formats::ogre::imports::Imported;
use crate::formats::ogre::inherit::Resolver;
use crate::formats::ogre::print::quoted;
use crate::formats::ogre::syntax::{self, Node};
use crate::formats::ogre::{Definition, material};
use crate::model::material::Stage;

/// The keyword of the blocks at each depth of an address.
const KEYWORDS: [&str; 3] = ["technique", "pass", "texture_unit"];

/// A script's text, and what one of its materials reads as.
#[derive(Clone)]
pub struct Draft<'a> {
    path: &'a Path,
    finder: &'a Finder,
    file: EditableText,
    layout: Layout,
    /// The material's block as it is written.
    written: Node,
    /// The same with its bases merged in.
    resolved: Node,
    pub definition: Definition,
}

fn blocks<'n>(parent: &'n Node, keyword: &str) -> Vec<&'n Node> {
    parent.children().iter().filter(|child| child.is_block() && child.word.key() == keyword).collect()
}

fn is_same_place(a: &Place, b: &Place) -> bool {
    Arc::ptr_eq(&a.file, &b.file) && a.bytes == b.bytes
}

impl<'a> Draft<'a> {
    /// Reads the material `name` from `file`.
    pub fn open(path: &'a Path, finder: &'a Finder, file: EditableText, name: &str) -> Option<Self> {
        let faults = &mut Vec::new();
        let nodes = syntax::parse(&SourceFile::new(path, file.text()), faults);
        let imported = Imported::by(path, &nodes, finder, faults);
        let definitions = material::translate_all(&nodes, &imported, faults);
        let definition = definitions.into_iter().find(|definition| definition.material.name == name)?;
        let is_named_there =
            |node: &&Node| node.values.first().is_some_and(|name| is_same_place(&name.place, &definition.place));
        let written = nodes.iter().find(is_named_there)?;
        let resolved = Resolver::new(&nodes, &imported).resolve(written, faults);
        Some(Self { path, finder, file, layout: Layout::of(&nodes), written: written.clone(), resolved, definition })
    }

    pub fn into_file(self) -> EditableText {
        self.file
    }

    fn read_again(&mut self) -> Option<()> {
        *self = Self::open(self.path, self.finder, self.file.clone(), &self.definition.material.name)?;
        Some(())
    }

    /// Puts `new` in place of a range of the text.
    pub fn replace(&mut self, range: Range<usize>, new: &str) -> Option<()> {
        self.file.replace(range, new);
        self.read_again()
    }

    /// Whether `place` lies within the material's own text, and not in a base's.
    pub fn owns(&self, place: &Place) -> bool {
        Arc::ptr_eq(&place.file, &self.written.word.place.file)
            && layout::extent(&self.written).is_some_and(|own| own.contains(&(place.bytes.start as usize)))
    }

    fn resolved(&self, address: &[usize]) -> Option<&Node> {
        let mut block = &self.resolved;
        for (&index, keyword) in address.iter().zip(KEYWORDS) {
            block = blocks(block, keyword).get(index)?;
        }
        Some(block)
    }

    /// The block at `address`, if the material writes it itself.
    pub fn written(&self, address: &[usize]) -> Option<&Node> {
        let Some((_, parent)) = address.split_last() else { return Some(&self.written) };
        let place = &self.resolved(address)?.word.place;
        let block = self.written(parent)?.children().iter().find(|child| is_same_place(&child.word.place, place))?;
        // A name with a star stands for several blocks, which would all change.
        (!block.name().contains('*')).then_some(block)
    }

    /// The names of the blocks within the one at `parent`.
    pub fn names(&self, parent: &[usize]) -> Vec<String> {
        let within = self.resolved(parent).map(|block| blocks(block, KEYWORDS[parent.len()])).unwrap_or_default();
        within.iter().map(|block| block.name().into_owned()).collect()
    }

    /// The stage that each unit of the pass at `address` reads as, and the stages that the reader has added to them.
    pub fn stages(&self, address: [usize; 2]) -> Option<(Vec<Stage>, Vec<Stage>)> {
        let mut names = self.names(&address).into_iter().peekable();
        let pass = self.definition.material.passes.get(address[1])?;
        Some(pass.stages.iter().cloned().partition(|stage| names.next_if_eq(&stage.name).is_some()))
    }

    /// Makes the material write the block at `address` itself: an inherited one gets an empty block that overrides
    /// it. An address just past the last block adds one.
    pub fn claim(&mut self, address: &[usize]) -> Option<()> {
        let Some((&index, parent)) = address.split_last() else { return Some(()) };
        self.claim(parent)?;
        let name = self.names(parent).get(index).cloned().unwrap_or_default();
        if self.written(address).is_none() {
            self.insert_block(parent, index, &name)?;
        }
        self.written(address).map(|_| ())
    }

    /// Writes an empty block within `parent`, to stand at `index`.
    pub fn insert_block(&mut self, parent: &[usize], index: usize, name: &str) -> Option<()> {
        self.insert(parent, index, name, "")
    }

    /// Writes the technique at `index` out in full under a new `name`, just before itself.
    pub fn copy_technique(&mut self, index: usize, name: &str) -> Option<()> {
        self.claim(&[index])?;
        let body = layout::printed_contents(self.resolved(&[index])?, 1);
        self.insert(&[], index, name, &body)
    }

    fn insert(&mut self, parent: &[usize], index: usize, name: &str, body: &str) -> Option<()> {
        self.claim(parent)?;
        let names = self.names(parent);
        let address = |sibling: usize| [parent, &[sibling]].concat();
        // A block overrides the base's first free one of its name, or of any name if it has none. So the earlier
        // ones need their overrides first.
        let is_rival = |&sibling: &usize| names.get(sibling).is_some_and(|other| name.is_empty() || other == name);
        if let Some(rival) = (0..index).rfind(is_rival) {
            self.claim(&address(rival))?;
        }
        let block = self.written(parent)?;
        let earlier = (0..index).rev().find_map(|sibling| self.written(&address(sibling)));
        let later = (index..names.len()).find_map(|sibling| self.written(&address(sibling)));
        let is_before_later =
            |child: &&Node| later.is_none_or(|later| child.word.place.bytes.start < later.word.place.bytes.start);
        let previous = earlier.or(block.children().iter().rfind(is_before_later));
        let keyword = KEYWORDS[parent.len()];
        let header = if name.is_empty() { keyword.to_owned() } else { format!("{keyword} {}", quoted(name)) };
        let (range, text) = self.layout.insertion(block, previous, &format!("{header}\n{{\n{body}}}"))?;
        self.replace(range, &text)
    }

    /// Removes a block that the material does not inherit.
    pub fn remove_block(&mut self, address: &[usize]) -> Option<()> {
        let parent = &address[..address.len() - 1];
        let count = self.names(parent).len();
        self.replace(layout::removal(self.written(address)?)?, "")?;
        (self.names(parent).len() < count).then_some(())
    }

    /// Exchanges two blocks, of which `first` is the earlier. The comments above them go along.
    pub fn swap_blocks(&mut self, first: &[usize], second: &[usize]) -> Option<()> {
        self.claim(first)?;
        self.claim(second)?;
        let first = layout::extent_with_comments(self.written(first)?)?;
        let second = layout::extent_with_comments(self.written(second)?)?;
        if first.end > second.start {
            return None;
        }
        self.file.swap(first, second);
        self.read_again()
    }

    /// The attributes among `keywords` that the material itself writes in the block at `address`.
    pub fn attributes(&self, address: &[usize], keywords: &[&str]) -> Vec<&Node> {
        let children = self.written(address).map(Node::children).unwrap_or_default();
        children.iter().filter(|child| keywords.contains(&&*child.word.key())).collect()
    }

    /// Puts `lines` in place of the attributes among `keywords`, or else after the block's other attributes.
    pub fn set_attributes(&mut self, address: &[usize], keywords: &[&str], lines: &[String]) -> Option<()> {
        let to_keep = usize::from(!lines.is_empty());
        while self.attributes(address, keywords).len() > to_keep {
            self.replace(layout::removal(self.attributes(address, keywords)[0])?, "")?;
        }
        if lines.is_empty() {
            return Some(());
        }
        self.claim(address)?;
        let block = self.written(address)?;
        let (range, text) = match self.attributes(address, keywords).first() {
            Some(old) => self.layout.replacement(block, old, lines)?,
            None => {
                let previous = block.children().iter().rfind(|child| !child.is_block());
                self.layout.insertion(block, previous, &lines.join("\n"))?
            }
        };
        self.replace(range, &text)
    }
}
