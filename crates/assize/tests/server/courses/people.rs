//! Rosters, join codes, ranks and passwords.

use crate::course::{CLASS, Course, TESTS};
use crate::pages::routes;
use crate::session::{Session, find, find_all, slips};
use crate::site::{RIGHT, Site};

on_both!(staff_reset_only_passwords_that_lead_no_further);

/// Each row of the list of people: its name, its account, its id and its section.
fn people(course: &Course<'_>) -> Vec<String> {
    let pattern = r#"<bdi>([^<]*)</bdi></a></td>\s*<td>([^<]*)</td><td>([^<]*)</td><td class="tight">([^<]*)"#;
    find_all::<4>(&course.teacher.read(&course.at("/people")), pattern)
        .iter()
        .map(|row| row.join("|"))
        .collect()
}

#[test]
fn a_roster_changes_nothing_until_it_is_sound_and_agreed_to() {
    let mut site = Site::new();
    let course = site.start(&[]).course("algo", CLASS);
    let before = people(&course);
    let faulty = course
        .preview(
            "Name,Email,SID\nEve,eve@example.org,1\nEva,EVE@example.org,2\nFay,fay@example.org,1",
        )
        .shows(422);
    assert!(
        faulty.contains("Line 3: the email address eve@example.org is on line 2 too")
            && faulty.contains("Line 4: the student id 1")
    );
    assert!(
        course
            .preview("Name,Email,SID\nEve,ada@example.org,008")
            .shows(422)
            .contains("could be ada or bo")
    );
    assert!(course.preview("Name,SID\nEve Stone,007").shows(422).contains("(ada) has this id"));
    let next = "Name;Email;Section\nAda Quill;ADA@example.org;Two\nSeán O'Neil;sean.o'neil@example.org;Two";
    assert!(course.preview(next).shows(200).contains("leaves out 2 students"));
    assert_eq!(people(&course), before);

    let made = slips(&course.enrol(next, &[("drop", "true")]).shows(200));
    assert_eq!(people(&course), ["Ada Quill|ada|007|Two", "Seán O'Neil|sean.oneil||Two"]);
    assert_eq!(made.len(), 1);
    course.site.log_in(&made[0].account, &made[0].password).read(&course.root);
    course.log_in("bo").get(&course.root).is(404);
    assert!(course.preview(CLASS).shows(200).contains("whoever has that is let in"));
    course.enrol(CLASS, &[]).is(303);
    course.log_in("bo").read(&course.root);
}

#[test]
fn a_join_code_lets_a_stranger_in_as_a_student_until_it_is_withdrawn() {
    let mut site = Site::new();
    let course = site.start(&[]).course("algo", CLASS);
    let (site, list) = (course.site, course.at("/people"));
    course.teacher.post(&list, &[("do", "open")]).is(303);
    let code = find(&course.teacher.read(&list), r"code=([\w-]+)").to_uppercase().replace('-', " ");
    let join = |who: &Session, code: &str, login, email| {
        let account = [("login", login), ("password", "its password")];
        who.post(
            "/join",
            &[
                ("code", code),
                ("name", "Eve"),
                ("email", email),
                ("rank", "teacher"),
                account[0],
                account[1],
            ],
        )
    };
    let eve = site.guest();
    join(&eve, "abcd", "eve", "").is(422);
    join(&eve, &code, "ada", "").is(422);
    join(&eve, &code, "eve", "ada@example.org").is(422);
    assert_eq!(join(&eve, &code, "eve", "dean@example.org").leads_to(), course.root);
    eve.get(&list).is(403);
    eve.post("/courses", &[("name", "Mine")]).is(403);
    // They have claimed addresses that are not theirs.
    join(&site.guest(), &code, "head@example.org", "").is(303);
    for (address, account) in
        [("dean@example.org", "eve"), ("head@example.org", "head@example.org")]
    {
        let refusal = course.preview(format!("Email,Role\n{address},teacher")).shows(422);
        assert!(refusal.contains(&format!("promote the account {account}")));
    }

    course.teacher.post(&list, &[("do", "close")]).is(303);
    join(&site.guest(), &code, "fay", "").is(422);
}

