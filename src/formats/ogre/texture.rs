//! Translates the attributes of a `texture_unit` that name its images.

use super::TextureName;
use super::syntax::Word;
use super::values::{Read, Values, is_gl};
use super::words;
use crate::base::diagnostic::Diagnostic;
use crate::base::limits;
use crate::model::material::{Format, Kind, Texture};

/// A texture while its attributes come in.
pub struct TextureBuilder {
    /// The file names, each with the word that it comes from.
    files: Vec<(String, Word)>,
    /// All else about it. Its format is the one that `texture` asks for.
    texture: Texture,
    gl_format: Option<Format>,
}

impl Default for TextureBuilder {
    fn default() -> Self {
        Self { files: Vec::new(), texture: Texture::named(""), gl_format: None }
    }
}

fn named(word: &Word) -> (String, Word) {
    (word.text().into_owned(), word.clone())
}

/// The frames of `fire.png` are `fire_0.png`, `fire_1.png` and so on.
fn numbered(word: &Word, count: usize) -> Vec<(String, Word)> {
    let name = word.text();
    let (stem, suffix) = name.split_at(name.rfind('.').unwrap_or(name.len()));
    (0..count).map(|frame| (format!("{stem}_{frame}{suffix}"), word.clone())).collect()
}

impl TextureBuilder {
    /// Reads one attribute, and answers whether it concerns the texture.
    pub fn read(&mut self, key: &str, values: &mut Values) -> Read<bool> {
        match key {
            "texture" => self.plain(values)?,
            "anim_texture" => self.animated(values)?,
            "cubic_texture" => {
                let mut names = vec![named(values.name()?); if values.len() < 5 { 1 } else { 6 }];
                for &face in &words::CUBE_ORDER[1..names.len()] {
                    names[face] = named(values.name()?);
                }
                values.pick(&[("combinedUVW", ()), ("separateUV", ())])?;
                self.replace(names, Kind::Cube);
            }
            "gl_layers" => {
                self.files = [values.name()?].into_iter().chain(std::mem::take(&mut values.rest)).map(named).collect();
                if matches!(self.texture.kind, Kind::D1 | Kind::D2) {
                    self.texture.kind = Kind::D3;
                }
            }
            "gl_target" if values.rest.first().is_some_and(|word| is_gl(word, "GL_TEXTURE_2D_ARRAY")) => {
                values.name()?;
                self.texture.kind = Kind::Array;
            }
            "gl_target" => self.texture.kind = values.gl()?,
            "gl_format" => self.gl_format = Some(values.gl()?),
            _ => return Ok(false),
        }
        if self.files.len() > limits::FRAMES {
            self.files.clear();
            return Err(Diagnostic::error("limit", format!("a texture may have {} images", limits::FRAMES))
                .at(&values.attribute.place));
        }
        Ok(true)
    }

    /// Takes other files. The options of `texture` belong to its file, so they last only if that comes first again.
    fn replace(&mut self, files: Vec<(String, Word)>, kind: Kind) {
        if self.files.first().is_none_or(|(first, _)| *first != files[0].0) {
            self.texture = Texture { duration: self.texture.duration, ..Texture::named("") };
        }
        self.texture.kind = kind;
        self.files = files;
    }

    fn plain(&mut self, values: &mut Values) -> Read<()> {
        let name = values.name()?;
        if name.text().ends_with(';') {
            return Err(Diagnostic::error("unknown-value", "a semicolon is part of this name")
                .at(&name.place)
                .help("a line break ends an attribute"));
        }
        self.files = vec![named(name)];
        self.texture = Texture::named("");
        while let Some(word) = values.rest.first() {
            if values.accept("unlimited") || values.accept("-1") {
                self.texture.mip_levels = None;
            } else if values.has_number() {
                self.texture.mip_levels = Some(values.truncated(0..=65_535)?);
            } else if values.accept("gamma") {
                self.texture.gamma = true;
            } else if values.accept("alpha") {
                self.texture.grey_is_alpha = true;
            } else if word.key().starts_with("pf_") {
                values.name()?;
                let known = words::PIXEL_FORMATS.iter().find(|(name, _)| word.text().eq_ignore_ascii_case(name));
                self.texture.format = known.map(|&(_, format)| format);
            } else {
                let is_rest_of_name = word.text().contains('.');
                self.texture.kind = values.pick(words::KINDS).map_err(|fault| {
                    if is_rest_of_name { fault.help("put a file name with blanks in quotes") } else { fault }
                })?;
            }
        }
        Ok(())
    }

    /// `FILE COUNT SECONDS`, or `FILE... SECONDS`.
    fn animated(&mut self, values: &mut Values) -> Read<()> {
        let all = values.rest;
        let first = values.name()?;
        let files = if values.len() >= 2 && values.has_number() {
            numbered(first, values.truncated(1..=limits::FRAMES as u32)? as usize)
        } else {
            let (names, duration) = all.split_at(values.len().max(1));
            values.rest = duration;
            names.iter().map(named).collect()
        };
        self.texture.duration = values.number()?;
        self.replace(files, Kind::D2);
        Ok(())
    }

    /// Takes the file of an alias. For an animation, that is the name from which the frames' names follow.
    pub fn take_alias(&mut self, file: &Word) {
        let kind = self.texture.kind;
        let is_animation = self.files.len() > 1 && matches!(kind, Kind::D1 | Kind::D2);
        self.replace(if is_animation { numbered(file, self.files.len()) } else { vec![named(file)] }, kind);
    }

    /// Whether Ogre's words can make it an alpha texture, whose colour Ogre reads as black.
    pub fn may_be_ogres_alpha(&self) -> bool {
        self.gl_format.is_none() && (self.texture.grey_is_alpha || self.texture.format == Some(Format::Alpha))
    }

    /// The texture, if a file was named. Its names are added to `names`.
    pub fn finish(self, names: &mut Vec<TextureName>) -> Option<Texture> {
        if self.files.is_empty() {
            return None;
        }
        let kind = if self.files.len() == 1 { self.texture.kind } else { Kind::D2 };
        for (name, word) in &self.files {
            names.push(TextureName { name: name.clone(), kind, place: word.place.clone() });
        }
        let files = self.files.into_iter().map(|(name, _)| name).collect();
        Some(Texture { files, format: self.gl_format.or(self.texture.format), ..self.texture })
    }
}
