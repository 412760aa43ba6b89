//! Results, for scripts, students, spreadsheets and Gradescope.

mod contest;
mod course;
mod feedback;
pub mod figures;
mod gradebook;
mod gradescope;
pub mod grid;
mod json;
mod spreadsheet;

use serde_json::Value;

pub use self::contest::{passwords_csv, standings_csv};
pub use self::course::{GradesFor, grades_csv};
pub use self::feedback::feedback_text;
pub use self::gradebook::{GradebookRow, gradebook_csv};
pub use self::gradescope::{gradescope_json, gradescope_refusal};
pub use self::json::{judgement_json, test_json, verification_json};

/// What staff are told of a problem whose tests share a sandbox with the submission.
pub const UNPROTECTED: &str =
    "these tests run in the submission's own sandbox, which protects the host and not the grade";

/// A whole score is written without a fraction.
fn number(score: f64) -> Value {
    if score == f64::from(score as i32) { (score as i32).into() } else { score.into() }
}
