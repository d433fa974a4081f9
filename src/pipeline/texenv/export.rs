//! Writes a material's calls as a function of C that a user can paste.

use glam::Mat4;

use super::call::floats;
use super::{Call, Param, UnitSetup};
use crate::base::driver::Driver;
use crate::base::names::{Choice, gl};
use crate::model::material::{Input, Lookup, Stage};
use crate::model::scene::View;
use crate::pipeline::listing::Listing;
use crate::pipeline::plan::{Backend, Plan, Step, Target};

/// `text` as an identifier of C. The prefix keeps it clear of keywords and of GL's names.
fn identifier(prefix: &str, text: &str) -> String {
    let words: Vec<_> = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    format!("{prefix}_{}", words.join("_").to_lowercase())
}

/// `text` in quotes, with nothing in it that could end a comment or a line.
fn in_comment(text: &str) -> String {
    const UNSAFE: &percent_encoding::AsciiSet =
        &percent_encoding::CONTROLS.add(b'*').add(b'"').add(b'%').add(b'?').add(b'\\');
    format!("\"{}\"", percent_encoding::utf8_percent_encode(text, UNSAFE))
}

/// A parameter of the function.
struct Parameter {
    /// Its declaration in C.
    declaration: String,
    /// The comment beside it.
    description: String,
}

impl Parameter {
    fn new(declaration: &str, description: &str) -> Self {
        Self { declaration: declaration.into(), description: description.into() }
    }
}

/// The texture objects that a function takes: one for each image in each format.
#[derive(Default)]
pub struct Textures {
    known: Vec<TextureObject>,
}

/// A texture object that the exported function takes as a parameter.
struct TextureObject {
    /// The name of its parameter.
    name: String,
    /// Its shape, format and files.
    description: String,
}

impl Textures {
    /// The name of a texture object for `lookup` at `time`, which is none of those `taken` by the step's other units.
    fn name_for(&mut self, lookup: &Lookup, time: f32, taken: &[String]) -> String {
        let texture = &lookup.texture;
        let files = if texture.frames() > 1 {
            std::slice::from_ref(&texture.files[texture.frame_at(time)])
        } else {
            &texture.files
        };
        let format = if lookup.sampler.compare.is_some() { gl::DEPTH_COMPONENT } else { lookup.format().gl() };
        let gamma = if texture.gamma { " gamma" } else { "" };
        let quoted: Vec<_> = files.iter().map(|file| in_comment(file)).collect();
        let description = format!("{} {format}{gamma} from {}", texture.kind.gl(), quoted.join(" "));
        // Sampler state lives in the texture object, so two units of one step cannot share one.
        let suits = |known: &&TextureObject| known.description == description && !taken.contains(&known.name);
        if let Some(known) = self.known.iter().find(suits) {
            return known.name.clone();
        }
        let name = self.unused_name(&files[0]);
        self.known.push(TextureObject { name: name.clone(), description });
        name
    }

    /// A name made from that of `file`, with a number if the plain one is in use.
    fn unused_name(&self, file: &str) -> String {
        let plain = identifier("tex", file.rsplit_once('.').map_or(file, |(stem, _)| stem));
        let mut name = plain.clone();
        let mut number = 1;
        while self.known.iter().any(|known| known.name == name) {
            number += 1;
            name = format!("{plain}_{number}");
        }
        name
    }
}

/// The statements that set one step up, as `backend` runs them.
pub fn statements(step: &Step, backend: Backend, driver: &Driver, view: &View, textures: &mut Textures) -> Listing {
    let setup = super::setup(&step.pass, backend, driver);
    let mut out = Listing::default();
    for call in &setup.general {
        out.push(call.to_string());
    }
    let mut taken = Vec::new();
    for (unit, (stage, unit_setup)) in step.pass.stages.iter().zip(&setup.units).enumerate() {
        let texture = match &stage.input {
            Input::None if backend == Backend::Shader => continue,
            Input::None => "white".into(),
            Input::Texture(lookup) => textures.name_for(lookup, view.time, &taken),
            Input::Carry(carry) => format!("carries[{carry}]"),
        };
        out.unit = None;
        out.push("");
        out.unit = Some(unit);
        write_unit(unit, stage, unit_setup, &texture, &mut out);
        if backend == Backend::Fixed
            && let Some(load) = matrix_statements(stage, view)
        {
            out.push("glMatrixMode(GL_TEXTURE);");
            out.push(load);
        }
        taken.push(texture);
    }
    out
}

/// Writes the statements that bind `texture` to `unit` and set both up.
fn write_unit(unit: usize, stage: &Stage, setup: &UnitSetup, texture: &str, out: &mut Listing) {
    if stage.name.is_empty() {
        out.push(format!("/* Unit {unit} */"));
    } else {
        out.push(format!("/* Unit {unit}: {} */", in_comment(&stage.name)));
    }
    let target = setup.kind.gl();
    out.push(format!("glActiveTexture(GL_TEXTURE{unit});"));
    out.push(format!("glBindTexture({target}, {texture});"));
    for call in &setup.parameters {
        out.push(call.to_string());
    }
    if let Some(levels) = stage.lookup().and_then(|lookup| lookup.texture.mip_levels) {
        out.push(Call::TexParameter(target, gl::TEXTURE_MAX_LEVEL, Param::Float(levels as f32)).to_string());
    }
    for call in &setup.calls {
        // Vertex arrays have an active unit of their own.
        if matches!(call, Call::EnableClientState(_)) {
            out.push(format!("glClientActiveTexture(GL_TEXTURE{unit});"));
        }
        out.push(call.to_string());
    }
}

