//! The windows: their event loop, and the only place where the clock becomes animation time.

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
use crate::Result;
use crate::base::driver::Flavour;
use crate::base::threads;
use crate::document::Document;
use crate::document::viewer::Request;
use crate::layers::Stack;
use crate::layers::playback::{self, Playback};
use crate::model::scene::Camera;
use crate::render::gl;

/// What the command line says about the window.
pub struct Launch {
    /// The document and where to stand in it. It loads while the window opens.
    pub loading: JoinHandle<Result<(Document, Camera)>>,
    pub request: Request,
    pub size: Option<[u32; 2]>,
    pub time: f32,
    pub samples: Option<u32>,
    pub timing: Option<Timing>,
}

/// Makes the window turn the camera and close, for `bench`.
pub struct Timing {
    /// Frames in one full circle.
    pub circle: u32,
    pub shows_inspector: bool,
    /// Told what each frame took to draw, as it is shown. Answers whether to go on.
    pub on_frame: Box<dyn FnMut(&crate::render::gl::Counts) -> bool>,
}

/// What other threads tell the event loop.
enum Wake {
    /// egui wants a frame after this long.
    Repaint(Duration),
    Changed(Vec<PathBuf>),
}

/// What a window shows.
trait Content {
    fn shell(&mut self) -> &mut Shell;
    fn event(&mut self, event: &WindowEvent) -> Result<()>;
    fn raw_motion(&mut self, _: (f64, f64)) {}
    /// These files have changed on the disk.
    fn reload(&mut self, changed: Vec<PathBuf>);
    fn has_quit(&self) -> bool;
}

type Opener = Box<dyn FnOnce(&ActiveEventLoop, &EventLoopProxy<Wake>) -> Result<Box<dyn Content>>>;

struct App {
    opener: Option<Opener>,
    proxy: EventLoopProxy<Wake>,
    content: Option<Box<dyn Content>>,
    outcome: Result<()>,
}

/// Shows a document until its window is closed.
pub fn run(launch: Launch) -> Result<()> {
    match gl::event_loop() {
        Ok(events) => show(events, Box::new(|events, proxy| Ok(Box::new(window::Shown::open(events, launch, proxy)?)))),
        // A wrong file name is the nearer cause.
        Err(error) => threads::join(launch.loading).and(Err(error)),
    }
}

/// Plays a stack of layers until its window is closed. With a `time`, it starts paused there.
pub fn play(stack: Stack, request: playback::Request, flavour: Option<Flavour>, time: Option<f32>) -> Result<()> {
    let opener: Opener = Box::new(move |events, proxy| {
        let shell = Shell::open(events, proxy, None, flavour)?;
        let mut playback = Playback::new(&shell.gl, stack, request)?;
        time.into_iter().for_each(|time| playback.apply(playback::Action::Seek(time)));
        Ok(Box::new(layers::Playing::new(shell, playback)))
    });
    show(gl::event_loop()?, opener)
}

fn show(events: EventLoop<Wake>, opener: Opener) -> Result<()> {
    let mut app = App { opener: Some(opener), proxy: events.create_proxy(), content: None, outcome: Ok(()) };
    events
        .run_app(&mut app)
        .map_err(|error| crate::Error::platform(format!("the display was lost: {error}"), "Start multitex again."))?;
    app.outcome
}

impl App {
    fn settle(&mut self, events: &ActiveEventLoop, outcome: Result<()>) {
        if outcome.is_err() {
            self.outcome = outcome;
            events.exit();
        }
    }
}

impl ApplicationHandler<Wake> for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if let Some(open) = self.opener.take() {
            let opened = open(events, &self.proxy).map(|content| self.content = Some(content));
            self.settle(events, opened);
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
        let outcome = content.event(&event);
        self.settle(events, outcome);
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let (Some(content), DeviceEvent::MouseMotion { delta }) = (&mut self.content, event) {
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
