//! Rosters, as the ICPC's systems and spreadsheets save them.

use assize_contest::{Status, is_key};
use assize_formats::{AccountKind, Roster, read_roster};
use assize_model::Diagnostic;
use proptest::prelude::*;

fn read(files: &[(&str, &str)]) -> Result<Roster, Diagnostic> {
    read_roster(&Vec::from_iter(files.iter().map(|&(name, text)| (name.into(), text.into()))))
}

/// Each account as `key|team|organization|groups|account|password`.
fn lines(roster: &Roster) -> Vec<String> {
    let line = |account: &assize_formats::RosterAccount| {
        let team = match account.kind {
            AccountKind::Team(index) => {
                let team = &roster.teams[index];
                let groups = Vec::from_iter(team.groups.iter().map(|group| &*group.name)).join("+");
                let organization = team.organization.clone().unwrap_or_default().name;
                format!("{}|{}|{organization}|{groups}", team.key, team.name)
            }
            other => format!("{other:?}"),
        };
        let [name, password] =
            [&account.name, &account.password].map(|one| one.clone().unwrap_or_default());
        format!("{team}|{name}|{password}")
    };
    roster.accounts.iter().map(line).collect()
}

#[test]
fn the_icpcs_files_say_the_same_in_each_format() {
    let objects = [
        (
            "accounts.yaml",
            "- {username: team-007, password: 0123456e7, type: team, team_id: 7}\n- {username: jo, type: judge}\n- {username: cds, type: analyst}",
        ),
        (
            "teams.json",
            r#"[{"id": 7, "name": "Zoë \ud83c\udf88", "organization_id": "u", "group_ids": [3], "location": {"x": 1}}]"#,
        ),
        ("groups.json", r#"[{"id": "3", "name": "North"}]"#),
        ("organizations.yml", "- {id: u, name: UU, formal_name: Utrecht, country: NLD}"),
    ];
    let tables = [
        ("groups.tsv", "File_Version\t1\r\n3\tNorth\r\n"),
        ("teams.tsv", "teams\t1\n7\t4711\t3\tZoë 🎈\tUtrecht\tUU\tNLD\n\n"),
        (
            "a.tsv",
            "accounts\t1\nteam\tZoë\tteam-007\t0123456e7\njudge\tJo\tjo\nanalyst\tCDS\tcds\tx",
        ),
    ];
    for files in [&objects[..], &tables] {
        let roster = read(files).unwrap();
        assert_eq!(lines(&roster), ["7|Zoë 🎈|Utrecht|North|team-007|0123456e7", "Judge|jo|"]);
        assert_eq!(roster.teams[0].organization.as_ref().unwrap().country.as_deref(), Some("NLD"));
        assert_eq!(roster.warnings.len(), 1);
    }
}

#[test]
fn teams_without_accounts_get_them_and_accounts_without_teams_bring_them() {
    let roster =
        read(&[("teams.yaml", "- {id: t, name: T, hidden: true, location: {description: Lab 2}}")])
            .unwrap();
    assert_eq!(lines(&roster), ["t|T||||"]);
    assert_eq!(
        (roster.teams[0].status, roster.teams[0].seat.as_deref()),
        (Status::Hidden, Some("Lab 2"))
    );
    let roster = read(&[("accounts.tsv", "accounts\t1\nteam\tOwls\tteam1\tpw")]).unwrap();
    assert_eq!(lines(&roster), ["team1|Owls|||team1|pw"]);
}

#[test]
fn a_sheet_is_the_same_however_it_was_saved() {
    let plain =
        "Team,School,Site,Login,Password\n\"Café, crème\",Liège,North,cafe,007\nOwls,,north,,\n";
    let utf16 = |text: String| {
        Vec::from_iter(format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes))
    };
    let saved: [Vec<u8>; 7] = [
        plain.into(),
        format!("\u{feff}{}", plain.replace('\n', "\r\n")).into(),
        plain.replace('\n', "\r").chars().map(|c| c as u8).collect(),
        utf16(plain.replace(',', "\t").replace("\t cr", ", cr")),
        "sep=;\nTeam;School;Site;Login;Password\nCafé, crème;Liège;North;cafe;'007\nOwls;;north".into(),
        "Teams;;\n;;\n TEAM NAME ;University (full);site_name;User name;pwd;;\n\nCafé,\u{a0} crème ;Liège;North;cafe;=\"007\"\n;;;\nOwls;;north;;;;".into(),
        format!("{plain}Team,School,Site,Login,Password\n").into(),
    ];
    for (index, bytes) in saved.into_iter().enumerate() {
        let roster = read_roster(&[("teams.csv".into(), bytes)]).unwrap();
        assert_eq!(
            lines(&roster),
            ["cafe-creme|Café, crème|Liège|North|cafe|007", "owls|Owls||North||"],
            "{index}"
        );
    }
}

