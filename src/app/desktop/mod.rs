//! The desktop shell, which has all that needs winit, glutin, the disk watcher or the clock.
//!
//! It runs the event loop, and it is the only place where the clock becomes animation time.

pub mod benchmark;
mod keys;
mod layers;
mod shell;
mod watch;
mod window;

use std::path::PathBuf;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use winit::application::ApplicationHandler;
use winit::event::{DeviceEvent, DeviceId, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy};
use winit::window::WindowId;

use self::shell::Shell;
use self::window::DocumentWindow;
use crate::base::driver::Flavour;
use crate::base::threads;
use crate::document::Document;
use crate::document::viewer::Request;
use crate::layers::Stack;
use crate::layers::playback::{self, Playback};
use crate::model::scene::Camera;
use crate::render::gl;
use crate::{Error, Result};

/// What the command line says about the window.
pub struct Launch {
    /// This thread loads the document, and finds where to stand in it, while the window opens.
    pub loading: JoinHandle<Result<(Document, Camera)>>,
    pub request: Request,
    pub size: Option<[u32; 2]>,
    pub time: f32,
    pub samples: Option<u32>,
}

/// What other threads tell the event loop.
enum Wake {
    /// egui wants a frame after this long.
    Repaint(Duration),
    /// Something has happened at these paths.
    Changed(Vec<PathBuf>),
}

/// What a window shows, as the event loop sees it.
trait Content {
    fn shell(&mut self) -> &mut Shell;
    fn event(&mut self, event: &WindowEvent) -> Result<()>;
    /// Takes a motion of the mouse itself, which also comes while the pointer is locked.
    fn raw_motion(&mut self, _delta: (f64, f64)) {}
    /// Takes the files that have changed on the disk.
    fn reload(&mut self, changed: Vec<PathBuf>);
    fn has_quit(&self) -> bool;
}

/// This function opens a window. winit allows that only once its loop is running.
type Opener<'a, C> = Box<dyn FnOnce(&ActiveEventLoop, &EventLoopProxy<Wake>) -> Result<C> + 'a>;

/// The handler of the event loop. It opens one window, and passes the events on to its content.
struct App<'a, C> {
    opener: Option<Opener<'a, C>>,
    proxy: EventLoopProxy<Wake>,
    content: Option<C>,
    outcome: Result<()>,
}

/// Shows a document until its window is closed.
pub fn run(launch: Launch) -> Result<()> {
    show_document(launch, DocumentWindow::with_recovery)
}

/// Opens the window of a document, and runs the content that `wrap` makes of it.
fn show_document<C: Content>(launch: Launch, wrap: impl FnOnce(DocumentWindow) -> C) -> Result<()> {
    let events = match gl::event_loop() {
        Ok(events) => events,
        Err(error) => {
            // If the document fails too, its error is the nearer cause.
            threads::join(launch.loading)?;
            return Err(error);
        }
    };
    show(events, Box::new(|events, proxy| DocumentWindow::open(events, launch, proxy).map(wrap)))
}

/// Plays a stack of layers until its window is closed. With a `time`, it starts paused there.
pub fn play(stack: Stack, request: playback::Request, flavour: Option<Flavour>, time: Option<f32>) -> Result<()> {
    let opener: Opener<_> = Box::new(move |events, proxy| {
        let shell = Shell::open(events, proxy, None, flavour)?;
        let mut playback = Playback::new(&shell.gl, stack, request)?;
        if let Some(time) = time {
            playback.apply(playback::Action::Seek(time));
        }
        Ok(layers::Playing::new(shell, playback))
    });
    show(gl::event_loop()?, opener)
}

fn show<C: Content>(events: EventLoop<Wake>, opener: Opener<C>) -> Result<()> {
    let mut app = App { opener: Some(opener), proxy: events.create_proxy(), content: None, outcome: Ok(()) };
    events
        .run_app(&mut app)
        .map_err(|error| Error::platform(format!("the display was lost: {error}"), "Start multitex again."))?;
    app.outcome
}

impl<C> App<'_, C> {
    fn fail(&mut self, events: &ActiveEventLoop, error: Error) {
        self.outcome = Err(error);
        events.exit();
    }
}

impl<C: Content> ApplicationHandler<Wake> for App<'_, C> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let Some(open) = self.opener.take() else { return };
        match open(events, &self.proxy) {
            Ok(content) => self.content = Some(content),
            Err(error) => self.fail(events, error),
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, wake: Wake) {
        if let Some(content) = &mut self.content {
            content.shell().wake(wake);
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(content) = &mut self.content else { return };
        let event = if content.shell().is_quit(&event) { WindowEvent::CloseRequested } else { event };
        if let Err(error) = content.event(&event) {
            self.fail(events, error);
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let Some(content) = &mut self.content
            && let DeviceEvent::MouseMotion { delta } = event
        {
            content.raw_motion(delta);
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        let Some(content) = &mut self.content else { return };
        if content.has_quit() {
            events.exit();
        }
        if let Some(changed) = content.shell().do_what_is_due(Instant::now()) {
            content.reload(changed);
        }
        events.set_control_flow(content.shell().next_due().map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // GL objects must go while the display is still connected.
        self.content = None;
    }
}
