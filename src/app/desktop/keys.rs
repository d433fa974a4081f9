//! Says what each key does. Keys are known by their place, so the digits work on layouts that need Shift for them.

use winit::keyboard::KeyCode::{self, *};

use crate::app::session::Action;
use crate::base::driver::Driver;
use crate::model::scene::walk::Motion;
use crate::render::Settings;

/// What a press of a key asks for.
pub enum Command {
    Session(Action),
    ToggleInspector,
    ToggleHelp,
    ToggleFullScreen,
    ToggleCapture,
    Escape,
}

/// Each stage has a digit in the top row, and one on the number pad.
const STAGE_KEYS: [[KeyCode; 2]; 8] = [
    [Digit0, Numpad0],
    [Digit1, Numpad1],
    [Digit2, Numpad2],
    [Digit3, Numpad3],
    [Digit4, Numpad4],
    [Digit5, Numpad5],
    [Digit6, Numpad6],
    [Digit7, Numpad7],
];

/// Returns what a press of `key` asks for, if anything.
pub fn command(key: KeyCode, settings: Settings, driver: &Driver) -> Option<Command> {
    match key {
        KeyI => Some(Command::ToggleInspector),
        KeyH | F1 => Some(Command::ToggleHelp),
        F11 => Some(Command::ToggleFullScreen),
        KeyC => Some(Command::ToggleCapture),
        Escape => Some(Command::Escape),
        _ => action(key, settings, driver).map(Command::Session),
    }
}

fn action(key: KeyCode, mut settings: Settings, driver: &Driver) -> Option<Action> {
    Some(match key {
        KeyR | Home => Action::ResetView,
        PageUp => Action::Turn(-1),
        PageDown => Action::Turn(1),
        KeyF => Action::ToggleFlying,
        Space => Action::TogglePlaying,
        KeyP | F12 => Action::Screenshot,
        KeyB => Action::Settings(settings.on_other_backend(driver)?),
        KeyU => Action::Settings(settings.with_next_unit_limit()),
        _ => {
            let stage = STAGE_KEYS.iter().position(|keys| keys.contains(&key))?;
            settings.off.toggle(stage as u8);
            Action::Settings(settings)
        }
    })
}

/// Returns the motion that the keys which are `held` ask for.
pub fn motion(held: &[KeyCode]) -> Motion {
    let is_held = |keys: &[KeyCode]| keys.iter().any(|key| held.contains(key));
    let axis = |positive: &[KeyCode], negative: &[KeyCode]| f32::from(is_held(positive)) - f32::from(is_held(negative));
    Motion {
        forward: axis(&[ArrowUp, KeyW], &[ArrowDown, KeyS]),
        right: axis(&[KeyD], &[KeyA]),
        up: axis(&[KeyE], &[KeyQ]),
        turn_left: axis(&[ArrowLeft], &[ArrowRight]),
        hurry: is_held(&[ShiftLeft, ShiftRight]),
    }
}
