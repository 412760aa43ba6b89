//! Changing a contest's settings, before it starts and while it runs.

use crate::contest::{ADDS, PROBLEMS};
use crate::session::find;
use crate::site::{Site, eventually};

#[test]
fn a_bad_setting_is_refused_beside_its_field_and_changes_nothing() {
    let mut site = Site::new();
    let contest = site.start(&[]).contest("cup", PROBLEMS, "");
    for (field, typed) in [
        ("name", " "),
        ("start", "tomorrow"),
        ("duration", "0:00"),
        ("start", "2020-01-01T10:00"),
        ("duration", "300"),
        ("duration", "1:60"),
        ("duration", "4000000000"),
        ("freeze", "5:01"),
        ("penalty", "-1"),
        ("gold", "1.5"),
    ] {
        let page = contest.set(&[(field, typed), ("silver", "77")]).shows(422);
        assert_eq!(find(&page, r#"name="(\w+)"[^>]* aria-invalid"#), field);
        assert!(page.contains(&format!("value=\"{typed}\"")) && page.contains("value=\"77\""));
    }
    contest.set(&[]).is(303);
    assert!(contest.jury.read(&contest.root).contains("Nothing has changed"));
}

#[test]
fn a_form_from_before_anothers_change_does_not_undo_it() {
    let mut site = Site::new();
    let contest = site.start(&[]).contest("cup", PROBLEMS, "");
    let page = contest.jury.read(&contest.at("/manage/settings"));
    let seen = find(&page, r#"name="seen" value="(\w+)""#);
    contest.press("start").set(&[("seen", &seen), ("start", "")]).is(409);
    contest.jury.post(&contest.at("/manage"), &[("do", "start")]).is(409);
    contest.site.guest().read(&contest.at("/problems/A"));

    contest.enrol("Ants").is(200);
    let team = contest.team_page("Ants");
    let seen = find(&contest.jury.read(&team), r#"name="seen" value="(\w+)""#);
    contest.set_status("Ants", "Disqualified").is(303);
    contest.jury.edit(&team, &[("seen", &seen), ("status", "Official")]).is(409);
}

#[test]
fn no_change_of_times_uncovers_the_freeze() {
    let mut site = Site::new();
    let contest = site.start(&[]).contest("cup", PROBLEMS, "Ants");
    let (guest, ants) = (contest.site.guest(), contest.team("Ants"));
    contest.press("start").submit(&ants, "A", ADDS);
    contest.press("freeze").submit(&ants, "B", ADDS);
    let solved = || contest.standings(&guest, &["solved"]);
    for change in [("name", "Renamed"), ("duration", "9:00"), ("duration", "1:00")] {
        contest.set(&[change]).is(303);
        assert_eq!(solved(), ["1"], "{change:?}");
    }
    contest.press("end").send(&ants, "A", ADDS).is(403);
    contest.set(&[("duration", "2:00")]).is(303);
    contest.submit(&ants, "A", ADDS);
    assert_eq!(solved(), ["1"]);
    contest.jury.post(&contest.at("/manage"), &[("do", "thaw")]).is(409);
    contest.press("end").press("thaw");
    assert_eq!(solved(), ["2"]);
}

#[test]
fn a_rehearsal_is_moved_only_on_purpose_and_leaves_the_freeze_as_long_as_it_was() {
    let mut site = Site::new();
    let contest = site.start(&[]).contest("cup", PROBLEMS, "Ants");
    contest.set(&[("freeze", "4:59:59")]).is(303);
    contest.press("start").submit(&contest.team("Ants"), "A", ADDS);
    let later = ("start", "2999-01-01T10:00");
    assert!(contest.set(&[later]).shows(422).contains("I mean this start"));
    eventually(|| contest.site.guest().read(&contest.at("/scoreboard")).contains("is frozen"));
    contest.set(&[later, ("sure", "true")]).is(303);
    assert!(contest.jury.read(&contest.at("/manage/settings")).contains(r#"value="4:59:59""#));
}

#[test]
fn a_contest_takes_only_its_languages() {
    let mut site = Site::new();
    let contest = site.start(&[]).contest("cup", PROBLEMS, "Ants");
    let ants = contest.press("start").team("Ants");
    contest.set(&[("languages", "c")]).is(303);
    assert!(contest.send(&ants, "A", ADDS).shows(422).contains("nly c may be used here"));
    assert!(!ants.read(&contest.at("/languages")).contains("Python"));
    contest.set(&[("languages", "python3")]).is(303);
    contest.submit(&ants, "A", ADDS);
}
