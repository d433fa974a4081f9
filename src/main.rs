//! The `multitex` program.

fn main() -> std::process::ExitCode {
    multitex::cli::run()
}
