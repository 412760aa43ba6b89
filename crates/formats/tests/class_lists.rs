//! Courses' rosters, as people and other systems save them.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

use assize_course::{Identity, Rank};
use assize_formats::read_class_list;
use proptest::prelude::*;

/// Each person's name, account, address, id and section.
fn people(bytes: impl AsRef<[u8]>) -> Vec<String> {
    let list = read_class_list("class.csv", bytes.as_ref()).unwrap();
    let line = |one: assize_formats::Listed| {
        let Identity { name, email, student_id, section, .. } = one.identity;
        [name, one.login, email, student_id, section].join("|")
    };
    list.people.into_iter().map(line).collect()
}

fn faults(text: &str) -> Vec<String> {
    read_class_list("class.csv", text.as_bytes())
        .unwrap_err()
        .iter()
        .map(ToString::to_string)
        .collect()
}

#[test]
fn a_roster_reads_the_same_however_it_was_saved() {
    let clean = "Name,Email,Student ID\nZoë Müller,zoe@example.org,007\nBo,bo@example.org,8\n";
    let tabbed = clean.replace(',', "\t");
    let utf16 = [0xfeff].into_iter().chain(tabbed.encode_utf16());
    for saved in [
        clean.into(),
        format!("\u{feff}{}", clean.replace(',', ";").replace('\n', "\r\n")).into_bytes(),
        format!("Algorithms, spring term\nSection,A\n\n{}", clean.replace('\n', "\n,,\n\n")).into(),
        clean.replace('ë', "e\u{308}").replace("007", "=\"007\"").replace(',', " , ").into(),
        clean.replace("Zoë", "\x1b[1;32mZoë\x1b(B\x1b[m").into(),
        format!("```csv\n{clean}```\n").into(),
        utf16.flat_map(u16::to_le_bytes).collect(),
        clean.chars().map(|letter| letter as u8).collect(),
        "Name;Vorname;E-Mail;Matrikelnummer\nMüller;Zoë;zoe@example.org;007\n;Bo;bo@example.org;8"
            .into(),
    ] {
        let expected = ["Zoë Müller||zoe@example.org|007|", "Bo||bo@example.org|8|"];
        assert_eq!(people(&saved), expected, "{}", String::from_utf8_lossy(&saved));
    }
}

#[test]
fn other_systems_exports_are_read_as_they_are() {
    let canvas = "Student,ID,SIS User ID,SIS Login ID,Section,Name (123),Current Score\n,,,,,Manual Posting,\n    Points Possible,,,,,10,(read only)\n\
        \"Quill, Ada\",41,007,aq1,A01,9,90\n\"Student, Test\",99,,f00,A01,,";
    assert_eq!(people(canvas), ["Quill, Ada|aq1||007|A01"]);
    assert_eq!(read_class_list("", canvas.as_bytes()).unwrap().people[0].identity.canvas_id, "41");
    let moodle = "\"First name\",\"Last name\",\"ID number\",\"Email address\",Groups\nAda,Quill,,Ada@example.org,Red";
    assert_eq!(people(moodle), ["Ada Quill||Ada@example.org||Red"]);
    let gradescope = "Full Name,Email,SID,Role\nTam,tam@example.org,,TA";
    assert_eq!(
        read_class_list("", gradescope.as_bytes()).unwrap().people[0].rank,
        Some(Rank::Assistant)
    );
    let typed = "Ada Quill <ada@example.org>\nbo@example.org\nStone, Cy";
    assert_eq!(
        people(typed),
        ["Ada Quill||ada@example.org||", "||bo@example.org||", "Stone, Cy||||"]
    );
}

#[test]
fn a_lists_title_is_left_out_aloud_and_its_first_name_is_not() {
    let read = |text: &str| {
        let list = read_class_list("class.txt", text.as_bytes()).unwrap();
        (list.people.len(), Vec::from_iter(list.warnings.iter().map(|warning| warning.line)))
    };
    for titled in [
        "My students:\nAda Quill\nBo Reed",
        "# Algorithms\nAda Quill\nBo Reed",
        "Algorithms\n\nAda Quill\nBo Reed",
        "CS 101, spring\nAda Quill\nBo Reed",
        "Algorithms\nada@example.org\nBo Reed <bo@example.org>",
    ] {
        assert_eq!(read(titled), (2, vec![Some(1)]), "{titled}");
    }
    for plain in [
        "Cy Stone\nAda Quill\nBo Reed",
        "Cy Stone\n\nAda Quill\n\nBo Reed",
        "Student 1\nStudent 2\nBo Reed",
        "cy7@example.org\n\nada@example.org\nbo@example.org",
        "Name\nCy 7\nAda Quill\nBo Reed",
    ] {
        assert_eq!(read(plain), (3, vec![]), "{plain}");
    }
}

#[test]
fn all_that_is_ambiguous_is_named_at_once() {
    let columns =
        faults("Name,Email,E-mail address,ID,Student number\nAda,a@example.org,b@example.org,1,2");
    assert_eq!(
        columns,
        [
            r#"class.csv:1: "Email" and "E-mail address" could each be the email address"#,
            r#"class.csv:1: "ID" and "Student number" could each be the student id"#,
        ]
    );
    let rows = "Name,Email,SID,Role\nAda,a@example.org,1\nAda,a@example.org,1\nBo,A@example.org,2\nCy,cy,3\nDee,,1.2E+09\nEve,,4,Observer\nTotal: 5\nFay,,=1+1";
    assert_eq!(
        faults(rows),
        [
            "class.csv:4: the email address a@example.org is on line 2 too",
            "class.csv:5: cy is not an email address",
            "class.csv:6: the id 1.2E+09 has been rounded by a spreadsheet",
            "class.csv:7: Observer is not a role here",
            "class.csv:8: Total: 5 has no address, account or id",
            "class.csv:9: =1+1 is not an id",
        ]
    );
    assert_eq!(faults("Ada\nBo\nAda"), ["class.csv:3: the name ada is on line 1 too"]);
    assert_eq!(faults("Ada,007\nBo,008"), ["class.csv:1: no row says what the columns hold"]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(8), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_two_people_of_a_roster_have_one_address_or_id(text in "(Name,Email,ID\n)?([aAé1]{0,2}[,;\"]([aA]@b)?,[01=]?\n){0,5}") {
        let all = read_class_list("", text.as_bytes()).map(|list| list.people).unwrap_or_default();
        for (place, one) in all.iter().enumerate() {
            prop_assert!(all[..place].iter().all(|other| other.identity.shares(&one.identity).is_none()));
        }
    }
}
