//! Generates the fixed-function bindings, the table of GL's names, and the list of embedded assets.

use std::collections::BTreeMap;
use std::error::Error;
use std::fmt::Write as _;
use std::path::{Path, PathBuf};
use std::{env, fs};

use gl_generator::{Api, Fallbacks, Profile, Registry, StructGenerator};

fn main() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let extensions =
        ["GL_EXT_texture_filter_anisotropic", "GL_EXT_texture_array", "GL_ARB_seamless_cube_map", "GL_NV_fog_distance"];
    let registry = Registry::new(Api::Gl, (2, 1), Profile::Compatibility, Fallbacks::All, extensions);
    registry.write_bindings(StructGenerator, &mut fs::File::create(out.join("legacy.rs"))?)?;
    fs::write(out.join("names.rs"), names(&registry)?)?;
    fs::write(out.join("assets.rs"), assets()?)?;
    println!("cargo::rerun-if-changed=assets");
    Ok(())
}

/// One constant for each enum of the registry, and a table of them sorted by name.
fn names(registry: &Registry) -> Result<String, Box<dyn Error>> {
    let enums: BTreeMap<_, _> = registry.enums.iter().map(|item| (&item.ident, &item.value)).collect();
    let (mut constants, mut table) = (String::new(), String::new());
    for (name, value) in enums.into_iter().filter(|(name, _)| !name.starts_with('_')) {
        writeln!(constants, "pub const {name}: Name = Name {{ text: \"GL_{name}\", value: {value} }};")?;
        write!(table, "{name},")?;
    }
    Ok(format!("{constants}pub static ALL: &[Name] = &[{table}];"))
}

fn assets() -> Result<String, Box<dyn Error>> {
    let root = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("assets");
    let mut table = String::new();
    for entry in walkdir::WalkDir::new(&root).sort_by_file_name() {
        let path = entry?.into_path();
        if path.is_file() {
            let name = path.strip_prefix(&root)?.to_string_lossy().replace('\\', "/");
            writeln!(table, "({name:?}, include_bytes!({path:?})),")?;
        }
    }
    Ok(format!("&[{table}]"))
}
