//! The window of layers turns its events into actions, and draws when something has changed.

use std::path::PathBuf;
use std::time::Duration;

use winit::event::{KeyEvent, WindowEvent};
use winit::keyboard::{KeyCode, PhysicalKey};

use super::shell::Shell;
use super::watch::Watched;
use super::{Content, Wake};
use crate::Result;
use crate::app::panels;
use crate::layers::playback::{Action, Dependencies, Playback};

/// How far an arrow key moves in time.
const ARROW_SECONDS: f32 = 1.0 / 30.0;

/// How often the progress bar is drawn while the photos load.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(80);

/// A window in which a stack of layers plays.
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

    /// Watches the stack's files, and names the window after its layer file.
    fn follow(&mut self) {
        let Dependencies { files, folders, trail } = self.playback.dependencies();
        let layer_file = self.playback.stack.file.as_ref().and_then(|file| file.file_name());
        let title = layer_file.map_or("layers".into(), |name| name.to_string_lossy());
        self.playback.notice = self.shell.follow(Some(&title), Watched { files, albums: folders, trail });
    }

    fn apply(&mut self, action: Action) {
        let changes_files = matches!(action, Action::Open(_) | Action::Reload(_));
        self.playback.apply(action);
        if changes_files {
            self.follow();
        }
        self.shell.window().request_redraw();
    }

    fn key(&mut self, event: &KeyEvent) {
        if !event.state.is_pressed() || !self.shell.has_keys() {
            return;
        }
        let PhysicalKey::Code(key) = event.physical_key else { return };
        match key {
            KeyCode::ArrowLeft => self.apply(Action::Seek(self.playback.time - ARROW_SECONDS)),
            KeyCode::ArrowRight => self.apply(Action::Seek(self.playback.time + ARROW_SECONDS)),
            KeyCode::Home => self.apply(Action::Seek(0.0)),
            KeyCode::End => self.apply(Action::Seek(self.playback.stack.duration)),
            KeyCode::Space if !event.repeat => self.apply(Action::TogglePlaying),
            KeyCode::KeyP | KeyCode::F12 if !event.repeat => self.apply(Action::Screenshot),
            KeyCode::F11 if !event.repeat => self.shell.set_full_screen(self.shell.window().fullscreen().is_none()),
            KeyCode::Escape => self.shell.set_full_screen(false),
            _ => {}
        }
    }

    fn redraw(&mut self) -> Result<()> {
        if !self.dropped.is_empty() {
            let inputs = std::mem::take(&mut self.dropped);
            self.apply(Action::Open(inputs));
        }
        let mut actions = Vec::new();
        let mut area = egui::Rect::NOTHING;
        let show_panels = |ui: &mut egui::Ui| {
            area = panels::layers::show(ui, &self.playback, &mut actions) * ui.pixels_per_point();
        };
        let Some([_, window_height]) = self.shell.lay_out(show_panels) else { return Ok(()) };
        for action in actions {
            self.apply(action);
        }

        // The panels show the state from before the drawing, so they need one more frame once that changes.
        let was_busy = self.playback.is_busy();
        let was_loading = self.playback.progress().is_some();
        let edges = picture_edges(self.playback.size, area, window_height as f32);
        let picture = self.playback.draw();
        self.shell.gl.clear_window();
        if let Some(picture) = picture {
            picture.show_scaled(edges);
        }
        self.shell.present()?;
        if was_busy || self.playback.is_busy() {
            self.shell.window().request_redraw();
        } else if was_loading {
            self.shell.wake(Wake::Repaint(PROGRESS_INTERVAL));
        }
        Ok(())
    }
}

/// The left, bottom, right and top edges of a picture that is fitted into `area`. GL counts rows from the bottom.
fn picture_edges(size: [u32; 2], area: egui::Rect, window_height: f32) -> [i32; 4] {
    let size = egui::Vec2::from(size.map(|side| side as f32));
    let zoom = (area.size() / size).min_elem().max(0.0);
    let place = egui::Rect::from_center_size(area.center(), size * zoom);
    let edges = [place.left(), window_height - place.bottom(), place.right(), window_height - place.top()];
    edges.map(|edge| edge.round() as i32)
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
