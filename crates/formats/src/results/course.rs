//! A course's grades as CSV: for a spreadsheet, and as Canvas and Moodle import them.

use assize_course::{Assignment, Grade, Identity, Ledger, Person};

use super::spreadsheet::{inert, optional, table, text};

/// Who is to read it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum GradesFor {
    /// A person, who also gets how each grade came about.
    Spreadsheet,
    /// Canvas, which wants its own five columns first and a row of possible points.
    Canvas,
    /// Moodle, which takes any columns and only rows that it can match to a user.
    Moodle,
}

const PARTS: [&str; 5] = ["tests", "manual", "minutes late", "penalty %", "comment"];

/// A line for each student. A cell is empty where they have no grade.
pub fn grades_csv(
    reader: GradesFor,
    students: &[Person],
    assignments: &[Assignment],
    ledger: &Ledger,
) -> Vec<u8> {
    let people = match reader {
        GradesFor::Canvas => ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"],
        _ => ["Full name", "ID number", "Email address", "Username", "Section"],
    };
    let mut lines = vec![Vec::from(people.map(text))];
    for Assignment { rules, .. } in assignments {
        lines[0].push(inert(&rules.name));
        if reader == GradesFor::Spreadsheet {
            lines[0].extend(PARTS.map(|part| text(&format!("{}: {part}", rules.name))));
        }
    }
    if reader == GradesFor::Canvas {
        let label = ["Points Possible", "", "", "", ""].map(text).into_iter();
        lines.push(label.chain(assignments.iter().map(|one| optional(one.most()))).collect());
    }
    for Person { account, login, identity, .. } in students {
        let Identity { name, email, student_id, canvas_id, section } = identity;
        // What keeps a spreadsheet from dropping an id's zeros would keep the others from matching it.
        let mut line = Vec::from(match reader {
            GradesFor::Spreadsheet => {
                [name, student_id, email, login, section].map(|one| text(one))
            }
            GradesFor::Canvas => {
                [name, canvas_id, student_id, login, section].map(|one| inert(one))
            }
            GradesFor::Moodle => [name, student_id, email, login, section].map(|one| inert(one)),
        });
        for assignment in assignments {
            let dossier = ledger.dossier(assignment.id, *account);
            let (Grade { counted, total, .. }, mark) =
                (assignment.grade(dossier), dossier.mark.as_ref());
            line.push(optional(total));
            if reader == GradesFor::Spreadsheet {
                line.extend([
                    optional(counted.and_then(|one| one.points)),
                    optional(mark.and_then(|mark| mark.points)),
                    optional(counted.map(|one| one.delay.as_millis().div_ceil(60_000))),
                    optional(counted.map(|one| one.penalty)),
                    optional(mark.map(|mark| text(&mark.comment))),
                ]);
            }
        }
        lines.push(line);
    }
    table(lines.into_iter())
}