fn staff_reset_only_passwords_that_lead_no_further(mut site: Site) {
    let course = site.start(&[]).course("algo", CLASS);
    let (site, tam, ada) = (course.site, course.log_in("tam"), course.log_in("ada"));
    site.course("other", "Account\nbo");
    site.user("stranger", "participant");
    course.enrol("Account\nstranger\nadmin\nteacher-other", &[]).is(303);
    let reset = |who: &Session, account| {
        who.post(&course.at(&format!("/people/{}", course.id(account))), &[("do", "password")])
    };
    for account in ["bo", "stranger", "admin", "teacher-other", "teacher-algo"] {
        reset(&course.teacher, account).is(409);
    }
    reset(&tam, "tam").is(409);
    reset(&ada, "cy").is(403);
    reset(&site.member("root", "admin"), "bo").is(200);
    let token = ada.api();
    let new = slips(&reset(&tam, "ada").shows(200));
    assert_eq!((ada.get(&course.root).status, token.get("me").status), (303, 401));
    site.log_in("ada", &new[0].password).read(&course.root);
    reset(&course.teacher, "tam").is(200);
}

#[test]
fn each_page_of_a_course_is_for_its_ranks() {
    let mut site = Site::new();
    let course = site.start(&[]).course("algo", CLASS);
    let (site, ada, id) = (course.site, course.log_in("ada"), course.id("ada"));
    course.assign("sum", &[("assize.toml", TESTS), ("attachments/0", "A file")], &[]);
    course.submit(&ada, "sum", RIGHT);
    let (guest, outsider, tam) = (site.guest(), site.member("judge", "jury"), course.log_in("tam"));
    for route in routes().into_iter().filter(|route| route.contains("{course}")) {
        let has = |parts: &[&str]| parts.iter().any(|part| route.contains(part));
        let least = match () {
            () if has(&["/settings", "/regrade"]) => 2,
            () if has(&[
                "/as/",
                "/grade",
                "/people",
                "/audit",
                "/statistics",
                ".zip",
                "/tests",
            ]) =>
            {
                1
            }
            () => 0,
        };
        let own = if has(&["/submissions/"]) { "1" } else { &id };
        let parts = [
            ("{course}", "algo"),
            ("{assignment}", "sum"),
            ("{student}", &id),
            ("{id}", own),
            ("{file}", "0"),
            ("{export}", "canvas.csv"),
        ];
        let path = parts.iter().fold(route.clone(), |path, (part, to)| path.replace(part, to));
        // Only its head is read, as it may be a stream.
        let status = |who: &Session| who.request("GET", &path).send().unwrap().status().as_u16();
        let allowed = |rank| if rank >= least { 200 } else { 403 };
        assert_eq!(
            [&guest, &outsider, &ada, &tam, &course.teacher].map(status),
            [303, 404, allowed(0), allowed(1), allowed(2)],
            "{path}"
        );
    }
    let person = format!("/people/{id}");
    for (path, button) in [
        ("", "upload"),
        ("/people", "open"),
        (&person, "drop"),
        ("/assignments/sum/tests", "verify"),
    ] {
        tam.post(&course.at(path), &[("do", button)]).is(403);
    }
    site.admin.call("DELETE", "accounts/ada", serde_json::Value::Null).is(409);
}

#[test]
fn an_id_keeps_the_zeros_that_a_spreadsheet_has_dropped() {
    let mut site = Site::new();
    let course = site.start(&[]).course("algo", "Account,SID\nada,00731");
    course.enrol("Account,SID,Section\nada,731,Monday", &[]).is(303);
    let page = course.teacher.read(&course.at(&format!("/people/{}", course.id("ada"))));
    assert!(page.contains("00731") && page.contains("Monday"), "{page}");
}
