//! `multitex completions` prints a shell's completion script.

use clap::CommandFactory;

use super::{Cli, Verdict, output};

#[derive(clap::Args)]
pub struct Args {
    shell: clap_complete::Shell,
}

pub fn run(args: &Args) -> Verdict {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "multitex", &mut script);
    output::result(String::from_utf8_lossy(&script))?;
    Ok(true)
}