#[test]
fn a_list_of_names_keeps_their_commas_and_quotes() {
    let roster = read(&[("list", "Veni, Vidi, Vici\n\n\"Big\" O\nWei Li\nWei Li\n")]).unwrap();
    let expected = [
        "veni-vidi-vici|Veni, Vidi, Vici||||",
        "big-o|\"Big\" O||||",
        "wei-li|Wei Li||||",
        "wei-li-2|Wei Li||||",
    ];
    assert_eq!(lines(&roster), expected);
    assert_eq!(Vec::from_iter(roster.warnings.iter().map(|warning| warning.line)), [Some(5)]);
}

#[test]
fn what_a_chat_or_a_terminal_puts_around_a_list_is_no_team() {
    for pasted in [
        "```text\nOwls\n~~Bats~~\n```",
        "~~~\n\x1b[01;34mOwls\x1b[0m\n~~Bats~~\x1b[K\n~~~",
        "| Team | Seat |\n| :--- | ---: |\n| Owls | 1 |\n| ~~Bats~~ | 2 |",
    ] {
        let roster = read(&[("list", pasted)]).unwrap();
        assert_eq!(lines(&roster), ["owls|Owls||||", "bats|~~Bats~~||||"], "{pasted}");
    }
    let fault = read(&[("list", "```\nid,team\n1,a\n1,b\n```")]).unwrap_err();
    assert_eq!(fault.line, Some(4));
}

#[test]
fn columns_without_a_header_are_guessed_aloud() {
    let roster = read(&[("list", "1,Owls,Leiden\n2,Bats,Delft")]).unwrap();
    assert_eq!(lines(&roster), ["1|Owls|Leiden|||", "2|Bats|Delft|||"]);
    assert!(roster.warnings[0].message.ends_with("taken for id, name, organization"));
}

#[test]
fn a_teams_members_may_each_have_a_row() {
    let roster =
        read(&[("a.csv", "name,team,user,official\nAda,Owls,ada,no\nBo,Owls,bo,no")]).unwrap();
    assert_eq!(lines(&roster), ["owls|Owls|||ada|", "owls|Owls|||bo|"]);
    assert_eq!(Vec::from_iter(roster.teams.iter().map(|team| team.status)), [Status::Unofficial]);
}

#[test]
fn a_fault_is_named_with_its_file_and_line() {
    for (file, text, fault) in [
        ("a.csv", "id,team\n1,a\n\n1,b", "a.csv:4: two teams have the id \"1\""),
        ("a.csv", "team,login\na,x\nb,X", "a.csv:3: two accounts have the name \"X\""),
        ("a.csv", "team,site\n,north", "a.csv:2: this team has no name"),
        ("a.csv", "team,site\nus, two,north", "a.csv:2: this row has more cells than the header"),
        ("a.csv", "team,site\n\"a,x\nb,y\n", "a.csv:2: a quotation mark is not closed"),
        ("a.csv", "site,seat\nx,1", "a.csv:1: no column has the teams' names"),
        ("a.csv", "team\n", "a.csv: this names no team or account"),
        ("a.xlsx", "PK\x03\x04\0", "a.xlsx: this is not a text file"),
        (
            "teams.tsv",
            "teams\t1\n1 2 3 Owls",
            "teams.tsv:2: a line of teams needs at least 4 fields",
        ),
        (
            "teams.json",
            "[\n{\"name\": [1]}]",
            "teams.json:2: invalid type: sequence, expected a string",
        ),
    ] {
        assert_eq!(read(&[(file, text)]).unwrap_err().to_string(), fault);
    }
    let files =
        [("teams.yaml", "- {id: 1, name: a}"), ("accounts.yaml", "\n- {username: b, team_id: 2}")];
    assert_eq!(
        read(&files).unwrap_err().to_string(),
        "accounts.yaml:2: the account \"b\" is of no team in this roster"
    );
}

proptest! {
    #[test]
    fn any_text_is_refused_or_gives_teams_with_keys_of_their_own(
        text in "(sep=|team|id|site|user|teams\t1\n|accounts\t1\n|[,;\t\n\"' =1aé東]){0,40}",
    ) {
        if let Ok(roster) = read(&[("list", &text)]) {
            let keys: std::collections::HashSet<_> = roster.teams.iter().map(|team| &team.key).collect();
            prop_assert!(keys.len() == roster.teams.len() && keys.iter().all(|key| is_key(key)));
            prop_assert!(roster.accounts.len() >= roster.teams.len());
        }
    }
}

#[test]
fn an_accent_is_the_same_however_it_was_typed() {
    let roster = read(&[("a.csv", "team,site\na,Orl\u{e9}ans\nb,Orle\u{301}ans")]).unwrap();
    assert_eq!(roster.teams[0].groups, roster.teams[1].groups);
}
