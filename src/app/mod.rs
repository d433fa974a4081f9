//! The window: its event loop, and the only place where the clock becomes animation time.

mod keys;
mod watch;
mod window;

use std::path::PathBuf;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use winit::application::ApplicationHandler;
use winit::event::{DeviceEvent, DeviceId, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoopProxy};
use winit::window::WindowId;

use crate::document::Document;
use crate::scene::Camera;
use crate::viewer::Request;
use crate::{Result, gl};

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
    pub on_frame: Box<dyn FnMut(&crate::gl::Counts) -> bool>,
}

/// What other threads tell the event loop.
enum Wake {
    /// egui wants a frame after this long.
    Repaint(Duration),
    Changed(Vec<PathBuf>),
}

struct App {
    launch: Option<Launch>,
    proxy: EventLoopProxy<Wake>,
    window: Option<window::Shown>,
    outcome: Result<()>,
}

/// Shows the window until it is closed.
pub fn run(launch: Launch) -> Result<()> {
    let events = match gl::event_loop() {
        Ok(events) => events,
        // A wrong file name is the nearer cause.
        Err(error) => {
            return launch.loading.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).and(Err(error));
        }
    };
    let mut app = App { launch: Some(launch), proxy: events.create_proxy(), window: None, outcome: Ok(()) };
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
        if let Some(launch) = self.launch.take() {
            let opened = window::Shown::open(events, launch, &self.proxy).map(|shown| self.window = Some(shown));
            self.settle(events, opened);
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, wake: Wake) {
        let Some(shown) = &mut self.window else { return };
        match wake {
            Wake::Repaint(delay) => shown.redraw_in(delay),
            Wake::Changed(paths) => shown.files_changed(paths),
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let outcome = self.window.as_mut().map_or(Ok(()), |shown| shown.event(&event));
        self.settle(events, outcome);
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let (Some(shown), DeviceEvent::MouseMotion { delta }) = (&mut self.window, event) {
            shown.raw_motion(delta);
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        let Some(shown) = &mut self.window else { return };
        if shown.has_quit() {
            events.exit();
        }
        events.set_control_flow(shown.wake_up(Instant::now()).map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // GL objects must go while the display is still connected.
        self.window = None;
    }
}
