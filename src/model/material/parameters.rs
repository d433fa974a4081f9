//! GL's names for the parameters of a texture unit. They serve both the writing and the reading of GL calls.

use crate::base::names::{Name, gl};

/// The `glTexEnv` parameters that set up the colour half or the alpha half of a combiner.
pub struct HalfNames {
    /// `GL_COMBINE_RGB` or `GL_COMBINE_ALPHA`.
    pub function: Name,
    /// The parameter that sets each argument's source.
    pub sources: [Name; 3],
    /// The parameter that sets each argument's operand.
    pub operands: [Name; 3],
    /// `GL_RGB_SCALE` or `GL_ALPHA_SCALE`.
    pub scale: Name,
}

/// The parameters of the colour half, and those of the alpha half.
pub const HALVES: [HalfNames; 2] = [
    HalfNames {
        function: gl::COMBINE_RGB,
        sources: [gl::SRC0_RGB, gl::SRC1_RGB, gl::SRC2_RGB],
        operands: [gl::OPERAND0_RGB, gl::OPERAND1_RGB, gl::OPERAND2_RGB],
        scale: gl::RGB_SCALE,
    },
    HalfNames {
        function: gl::COMBINE_ALPHA,
        sources: [gl::SRC0_ALPHA, gl::SRC1_ALPHA, gl::SRC2_ALPHA],
        operands: [gl::OPERAND0_ALPHA, gl::OPERAND1_ALPHA, gl::OPERAND2_ALPHA],
        scale: gl::ALPHA_SCALE,
    },
];

/// The coordinates s, t, r and q, each with the switch for its texgen.
pub const AXES: [(Name, Name); 4] =
    [(gl::S, gl::TEXTURE_GEN_S), (gl::T, gl::TEXTURE_GEN_T), (gl::R, gl::TEXTURE_GEN_R), (gl::Q, gl::TEXTURE_GEN_Q)];

/// The parameters that set the wrap modes of s, t and r.
pub const WRAPS: [Name; 3] = [gl::TEXTURE_WRAP_S, gl::TEXTURE_WRAP_T, gl::TEXTURE_WRAP_R];
