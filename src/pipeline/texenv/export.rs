//! A material's calls as a function of C that a user can paste.

use glam::Mat4;

use super::call::floats;
use super::{Call, Param};
use crate::base::driver::Driver;
use crate::base::names::{Choice, gl};
use crate::model::material::{Input, Lookup, Pass};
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

/// The texture objects that a function takes: one for each image in each format.
#[derive(Default)]
pub struct Textures {
    /// Each one's parameter and description.
    known: Vec<(String, String)>,
}

impl Textures {
    fn parameter(&mut self, lookup: &Lookup, time: f32, taken: &[String]) -> String {
        let texture = &lookup.texture;
        let files = if texture.frames() > 1 { &texture.files[texture.frame_at(time)..][..1] } else { &texture.files };
        let format = if lookup.sampler.compare.is_some() { gl::DEPTH_COMPONENT } else { lookup.format().gl() };
        let names: Vec<_> = files.iter().map(|file| in_comment(file)).collect();
        let description = format!(
            "{} {format}{} from {}",
            texture.kind.gl(),
            if texture.gamma { " gamma" } else { "" },
            names.join(" ")
        );
        // Sampler state lives in the texture object, so two units of one step cannot share one.
        if let Some((name, _)) = self.known.iter().find(|(name, known)| *known == description && !taken.contains(name))
        {
            return name.clone();
        }
        let stem = identifier("tex", files[0].rsplit_once('.').map_or(&files[0], |(stem, _)| stem));
        let numbered = (2..).map(|number| format!("{stem}_{number}"));
        let name = [stem.clone()]
            .into_iter()
            .chain(numbered)
            .find(|name| self.known.iter().all(|(known, _)| known != name))
            .unwrap_or(stem);
        self.known.push((name.clone(), description));
        name
    }
}

fn uses_white(pass: &Pass) -> bool {
    pass.stages.iter().any(|stage| stage.input == Input::None)
}

/// The statements that set one step up, as `backend` runs them.
pub fn statements(step: &Step, backend: Backend, driver: &Driver, view: &View, textures: &mut Textures) -> Listing {
    let (setup, mut out, mut taken) = (super::setup(&step.pass, backend, driver), Listing::default(), Vec::new());
    setup.general.iter().for_each(|call| out.push(call.to_string()));
    for (unit, (stage, calls)) in step.pass.stages.iter().zip(&setup.units).enumerate() {
        let texture = match &stage.input {
            Input::None if backend == Backend::Shader => continue,
            Input::None => "white".into(),
            Input::Texture(lookup) => textures.parameter(lookup, view.time, &taken),
            Input::Carry(carry) => format!("carries[{carry}]"),
        };
        out.unit = None;
        out.push("");
        out.unit = Some(unit);
        out.push(if stage.name.is_empty() {
            format!("/* Unit {unit} */")
        } else {
            format!("/* Unit {unit}: {} */", in_comment(&stage.name))
        });
        out.push(format!("glActiveTexture(GL_TEXTURE{unit});\nglBindTexture({}, {texture});", calls.kind.gl()));
        taken.push(texture);
        let levels = stage.lookup().and_then(|lookup| lookup.texture.mip_levels);
        let limit = levels
            .map(|levels| Call::TexParameter(calls.kind.gl(), gl::TEXTURE_MAX_LEVEL, Param::Float(levels as f32)));
        for call in calls.parameters.iter().chain(&limit).chain(&calls.calls) {
            if matches!(call, Call::EnableClientState(_)) {
                out.push(format!("glClientActiveTexture(GL_TEXTURE{unit});"));
            }
            out.push(call.to_string());
        }
        if let Some(load) = matrix(step, unit, view).filter(|_| backend == Backend::Fixed) {
            out.push(format!("glMatrixMode(GL_TEXTURE);\n{load}"));
        }
    }
    out
}

/// The statements that load a unit's texture matrix, unless it is the identity.
fn matrix(step: &Step, unit: usize, view: &View) -> Option<String> {
    let stage = &step.pass.stages[unit];
    let matrix = super::matrix(stage, view);
    let columns = matrix.to_cols_array_2d().map(floats).join(",\n    ");
    match stage.input {
        Input::Carry(_) => Some("glLoadIdentity();\nglTranslatef(0.5f, 0.5f, 0.5f);\nglScalef(0.5f, 0.5f, 0.5f);\nglMultMatrixf(projection);".into()),
        _ => (!matrix.abs_diff_eq(Mat4::IDENTITY, 0.0)).then(|| format!("glLoadMatrixf((const GLfloat[]){{\n    {columns}}});")),
    }
}

