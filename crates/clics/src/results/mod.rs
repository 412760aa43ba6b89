//! The standings of an imported feed, as `assize standings` prints them.

mod table;
mod world_finals;

use assize_contest::{Audience, Medal, Record, Row, Status, Total, View};
use jiff::Timestamp;

use self::world_finals::Honor;
use crate::{Details, Imported, Objects};

/// How positions become ranks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ranking {
    /// A team's rank is its position.
    Positions,
    /// Below the medals only the number of solves counts, and the lower half is not ranked.
    WorldFinals {
        /// How many bronze medals there are beyond four. The default follows from the feed's awards.
        extra_bronze: Option<u32>,
    },
}

/// Standings without the hidden teams. They are shown as a table.
#[derive(Debug)]
pub struct Results {
    record: Record,
    audience: Audience,
    time: Timestamp,
    places: Vec<Place>,
    totals: Vec<Total>,
}

#[derive(Debug)]
struct Place {
    row: Row,
    name: String,
    is_official: bool,
    honor: Option<Honor>,
}

impl Results {
    /// With all the verdicts of the feed or, if `is_frozen`, those that the public had before the thaw.
    pub fn new(imported: Imported, is_frozen: bool, ranking: Ranking) -> Self {
        let Imported { mut record, time, .. } = imported;
        let audience = if is_frozen { Audience::Public } else { Audience::Jury };
        record.contest.thaw.take_if(|_| is_frozen);
        let view = record.view(audience, time);
        let standings = view.standings(None);
        let place = |row: Row| {
            let team = view.team(row.team).filter(|team| team.status.is_shown())?;
            let is_official = team.status == Status::Official;
            Some(Place { row, name: team.name.clone(), is_official, honor: None })
        };
        let mut places = Vec::from_iter(standings.rows.into_iter().filter_map(place));
        if let Ranking::WorldFinals { extra_bronze } = ranking {
            let extra_bronze =
                extra_bronze.unwrap_or(world_finals::extra_bronze(record.contest.medals));
            world_finals::rank(&mut places, extra_bronze);
        }
        Self { record, audience, time, places, totals: standings.totals }
    }

    /// The official teams, as the API's scoreboard. Under the World Finals' ranking a row also has
    /// `awards`, and its `rank` may be null.
    pub fn scoreboard(&self) -> serde_json::Value {
        let rows = self.places.iter().filter(|place| place.is_official).map(|place| {
            (&place.row, place.honor.map_or(Vec::new(), |_| place.awards().collect()))
        });
        serde_json::json!(Objects::new(self.view(), &Details::default()).scoreboard_of(rows))
    }

    fn view(&self) -> View<'_> {
        self.record.view(self.audience, self.time)
    }
}

impl Place {
    /// Their ids, the highest first.
    fn awards(&self) -> impl Iterator<Item = &'static str> {
        let medal = self.row.medal.map(|medal| match medal {
            Medal::Gold => "gold-medal",
            Medal::Silver => "silver-medal",
            Medal::Bronze => "bronze-medal",
        });
        medal.into_iter().chain(self.honor.map(Honor::id))
    }
}
