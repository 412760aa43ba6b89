//! A contest's results and its teams' passwords, as CSV for a spreadsheet.

use assize_contest::{Medal, Row, Scoring, Standings, View};

use super::spreadsheet::{optional, table, text};

/// A line for each row, with two columns for each problem: its tries, and its minute or its points.
pub fn standings_csv(view: &View<'_>, standings: &Standings) -> Vec<u8> {
    let is_icpc = view.contest().scoring == Scoring::Icpc;
    let (total, part) = if is_icpc { ("minutes", "minute") } else { ("score", "score") };
    let mut header = Vec::from(
        ["rank", "team", "id", "organization", "groups", "medal", "solved", total].map(text),
    );
    for problem in view.problems() {
        header.extend(["tries", part].map(|column| text(&format!("{} {column}", problem.label))));
    }
    let line = |row: &Row| {
        let team = view.team(row.team)?;
        let groups = Vec::from_iter(team.groups.iter().map(|group| &*group.name));
        let medal = row.medal.map(|medal| match medal {
            Medal::Gold => "gold",
            Medal::Silver => "silver",
            Medal::Bronze => "bronze",
        });
        let mut line = vec![
            optional(row.rank),
            text(&team.name),
            text(&team.key),
            optional(team.organization.as_ref().map(|organization| text(&organization.name))),
            text(&groups.join(", ")),
            optional(medal),
            row.solved.to_string(),
            if is_icpc { row.minutes.to_string() } else { row.score.to_string() },
        ];
        for cell in &row.cells {
            let minute = cell.solved_at.map(|time| time.as_secs() / 60);
            line.push((cell.tries + cell.pending).to_string());
            line.push(if is_icpc { optional(minute) } else { optional(cell.score) });
        }
        Some(line)
    };
    table(std::iter::once(header).chain(standings.rows.iter().filter_map(line)))
}

/// Each row is somebody, under `heading`, with their account and its password. The file can be imported as a roster again.
pub fn passwords_csv(heading: &str, rows: &[[String; 3]]) -> Vec<u8> {
    let header = Vec::from([heading, "account", "password"].map(text));
    let lines = rows.iter().map(|row| row.iter().map(|cell| text(cell)).collect());
    table(std::iter::once(header).chain(lines))
}
