//! The ranks, medals and honors of the ICPC World Finals.

use assize_contest::{Medal, Medals, collate};

use super::Place;

/// How many positions get each medal, unless there are extra bronzes.
const EACH: u32 = 4;

#[derive(Debug, Clone, Copy)]
pub(super) enum Honor {
    Highest,
    High,
    Plain,
    Mention,
}

impl Honor {
    pub fn id(self) -> &'static str {
        match self {
            Self::Highest => "highest-honors",
            Self::High => "high-honors",
            Self::Plain => "honors",
            Self::Mention => "honorable-mention",
        }
    }
}

pub(super) fn extra_bronze(awarded: Medals) -> u32 {
    (awarded.gold + awarded.silver + awarded.bronze).saturating_sub(3 * EACH)
}

/// `places` come in the order of their positions. Unofficial teams are taken out.
pub(super) fn rank(places: &mut Vec<Place>, extra_bronze: u32) {
    places.retain(|place| place.is_official);
    let last_medal = extra_bronze.saturating_add(3 * EACH);
    let solved_at = |position: usize| places[..position].last().map_or(0, |place| place.row.solved);
    // Of two middle teams the better one decides, as their mean would.
    let median = solved_at(places.len().div_ceil(2));
    let bar = solved_at(places.len().min(last_medal as usize));

    // The solves and the rank of the teams that are being passed, below the medals.
    let mut tier = None;
    for Place { row, honor, .. } in places.iter_mut() {
        let Some(position) = row.rank else { continue };
        row.medal = match position {
            _ if row.solved == 0 || position > last_medal => None,
            _ if position <= EACH => Some(Medal::Gold),
            _ if position <= 2 * EACH => Some(Medal::Silver),
            _ => Some(Medal::Bronze),
        };
        if position > last_medal {
            tier.take_if(|(solved, _)| *solved != row.solved);
            let (_, shared) = *tier.get_or_insert((row.solved, position));
            row.rank = (row.solved >= median).then_some(shared);
        }
        *honor = Some(match bar.saturating_sub(row.solved) {
            _ if row.rank.is_none() => Honor::Mention,
            0 => Honor::Highest,
            1 => Honor::High,
            _ => Honor::Plain,
        });
    }
    let order = |place: &Place| place.row.rank.unwrap_or(u32::MAX);
    places.sort_by(|a, b| order(a).cmp(&order(b)).then_with(|| collate(&a.name, &b.name)));
}
