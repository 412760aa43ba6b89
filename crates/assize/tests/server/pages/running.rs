//! A contest from its start to its results, and what the jury changes on the way.

use crate::contest::{ADDS, MULTIPLIES, PROBLEMS};
use crate::site::Site;

on_both!(a_contest_is_imported_played_and_ranked);

fn a_contest_is_imported_played_and_ranked(mut site: Site) {
    let contest = site.start(&[]).contest("cup", PROBLEMS, "Ants\nBees\nCats");
    let (ants, bees) = (contest.team("Ants"), contest.team("Bees"));
    contest.set(&[("penalty", "1000"), ("gold", "1")]).is(303);
    contest.set_status("Cats", "Hidden").is(303);
    contest.send(&ants, "A", ADDS).is(404);
    contest.press("start");
    let wrong = contest.submit(&ants, "A", MULTIPLIES);
    contest.submit(&ants, "A", ADDS);
    contest.submit(&bees, "B", ADDS);
    assert_eq!(ants.api().get(&format!("submissions/{wrong}")).is(200)["verdict"], "WA");
    contest.press("end").send(&ants, "B", ADDS).is(403);
    contest.press("finalise");
    assert_eq!(
        contest.standings(&contest.site.guest(), &["rank", "team", "medal", "solved", "A tries"]),
        ["1 Bees gold 1 0", "2 Ants  1 2"]
    );
}
