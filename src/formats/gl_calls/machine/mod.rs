//! A model of OpenGL's fixed-function state, which follows calls and records a pass at each drawing.
//!
//! A front end hands it one [`Call`] after another. Each of the `_calls` files applies one family of functions to
//! the `state`, and `snapshot` turns that state into a pass.

mod call;
mod carries;
mod colour_calls;
mod image_names;
mod matrix_calls;
mod raster_calls;
mod snapshot;
mod state;
mod texture_calls;
mod unit_calls;

pub use call::{Arguments, Call, without_vendor};
pub use state::TextureObject;

use glam::Vec4;

use self::call::Outcome;
use self::carries::Drawing;
use self::snapshot::Snapshot;
use self::state::{State, Textures};
use crate::base::diagnostic::Diagnostic;
use crate::base::limits;
use crate::base::names::gl;
use crate::files::finder::Finder;
use crate::model::material::{Material, Pass};

/// An imaginary GL context, which builds a material where a real one would draw.
pub struct Machine<'a> {
    finder: &'a Finder,
    state: State,
    /// The states that `glPushAttrib` has saved.
    attribute_stack: Vec<State>,
    textures: Textures,
    /// Whether any call has set state that belongs to a material.
    has_set_state: bool,
    /// The colours that the vertices have had since `glBegin`.
    vertex_colours: Option<Vec<Option<Vec4>>>,
    /// The finished passes of the material.
    passes: Vec<Pass>,
    /// The carry texture that our own exported code is drawing into.
    target_carry: Option<u8>,
    /// The drawings into carries that wait to be joined into one pass.
    carried: Vec<Drawing>,
    diagnostics: Vec<Diagnostic>,
}

impl<'a> Machine<'a> {
    /// A machine in GL's initial state. `finder` looks for the images that its textures are named after.
    pub fn new(finder: &'a Finder) -> Self {
        Self {
            finder,
            state: State::default(),
            attribute_stack: Vec::new(),
            textures: Textures::new(),
            has_set_state: false,
            vertex_colours: None,
            passes: Vec::new(),
            target_carry: None,
            carried: Vec::new(),
            diagnostics: Vec::new(),
        }
    }

    /// Declares a texture that was made before the first call.
    pub fn add_texture(&mut self, name: &str, texture: TextureObject) {
        self.textures.insert(name.to_owned(), texture);
    }

    /// Follows a call, and tells whether it knows the function.
    pub fn call(&mut self, call: &Call) -> Outcome<bool> {
        let state = &mut self.state;
        let sets_state = unit_calls::apply(state, call)?
            || texture_calls::apply(state, &mut self.textures, call)?
            || matrix_calls::apply(state, call)?
            || colour_calls::apply(state, call)?
            || raster_calls::apply(&mut state.pass.raster, call)?;
        self.has_set_state |= sets_state;
        Ok(sets_state || self.other_call(call)?)
    }

    /// Follows the calls that draw, and those that save and restore the whole state.
    fn other_call(&mut self, call: &Call) -> Outcome<bool> {
        match call.function() {
            // Our own exported code calls these two.
            "draw" => self.draw()?,
            "draw_into" => {
                let carry = call.number(0)?;
                self.target_carry = (carry >= 0.0).then_some(carry as u8);
            }
            "begin" => self.vertex_colours = Some(Vec::new()),
            _ if is_drawing(call) => self.draw_unless_other_surface()?,
            "pushattrib" if self.attribute_stack.len() < limits::NESTING => {
                self.attribute_stack.push(self.state.clone());
            }
            "popattrib" => self.state = self.attribute_stack.pop().ok_or_else(|| call.stack_underflow())?,
            function if function.starts_with("vertex") => {
                if let Some(colours) = &mut self.vertex_colours {
                    colours.push(self.state.pass.colour);
                    colours.dedup();
                }
            }
            function => return Ok(is_geometry_or_housekeeping(function)),
        }
        Ok(true)
    }

    /// After the first drawing, only those that blend are taken for further passes over the same surface.
    fn draw_unless_other_surface(&mut self) -> Outcome<()> {
        if !self.passes.is_empty() && !self.state.is_enabled(gl::BLEND) {
            let message = "this drawing is skipped: it does not blend, so it is taken for another surface";
            return Err(Diagnostic::warning("skipped", message));
        }
        self.draw()
    }

    /// Records the state as a pass. Drawings into carries wait for the drawing that reads them.
    fn draw(&mut self) -> Outcome<()> {
        if self.passes.len() + self.carried.len() >= limits::PASSES {
            return Err(Diagnostic::error("limit", format!("a material may have {} passes", limits::PASSES)));
        }
        let pass = self.current_pass();
        if self.target_carry.is_none() && self.carried.is_empty() {
            self.passes.push(pass);
            return Ok(());
        }
        self.carried.push(Drawing { target_carry: self.target_carry, pass });
        if self.target_carry.is_none() {
            let Some(joined) = carries::join(&std::mem::take(&mut self.carried)) else {
                let message = "these passes are not as `explain --as c` writes them, and cannot be joined";
                return Err(Diagnostic::error("skipped", message));
            };
            self.passes.push(joined);
        }
        Ok(())
    }

    fn current_pass(&mut self) -> Pass {
        let vertices_differ = self.vertex_colours.take().is_some_and(|colours| colours.len() > 1);
        if vertices_differ {
            let message = "the vertices differ in colour, so the material takes its mesh's";
            self.diagnostics.push(Diagnostic::note("vertex-colours", message));
        }
        let mut snapshot = Snapshot {
            state: &self.state,
            textures: &self.textures,
            finder: self.finder,
            has_carries: !self.carried.is_empty(),
            diagnostics: &mut self.diagnostics,
        };
        let mut pass = snapshot.pass();
        if vertices_differ {
            pass.colour = None;
        }
        pass
    }

    /// The material, if any call set one up. If nothing was drawn, the last state is its only pass.
    pub fn finish(mut self, diagnostics: &mut Vec<Diagnostic>) -> Option<Material> {
        if self.passes.is_empty() {
            self.passes = vec![self.current_pass()];
        }
        diagnostics.append(&mut self.diagnostics);
        self.has_set_state.then_some(Material { name: String::new(), passes: self.passes })
    }
}

/// Whether the call draws: by GL itself, by one of GLUT's and GLU's shapes, or by a helper such as `drawQuad`.
fn is_drawing(call: &Call) -> bool {
    let function = call.function();
    let name = call.name.to_lowercase();
    matches!(function, "end" | "drawarrays" | "drawelements" | "drawrangeelements" | "calllist")
        || function.starts_with("utsolid")
        || matches!(function, "usphere" | "ucylinder")
        || name.starts_with("draw")
        || name.starts_with("render")
}

/// Whether a material has no part in what `function` does, so that it may be passed over without a warning.
fn is_geometry_or_housekeeping(function: &str) -> bool {
    const GEOMETRY: [&str; 4] = ["normal", "texcoord", "multitexcoord", "colorpointer"];
    const HOUSEKEEPING: [&str; 7] = [
        "pushclientattrib",
        "popclientattrib",
        "gentextures",
        "generatemipmap",
        "pixelstorei",
        "disableclientstate",
        "enableclientstate",
    ];
    HOUSEKEEPING.contains(&function) || GEOMETRY.iter().any(|family| function.starts_with(family))
}
