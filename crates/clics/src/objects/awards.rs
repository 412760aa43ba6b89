//! The awards that the scoreboard would give if the contest ended now.

use std::collections::HashMap;

use assize_contest::{Medal, Row};
use serde_json::{Value, json};

use super::Objects;

impl Objects<'_> {
    pub(super) fn awards(&self) -> Vec<Value> {
        let (standings, medals) = (self.view.standings(None), self.view.contest().medals);
        let scorers = standings.rows.iter().filter(|row| row.rank.is_some() && row.last.is_some());
        let scorers =
            Vec::from_iter(scorers.filter_map(|row| Some((row, self.view.team(row.team)?))));
        let teams = |wins: &dyn Fn(&Row) -> bool| {
            Vec::from_iter(scorers.iter().filter(|(row, _)| wins(row)).map(|(_, team)| &team.key))
        };
        let award = |id: &str, citation: &str, teams: Vec<&String>| json!({ "id": id, "citation": citation, "team_ids": teams });

        let mut awards = vec![award("winner", "Contest winner", teams(&|row| row.rank == Some(1)))];
        for (medal, count, id, citation) in [
            (Medal::Gold, medals.gold, "gold-medal", "Gold medal"),
            (Medal::Silver, medals.silver, "silver-medal", "Silver medal"),
            (Medal::Bronze, medals.bronze, "bronze-medal", "Bronze medal"),
        ] {
            if count > 0 {
                awards.push(award(id, citation, teams(&|row| row.medal == Some(medal))));
            }
        }
        for (index, problem) in self.view.problems().iter().enumerate() {
            awards.push(award(
                &format!("first-to-solve-{}", problem.key),
                &format!("First to solve problem {}", problem.label),
                teams(&|row| row.cells[index].is_first),
            ));
        }

        let mut leaders = HashMap::new();
        for (row, team) in &scorers {
            for group in &team.groups {
                let (best, keys) = leaders.entry(&group.key).or_insert((row.rank, Vec::new()));
                keys.extend((row.rank == *best).then_some(&team.key));
            }
        }
        for group in self.view.groups() {
            awards.push(award(
                &format!("group-winner-{}", group.key),
                &format!("Winner of {}", group.name),
                leaders.remove(&group.key).unwrap_or_default().1,
            ));
        }
        awards
    }
}
