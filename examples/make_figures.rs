//! Remakes the pictures of the tutorial and of the README: `cargo run --release --example make_figures`.

use std::error::Error;
use std::path::Path;
use std::process::{Command, ExitCode};

use image::codecs::jpeg::JpegEncoder;
use image::{RgbImage, imageops};

type Outcome<T> = Result<T, Box<dyn Error>>;

/// The output of multitex, which this program is too when it has arguments.
fn multitex(arguments: &[&str]) -> Outcome<Vec<u8>> {
    let ran = Command::new(std::env::current_exe()?).args(arguments).output()?;
    if ran.status.success() { Ok(ran.stdout) } else { Err(String::from_utf8_lossy(&ran.stderr).into()) }
}

fn render(arguments: &[&str]) -> Outcome<RgbImage> {
    let file = tempfile::Builder::new().suffix(".png").tempfile()?.into_temp_path();
    multitex(&[&["render", "--msaa", "4", "-o", &file.to_string_lossy()], arguments].concat())?;
    Ok(image::open(file)?.into_rgb8())
}

fn sheet(pictures: &[RgbImage], columns: u32, [width, height]: [u32; 2]) -> RgbImage {
    const GAP: u32 = 4;
    let rows = (pictures.len() as u32).div_ceil(columns);
    let mut sheet = RgbImage::new(columns * (width + GAP) - GAP, rows * (height + GAP) - GAP);
    for (index, picture) in (0..).zip(pictures) {
        let small = imageops::resize(picture, width, height, imageops::FilterType::Lanczos3);
        imageops::replace(
            &mut sheet,
            &small,
            (index % columns * (width + GAP)).into(),
            (index / columns * (height + GAP)).into(),
        );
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
    let mut pictures = Vec::new();
    for name in String::from_utf8(multitex(&["lessons"])?)?.lines().filter_map(|line| line.split(' ').next()) {
        pictures.push(render(&[name, "--size", "914x720"])?);
        save(&pictures[pictures.len() - 1], &format!("tutorial/{name}"))?;
    }
    save(&sheet(&pictures, 6, [305, 240]), "tutorial/all")?;
    let stages = [&["--off", "1,2"][..], &["--off", "2"], &[]]
        .map(|off| render(&[&["--size", "800x800", "--camera", "-2.1,1.3,0.5,22,-6"], off].concat()));
    save(&sheet(&stages.into_iter().collect::<Outcome<Vec<_>>>()?, 3, [520; 2]), "stages")?;
    Ok(ExitCode::SUCCESS)
}
