//! What a search gives, and what the user is told about it.

use std::fmt;
use std::path::PathBuf;

use super::name::{Name, folded_name};
use crate::base::diagnostic::Diagnostic;
use crate::files;

/// The most candidates that a message lists.
const LISTED: usize = 5;

/// How a file answers to a name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Match {
    /// It is at the name's path, apart from letter case.
    AtPath,
    /// It lies deeper, and its path ends with the name. That is right for a script, but a model's names are paths.
    Below,
    /// It has the file name of another machine's path, or of a path whose folders were flattened.
    Guess,
}

/// A file that answers to a name.
#[derive(Clone, Debug, PartialEq)]
pub struct Found {
    /// Where it is.
    pub path: PathBuf,
    /// Whether its name differs in letter case, so that Ogre would miss it on Linux.
    pub wrong_case: bool,
    /// The name that was looked for.
    pub name: String,
    /// How it was found.
    pub how: Match,
}

impl Found {
    /// A name that leads to this file from any folder.
    pub(crate) fn full_path(&self) -> String {
        files::absolute(&self.path).to_string_lossy().into_owned()
    }

    /// The warning for a name in the wrong letter case.
    pub fn case_warning(&self) -> Option<Diagnostic> {
        if !self.wrong_case {
            return None;
        }
        let name = self.path.file_name()?.display();
        let warning = Diagnostic::warning("letter-case", format!("the file is named `{name}`"));
        Some(warning.help("where letter case matters, as on Linux, Ogre will not find it"))
    }

    /// The warning for a script's name, if the file is a guess.
    pub fn guess_warning(&self) -> Option<Diagnostic> {
        if self.how == Match::Guess { self.path_warning() } else { None }
    }

    /// The warning for a name in a model or a layer file, if the file is not at that path.
    pub fn path_warning(&self) -> Option<Diagnostic> {
        if self.how == Match::AtPath {
            return None;
        }
        let message = format!("there is no `{}`, so {} is taken for it", self.name, self.path.display());
        Some(Diagnostic::warning("guessed-file", message).help("correct the name, or move the file"))
    }

    /// Whether this is a guess that took the very file of `other`, whose name has another folder. At most one is right.
    pub fn clashes_with(&self, other: &Self) -> bool {
        if self.how != Match::Guess || self.path != other.path {
            return false;
        }
        let last_folder = |found: &Self| Name::parse(&found.name, &[]).folders.pop();
        let own = last_folder(self);
        let others = last_folder(other);
        let is_in_own_folder = self.path.parent().map(folded_name) == own;
        !is_in_own_folder && own.zip(others).is_some_and(|(own, others)| own != others)
    }
}

/// Why no file answers to a name.
#[derive(Clone, Debug, PartialEq)]
pub struct Missing {
    /// The name that was looked for.
    pub name: String,
    /// The files that have its file name, and were not taken.
    pub candidates: Vec<PathBuf>,
    /// Whether the candidates all fit, as against lying in folders of other names.
    pub is_ambiguous: bool,
}

impl Missing {
    /// The error for the missing `thing`, such as a texture, with no place yet.
    pub fn diagnostic(&self, code: &'static str, thing: &str) -> Diagnostic {
        Diagnostic::error(code, format!("the {thing} {self}")).help("name its folder with --resources")
    }
}

/// The text is a clause that begins with the name.
impl fmt::Display for Missing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let listed: Vec<_> = self.candidates.iter().take(LISTED).map(|path| path.display().to_string()).collect();
        let mut list = listed.join(", ");
        if self.candidates.len() > LISTED {
            list += &format!(" and {} more", self.candidates.len() - LISTED);
        }
        let name = &self.name;
        match self.candidates.len() {
            0 => write!(f, "`{name}` was not found"),
            _ if self.is_ambiguous => write!(f, "`{name}` is ambiguous: it could be any of {list}"),
            1 => write!(f, "`{name}` was not found; {list} has that name, but is in another folder"),
            _ => write!(f, "`{name}` was not found; {list} have that name, but are in other folders"),
        }
    }
}

impl std::error::Error for Missing {}
