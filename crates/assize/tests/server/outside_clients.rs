//! Other people's programs against the server. `scripts/check` installs them, and names their Python.

use std::process::{Command, Stdio};

use crate::client::Client;
use crate::site::{ADMIN_TOKEN, Process, RIGHT, Site, eventually};

on_both!(schemathesis_finds_no_server_error);

fn python(site: &Site) -> Command {
    let mut command = Command::new(
        std::env::var("ASSIZE_TEST_CLIENTS").expect("scripts/check sets this variable"),
    );
    command.current_dir(site.path("")).env("NO_PROXY", "*").env_remove("PYTHONPATH");
    command
}

#[track_caller]
fn succeeds(command: &mut Command) {
    let output = command.output().unwrap();
    assert!(
        output.status.success(),
        "{}{}",
        String::from_utf8_lossy(&output.stdout),
        String::from_utf8_lossy(&output.stderr)
    );
}

/// It runs with no worker, so that nothing that it makes up is run, and it is not let wait for one.
fn schemathesis_finds_no_server_error(mut site: Site) {
    site.open(&[]);
    site.admin.judged(site.admin.submit(RIGHT));
    site.start(&["--no-worker", "--account-rate", "1000000", "--address-rate", "1000000"]);
    let mut document = site.admin.get("openapi.json").is(200);
    for operation in document["paths"]
        .as_object_mut()
        .unwrap()
        .values_mut()
        .flat_map(|item| item.as_object_mut().unwrap().values_mut())
    {
        operation
            .get_mut("parameters")
            .and_then(|all| all.as_array_mut())
            .into_iter()
            .for_each(|all| all.retain(|one| one["name"] != "wait"));
    }
    site.write("openapi.json", document.to_string());
    let examples = std::env::var("ASSIZE_FUZZ_CASES").unwrap_or("8".to_owned());
    let flags = "-m schemathesis.cli run openapi.json --checks not_a_server_error,response_schema_conformance --seed 6 --phases examples,coverage,fuzzing \
        --suppress-health-check all --exclude-operation-id revoke_token --exclude-operation-id follow_submission --request-timeout 60 --max-examples";
    let (url, header) =
        (format!("{}/api/v1", site.admin.url), format!("Authorization: Bearer {ADMIN_TOKEN}"));
    succeeds(
        python(&site)
            .args(flags.split_whitespace())
            .args([&examples, "--url", &url, "--header", &header]),
    );
    site.admin.get("me").is(200);
}

#[test]
fn the_judge0_sdk_runs_single_batch_and_multi_file_submissions() {
    let mut site = Site::new();
    let script = r#"
import sys, judge0
client = judge0.Client(sys.argv[1], {"X-Auth-Token": sys.argv[2]})
one = judge0.run(client=client, language=judge0.PYTHON, source_code="print('hello, ' + input())", stdin="wörld")
assert (one.status, one.stdout) == (judge0.Status.ACCEPTED, "hello, wörld\n"), one
cases = [(str(n), str(2 * n + (n == 3))) for n in range(23)]
many = judge0.run(client=client, language=judge0.PYTHON, source_code="print(2 * int(input()))", test_cases=cases)
assert [n for n, it in enumerate(many) if it.status != judge0.Status.ACCEPTED] == [3]
files = {"compile": "gcc a.c b.c -o both", "run": "[[ -x both ]] && ./both", "b.c": "int b() { return 42; }",
         "a.c": '#include <stdio.h>\nint b(); int main() { printf("%d", b()); }'}
files = judge0.Filesystem(content=[judge0.File(name=name, content=text) for name, text in files.items()])
multi = judge0.run(client=client, language=judge0.LanguageAlias.MULTI_FILE, source_code="", additional_files=files)
assert multi.stdout == "42", multi"#;
    let url = format!("{}/judge0", site.start(&[]).admin.url);
    succeeds(python(&site).args(["-c", script, &url, ADMIN_TOKEN]));
}

/// Moto stands in for S3.
#[test]
fn blobs_can_lie_in_s3() {
    let mut site = Site::new();
    let s3 = Client { url: format!("http://{}:19000", site.host), ..site.stranger() };
    let _s3 = Process(
        python(&site)
            .args(["-m", "moto.server", "-H", &site.host, "-p", "19000"])
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap(),
    );
    eventually(|| crate::client::send(s3.request("PUT", "/bucket")).status == 200);
    let settings = [
        ("ASSIZE_BLOBS", "s3://bucket/judge"),
        ("AWS_ENDPOINT", &s3.url),
        ("AWS_ALLOW_HTTP", "true"),
        ("AWS_ACCESS_KEY_ID", "test"),
        ("AWS_SECRET_ACCESS_KEY", "test"),
    ];
    site.env.extend(settings.map(|(name, value)| (name, value.to_owned())));

    site.open(&[]);
    assert_eq!(site.admin.judged(site.admin.submit(RIGHT))["verdict"], "AC");
    let count = || s3.get("/bucket").text.matches("<Key>judge/").count();
    assert_eq!((count(), std::fs::read_dir(site.path("data/blobs")).unwrap().count()), (5, 0));
    site.upload("other?wait=60", &[("1.in", "1"), ("1.ans", "2")]).is(201);
    site.admin.call("DELETE", "problems/other", serde_json::Value::Null).is(204);
    site.start(&["--retention", "200ms"]).assize(&["admin", "backup", "backup.zip"], 0);
    eventually(|| count() == 5);
}