/// A whole function that draws the material `name`, whose `plans` are for the fixed backend.
pub fn function(name: &str, plans: &[Plan], driver: &Driver, view: &View) -> Listing {
    let steps: Vec<_> = plans.iter().flat_map(|plan| &plan.steps).collect();
    let carries = plans.iter().any(Plan::carries);
    let (mut textures, mut body) = (Textures::default(), Listing::default());
    if carries {
        body.push("GLfloat projection[16];\nglGetFloatv(GL_PROJECTION_MATRIX, projection);\n");
    }
    for (index, step) in steps.iter().enumerate() {
        body.push(format!(
            "/* Pass {} of {}{} */",
            index + 1,
            steps.len(),
            step.split.map(|split| format!(". {split}")).unwrap_or_default()
        ));
        if carries {
            let is_first = step.split.is_none() && step.target != Target::Screen;
            body.push(format!(
                "draw_into({});",
                if let Target::Carry(carry) = step.target { carry.into() } else { -1 }
            ));
            is_first.then(|| body.push("glClear(GL_DEPTH_BUFFER_BIT);"));
        }
        body.append(one_pass(step, driver, view, &mut textures), 0);
        (index + 1 < steps.len()).then(|| body.push(""));
    }
    let mut parameters: Vec<_> =
        textures.known.into_iter().map(|(name, description)| (format!("GLuint {name}"), description)).collect();
    if steps.iter().any(|step| uses_white(&step.pass)) {
        parameters.push(("GLuint white".into(), "one white texel: a unit works only while it has a texture".into()));
    }
    if carries {
        parameters.push((
            "const GLuint *carries".into(),
            "three GL_RGBA16 textures of the viewport's size, unfiltered".into(),
        ));
        parameters.push((
            "void (*draw_into)(int)".into(),
            "binds that carry's framebuffer, or the picture's for -1; the carries share a depth buffer".into(),
        ));
    }
    parameters.push(("const GLfloat *const *uv_sets".into(), "each UV set's array, two floats a vertex".into()));
    parameters.push(("void (*draw)(void)".into(), "draws the triangles".into()));
    let mut out = Listing::default();
    out.push(format!("/* The material {}, for OpenGL 2.1 in its initial state.", in_comment(name)));
    out.push(" * Set the matrices, any lights, and the vertex, normal and colour pointers first.");
    plans.iter().any(|plan| plan.isolate).then(|| out.push(" * Call it apart for triangles that overlap on screen."));
    out.push(format!(" * Textures have their top row first. */\nvoid {}(", identifier("draw", name)));
    let last = parameters.len() - 1;
    for (index, (parameter, description)) in parameters.into_iter().enumerate() {
        out.push(format!("    {parameter}{} /* {description} */", if index == last { ')' } else { ',' }));
    }
    out.push("{");
    out.append(body, 1);
    out.push("}");
    out
}

/// One step's statements, between those that save and restore the state.
fn one_pass(step: &Step, driver: &Driver, view: &View, textures: &mut Textures) -> Listing {
    let mut out = Listing::default();
    let statements = statements(step, Backend::Fixed, driver, view, textures);
    let has_eye_planes = statements.lines.iter().any(|(_, line)| line.contains("GL_EYE_PLANE"));
    out.push("glPushAttrib(GL_ALL_ATTRIB_BITS);\nglPushClientAttrib(GL_CLIENT_VERTEX_ARRAY_BIT);\nglEnableClientState(GL_VERTEX_ARRAY);");
    has_eye_planes.then(|| {
        out.push(
            "glMatrixMode(GL_MODELVIEW); /* Eye planes are given in eye space. */\nglPushMatrix();\nglLoadIdentity();",
        )
    });
    out.append(statements, 0);
    out.push("");
    has_eye_planes.then(|| out.push("glMatrixMode(GL_MODELVIEW);\nglPopMatrix();"));
    out.push("draw();");
    for unit in (0..step.pass.stages.len()).filter(|&unit| matrix(step, unit, view).is_some()) {
        out.push(format!("glActiveTexture(GL_TEXTURE{unit});\nglMatrixMode(GL_TEXTURE);\nglLoadIdentity();"));
    }
    out.push("glPopClientAttrib();\nglPopAttrib();");
    out
}
