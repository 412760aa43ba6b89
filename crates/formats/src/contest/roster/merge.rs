//! Telling which of a roster's teams a contest has already.

use std::collections::{HashMap, HashSet};

use assize_contest::Team;

use super::Roster;
use crate::contest::unique_key;

impl Roster {
    /// Gives each team whose key is only made up that of the known team of its name, or else one that is free.
    /// Namesakes are told apart by their organisations, and then by their order.
    pub fn align_with(&mut self, known: &[Team]) {
        let is_made_up = |team: &Team| self.made_up_keys.contains(&team.key);
        let (mut loose, fixed): (Vec<_>, Vec<_>) =
            self.teams.iter_mut().partition(|team| is_made_up(team));
        let mut taken = HashSet::from_iter(fixed.iter().map(|team| team.key.to_ascii_lowercase()));
        let mut namesakes = HashMap::<_, Vec<_>>::new();
        for team in known.iter().filter(|team| taken.insert(team.key.to_ascii_lowercase())) {
            namesakes.entry(team.name.to_lowercase()).or_default().push(team);
        }
        let home = |team: &Team| team.organization.as_ref().map(|one| one.name.to_lowercase());
        for is_strict in [true, false] {
            loose.retain_mut(|team| {
                let Some(all) = namesakes.get_mut(&team.name.to_lowercase()) else { return true };
                let place = all.iter().position(|old| !is_strict || home(old) == home(team));
                place.map(|place| team.key.clone_from(&all.remove(place).key)).is_none()
            });
        }
        for team in loose {
            team.key = unique_key(&team.key, &mut taken);
        }
        self.made_up_keys.clear();
    }
}
