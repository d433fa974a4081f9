//! The blends that do the same arithmetic as a combiner function, if the framebuffer stands for the previous result.
//!
//! The planner reads the table from combiner to blend, to split a pass. Pass folding and the reader of GL calls read
//! it from blend to combiner, to join passes.

use super::combiner::{Arg, Combine, Function, Operand, Scale, Source};
use super::state::{BlendChannel, Equation, Factor};

/// An argument of a combiner function, in the terms of the blend equation.
#[derive(Clone, Copy)]
enum Term {
    /// The framebuffer, which a combiner reads as `Source::Previous`.
    Dst,
    OneMinusDst,
    /// The fragment.
    Src,
    /// The fragment's alpha.
    SrcAlpha,
    /// The blend colour, which a combiner reads as `Source::Constant`.
    Constant,
}

/// A blend, and the function, scale and arguments of the combiner that equals it.
type Row = (BlendChannel, Function, Scale, &'static [Term]);

/// Where two blends equal one combiner, the planner takes the earlier.
const TABLE: [Row; 11] = {
    use Function::{Add, Interpolate, Modulate, Replace, Subtract};
    use Term::{Constant, Dst, OneMinusDst, Src, SrcAlpha};
    [
        (BlendChannel::KEEP, Replace, Scale::One, &[Dst]),
        (BlendChannel::MULTIPLY, Modulate, Scale::One, &[Dst, Src]),
        (BlendChannel::MULTIPLY_BY_SRC, Modulate, Scale::One, &[Dst, Src]),
        (BlendChannel::MULTIPLY_TWICE, Modulate, Scale::Two, &[Dst, Src]),
        (BlendChannel::sum(Factor::OneMinusDstColour, Factor::Zero), Modulate, Scale::One, &[OneMinusDst, Src]),
        (BlendChannel::ADD, Add, Scale::One, &[Dst, Src]),
        (BlendChannel::REVERSE_SUBTRACT, Subtract, Scale::One, &[Dst, Src]),
        (BlendChannel { equation: Equation::Subtract, ..BlendChannel::ADD }, Subtract, Scale::One, &[Src, Dst]),
        // This is the classic mode GL_BLEND.
        (
            BlendChannel::sum(Factor::Constant, Factor::OneMinusSrcColour),
            Interpolate,
            Scale::One,
            &[Constant, Dst, Src],
        ),
        // This is the classic mode GL_DECAL.
        (BlendChannel::OVER, Interpolate, Scale::One, &[Src, Dst, SrcAlpha]),
        (BlendChannel::sum(Factor::OneMinusSrcAlpha, Factor::SrcAlpha), Interpolate, Scale::One, &[Dst, Src, SrcAlpha]),
    ]
};

/// A blend that stands in for one half of a combiner, with what the fragment must hold for it.
#[derive(Clone, Copy)]
pub(crate) struct EqualBlend {
    pub blend: BlendChannel,
    /// The fragment's value, if the blend reads it.
    pub src: Option<Arg>,
    /// The fragment's alpha, if the blend weighs by it.
    pub src_alpha: Option<Arg>,
}

impl Term {
    /// The argument that the term always is, or `None` for the terms that the fragment supplies.
    fn fixed_arg(self, is_alpha: bool) -> Option<Arg> {
        let plain = if is_alpha { Operand::Alpha } else { Operand::Colour };
        let inverted = if is_alpha { Operand::OneMinusAlpha } else { Operand::OneMinusColour };
        match self {
            Self::Dst => Some(Arg { source: Source::Previous, operand: plain }),
            Self::OneMinusDst => Some(Arg { source: Source::Previous, operand: inverted }),
            Self::Constant => Some(Arg { source: Source::Constant, operand: plain }),
            Self::Src | Self::SrcAlpha => None,
        }
    }
}

impl BlendChannel {
    /// The colour or alpha half of a combiner that equals this blend, for a fragment of `src` and `src_alpha`.
    /// The caller must make the blend colour the stage's constant.
    pub(crate) fn as_combine(self, is_alpha: bool, src: Arg, src_alpha: Arg) -> Option<Combine> {
        let (_, function, scale, terms) = TABLE.into_iter().find(|&(blend, ..)| blend == self)?;
        let arg = |term: &Term| match term {
            Term::SrcAlpha => src_alpha,
            _ => term.fixed_arg(is_alpha).unwrap_or(src),
        };
        let args: Vec<_> = terms.iter().map(arg).collect();
        Some(Combine::new(function, &args).scaled(scale))
    }

    /// Whether blending two fragments in turn equals blending their combination once: `(dst * a) * b = dst * (a * b)`.
    /// That holds for clamped sums too.
    pub(crate) fn is_associative(self) -> bool {
        self == Self::MULTIPLY || self == Self::ADD
    }
}

impl Combine {
    /// The blend that equals this colour or alpha half, whose `Source::Previous` is the framebuffer.
    pub(crate) fn as_blend(&self, is_alpha: bool) -> Option<EqualBlend> {
        let is_commutative = matches!(self.function, Function::Modulate | Function::Add);
        for (blend, function, scale, terms) in TABLE {
            if function != self.function || scale != self.scale {
                continue;
            }
            let mut found = match_terms(blend, terms, self.args(), is_alpha);
            if found.is_none() && is_commutative {
                found = match_terms(blend, terms, &[self.slots[1], self.slots[0]], is_alpha);
            }
            if found.is_some() {
                return found;
            }
        }
        None
    }
}

/// What the fragment must hold for `blend`, if `args` have the form of its `terms`.
fn match_terms(blend: BlendChannel, terms: &[Term], args: &[Arg], is_alpha: bool) -> Option<EqualBlend> {
    let mut found = EqualBlend { blend, src: None, src_alpha: None };
    for (&term, &arg) in terms.iter().zip(args) {
        // A fragment cannot read the framebuffer.
        let can_be_fragment = arg.source != Source::Previous;
        match term {
            Term::Src if can_be_fragment => found.src = Some(arg),
            // In the alpha half, the fragment's alpha is already taken as `src`.
            Term::SrcAlpha if can_be_fragment && arg.operand.is_alpha() && !is_alpha => found.src_alpha = Some(arg),
            _ if term.fixed_arg(is_alpha) == Some(arg) => {}
            _ => return None,
        }
    }
    Some(found)
}
