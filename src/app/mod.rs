//! The interactive program. A session holds all that a window shows, panels draw it and return actions, and the
//! desktop shell connects both to a real window.

pub mod desktop;
mod interface;
mod panels;
pub mod session;
