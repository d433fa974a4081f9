//! OpenGL's enums with their spelling, so that one value serves the driver, scripts and listings.

use std::fmt;

/// A GL enum, such as `GL_MODULATE`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Name {
    /// The number that the driver takes.
    pub value: u32,
    /// The spelling in C.
    pub text: &'static str,
}

impl Name {
    /// The enum that C spells `text`.
    pub fn parse(text: &str) -> Option<Self> {
        gl::ALL.binary_search_by_key(&text, |name| name.text).ok().map(|index| gl::ALL[index])
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.text)
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.text)
    }
}

/// Every enum of OpenGL 2.1, generated from the Khronos registry.
#[allow(missing_docs, non_upper_case_globals)]
pub mod gl {
    use super::Name;
    include!(concat!(env!("OUT_DIR"), "/names.rs"));
}

/// A closed set of GL enums, such as the wrap modes.
pub trait Choice: Copy + PartialEq + 'static {
    /// Every member, in the order of the specification.
    const ALL: &'static [Self];

    /// GL's name for this member.
    fn gl(self) -> Name;

    /// The member that GL numbers `value`.
    fn from_value(value: u32) -> Option<Self> {
        Self::ALL.iter().copied().find(|choice| choice.gl().value == value)
    }
}

/// Declares an enum whose variants each stand for one GL enum.
macro_rules! choice {
    ($(#[$outer:meta])* $name:ident { $($(#[$inner:meta])* $variant:ident = $gl:ident,)+ }) => {
        $(#[$outer])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name {
            $($(#[$inner])* #[doc = concat!("(`GL_", stringify!($gl), "`)")] $variant,)+
        }

        impl $crate::base::names::Choice for $name {
            const ALL: &'static [Self] = &[$(Self::$variant),+];

            fn gl(self) -> $crate::base::names::Name {
                match self {
                    $(Self::$variant => $crate::base::names::gl::$gl,)+
                }
            }
        }
    };
}
pub(crate) use choice;
