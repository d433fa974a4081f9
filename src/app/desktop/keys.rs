//! What the keys do. They are known by their place, so the digits work on layouts that need Shift for them.

use winit::keyboard::KeyCode::{self, *};

use crate::app::session::Action;
use crate::base::driver::Driver;
use crate::model::scene::walk::Motion;
use crate::pipeline::plan::Backend;
use crate::render::Settings;

pub enum Command {
    Session(Action),
    Inspector,
    Help,
    FullScreen,
    Capture,
    Escape,
}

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

/// What a press of `key` asks for.
pub fn command(key: KeyCode, mut settings: Settings, driver: &Driver) -> Option<Command> {
    let action = match key {
        KeyI => return Some(Command::Inspector),
        KeyH | F1 => return Some(Command::Help),
        F11 => return Some(Command::FullScreen),
        KeyC => return Some(Command::Capture),
        Escape => return Some(Command::Escape),
        KeyR | Home => Action::ResetView,
        PageUp => Action::Turn(-1),
        PageDown => Action::Turn(1),
        KeyF => Action::ToggleFlying,
        Space => Action::TogglePlaying,
        KeyP | F12 => Action::Screenshot,
        KeyB => {
            let other = if settings.backend == Backend::Fixed { Backend::Shader } else { Backend::Fixed };
            Action::Settings(Settings { backend: driver.units(other).map(|_| other)?, ..settings })
        }
        KeyU => Action::Settings(Settings {
            units: settings.units.map_or(Some(2), |units| (units > 1).then(|| units - 1)),
            ..settings
        }),
        _ => {
            settings.off.toggle(STAGE_KEYS.iter().position(|keys| keys.contains(&key))? as u8);
            Action::Settings(settings)
        }
    };
    Some(Command::Session(action))
}

/// What the keys that are `held` ask for.
pub fn motion(held: &[KeyCode]) -> Motion {
    let any = |keys: &[KeyCode]| f32::from(keys.iter().any(|key| held.contains(key)));
    Motion {
        forward: any(&[ArrowUp, KeyW]) - any(&[ArrowDown, KeyS]),
        right: any(&[KeyD]) - any(&[KeyA]),
        up: any(&[KeyE]) - any(&[KeyQ]),
        turn_left: any(&[ArrowLeft]) - any(&[ArrowRight]),
        hurry: any(&[ShiftLeft, ShiftRight]) > 0.0,
    }
}