/// The statements that load a stage's texture matrix, unless it is the identity.
fn matrix_statements(stage: &Stage, view: &View) -> Option<String> {
    if let Input::Carry(_) = stage.input {
        // This matrix depends on the caller's projection, so the function builds it when it runs.
        let statements = [
            "glLoadIdentity();",
            "glTranslatef(0.5f, 0.5f, 0.5f);",
            "glScalef(0.5f, 0.5f, 0.5f);",
            "glMultMatrixf(projection);",
        ];
        return Some(statements.join("\n"));
    }
    let matrix = super::matrix(stage, view);
    if matrix == Mat4::IDENTITY {
        return None;
    }
    let columns = matrix.to_cols_array_2d().map(floats).join(",\n    ");
    Some(format!("glLoadMatrixf((const GLfloat[]){{\n    {columns}}});"))
}

/// A whole function that draws the material `name`, whose `plans` are for the fixed backend.
pub fn function(name: &str, plans: &[Plan], driver: &Driver, view: &View) -> Listing {
    // The body comes first, because writing it finds the textures that become parameters.
    let mut textures = Textures::default();
    let body = body(plans, driver, view, &mut textures);
    let parameters = parameters(plans, &textures);

    let mut out = Listing::default();
    out.push(format!("/* The material {}, for OpenGL 2.1 in its initial state.", in_comment(name)));
    out.push(" * Set the matrices, any lights, and the vertex, normal and colour pointers first.");
    if plans.iter().any(|plan| plan.isolate) {
        out.push(" * Call it apart for triangles that overlap on screen.");
    }
    out.push(" * Textures have their top row first. */");
    out.push(format!("void {}(", identifier("draw", name)));
    for (index, Parameter { declaration, description }) in parameters.iter().enumerate() {
        let end = if index + 1 == parameters.len() { ')' } else { ',' };
        out.push(format!("    {declaration}{end} /* {description} */"));
    }
    out.push("{");
    out.append(body, 1);
    out.push("}");
    out
}

fn parameters(plans: &[Plan], textures: &Textures) -> Vec<Parameter> {
    let mut parameters = Vec::new();
    for TextureObject { name, description } in &textures.known {
        parameters.push(Parameter::new(&format!("GLuint {name}"), description));
    }
    let mut stages = plans.iter().flat_map(|plan| &plan.steps).flat_map(|step| &step.pass.stages);
    if stages.any(|stage| stage.input == Input::None) {
        parameters.push(Parameter::new("GLuint white", "one white texel: a unit works only while it has a texture"));
    }
    if plans.iter().any(Plan::carries) {
        parameters.push(Parameter::new(
            "const GLuint *carries",
            "three GL_RGBA16 textures of the viewport's size, unfiltered",
        ));
        parameters.push(Parameter::new(
            "void (*draw_into)(int)",
            "binds that carry's framebuffer, or the picture's for -1; the carries share a depth buffer",
        ));
    }
    parameters.push(Parameter::new("const GLfloat *const *uv_sets", "each UV set's array, two floats a vertex"));
    parameters.push(Parameter::new("void (*draw)(void)", "draws the triangles"));
    parameters
}

fn body(plans: &[Plan], driver: &Driver, view: &View, textures: &mut Textures) -> Listing {
    let steps: Vec<_> = plans.iter().flat_map(|plan| &plan.steps).collect();
    let has_carries = plans.iter().any(Plan::carries);
    let mut out = Listing::default();
    if has_carries {
        out.push("GLfloat projection[16];");
        out.push("glGetFloatv(GL_PROJECTION_MATRIX, projection);\n");
    }
    for (index, step) in steps.iter().enumerate() {
        if index > 0 {
            out.push("");
        }
        let reason = step.split.map(|split| format!(". {split}")).unwrap_or_default();
        out.push(format!("/* Pass {} of {}{reason} */", index + 1, steps.len()));
        if let Target::Carry(carry) = step.target {
            out.push(format!("draw_into({carry});"));
            // A plan's first step is the one without a split. It starts the carries' depth buffer afresh.
            if step.split.is_none() {
                out.push("glClear(GL_DEPTH_BUFFER_BIT);");
            }
        } else if has_carries {
            out.push("draw_into(-1);");
        }
        out.append(drawing(step, driver, view, textures), 0);
    }
    out
}

/// The statements that save GL's state, set one step up, draw it, and restore the state.
fn drawing(step: &Step, driver: &Driver, view: &View, textures: &mut Textures) -> Listing {
    let statements = statements(step, Backend::Fixed, driver, view, textures);
    let has_eye_planes = statements.lines.iter().any(|(_, line)| line.contains("GL_EYE_PLANE"));
    let mut out = Listing::default();
    out.push("glPushAttrib(GL_ALL_ATTRIB_BITS);");
    out.push("glPushClientAttrib(GL_CLIENT_VERTEX_ARRAY_BIT);");
    out.push("glEnableClientState(GL_VERTEX_ARRAY);");
    if has_eye_planes {
        out.push("glMatrixMode(GL_MODELVIEW); /* Eye planes are given in eye space. */");
        out.push("glPushMatrix();");
        out.push("glLoadIdentity();");
    }
    out.append(statements, 0);
    out.push("");
    if has_eye_planes {
        out.push("glMatrixMode(GL_MODELVIEW);");
        out.push("glPopMatrix();");
    }
    out.push("draw();");
    // glPopAttrib does not restore matrices.
    for (unit, stage) in step.pass.stages.iter().enumerate() {
        if matrix_statements(stage, view).is_some() {
            out.push(format!("glActiveTexture(GL_TEXTURE{unit});"));
            out.push("glMatrixMode(GL_TEXTURE);");
            out.push("glLoadIdentity();");
        }
    }
    out.push("glPopClientAttrib();");
    out.push("glPopAttrib();");
    out
}
