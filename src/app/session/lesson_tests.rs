//! The built-in lessons in a session that draws with real GL.

use super::{Action, Session};
use crate::document::{Options, ROOM};

#[test]
fn in_every_lesson_the_probe_agrees_with_gl_and_each_control_can_go_to_its_ends() {
    use crate::lesson::controls::Value;
    let (mut session, mut rng, size) =
        (Session::headless(ROOM.as_ref(), Options::default()), fastrand::Rng::with_seed(6), [254, 200]);
    while session.neighbour(1).is_some() {
        session.apply(Action::Turn(1));
        session.draw(size, false).unwrap();
        let (view, name, first) =
            (session.view(size), session.viewer.document.path.clone(), session.picture.as_ref().unwrap().picture());
        for _ in 0..25 {
            let probe = crate::inspect::probe::probe(
                &mut session.viewer,
                &view,
                session.picture.as_ref().unwrap(),
                [rng.u32(30..224), rng.u32(20..180)],
            )
            .unwrap();
            // Each blended pass rounds once more.
            assert!(probe.difference() <= 4, "{name:?}: {probe:#?}");
        }
        let controls = session.viewer.document.lesson().unwrap().controls.clone();
        let mut changes = 0;
        for (index, control) in controls.iter().enumerate() {
            let values = match &control.value {
                Value::Switch(is_on) => vec![Value::Switch(!is_on)],
                Value::Number(_) => control.range.map(Value::Number).into(),
                Value::Word(_) => control.options.iter().cloned().map(Value::Word).collect(),
                Value::Colour(channels) => vec![Value::Colour(vec![0.5; channels.len()])],
            };
            let mut has_changed = false;
            for value in values {
                session.apply(Action::Control(index, value.clone()));
                session.draw(size, false).unwrap();
                let faults: Vec<_> = session
                    .failure
                    .iter()
                    .chain(&session.diagnostics)
                    .chain(&session.counts.faults)
                    .filter(|finding| finding.severity > crate::base::diagnostic::Severity::Note)
                    .map(ToString::to_string)
                    .collect();
                assert!(faults.is_empty(), "{name:?} with {} = {value}: {faults:?}", control.name);
                has_changed |= session.picture.as_ref().unwrap().picture() != first;
            }
            session.apply(Action::Control(index, control.value.clone()));
            changes += usize::from(has_changed);
        }
        // Some show only in time, from elsewhere, or with another control.
        assert!(2 * changes >= controls.len(), "{name:?}: {changes}");
    }
}
