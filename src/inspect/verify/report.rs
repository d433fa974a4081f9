//! Sums up the outcomes of `verify` in a table and a verdict.

use std::fmt;

use super::cases::Case;
use super::{Comparison, LOOSEST_BOUND, Outcome};
use crate::pipeline::plan::Backend;

/// A run does not pass if more than one of this many drawings is inconclusive.
const DRAWINGS_PER_INCONCLUSIVE: usize = 50;

/// A report counts the outcomes, and keeps the worst comparisons of each group of cases.
#[derive(Default)]
pub struct Report {
    rows: Vec<Row>,
    compared: usize,
    pub inconclusive: usize,
    without_plan: usize,
    not_drawn: usize,
    pub failures: usize,
}

/// A row holds the results of one group of cases.
#[derive(Default)]
struct Row {
    group: &'static str,
    cases: usize,
    /// For each backend, the comparison of a single pass that came nearest to its bound.
    single: [Option<Comparison>; 2],
    /// The same for split passes.
    split: [Option<Comparison>; 2],
}

impl Report {
    /// A report with a row for each group of `cases`, and no outcomes yet.
    pub fn new(cases: &[Case]) -> Self {
        let mut rows = Vec::<Row>::new();
        for case in cases {
            match rows.iter_mut().find(|row| row.group == case.group) {
                Some(row) => row.cases += 1,
                None => rows.push(Row { group: case.group, cases: 1, ..Row::default() }),
            }
        }
        Self { rows, ..Self::default() }
    }

    /// Counts the `outcome` of drawing `case` on `backend`.
    pub fn add(&mut self, case: &Case, backend: Backend, outcome: &Outcome) {
        if outcome.failure().is_some() {
            self.failures += 1;
        }
        match *outcome {
            Outcome::Compared(comparison) => {
                self.compared += 1;
                let row = self.rows.iter_mut().find(|row| row.group == case.group).expect("each group has a row");
                let cells = if comparison.is_split { &mut row.split } else { &mut row.single };
                let cell = &mut cells[backend as usize];
                *cell = Some(cell.map_or(comparison, |known| known.worse(comparison)));
            }
            Outcome::Inconclusive => self.inconclusive += 1,
            Outcome::NoPlan => self.without_plan += 1,
            Outcome::NotDrawn(_) => self.not_drawn += 1,
        }
    }

    /// Whether nothing failed, and hardly anything was inconclusive.
    pub fn passes(&self) -> bool {
        self.failures == 0 && self.inconclusive * DRAWINGS_PER_INCONCLUSIVE <= self.compared + self.inconclusive
    }
}

/// The table, and a line for each kind of drawing that is not in it.
impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{:34}{:>6}  {:14}{:14}{:14}shader, split", "", "cases", "fixed", "shader", "fixed, split")?;
        for Row { group, cases, single, split } in &self.rows {
            let [fixed, shader] = single.map(cell_text);
            let [fixed_split, shader_split] = split.map(cell_text);
            writeln!(f, "{group:34}{cases:>6}  {fixed:14}{shader:14}{fixed_split:14}{shader_split}")?;
        }
        let Self { without_plan, inconclusive, not_drawn, .. } = *self;
        writeln!(
            f,
            "\n{without_plan} drawing(s) were left out, as one of their stages needs more units than they had."
        )?;
        if inconclusive > 0 {
            writeln!(
                f,
                "{inconclusive} drawing(s) are inconclusive: they are off by more than {LOOSEST_BOUND}, \
                 but their stages amplify rounding enough to explain that."
            )?;
        }
        if not_drawn > 0 {
            writeln!(f, "{not_drawn} drawing(s) were refused by the planner or the driver, but should not be. FAIL")?;
        }
        Ok(())
    }
}

fn cell_text(comparison: Option<Comparison>) -> String {
    let Some(comparison) = comparison else { return "-".into() };
    let mark = if comparison.passes() { "" } else { " FAIL" };
    format!("{} of {}{mark}", comparison.worst, comparison.allowed.floor())
}
