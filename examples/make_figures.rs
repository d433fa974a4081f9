//! Remakes the pictures of the tutorial and of the README: `cargo run --release --example make_figures`.

use std::error::Error;
use std::path::Path;
use std::process::{Command, ExitCode};

use image::codecs::jpeg::JpegEncoder;
use image::{RgbImage, imageops};

type Outcome<T> = Result<T, Box<dyn Error>>;

/// Runs multitex and returns its output. With arguments, this program acts as multitex, so it runs itself.
fn multitex(arguments: &[&str]) -> Outcome<Vec<u8>> {
    let ran = Command::new(std::env::current_exe()?).args(arguments).output()?;
    if ran.status.success() { Ok(ran.stdout) } else { Err(String::from_utf8_lossy(&ran.stderr).into()) }
}

fn render(arguments: &[&str]) -> Outcome<RgbImage> {
    let file = tempfile::Builder::new().suffix(".png").tempfile()?.into_temp_path();
    multitex(&[&["render", "--msaa", "4", "-o", &file.to_string_lossy()], arguments].concat())?;
    Ok(image::open(file)?.into_rgb8())
}

/// A contact sheet of `pictures`, each scaled to the same size.
fn sheet(pictures: &[RgbImage], columns: u32, [width, height]: [u32; 2]) -> RgbImage {
    const GAP: u32 = 4;
    let rows = (pictures.len() as u32).div_ceil(columns);
    let mut sheet = RgbImage::new(columns * (width + GAP) - GAP, rows * (height + GAP) - GAP);
    for (index, picture) in (0..).zip(pictures) {
        let small = imageops::resize(picture, width, height, imageops::FilterType::Lanczos3);
        let left = index % columns * (width + GAP);
        let top = index / columns * (height + GAP);
        imageops::replace(&mut sheet, &small, left.into(), top.into());
    }
    sheet
}

fn save(picture: &RgbImage, name: &str) -> Outcome<()> {
    let file = std::fs::File::create(Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("docs/{name}.jpg")))?;
    Ok(JpegEncoder::new_with_quality(std::io::BufWriter::new(file), 82).encode_image(picture)?)
}

fn main() -> Outcome<ExitCode> {
    if std::env::args().len() > 1 {
        return Ok(multitex::cli::run());
    }
    make_tutorial_pictures()?;
    make_picture_of_stages()?;
    Ok(ExitCode::SUCCESS)
}

fn make_tutorial_pictures() -> Outcome<()> {
    let listing = String::from_utf8(multitex(&["lessons"])?)?;
    let mut pictures = Vec::new();
    for name in listing.lines().filter_map(|line| line.split(' ').next()) {
        let picture = render(&[name, "--size", "914x720"])?;
        save(&picture, &format!("tutorial/{name}"))?;
        pictures.push(picture);
    }
    save(&sheet(&pictures, 6, [305, 240]), "tutorial/all")
}

/// Shows the room with one, two and three texture stages.
fn make_picture_of_stages() -> Outcome<()> {
    let view = ["--size", "800x800", "--camera", "-2.1,1.3,0.5,22,-6"];
    let base = render(&[&view[..], &["--off", "1,2"]].concat())?;
    let lit = render(&[&view[..], &["--off", "2"]].concat())?;
    let detailed = render(&view)?;
    save(&sheet(&[base, lit, detailed], 3, [520; 2]), "stages")
}
