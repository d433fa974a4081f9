//! `multitex info` prints what the driver offers.

use super::{Verdict, output};
use crate::base::driver::Flavour;
use crate::base::keyword::Keyword;
use crate::render::gl::Gl;

#[derive(clap::Args)]
pub struct Args {
    /// The kind of context [default: the first of these that can run shaders]
    #[arg(long, ignore_case = true)]
    context: Option<Flavour>,
}

pub fn run(args: &Args) -> Verdict {
    let gl = Gl::headless(args.context)?;
    let info = &gl.info;
    let driver = info.driver;
    let [side_2d, side_3d, side_cube] = info.texture_sides;
    let rows = [
        ("renderer", format!("{} ({})", info.renderer, info.vendor)),
        ("version", info.version.clone()),
        ("context", info.flavour.word().to_owned()),
        ("fixed backend", availability(driver.fixed_units, "GL_MAX_TEXTURE_UNITS", "a compatibility context")),
        ("shader backend", availability(driver.samplers, "GL_MAX_TEXTURE_IMAGE_UNITS", "OpenGL 3.3 or OpenGL ES 3.0")),
        ("default backend", driver.default_backend().to_string()),
        ("texture size", format!("{side_2d} (3D {side_3d}, cube {side_cube})")),
        ("array layers", driver.array_layers.to_string()),
        ("anisotropy", driver.anisotropy.to_string()),
        ("border colour", if driver.dialect.has_border { "in the sampler" } else { "in the shader" }.into()),
        ("carried results", format!("{} bits", driver.carry_bits)),
        ("MSAA samples", info.samples.to_string()),
    ];
    output::result(rows.map(|(name, value)| format!("{name:17}{value}\n")).concat())?;
    Ok(true)
}

/// Says how many `units` a backend has by the GL `query`, or else what it `needs`.
fn availability(units: Option<usize>, query: &str, needs: &str) -> String {
    match units {
        Some(units) => format!("yes, {units} units ({query})"),
        None => format!("no: it needs {needs}"),
    }
}
