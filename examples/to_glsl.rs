//! Prints the shaders of a script's materials, with no window and no context:
//! `cargo run --example to_glsl -- assets/room/room.material`.

use std::error::Error;
use std::io::{self, Write};
use std::path::PathBuf;

use multitex::driver::Dialect;
use multitex::finder::Finder;
use multitex::glsl;
use multitex::plan::{self, Backend, Limits};
use multitex::script::Script;
use multitex::texture::Library;

fn main() -> Result<(), Box<dyn Error>> {
    let path = PathBuf::from(std::env::args_os().nth(1).ok_or("name a .material file")?);
    let finder = Finder::default().around(&path);
    let script = Script::read(&path, &finder)?;
    for finding in script.all_diagnostics() {
        eprint!("{}", finding.report());
    }

    // What a classic mode does depends on its texture's format, which only the image knows.
    let materials: Vec<_> = script.definitions.into_iter().map(|definition| definition.material).collect();
    for bound in Library::new(finder, Default::default()).bind(&materials) {
        for fault in &bound.faults {
            eprintln!("{fault}");
        }
        for pass in &bound.material.passes {
            for step in plan::build(pass, Limits::new(Backend::Shader, 16))?.steps {
                let shaders = glsl::write(&step.pass, Dialect::CORE);
                writeln!(io::stdout(), "// {:?}\n{}\n{}", bound.material.name, shaders.vertex, shaders.fragment)?;
            }
        }
    }
    Ok(())
}
