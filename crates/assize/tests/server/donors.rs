//! Untrusted workers, and verdicts that time has decided narrowly.

use std::sync::Arc;
use std::time::Duration;

use assize_model::{Diagnostic, Judgement, Outcome, TestResult, Verdict};
use assize_protocol::{BlobId, Capabilities, JobSource, Lease, Report, SourceError, Task, api};
use assize_worker::Remote;
use serde_json::{Value, json};

use crate::contest::ADDS;
use crate::site::{RIGHT, SUM, Site, WRONG, eventually};

on_both!(
    a_liar_is_caught_and_suspended_and_its_work_is_redone,
    an_untrusted_worker_gets_only_what_is_opened_to_it,
    a_donor_with_other_time_limits_is_told_which_to_use,
);

/// A worker that the test plays itself.
struct Puppet(Remote, &'static str);

impl Puppet {
    fn join(site: &Site, name: &'static str, is_untrusted: bool, speed: u32) -> Self {
        let token = site.token(json!({ "name": name, "worker": true, "untrusted": is_untrusted }));
        let remote = Remote::new(site.admin.http.clone(), &site.admin.url, token.token.unwrap());
        let language = |id: &str| api::Language { id: id.to_owned(), ..Default::default() };
        let own = if is_untrusted { "go" } else { "c" };
        let languages = vec![language("python3"), language(own)];
        let capabilities =
            Capabilities { name: name.into(), languages, speed, ..Default::default() };
        remote.join(&capabilities).unwrap();
        Self(remote, name)
    }

    fn claim(&self) -> Option<Lease> {
        self.0.claim(self.1, false).unwrap()
    }

    /// Gives the next job this verdict on both tests of `sum`, after this share of the limit.
    #[track_caller]
    fn says(&self, verdict: Verdict, share: f64) {
        self.scores(verdict, share, f64::from(verdict == Verdict::AC));
    }

    /// The same, with this score on each test.
    #[track_caller]
    fn scores(&self, verdict: Verdict, share: f64, score: f64) {
        let (lease, limit) = (self.claim().expect("there is a job"), Duration::from_secs(10));
        let outcome = Outcome {
            cpu_time: limit.mul_f64(share),
            ..Outcome::without_run(verdict, String::new())
        };
        let judgement = Judgement {
            verdict,
            score: 2.0 * score,
            tests: vec![Some(TestResult { outcome: Arc::new(outcome), score }); 2],
            ..Judgement::unbuilt(&Default::default(), None, limit, String::new())
        };
        self.0.finish(&lease.id, &Report::Judged(judgement)).unwrap();
    }
}

/// Opens `sum`. The worker that has prepared it leaves, so that its speed does not count.
fn without_worker(site: &mut Site) -> &mut Site {
    site.open(&[]).stop().start(&["--no-worker", "--recheck", "0"])
}

fn lend(site: &Site, problem: &str) {
    let change = json!({ "untrusted_workers": true });
    let problem = site.admin.call("PATCH", &format!("problems/{problem}"), change).is(200);
    assert_eq!(problem["untrusted_workers"], true);
}

/// Each of a submission's judgements, as its worker and its verdict.
fn history(site: &Site, id: i64) -> Vec<String> {
    site.admin.judged(id);
    let all = site.admin.get(&format!("submissions/{id}/judgements")).is(200);
    let line = |one: &Value| format!("{} {}", one["worker"], one["verdict"]).replace('"', "");
    all.as_array().unwrap().iter().map(line).collect()
}

fn worker(site: &Site, name: &str) -> Value {
    let all = site.admin.get("queue").is(200)["workers"].as_array().unwrap().clone();
    all.into_iter().find(|one| one["name"] == name).unwrap()
}

fn a_liar_is_caught_and_suspended_and_its_work_is_redone(mut site: Site) {
    lend(without_worker(&mut site), "sum");
    let liar = Puppet::join(&site, "liar", true, 1000);
    let believed =
        [WRONG, RIGHT].map(|source| (site.admin.submit(source), liar.says(Verdict::AC, 0.0)).0);
    assert_eq!(history(&site, believed[0]), ["liar AC"]);

    site.start(&["--no-worker", "--recheck", "100"]);
    let [honest, checked, held] = [RIGHT, WRONG, WRONG].map(|source| site.admin.submit(source));
    (0..2).for_each(|_| liar.says(Verdict::AC, 0.0));
    let lease = liar.claim().unwrap();
    assert_eq!(site.admin.get(&format!("submissions/{checked}")).is(200)["status"], "queued");

    let _trusted = site.worker(&site.worker_token(), &["--name", "ours", "--jobs", "1"]);
    assert_eq!(
        [honest, checked, held, believed[0], believed[1]].map(|id| history(&site, id).join(", ")),
        ["ours AC", "ours WA", "ours WA", "liar AC, ours WA", "liar AC, ours AC"]
    );
    let reason = worker(&site, "liar")["suspension"].to_string();
    assert!(reason.contains(&format!("gave submission {checked} AC")), "{reason}");
    for refused in
        [liar.0.heartbeat(&lease.id, &[]).map(drop), liar.0.claim("liar", false).map(drop)]
    {
        assert!(matches!(refused, Err(SourceError::Refused(words)) if words.contains("suspended")));
    }
    let root = site.member("root", "admin");
    assert!(
        root.read("/queue").contains("Suspended")
            && root.read("/audit").contains("queued 2 of its")
    );
}

fn an_untrusted_worker_gets_only_what_is_opened_to_it(mut site: Site) {
    let secret = [("1.in", "a secret input"), ("1.ans", "a secret answer")];
    site.open(&[]).upload("other?wait=60", &secret).is(201);
    site.start(&["--no-worker", "--lease", "500ms"]);
    let donor = Puppet::join(&site, "donor", true, 1000);
    site.admin.submit(RIGHT);
    site.upload("new", &[("assize.toml", SUM)]).is(201);
    let files = json!([{ "name": "a.py", "text": "print(1)" }]);
    site.admin.post("runs", json!({ "files": files })).is(201);
    lend(&site, "new");
    assert!(donor.claim().is_none() && !site.admin.get("languages").text.contains(r#""go""#));

    lend(&site, "sum");
    let lease = donor.claim().unwrap();
    let Task::Judge(edition, ..) = lease.task else { panic!("{lease:?}") };
    let (file, answer) =
        (|| tempfile::tempfile().unwrap(), BlobId::of(secret[1].1.as_bytes()).unwrap());
    let ours = Puppet::join(&site, "ours", false, 1000);
    assert!(ours.0.download(answer, &mut file()).is_ok());
    assert!(donor.0.download(answer, &mut file()).is_err());
    assert!(donor.0.upload(BlobId::of(&b""[..]).unwrap(), file()).is_err());

    // However it keeps on, it loses the job, and gets it no more.
    eventually(|| !donor.0.heartbeat(&lease.id, &[]).unwrap());
    eventually(|| site.admin.get("queue").json["running"] == 0);
    assert!(donor.claim().is_none() && donor.0.download(edition.prepared, &mut file()).is_err());
}

#[test]
fn what_an_honest_machine_could_get_wrong_is_redone_and_blames_nobody() {
    let mut site = Site::new();
    lend(without_worker(&mut site), "sum");
    let [ours, slow, fast] = [("ours", 1000), ("slow", 500), ("fast", 2000)]
        .map(|(name, speed)| Puppet::join(&site, name, name != "ours", speed));
    assert_eq!(["ours", "slow"].map(|name| worker(&site, name)["speed"].clone()), [1.0, 0.5]);
    let cases = [
        (&slow, Verdict::TLE, 1.25),
        (&fast, Verdict::AC, 0.6),
        (&fast, Verdict::CE, 0.0),
        (&fast, Verdict::JE, 0.0),
    ];
    for (donor, verdict, share) in cases {
        let id = site.admin.submit(RIGHT);
        donor.says(verdict, share);
        assert!(donor.claim().is_none());
        ours.says(Verdict::WA, 0.1);
        assert_eq!(history(&site, id), ["ours WA"]);
    }
    for score in [1.5, -1.0] {
        let id = site.admin.submit(RIGHT);
        fast.scores(Verdict::AC, 0.0, score);
        ours.says(Verdict::AC, 0.1);
        assert_eq!(history(&site, id), ["ours AC"]);
    }
    for report in [Report::Failed("no".into()), Report::Refused(Diagnostic::new("a", "b", "c"))] {
        let id = site.admin.submit(RIGHT);
        slow.0.finish(&slow.claim().unwrap().id, &report).unwrap();
        ours.says(Verdict::AC, 0.1);
        assert_eq!(history(&site, id), ["ours AC"]);
    }
    let id = site.admin.submit(RIGHT);
    fast.says(Verdict::TLE, 1.25);
    assert_eq!(history(&site, id), ["fast TLE"]);
    assert!(["slow", "fast"].iter().all(|name| worker(&site, name)["suspension"].is_null()));

    let token = worker(&site, "fast")["token"].to_string();
    assert_eq!(
        site.assize(&["admin", "token", "suspend", &token], 0),
        "Queued 1 submission again."
    );
    site.assize(&["admin", "token", "suspend", &worker(&site, "ours")["token"].to_string()], 2);
    assert!(slow.claim().is_none());
    ours.says(Verdict::AC, 0.1);
    assert_eq!(history(&site, id), ["fast TLE", "ours AC"]);

    site.assize(&["admin", "token", "resume", &token], 0);
    site.assize(&["admin", "token", "resume", &token], 2);
    assert!(fast.0.join(&Capabilities { name: "fast".into(), ..Default::default() }).is_ok());
}

#[test]
fn a_final_contests_discredited_verdict_is_redone_once_that_is_reopened() {
    let mut site = Site::new();
    site.start(&["--no-worker", "--recheck", "0"]);
    let preparer = site.worker(&site.worker_token(), &[]);
    let contest = site.contest("cup", &[("sum/assize.toml", SUM)], "Ants");
    preparer.stop();
    lend(&site, "sum");
    let [ours, liar] = ["ours", "liar"].map(|name| Puppet::join(&site, name, name == "liar", 1000));
    contest.press("start").send(&contest.team("Ants"), "A", WRONG).is(303);
    liar.says(Verdict::AC, 0.0);
    contest.press("end").press("finalise");
    site.assize(&["admin", "token", "suspend", &worker(&site, "liar")["token"].to_string()], 0);
    assert!(ours.claim().is_none());
    assert_eq!(contest.standings(&contest.jury, &["solved"]), ["1"]);
    contest.press("reopen");
    ours.says(Verdict::WA, 0.1);
    assert_eq!(history(&site, 1), ["liar AC", "ours WA"]);
    assert_eq!(contest.standings(&contest.jury, &["solved"]), ["0"]);
}

#[test]
fn a_lie_about_a_run_that_the_clock_ends_is_caught_too() {
    let mut site = Site::new();
    lend(without_worker(&mut site), "sum");
    site.start(&["--no-worker", "--recheck", "100"]);
    let [ours, liar] = ["ours", "liar"].map(|name| Puppet::join(&site, name, name == "liar", 1000));
    let id = site.admin.submit(RIGHT);
    liar.says(Verdict::AC, 0.0);
    (0..2).for_each(|_| ours.says(Verdict::TLE, 0.0));
    assert_eq!(history(&site, id), ["ours TLE"]);
    assert!(worker(&site, "liar")["suspension"].is_string());
}

#[test]
fn a_new_donor_holds_few_jobs_and_its_work_can_be_redone_after_its_token_has_gone() {
    let mut site = Site::new();
    lend(without_worker(&mut site), "sum");
    let donor = Puppet::join(&site, "donor", true, 1000);
    (0..8).for_each(|_| _ = site.admin.submit(RIGHT));
    donor.says(Verdict::AC, 0.0);
    assert_eq!(std::iter::from_fn(|| donor.claim()).count(), 5);

    let token = worker(&site, "donor")["token"].to_string();
    site.assize(&["admin", "token", "revoke", &token], 0);
    let said = site.assize(&["admin", "token", "suspend", &token], 0);
    assert_eq!(said, "Queued 1 submission again.");
}

fn a_donor_with_other_time_limits_is_told_which_to_use(mut site: Site) {
    let donor = Puppet::join(without_worker(&mut site), "donor", true, 1000);
    let time_factors = [("java".to_owned(), 2.0)].into();
    let ours = Capabilities { name: "ours".into(), time_factors, ..Default::default() };
    Puppet::join(&site, "ours", false, 1000).0.join(&ours).unwrap();
    assert!(donor.0.claim("donor", false).is_err());

    let refusal = donor.0.join(&Capabilities { name: "donor".into(), ..Default::default() });
    assert!(refusal.unwrap_err().to_string().contains("use --time-factor java=2"));
    assert!(donor.0.join(&Capabilities { name: "donor".into(), ..ours }).is_ok());
}

#[test]
fn a_tle_close_to_the_limit_is_confirmed_once_by_another_run() {
    let mut site = Site::new();
    let ours = Puppet::join(without_worker(&mut site), "ours", false, 1000);
    for (runs, verdict) in [
        (&[(Verdict::TLE, 1.05), (Verdict::AC, 0.98)][..], "ours AC"),
        (&[(Verdict::TLE, 1.05), (Verdict::TLE, 1.02)], "ours TLE"),
        (&[(Verdict::TLE, 1.25)], "ours TLE"),
    ] {
        let id = site.admin.submit(RIGHT);
        runs.iter().for_each(|&(verdict, share)| ours.says(verdict, share));
        assert!(ours.claim().is_none());
        assert_eq!(history(&site, id), [verdict]);
    }
}

#[test]
fn a_real_run_goes_on_past_its_limit_to_show_how_close_it_was() {
    let mut site = Site::new();
    let files = [("1.in", ""), ("1.ans", ""), ("assize.toml", "[policy]\ntime = '1s'")];
    site.start(&[]).upload("sum?wait=60", &files).is(201);
    for (seconds, repeats) in [(30.0, 0), (1.01, 1)] {
        let spin =
            format!("import os, time\nwhile time.process_time() < {seconds}: pass\nos._exit(0)");
        let judged = site.admin.judged(site.admin.submit(&spin));
        assert_eq!(judged["judgement"]["tests"][0]["message"], "passed the CPU time limit of 1 s");
        assert_eq!(site.log().matches("to_confirm").count(), repeats);
    }
}

#[test]
fn a_lent_machine_judges_with_one_command() {
    let mut site = Site::new();
    site.write("sum/1.in", "1 2");
    site.write("sum/1.ans", "3");
    site.write("sum/assize.toml", "[policy]\ntime = '60s'");
    site.start(&[]).assize(&["admin", "import", "--untrusted-workers", "sum"], 0);
    let token = site.assize(&["admin", "token", "add", "lent", "--worker", "--untrusted"], 0);
    let _worker =
        site.start(&["--no-worker", "--recheck", "0"]).worker(&token, &["--name", "lent"]);
    assert_eq!(history(&site, site.admin.submit(ADDS)), ["lent AC"]);
    let lent = worker(&site, "lent");
    assert!(lent["untrusted"] == true && lent["speed"].as_f64() > Some(0.0), "{lent}");
}
