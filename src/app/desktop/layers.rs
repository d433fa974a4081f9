//! The window of layers: turns its events into actions, and draws when something has changed.

use std::path::PathBuf;
use std::time::Duration;

use winit::event::{KeyEvent, WindowEvent};
use winit::keyboard::{KeyCode, PhysicalKey};

use super::shell::Shell;
use super::watch::Watched;
use super::{Content, Wake};
use crate::app::panels;
use crate::files::finder::Finder;
use crate::layers::playback::{Action, Playback};
use crate::{Result, layers};

/// Seconds that an arrow key moves.
const STEP: f32 = 1.0 / 30.0;

pub struct Playing {
    playback: Playback,
    shell: Shell,
    /// Files that were dropped together come one by one.
    dropped: Vec<PathBuf>,
    has_quit: bool,
}

impl Playing {
    pub fn new(shell: Shell, playback: Playback) -> Self {
        let mut playing = Self { playback, shell, dropped: Vec::new(), has_quit: false };
        playing.follow();
        playing
    }

    fn follow(&mut self) {
        let stack = &self.playback.stack;
        // The inputs are taken as they are now, since a reload that failed for want of a photo leaves the old stack.
        let mut files = self.playback.request.inputs.clone();
        let mut finder = Finder::default();
        if let Some(file) = &stack.file {
            finder = finder.around(file);
            let found = layers::names_in(file).into_iter().filter_map(|name| finder.search_with_folders(&name).ok());
            files.extend(found.map(|found| found.path));
        }
        let albums = files.iter().filter(|path| path.is_dir()).cloned().collect();
        files.extend(stack.layers.iter().map(|layer| layer.path.clone()));
        let watched = Watched { files, albums, trail: finder.trail().clone() };
        let name = stack
            .file
            .as_ref()
            .and_then(|file| file.file_name())
            .map_or("layers".into(), |name| name.to_string_lossy());
        self.playback.notice = self.shell.follow(Some(&name), watched);
    }

    fn apply(&mut self, action: Action) {
        let opens = matches!(action, Action::Open(_) | Action::Reload(_));
        self.playback.apply(action);
        opens.then(|| self.follow());
        self.shell.window().request_redraw();
    }

    fn key(&mut self, event: &KeyEvent) {
        let (PhysicalKey::Code(key), true) = (event.physical_key, event.state.is_pressed() && self.shell.has_keys())
        else {
            return;
        };
        match (key, event.repeat) {
            (KeyCode::ArrowLeft, _) => self.apply(Action::Seek(self.playback.time - STEP)),
            (KeyCode::ArrowRight, _) => self.apply(Action::Seek(self.playback.time + STEP)),
            (KeyCode::Home, _) => self.apply(Action::Seek(0.0)),
            (KeyCode::End, _) => self.apply(Action::Seek(self.playback.stack.duration)),
            (KeyCode::Space, false) => self.apply(Action::TogglePlaying),
            (KeyCode::KeyP | KeyCode::F12, false) => self.apply(Action::Screenshot),
            (KeyCode::F11, false) => self.shell.set_full_screen(self.shell.window().fullscreen().is_none()),
            (KeyCode::Escape, _) => self.shell.set_full_screen(false),
            _ => {}
        }
    }

    fn redraw(&mut self) -> Result<()> {
        if !self.dropped.is_empty() {
            self.dropped.sort_by(|a, b| alphanumeric_sort::compare_path(a, b));
            let inputs = std::mem::take(&mut self.dropped);
            self.apply(Action::Open(inputs));
        }
        let (mut actions, mut area) = (Vec::new(), egui::Rect::NOTHING);
        let panels =
            |ui: &mut egui::Ui| area = panels::layers::show(ui, &self.playback, &mut actions) * ui.pixels_per_point();
        let Some([_, height]) = self.shell.lay_out(panels) else { return Ok(()) };
        actions.into_iter().for_each(|action| self.apply(action));
        let (was_busy, was_loading) = (self.playback.is_busy(), self.playback.progress().is_some());
        let size = egui::Vec2::from(self.playback.size.map(|side| side as f32));
        let place = egui::Rect::from_center_size(area.center(), size * (area.size() / size).min_elem().max(0.0));
        let (gl, picture) = (self.shell.gl.clone(), self.playback.draw());
        gl.clear_window();
        let corners = [place.left(), height as f32 - place.bottom(), place.right(), height as f32 - place.top()];
        picture.iter().for_each(|picture| picture.show_scaled(corners.map(|at| at.round() as i32)));
        self.shell.present()?;
        if was_busy || self.playback.is_busy() {
            self.shell.window().request_redraw();
        } else if was_loading {
            self.shell.wake(Wake::Repaint(Duration::from_millis(80)));
        }
        Ok(())
    }
}

impl Content for Playing {
    fn shell(&mut self) -> &mut Shell {
        &mut self.shell
    }

    fn event(&mut self, event: &WindowEvent) -> Result<()> {
        self.shell.event(event);
        self.playback.advance(self.shell.tick());
        match event {
            WindowEvent::RedrawRequested if !self.has_quit => return self.redraw(),
            WindowEvent::CloseRequested | WindowEvent::Destroyed => self.has_quit = true,
            WindowEvent::DroppedFile(path) => self.dropped.push(path.clone()),
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } => self.key(event),
            _ => {}
        }
        Ok(())
    }

    fn reload(&mut self, changed: Vec<PathBuf>) {
        self.apply(Action::Reload(changed));
    }

    fn has_quit(&self) -> bool {
        self.has_quit
    }
}
