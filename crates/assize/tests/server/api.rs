//! The native API, as its clients use it.

use serde_json::{Value, json};

use crate::client::{send, submission};
use crate::site::{RIGHT, SUM, Site, WRONG};

on_both!(
    a_judgement_names_its_version_and_a_rejudge_takes_the_current_one,
    a_key_makes_submitting_safe_to_repeat,
    lists_come_in_pages_and_show_each_their_own,
    a_deleted_account_takes_its_work_along,
    bad_input_names_its_field_and_changes_nothing,
    a_program_is_built_once_and_run_on_each_input,
);

fn column(list: &Value, field: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

fn a_judgement_names_its_version_and_a_rejudge_takes_the_current_one(mut site: Site) {
    let admin = site.open(&[]).admin.clone();
    let id = admin.submit(WRONG);
    let first = admin.judged(id);
    assert_eq!(
        [&first["verdict"], &first["score"], &first["problem_version"]],
        [&json!("WA"), &json!(1.0), &json!(1)]
    );

    let failed = site
        .upload(
            "sum?wait=60",
            &[("assize.toml", &format!("reference = 'r.py'\n{SUM}")), ("r.py", WRONG)],
        )
        .is(201);
    assert!(
        failed["state"] == "failed" && failed["error"].as_str().unwrap().contains("r.py"),
        "{failed}"
    );
    assert_eq!(admin.get("problems/sum").is(200)["current"]["version"], 1);
    site.upload("sum?wait=60", &[("assize.toml", &SUM.replace("31338", "31337"))]).is(201);
    let changed = admin.call("PATCH", "problems/sum", json!({ "time_limit_seconds": 7.5 })).is(200);
    assert_eq!([&changed["current"]["version"], &changed["open"]], [&json!(4), &json!(true)]);
    assert_eq!(admin.judged(id)["judgement"], first["judgement"]);

    assert_eq!(admin.post("rejudges", json!({ "problem": "sum" })).is(202)["queued"], 1);
    let second = admin.judged(id);
    assert_eq!(
        [&second["verdict"], &second["judgement"]["time_limit_seconds"]],
        [&json!("AC"), &json!(7.5)]
    );
    let all = admin.get(&format!("submissions/{id}/judgements")).is(200);
    assert_eq!(
        [column(&all, "problem_version"), column(&all, "current")],
        [json!([1, 4]), json!([false, true])]
    );
    assert_eq!(
        admin.post("problems/sum/versions/4/verify?wait=60", json!(null)).is(200)["verification"]["ok"],
        true
    );
    admin.call("DELETE", "problems/sum", json!(null)).is(409);
}

fn a_key_makes_submitting_safe_to_repeat(mut site: Site) {
    let (ada, bo) = (site.open(&[]).user("ada", "participant"), site.user("bo", "participant"));
    let submit = |client: &crate::client::Client, source| {
        send(
            client
                .request("POST", "submissions")
                .header("Idempotency-Key", "k")
                .json(&submission(source)),
        )
    };
    let ids = std::thread::scope(|scope| {
        [(); 8]
            .map(|()| scope.spawn(|| submit(&ada, RIGHT).json["id"].as_i64()))
            .map(|thread| thread.join().unwrap())
    });
    assert!(ids[0].is_some() && ids == [ids[0]; 8], "{ids:?}");
    submit(&ada, RIGHT).is(200);
    submit(&ada, WRONG).is(409);
    site.admin.call("PATCH", "problems/sum", json!({ "open": false })).is(200);
    assert_eq!([submit(&ada, RIGHT).status, submit(&bo, RIGHT).status], [200, 422]);
    site.admin.call("PATCH", "problems/sum", json!({ "open": true })).is(200);
    assert_ne!(submit(&bo, RIGHT).is(201)["id"].as_i64(), ids[0]);
    assert_eq!(
        column(&site.admin.get("submissions").is(200)["items"], "account"),
        json!(["bo", "ada"])
    );
}

fn lists_come_in_pages_and_show_each_their_own(mut site: Site) {
    let (ada, bo) = (site.open(&[]).user("ada", "participant"), site.user("bo", "participant"));
    let ids = [&ada, &bo, &ada, &ada].map(|client| client.submit(RIGHT));
    let page = ada.get("submissions?limit=2&problem=sum").is(200);
    assert_eq!(column(&page["items"], "id"), json!([ids[3], ids[2]]));
    let page = ada.get(&format!("submissions?limit=2&cursor={}", page["next"])).is(200);
    assert_eq!(
        [column(&page["items"], "id"), page["next"].clone()],
        [json!([ids[0]]), Value::Null]
    );
    assert_eq!(
        column(&site.admin.get("submissions?account=bo").is(200)["items"], "id"),
        json!([ids[1]])
    );
    for path in ["", "/files", "/events"].map(|rest| format!("submissions/{}{rest}", ids[1])) {
        assert_eq!([ada.get(&path).status, bo.get(&path).status], [404, 200]);
    }
    ada.get("submissions?account=bo").is(404);

    site.upload("later?wait=60", &[("assize.toml", SUM)]).is(201);
    assert_eq!(column(&ada.get("problems").is(200)["items"], "id"), json!(["sum"]));
    assert_eq!(
        [ada.get("problems/later/starter/go").status, ada.get("problems/sum/starter/go").status],
        [404, 200]
    );
    let numbers = column(&site.admin.get("changes").is(200)["items"], "number");
    assert_eq!(numbers, Value::from_iter(1..=numbers.as_array().unwrap().len().max(11)));
}

fn a_deleted_account_takes_its_work_along(mut site: Site) {
    let ada = site.open(&[]).user("Ada", "participant");
    let login =
        site.stranger().post("login", json!({ "name": "ADA", "password": "its password" })).is(200);
    let session = ada.with(login["token"].as_str().unwrap());
    session
        .call(
            "PUT",
            "me/password",
            json!({ "old_password": "its password", "password": "another one" }),
        )
        .is(204);
    assert_eq!([session.get("me").status, ada.get("me").status], [401, 200]);

    let id = ada.submit(RIGHT);
    site.admin.call("DELETE", "accounts/ada", json!(null)).is(204);
    assert_eq!(
        [ada.get("me").status, site.admin.get(&format!("submissions/{id}")).status],
        [401, 404]
    );
    site.admin.call("DELETE", "accounts/admin", json!(null)).is(409);
    site.admin.call("PATCH", "accounts/admin", json!({ "role": "jury" })).is(409);
    site.admin.judged(site.admin.submit(RIGHT));
}

fn bad_input_names_its_field_and_changes_nothing(mut site: Site) {
    let admin = site.open(&[]).admin.clone();
    let (before, file) =
        (admin.get("changes").text, |name: &str| json!({ "name": name, "text": RIGHT }));
    for (body, field) in [
        (json!({ "files": [] }), "problem"),
        (json!({ "problem": "no\0ne", "files": [file("a.py")] }), "problem"),
        (json!({ "problem": "sum", "files": [{ "name": 1 }] }), "files[0].name"),
        (json!({ "problem": "sum", "files": [{ "name": "a.py", "base64": "?" }] }), "files[0]"),
        (json!({ "problem": "sum", "files": [file("../a.py")] }), "files"),
        (json!({ "problem": "sum", "files": [file("a"), file("a/b.py")] }), "files"),
        (json!({ "problem": "sum", "files": [file("a.pdf")] }), "language"),
        (json!({ "problem": "sum", "files": [file("a.go")] }), "language"),
        (json!({ "problem": "sum", "files": [file("a.py")], "langauge": "c" }), "langauge"),
    ] {
        admin.post("submissions", body).blames(field);
    }
    admin.get("submissions?limit=0").blames("limit");
    admin.get("submissions/1?wait=soon").blames("wait");
    admin.post("accounts", json!({ "name": "a b" })).blames("name");
    admin.post("accounts", json!({ "name": "a", "password": "short" })).blames("password");
    admin
        .call("PATCH", "problems/sum", json!({ "open": false, "time_limit_seconds": -1 }))
        .blames("time_limit_seconds");
    site.upload("sum", &[("assize.toml", "[function]\nsignature = 'f('")]).blames("package");
    site.upload("a%20b", &[("assize.toml", SUM)]).blames("id");
    send(admin.request("POST", "submissions").body("{")).is(400);
    assert_eq!(admin.get("changes").text, before);
}

fn a_program_is_built_once_and_run_on_each_input(mut site: Site) {
    let ada = site.start(&[]).user("ada", "participant");
    let source = "#include <stdio.h>\nint main() { int n; scanf(\"%d\", &n); printf(\"%d\", 2 * n); return n == 3; }";
    let run = ada
        .post(
            "runs?wait=60",
            json!({ "files": [{ "name": "a.c", "text": source }], "inputs": ["21", "3"] }),
        )
        .is(201);
    assert_eq!(
        [column(&run["results"], "stdout"), column(&run["results"], "verdict")],
        [json!(["42", "6"]), json!([null, "RTE"])]
    );
    site.admin.get(&format!("runs/{}", run["id"].as_str().unwrap())).is(404);
    let run = ada
        .post("runs?wait=60", json!({ "files": [{ "name": "a.c", "text": "nonsense" }] }))
        .is(201);
    assert!(
        run["built"] == false && run["compile_output"].as_str().unwrap().contains("a.c:1"),
        "{run}"
    );
}

#[test]
fn a_participant_is_told_nothing_of_hidden_tests_but_what_the_problem_allows() {
    let mut site = Site::new();
    let ada = site.open(&[]).user("ada", "participant");
    let id = ada.submit(
        "import time\ndef solve(a, b):\n    print(a)\n    time.sleep(0.2)\n    return a * b",
    );
    let told =
        [format!("submissions/{id}/events"), format!("submissions/{id}"), "submissions".to_owned()]
            .map(|path| ada.get(&path).text);
    assert!(
        told.iter().all(|text| ["3133", "secret", "WA"].iter().all(|word| !text.contains(word))),
        "{told:?}"
    );
    assert!(
        ada.judged(id)["score"].is_null()
            && site.admin.get(&format!("submissions/{id}/events")).text.contains("31338")
    );

    site.admin.call("PATCH", "problems/sum", json!({ "show_verdict": true })).is(200);
    let shown = ada.judged(id);
    assert!(
        shown["verdict"] == "WA" && shown["score"] == 1.0 && !shown.to_string().contains("3133"),
        "{shown}"
    );
}

#[test]
fn tests_are_told_of_while_later_ones_still_run() {
    use std::io::{BufRead, BufReader};

    let mut site = Site::new();
    let tests = [
        ("1.in", "0"),
        ("1.ans", "0"),
        ("2.in", "50"),
        ("2.ans", "0"),
        ("assize.toml", "[policy]\ntime = '60s'"),
    ];
    site.start(&[]).upload("sum?wait=60", &tests).is(201);
    let id = site.admin.submit("import time\ntime.sleep(int(input()))\nprint(0)");
    let events = BufReader::new(
        site.admin.request("GET", &format!("submissions/{id}/events")).send().unwrap(),
    );
    let first = events.lines().map(Result::unwrap).find(|line| line.starts_with("data:")).unwrap();
    assert!(first.contains(r#""name":"1""#) && first.contains("AC"), "{first}");
    assert_eq!(site.admin.get(&format!("submissions/{id}")).is(200)["status"], "running");
}

#[test]
fn the_submit_command_follows_the_verdict() {
    let mut site = Site::new();
    let token = site.open(&[]).user("jo", "teacher").token.unwrap();
    site.write("sum.py", WRONG);
    assert!(site.assize(&["submit", "sum.py"], 2).contains("ASSIZE_TOKEN"));
    site.write("token", format!("{token}\r\n"));
    let printed = site.assize(&["submit", "sum.py", "--token-file", "token"], 1);
    assert!(
        printed.contains("solve(31337, 1) returned 31337")
            && printed.ends_with("Wrong answer: scores 1 of 2"),
        "{printed}"
    );
    assert!(
        site.assize(&["submit", "sum.py", "--token-file", "token", "-p", "other"], 2)
            .contains("no such problem")
    );
}
