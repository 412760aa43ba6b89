//! The Judge0 API.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use crate::client::{Client, send};
use crate::site::{Site, zip};

const WAIT: &str = "/judge0/submissions/?wait=true&fields=*";

fn python(source: &str, mut more: Value) -> Value {
    (more["language_id"], more["source_code"]) = ("71".into(), source.into());
    more
}

#[test]
fn each_ending_has_its_status() {
    let mut site = Site::new();
    let admin = site.start(&[]).admin.clone();
    let none = || json!({});
    for (request, status, field, value) in [
        (
            python("print(input() + ' ')", json!({ "stdin": "é", "expected_output": "é\r\n\n" })),
            3,
            "stdout",
            json!("é \n"),
        ),
        (python("print(' a')", json!({ "expected_output": "a" })), 4, "stderr", Value::Null),
        (
            python(
                "import sys; print(sys.argv[1:])",
                json!({ "command_line_arguments": "'a b' c" }),
            ),
            3,
            "stdout",
            json!("['a b', 'c']\n"),
        ),
        (
            python(
                "import time\nwhile time.process_time() < 9: pass",
                json!({ "cpu_time_limit": "0.2" }),
            ),
            5,
            "cpu_time_limit",
            json!("0.2"),
        ),
        (python("import ctypes; ctypes.string_at(0)", none()), 7, "exit_signal", json!(11)),
        (python("print('x' * 5000)", json!({ "max_file_size": 1 })), 8, "max_file_size", json!(1)),
        (python("import os; os.abort()", none()), 10, "exit_signal", json!(6)),
        (python("def (", none()), 11, "message", json!("Exited with error status 1")),
        (
            python("b'x' * (200 << 20)", json!({ "memory_limit": 64000.0 })),
            11,
            "exit_code",
            json!(137),
        ),
        (
            python(
                "import os; os.system('echo a >&2')",
                json!({ "redirect_stderr_to_stdout": true }),
            ),
            3,
            "stdout",
            json!("a\n"),
        ),
        (
            json!({ "language_id": 50, "source_code": "int main() { return N; }" }),
            6,
            "exit_code",
            Value::Null,
        ),
        (
            json!({ "language_id": 50, "source_code": "int main() { return N; }", "compiler_options": "-DN=3" }),
            11,
            "exit_code",
            json!(3),
        ),
    ] {
        let reply = admin.post(WAIT, request).is(201);
        assert_eq!((&reply["status"]["id"], &reply[field]), (&json!(status), &value), "{reply}");
    }
}

#[test]
fn output_that_is_not_text_needs_base64() {
    let (mut site, none) = (Site::new(), || json!({}));
    let admin = site.start(&[]).admin.clone();
    let binary = python("import os; os.write(1, b'\\xff')", none());
    let reply = admin.post(WAIT, binary).is(201);
    assert!(reply["error"].as_str().unwrap().contains("base64_encoded=true"));
    let path = format!(
        "/judge0/submissions/{}?base64_encoded=true&fields=stdout",
        reply["token"].as_str().unwrap()
    );
    assert_eq!(admin.get(&path).is(200), json!({ "stdout": "/w==" }));
}

#[test]
fn extra_files_lie_beside_a_program_and_the_network_stays_off() {
    let mut site = Site::new();
    let admin = site.start(&[]).admin.clone();
    let files = BASE64_STANDARD.encode(zip(&[
        ("data/n.txt", "21"),
        ("twice.py", "f = lambda n: 2 * n"),
        ("script.py", "replaced"),
    ]));
    let request = python(
        "import twice; print(twice.f(int(open('data/n.txt').read())))",
        json!({ "additional_files": files }),
    );
    assert_eq!(admin.post(WAIT, request).is(201)["stdout"], "42\n");

    let connect = format!("import socket; socket.create_connection(({:?}, 18080), 2)", site.host);
    assert_eq!(admin.post(WAIT, python(&connect, json!({}))).is(201)["status"]["id"], 11);
    let more = json!({ "enable_network": true, "callback_url": "http://127.0.0.1:9/", "memory_limit": 1, "additional_files": BASE64_STANDARD.encode("PK") });
    let faults = admin.post(WAIT, python(&connect, more)).is(422);
    assert_eq!(
        Vec::from_iter(faults.as_object().unwrap().keys()),
        ["additional_files", "callback_url", "enable_network", "memory_limit"]
    );
}

#[test]
fn a_batch_keeps_its_order_on_a_port_of_its_own() {
    let mut site = Site::new();
    let address = format!("{}:12358", site.host);
    site.start(&["--judge0-listen", &address, "--judge0-open"]);
    let anybody = Client { url: format!("http://{address}"), ..site.stranger() };
    let made = anybody
        .post(
            "/submissions/batch",
            json!({ "submissions": [{ "language_id": 1 }, python("print(1)", json!({}))] }),
        )
        .is(201);
    assert_eq!(made[0], json!({ "language_id": ["language with id 1 doesn't exist"] }));
    let found = anybody
        .get(&format!(
            "/submissions/batch?fields=token&tokens=none,{}",
            made[1]["token"].as_str().unwrap()
        ))
        .is(200);
    assert_eq!(found["submissions"], json!([null, made[1]]));
    assert_eq!(anybody.get("/config_info").is(200).as_object().unwrap().len(), 39);
    assert_eq!(
        anybody.get("/submissions/x?fields=a,token,b").is(400)["error"],
        "invalid fields: [a, b]"
    );
    let form = anybody
        .request("POST", "/submissions?wait=true")
        .header("content-type", "application/x-www-form-urlencoded");
    assert_eq!(send(form.body("language_id=71&source_code=print(2%2B2)")).is(201)["stdout"], "4\n");
    assert_eq!([anybody.get("/submissions").status, anybody.get("/api/v1/me").status], [403, 404]);
}

#[test]
fn a_callback_goes_only_to_a_listed_host() {
    let (mut site, listener) = (Site::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let address = listener.local_addr().unwrap().to_string();
    let admin = site.start(&["--judge0-callback", &address]).admin.clone();
    let submit = |url: String| {
        admin.post("/judge0/submissions", python("print(1)", json!({ "callback_url": url }))).status
    };
    assert_eq!(
        [
            submit(format!("http://{address}@{}:18080/", site.host)),
            submit(format!("http://{address}/done"))
        ],
        [422, 201]
    );

    let (mut stream, mut request) = (BufReader::new(listener.accept().unwrap().0), Vec::new());
    stream.read_until(b'}', &mut request).unwrap();
    stream.get_mut().write_all(b"HTTP/1.1 204 No Content\r\n\r\n").unwrap();
    let request = String::from_utf8(request).unwrap();
    assert!(
        request.starts_with("PUT /done ") && request.contains(r#""stdout":"MQo=""#),
        "{request}"
    );
}
