//! Finds the image file that a texture is named after.

use crate::files::finder::Finder;
use crate::formats::images::cube_faces;
use crate::model::material::Kind;

const SUFFIXES: [&str; 6] = ["png", "jpg", "jpeg", "tga", "bmp", "dds"];

/// The name of the image for an expression such as `bricks`, `self.bricks` or `textures[BRICKS]`.
pub fn image_for(expression: &str, kind: Kind, finder: &Finder) -> Option<String> {
    let is_separator = |c: char| !c.is_alphanumeric() && c != '_';
    let words: Vec<_> = expression.split(is_separator).filter(|word| !word.is_empty()).collect();
    let last_word = *words.last()?;
    for stem in [words.concat(), words.join("_"), last_word.to_owned()] {
        for suffix in SUFFIXES {
            if let Some(name) = existing_image(format!("{stem}.{suffix}"), kind, finder) {
                return Some(name);
            }
        }
    }
    None
}

/// The name that a material should give for the image `name`, if there is such an image.
fn existing_image(name: String, kind: Kind, finder: &Finder) -> Option<String> {
    match finder.search(&name) {
        Ok(found) => Some(found.path.file_name()?.to_string_lossy().into_owned()),
        // The name is right, and whatever draws the material says which files it could mean.
        Err(missing) if missing.is_ambiguous => Some(name),
        Err(_) if kind == Kind::Cube && has_cube_faces(&name, finder) => Some(name),
        Err(_) => None,
    }
}

fn has_cube_faces(name: &str, finder: &Finder) -> bool {
    cube_faces(name).iter().any(|faces| finder.find(&faces[0]).is_some())
}
