//! `assize standings`.

use std::fs;
use std::path::PathBuf;

use assize_clics::{Ranking, Results, read_feed};
use assize_contest::Scoring;
use assize_model::Diagnostic;

use crate::failure::{ALL_IS_WELL, Result};
use crate::terminal;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A CLICS event feed of any version, or a contest package's folder
    feed: PathBuf,
    /// Print a CLICS scoreboard
    #[arg(long)]
    json: bool,
    /// Leave out the verdicts of submissions made during the freeze
    #[arg(long)]
    frozen: bool,
    /// Give the ranks, medals and honors of the ICPC World Finals
    #[arg(long)]
    world_finals: bool,
    /// How many bronze medals there are beyond four [default: as the feed's awards say]
    #[arg(long, value_name = "B", requires = "world_finals")]
    extra_bronze: Option<u32>,
}

pub fn main(args: &Args) -> Result<u8> {
    let path =
        if args.feed.is_dir() { args.feed.join("event-feed.ndjson") } else { args.feed.clone() };
    let name = path.display().to_string();
    let bytes = fs::read(&path).map_err(|error| Diagnostic::unreadable(&name, &error))?;
    let imported = read_feed(&name, &bytes)?;
    imported.warnings.iter().for_each(terminal::warning);

    let ranking = match (args.world_finals, imported.record.contest.scoring) {
        (false, _) => Ranking::Positions,
        (true, Scoring::Icpc) => Ranking::WorldFinals { extra_bronze: args.extra_bronze },
        (true, _) => {
            let message = "this contest counts points, and the World Finals rank by solves";
            return Err(Diagnostic::new(name, message, "leave out --world-finals").into());
        }
    };
    let results = Results::new(imported, args.frozen, ranking);
    if args.json {
        terminal::json(&results.scoreboard());
    } else {
        terminal::out(results);
    }
    Ok(ALL_IS_WELL)
}
