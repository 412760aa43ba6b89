//! Every route, against every role.

use serde_json::json;

use crate::client::send;
use crate::site::Site;

const ROLES: [&str; 6] = ["stranger", "revoked", "worker", "participant", "jury", "admin"];

/// The least role for each operation of the OpenAPI document.
const NATIVE: &[(&str, &str)] = &[
    ("stranger", "post /login"),
    (
        "participant",
        "get /me, put /me/password, get /tokens, post /tokens, delete /tokens/{id}, get /languages, get /problems, get /problems/{id},
         get /problems/{id}/starter/{language}, get /submissions, post /submissions, get /submissions/{id}, get /submissions/{id}/files,
         get /submissions/{id}/events, post /runs, get /runs/{id}",
    ),
    (
        "jury",
        "put /problems/{id}, patch /problems/{id}, delete /problems/{id}, get /problems/{id}/versions/{version}, get /queue, get /changes,
         post /problems/{id}/versions/{version}/verify, get /submissions/{id}/judgements, post /rejudges",
    ),
    ("admin", "get /accounts, post /accounts, patch /accounts/{name}, delete /accounts/{name}"),
];

const OTHERS: &[(&str, &str)] = &[
    ("stranger", "get /healthz, get /readyz, get /api/v1/openapi.json, get /judge0/"),
    (
        "participant",
        "post /judge0/submissions, get /judge0/submissions/x, post /judge0/submissions/batch, get /judge0/submissions/batch,
         post /judge0/authenticate, get /judge0/languages, get /judge0/languages/all, get /judge0/languages/71, get /judge0/statuses,
         get /judge0/config_info, get /judge0/about, get /judge0/version, get /judge0/license, get /judge0/isolate,
         get /judge0/system_info, get /judge0/workers, get /judge0/statistics",
    ),
    ("jury", "get /metrics"),
    ("admin", "get /judge0/submissions, delete /judge0/submissions/x, post /judge0/authorize"),
    (
        "worker",
        "post /worker/v1/join, post /worker/v1/claim, post /worker/v1/heartbeat, post /worker/v1/finish, post /worker/v1/leave,
         get /worker/v1/blobs/x, put /worker/v1/blobs/x",
    ),
];

fn operations(
    table: &'static [(&str, &str)],
) -> impl Iterator<Item = (&'static str, &'static str)> {
    table
        .iter()
        .flat_map(|&(role, list)| list.split(',').map(move |operation| (role, operation.trim())))
}

#[test]
fn each_route_admits_its_role_and_those_above_and_nobody_else() {
    let mut site = Site::new();
    let paths =
        site.start(&["--no-worker"]).stranger().get("openapi.json").is(200)["paths"].clone();
    let documented = paths.as_object().unwrap().iter().flat_map(|(path, item)| {
        item.as_object().unwrap().keys().map(move |method| format!("{method} {path}"))
    });
    let (mut documented, mut listed) = (
        Vec::from_iter(documented),
        Vec::from_iter(operations(NATIVE).map(|(_, operation)| operation)),
    );
    documented.sort();
    listed.sort_unstable();
    assert_eq!(documented, listed);

    let revoked = site.admin.post("tokens", json!({ "name": "old" })).is(201);
    site.admin.call("DELETE", &format!("tokens/{}", revoked["id"]), json!(null)).is(204);
    let (revoked, worker) = (
        site.admin.with(revoked["token"].as_str().unwrap()),
        site.admin.with(&site.worker_token()),
    );
    let clients = [
        site.stranger(),
        revoked,
        worker,
        site.user("p", "participant"),
        site.user("j", "jury"),
        site.admin.clone(),
    ];
    let native = operations(NATIVE)
        .map(|(role, operation)| (role, operation.replacen(" /", " /api/v1/", 1)));
    for (least, operation) in
        native.chain(operations(OTHERS).map(|(role, operation)| (role, operation.to_owned())))
    {
        let (method, path) = operation.split_once(' ').unwrap();
        let path = ["{id}", "{version}", "{name}", "{language}"]
            .iter()
            .fold(path.to_owned(), |path, gap| path.replace(gap, "999"));
        for (rank, (role, client)) in ROLES.iter().zip(&clients).enumerate() {
            // Behind a proxy, nobody counts as being on the server's own machine.
            let status = send(
                client
                    .request(&method.to_uppercase(), &path)
                    .header("X-Forwarded-For", "192.0.2.1"),
            )
            .status;
            let is_allowed =
                if least == "worker" { *role == least } else { ROLES[..=rank].contains(&least) };
            let denial = if rank < 2 { 401 } else { 403 };
            assert!(
                if is_allowed {
                    ![0, 401, 403, 405].contains(&status) && status < 500
                } else {
                    status == denial
                },
                "{role}: {operation}: {status}"
            );
        }
    }
}

#[test]
fn nobody_makes_or_revokes_a_token_above_their_own() {
    let mut site = Site::new();
    let jury = site.start(&["--no-worker"]).user("j", "jury");
    for more in [
        json!({ "account": "admin" }),
        json!({ "worker": true }),
        json!({ "requests_per_minute": 9 }),
    ] {
        let mut request = more;
        request["name"] = "mine".into();
        assert_eq!(
            [
                jury.post("tokens", request.clone()).status,
                site.admin.post("tokens", request).status
            ],
            [403, 201]
        );
    }
    jury.call("DELETE", "tokens/1", json!(null)).is(404);
    assert_eq!(jury.get("tokens").is(200).as_array().unwrap().len(), 1);
}

#[test]
fn there_is_no_default_secret_and_none_is_stored_as_it_is() {
    let mut site = Site::new();
    site.env.clear();
    let greeting = site.start(&["--no-worker", "--log", "debug"]).greeting.clone();
    let password = greeting.split("password ").nth(1).unwrap().split('.').next().unwrap();
    site.admin.get("me").is(401);
    let token = site
        .stranger()
        .post("login", json!({ "name": "admin", "password": password }))
        .is(200)["token"]
        .as_str()
        .unwrap()
        .to_owned();
    assert_eq!(site.admin.with(&token).get("me").is(200)["role"], "admin");
    assert!(!site.start(&["--no-worker"]).greeting.contains("password"));

    let stored = ["data/assize.db", "data/assize.db-wal", "log"]
        .map(|name| std::fs::read(site.path(name)).unwrap_or_default())
        .concat();
    let stored = String::from_utf8_lossy(&stored);
    assert!(
        stored.contains("$argon2id$") && !stored.contains(password) && !stored.contains(&token)
    );
}
