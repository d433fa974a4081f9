//! The command line. Each subcommand has a file, which reads its arguments, calls the library and prints.

mod args;
mod bake;
mod bench;
mod check;
mod completions;
mod destination;
mod explain;
mod import;
mod info;
mod keywords;
mod layers;
mod lessons;
mod misuse;
mod output;
mod render;
mod values;
mod verify;
mod window;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

const EXAMPLES: &str = "\
Examples:
  multitex                                   walk through the room
  multitex --backend fixed --units 1         the same with real glTexEnv, one texture a pass
  multitex filtering                         a lesson; `multitex lessons` lists them
  multitex render --off 1,2 -o base.png      a picture with lightmap and detail switched off
  multitex walls.material                    preview a script, and follow it as you edit
  multitex check media/materials             find the faults in every script below a folder
  multitex explain --pixel 640,500           why one pixel has its colour
  multitex bake room.glb -o lit              light your own room; then: multitex lit/scene.gltf
  multitex layers photos -o mean.png         the average of a folder of photos";

/// A lightmapped room that shows how OpenGL's texture stages work
#[derive(Parser)]
#[command(version, after_help = EXAMPLES, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    window: args::Drawing,
}

#[derive(Subcommand)]
enum Command {
    /// Write a picture as a PNG; needs no display
    #[command(
        after_help = "Examples:\n  multitex render --msaa 4 -o room.png\n  multitex render walls.material --shape sphere -o pictures"
    )]
    Render(render::Args),
    /// Print a material's shaders, GL calls or passes, or one pixel's arithmetic
    #[command(
        after_help = "Examples:\n  multitex explain --as passes --units 2\n  multitex explain walls.material --material brick --as glsl\n  multitex explain --pixel 640,500"
    )]
    Explain(explain::Args),
    /// Turn GL calls into a .material script
    #[command(after_help = "Example:\n  multitex import calls.c > wall.material")]
    Import(import::Args),
    /// Report the faults in .material scripts
    #[command(after_help = "Example:\n  multitex check media/materials --resources media/textures")]
    Check(check::Args),
    /// Hold both backends against the specification, on this driver
    #[command(after_help = "Example:\n  multitex verify --context gles --structures 50")]
    Verify(verify::Args),
    /// Light a model: trace its lamps into a lightmap
    #[command(after_help = "Example:\n  multitex bake room.glb -o lit --sun 30,50,3 --sky 1")]
    Bake(bake::Args),
    /// Blend photos like an image editor's layers, and animate them
    #[command(
        after_help = "Examples:\n  multitex layers photos --blend lighten -o trails.png\n  multitex layers show.toml -o frames --fps 25"
    )]
    Layers(layers::Args),
    /// List the lessons; `multitex NAME` opens one
    Lessons(lessons::Args),
    /// Time frames while the camera turns once around, and print one line of JSON
    #[command(after_help = "Example:\n  multitex bench lit/scene.gltf --backend fixed --frames 24")]
    Bench(bench::Args),
    /// Show the driver, its limits and the backends that it offers
    Info(info::Args),
    /// Print a script that completes commands and options in a shell
    #[command(
        after_help = "Example:\n  multitex completions bash > ~/.local/share/bash-completion/completions/multitex"
    )]
    Completions(completions::Args),
}

/// Whether the input was free of faults, and every check passed.
type Verdict = crate::Result<bool>;

/// Runs the program. The status is 0 for success, 1 for a fault in the input or a failed check, and
/// 2 for wrong usage.
pub fn run() -> ExitCode {
    let cli = Cli::parse();
    let verdict = match cli.command {
        None => window::check_for_mistyped_command(&cli.window).and_then(|()| window::run(cli.window)),
        Some(Command::Render(args)) => render::run(&args),
        Some(Command::Explain(args)) => explain::run(&args),
        Some(Command::Import(args)) => import::run(&args),
        Some(Command::Check(args)) => check::run(&args),
        Some(Command::Verify(args)) => verify::run(&args),
        Some(Command::Bake(args)) => bake::run(&args),
        Some(Command::Layers(args)) => layers::run(&args),
        Some(Command::Lessons(args)) => lessons::run(&args),
        Some(Command::Bench(args)) => bench::run(&args),
        Some(Command::Info(args)) => info::run(&args),
        Some(Command::Completions(args)) => completions::run(&args),
    };
    match verdict {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            output::message(format!("error: {error}"));
            ExitCode::FAILURE
        }
    }
}
