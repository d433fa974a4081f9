//! Writes text into the room, as one rectangle for each letter. All letters come from one atlas.

use std::collections::BTreeSet;
use std::sync::Arc;

use ab_glyph::{Font, FontRef, ScaleFont};
use glam::{Vec2, Vec3, vec2};
use image::{Rgba, RgbaImage};

use crate::model::material::Format;
use crate::model::scene::Mesh;
use crate::model::texture::Image;

/// The side of a letter's cell, in texels.
const CELL: u32 = 64;
/// The height of a line, in texels.
const LINE: f32 = 44.0;
/// The margin keeps neighbouring letters from bleeding into each other in the mip levels.
const MARGIN: f32 = 10.0;
const COLUMNS: u32 = 16;
/// The atlas holds at most this many letters.
const LETTERS: usize = 1024;

/// An atlas of letters, which grows as labels need more.
pub struct Lettering {
    /// The second has the signs that the first lacks.
    fonts: [FontRef<'static>; 2],
    letters: Vec<char>,
    pub atlas: Arc<Image>,
}

impl Default for Lettering {
    fn default() -> Self {
        let fonts = [epaint_default_fonts::UBUNTU_LIGHT, epaint_default_fonts::HACK_REGULAR];
        let fonts = fonts.map(|bytes| FontRef::try_from_slice(bytes).expect("the fonts are built in"));
        Self { fonts, letters: Vec::new(), atlas: Image::placeholder() }
    }
}

impl Lettering {
    fn font(&self, letter: char) -> &FontRef<'static> {
        let [main, fallback] = &self.fonts;
        if main.glyph_id(letter).0 == 0 { fallback } else { main }
    }

    /// Makes sure that the atlas has `wanted`.
    pub fn cover(&mut self, wanted: impl Iterator<Item = char>) {
        let letters: BTreeSet<_> = (' '..='~').chain(self.letters.iter().copied()).chain(wanted).collect();
        if letters.len().min(LETTERS) == self.letters.len() {
            return;
        }
        self.letters = letters.into_iter().take(LETTERS).collect();
        let rows = (self.letters.len() as u32).div_ceil(COLUMNS).next_power_of_two();
        let mut atlas = RgbaImage::from_pixel(COLUMNS * CELL, rows * CELL, Rgba([255, 255, 255, 0]));
        for (cell, &letter) in (0..).zip(&self.letters) {
            self.paint(letter, cell % COLUMNS * CELL, cell / COLUMNS * CELL, &mut atlas);
        }
        self.atlas = Arc::new(Image::flat(atlas, Format::Rgba));
    }

    /// Paints `letter` into the alpha of the cell whose corner is at `left` and `top`.
    fn paint(&self, letter: char, left: u32, top: u32, atlas: &mut RgbaImage) {
        let font = self.font(letter);
        // The font is a light one. Three copies side by side make it bold enough to be read from afar.
        for shift in [-0.9, 0.0, 0.9] {
            let pen = (MARGIN + shift, MARGIN + font.as_scaled(LINE).ascent() + shift / 2.0);
            let glyph = font.glyph_id(letter).with_scale_and_position(LINE, pen);
            let Some(outline) = font.outline_glyph(glyph) else { continue };
            let corner = outline.px_bounds().min;
            outline.draw(|x, y, coverage| {
                let x = (x + corner.x as u32).min(CELL - 1);
                let y = (y + corner.y as u32).min(CELL - 1);
                let alpha = &mut atlas[(left + x, top + y)][3];
                *alpha = (*alpha).max((coverage * 255.0) as u8);
            });
        }
    }

    /// How far the pen moves after `letter`, in a line whose height is 1.
    fn advance(&self, letter: char) -> f32 {
        let font = self.font(letter);
        (font.as_scaled(LINE).h_advance(font.glyph_id(letter)) + 1.0) / LINE
    }

    /// The width of a line whose height is 1.
    pub fn width(&self, line: &str) -> f32 {
        line.chars().map(|letter| self.advance(letter)).sum()
    }

    /// Adds a line of this `height` to `mesh`, with the middle of its top edge at `top`.
    pub fn write(&self, line: &str, top: Vec3, height: f32, mesh: &mut Mesh) {
        let atlas = vec2(self.atlas.size[0] as f32, self.atlas.size[1] as f32);
        let mut pen = -self.width(line) / 2.0;
        for letter in line.chars() {
            if letter != ' '
                && let Ok(cell) = self.letters.binary_search(&letter)
            {
                let corner =
                    vec2((cell as u32 % COLUMNS) as f32, (cell as u32 / COLUMNS) as f32) * CELL as f32 + MARGIN;
                mesh.add_patch([1, 1], |uv: Vec2| {
                    let at = uv * vec2(self.advance(letter) + 0.16, 1.1) - vec2(0.08, 0.05);
                    (top + Vec3::new(pen + at.x, -at.y, 0.0) * height, Vec3::Z, (corner + at * LINE) / atlas)
                });
            }
            pen += self.advance(letter);
        }
    }
}
