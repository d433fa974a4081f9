//! The front end, which finds GL calls in C, in Pascal and in the output of `apitrace dump`.
//!
//! The text is split into `tokens`, and `statements` walks them. It keeps the constants that `declarations` finds,
//! so that `expression` can work out each argument that the machine asks for.

mod declarations;
mod exported;
mod expression;
mod statements;
mod tokens;

use std::sync::Arc;

use super::machine::Machine;
use crate::base::diagnostic::{Diagnostic, SourceFile};

/// Hands every call in `source` to `machine`, and reports what was skipped or refused.
pub fn run(source: &Arc<SourceFile>, machine: &mut Machine) -> Vec<Diagnostic> {
    for (name, texture) in source.text.lines().filter_map(exported::texture_parameter) {
        machine.add_texture(name, texture);
    }
    statements::walk(source, &tokens::split(&source.text), machine)
}
