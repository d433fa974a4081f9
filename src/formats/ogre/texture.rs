//! Translates the attributes of a `texture_unit` that name its images.

use super::TextureName;
use super::lexer::Word;
use super::values::{Outcome, Values, spells};
use super::words;
use crate::base::diagnostic::{Diagnostic, Place};
use crate::base::limits;
use crate::model::material::{Format, Kind, Texture};

/// Collects the attributes that name a unit's texture.
pub struct TextureBuilder {
    files: Vec<FileName>,
    /// Holds all but the files. Its format is the one that the attribute `texture` asks for.
    texture: Texture,
    gl_format: Option<Format>,
}

impl Default for TextureBuilder {
    fn default() -> Self {
        Self { files: Vec::new(), texture: Texture::named(""), gl_format: None }
    }
}

/// The name of an image, with the place of the word that it comes from.
#[derive(Clone)]
struct FileName {
    name: String,
    place: Place,
}

fn file_name(word: &Word) -> FileName {
    FileName { name: word.text().into_owned(), place: word.place.clone() }
}

/// The frames of `fire.png` are `fire_0.png`, `fire_1.png` and so on.
fn frame_names(word: &Word, count: usize) -> Vec<FileName> {
    let name = word.text();
    let (stem, suffix) = name.split_at(name.rfind('.').unwrap_or(name.len()));
    (0..count).map(|frame| FileName { name: format!("{stem}_{frame}{suffix}"), place: word.place.clone() }).collect()
}

impl TextureBuilder {
    /// Reads one attribute, and tells whether it concerns the texture.
    pub fn read(&mut self, key: &str, values: &mut Values) -> Outcome<bool> {
        match key {
            "texture" => self.read_single(values)?,
            "anim_texture" => self.read_animation(values)?,
            "cubic_texture" => self.read_cube(values)?,
            "gl_layers" => self.read_layers(values)?,
            // OpenGL 2.1 has this target only as an extension, whose name ends in `_EXT`.
            "gl_target" if values.peek().is_some_and(|word| spells(word, "GL_TEXTURE_2D_ARRAY")) => {
                values.skip();
                self.texture.kind = Kind::Array;
            }
            "gl_target" => self.texture.kind = values.gl()?,
            "gl_format" => self.gl_format = Some(values.gl()?),
            _ => return Ok(false),
        }
        if self.files.len() > limits::FRAMES {
            self.files.clear();
            let message = format!("a texture may have {} images", limits::FRAMES);
            return Err(Diagnostic::error("limit", message).at(&values.attribute.place));
        }
        Ok(true)
    }

    /// Takes other files. The options of `texture` belong to its file, so they last only if that comes first again.
    fn replace(&mut self, files: Vec<FileName>, kind: Kind) {
        if self.files.first().is_none_or(|first| first.name != files[0].name) {
            self.texture = Texture { duration: self.texture.duration, ..Texture::named("") };
        }
        self.texture.kind = kind;
        self.files = files;
    }

    /// Reads `FILE [OPTION]...`.
    fn read_single(&mut self, values: &mut Values) -> Outcome<()> {
        let name = values.name()?;
        if name.text().ends_with(';') {
            let fault = Diagnostic::error("unknown-value", "a semicolon is part of this name").at(&name.place);
            return Err(fault.help("a line break ends an attribute"));
        }
        self.files = vec![file_name(name)];
        self.texture = Texture::named("");
        while let Some(word) = values.peek() {
            if values.accept("unlimited") || values.accept("-1") {
                self.texture.mip_levels = None;
            } else if values.has_number() {
                self.texture.mip_levels = Some(values.truncated(0..=65_535)?);
            } else if values.accept("gamma") {
                self.texture.gamma = true;
            } else if values.accept("alpha") {
                self.texture.grey_is_alpha = true;
            } else if word.key().starts_with("pf_") {
                values.skip();
                let known = words::PIXEL_FORMATS.iter().find(|(name, _)| word.text().eq_ignore_ascii_case(name));
                self.texture.format = known.map(|&(_, format)| format);
            } else {
                let may_be_rest_of_name = word.text().contains('.');
                match values.pick(words::KINDS) {
                    Ok(kind) => self.texture.kind = kind,
                    Err(fault) if may_be_rest_of_name => {
                        return Err(fault.help("put a file name with blanks in quotes"));
                    }
                    Err(fault) => return Err(fault),
                }
            }
        }
        Ok(())
    }

    /// Reads `FILE COUNT SECONDS`, or `FILE... SECONDS`.
    fn read_animation(&mut self, values: &mut Values) -> Outcome<()> {
        let first = values.name()?;
        let mut files = vec![file_name(first)];
        if values.len() >= 2 && values.has_number() {
            let count = values.truncated(1..=limits::FRAMES as u32)?;
            files = frame_names(first, count as usize);
        } else {
            while values.len() > 1 {
                files.push(file_name(values.name()?));
            }
        }
        self.texture.duration = values.number()?;
        self.replace(files, Kind::D2);
        Ok(())
    }

    /// Reads `FILE MODE`, or `FRONT BACK LEFT RIGHT UP DOWN MODE`. Both modes give a cube map.
    fn read_cube(&mut self, values: &mut Values) -> Outcome<()> {
        let first = file_name(values.name()?);
        let count = if values.len() < 5 { 1 } else { 6 };
        let mut files = vec![first; count];
        for &face in &words::CUBE_ORDER[1..count] {
            files[face] = file_name(values.name()?);
        }
        values.pick(&[("combinedUVW", ()), ("separateUV", ())])?;
        self.replace(files, Kind::Cube);
        Ok(())
    }

    /// Reads `FILE...`, the slices of a volume or the layers of an array.
    fn read_layers(&mut self, values: &mut Values) -> Outcome<()> {
        if values.is_empty() {
            return Err(values.missing("a name"));
        }
        self.files = values.rest.iter().map(file_name).collect();
        values.skip_rest();
        if matches!(self.texture.kind, Kind::D1 | Kind::D2) {
            self.texture.kind = Kind::D3;
        }
        Ok(())
    }

    /// Takes the file of an alias. For an animation, that is the name from which the frames' names follow.
    pub fn take_alias(&mut self, file: &Word) {
        let kind = self.texture.kind;
        let is_animation = self.files.len() > 1 && matches!(kind, Kind::D1 | Kind::D2);
        let files = if is_animation { frame_names(file, self.files.len()) } else { vec![file_name(file)] };
        self.replace(files, kind);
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
        // Where there are several files, each holds one flat image.
        let kind = if self.files.len() == 1 { self.texture.kind } else { Kind::D2 };
        for file in &self.files {
            names.push(TextureName { name: file.name.clone(), kind, place: file.place.clone() });
        }
        let files = self.files.into_iter().map(|file| file.name).collect();
        // An `anim_texture` that was overridden may have left its duration, but only flat images can be frames.
        let duration = if matches!(self.texture.kind, Kind::D1 | Kind::D2) { self.texture.duration } else { 0.0 };
        Some(Texture { files, duration, format: self.gl_format.or(self.texture.format), ..self.texture })
    }
}
