//! `multitex info`.

use super::{Verdict, output};
use crate::base::driver::Flavour;
use crate::render::gl::Gl;

#[derive(clap::Args)]
pub struct Args {
    /// The kind of context [default: the first of these that can run shaders]
    #[arg(long, ignore_case = true)]
    context: Option<Flavour>,
}

pub fn run(args: &Args) -> Verdict {
    let gl = Gl::headless(args.context)?;
    let (info, driver) = (&gl.info, gl.info.driver);
    let backend = |units: Option<usize>, query, need| {
        units.map_or(format!("no: it needs {need}"), |units| format!("yes, {units} units ({query})"))
    };
    let [flat, volume, cube] = info.texture_sides;
    let rows = [
        ("renderer", format!("{} ({})", info.renderer, info.vendor)),
        ("version", info.version.clone()),
        ("context", format!("{:?}", info.flavour).to_lowercase()),
        ("fixed backend", backend(driver.fixed_units, "GL_MAX_TEXTURE_UNITS", "a compatibility context")),
        ("shader backend", backend(driver.samplers, "GL_MAX_TEXTURE_IMAGE_UNITS", "OpenGL 3.3 or OpenGL ES 3.0")),
        ("default backend", driver.default_backend().to_string()),
        ("texture size", format!("{flat} (3D {volume}, cube {cube})")),
        ("array layers", driver.array_layers.to_string()),
        ("anisotropy", driver.anisotropy.to_string()),
        ("border colour", if driver.dialect.has_border { "in the sampler" } else { "in the shader" }.into()),
        ("carried results", format!("{} bits", driver.carry_bits)),
        ("MSAA samples", info.samples.to_string()),
    ];
    output::result(rows.map(|(name, value)| format!("{name:17}{value}\n")).concat())?;
    Ok(true)
}
