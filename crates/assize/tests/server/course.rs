//! A course that is made and run through its pages.

use jiff::{SignedDuration, Timestamp};

use crate::client::Answer;
use crate::session::{Fields, Session, Slip, find, find_all, slips};
use crate::site::{Site, eventually, zip};

/// One test of each visibility, worth 1, 2, 3 and 4. `RIGHT` passes all, and `WRONG` only the first.
pub const TESTS: &str = "name = 'Sum'
[policy]
time = '10s'
[function]
signature = 'solve(a: int, b: int) -> int'
calls = [
    { arguments = [2, 2], returns = 4, name = 'at-once' },
    { arguments = [5555, 1], returns = 5556, name = 'after-due', points = 2, visibility = 'after_due_date' },
    { arguments = [6666, 1], returns = 6667, name = 'after-grades', points = 3, visibility = 'after_published' },
    { arguments = [7777, 1], returns = 7778, name = 'never-shown', points = 4, visibility = 'hidden' },
]";
pub const CLASS: &str = "Name,Account,Email,Student id,Role
Ada Quill,ada,ada@example.org,007,student
Bo Reed,bo,bo@example.org,008,student
Cy Stone,cy,cy@example.org,009,student
Tam Vale,tam,tam@example.org,,TA";

/// So many hours from now, as a form has it.
pub fn hours(count: i64) -> String {
    (Timestamp::now() + SignedDuration::from_hours(count)).strftime("%Y-%m-%dT%H:%M").to_string()
}

pub struct Course<'a> {
    pub site: &'a Site,
    /// What its pages' addresses start with.
    pub root: String,
    /// The account `teacher-KEY`, which has the role jury.
    pub teacher: Session,
    pub slips: Vec<Slip>,
}

impl Site {
    pub fn course(&self, key: &str, roster: &str) -> Course<'_> {
        let teacher = self.member(&format!("teacher-{key}"), "jury");
        let root = teacher.post("/courses", &[("name", key)]).leads_to();
        let mut course = Course { site: self, root, teacher, slips: Vec::new() };
        course.slips = slips(&course.enrol(roster, &[]).text);
        course
    }
}

impl Course<'_> {
    pub fn at(&self, path: &str) -> String {
        format!("{}{path}", self.root)
    }

    /// The first step of an import.
    pub fn preview(&self, roster: impl AsRef<[u8]>) -> Answer {
        self.teacher.upload(
            &self.at("/people"),
            &[("form", "roster")],
            &[("roster", "class.csv", roster.as_ref())],
        )
    }

    /// Both steps, with these fields added to the second.
    #[track_caller]
    pub fn enrol(&self, roster: &str, more: Fields<'_>) -> Answer {
        let page = self.preview(roster).shows(200);
        let shown = find_all::<2>(&page, r#"name="(carried|seen)" value="([^"]*)""#);
        let shown = shown.iter().map(|[name, value]| (&**name, &**value));
        self.teacher.post(&self.at("/people"), &Vec::from_iter(shown.chain(more.iter().copied())))
    }

    #[track_caller]
    pub fn log_in(&self, account: &str) -> Session {
        let slip = self.slips.iter().find(|slip| slip.account == account).unwrap();
        self.site.log_in(account, &slip.password)
    }

    /// The id of somebody's account.
    #[track_caller]
    pub fn id(&self, account: &str) -> String {
        find(
            &self.teacher.read(&self.at("/people")),
            &format!(r#"people/(\d+)">.*\s*<td>{account}<"#),
        )
    }

    /// Adds an assignment, and returns its address once it is ready. It is released unless `rules` say otherwise.
    #[track_caller]
    pub fn assign(&self, key: &str, files: Fields<'_>, rules: Fields<'_>) -> String {
        let package = ("package", &*format!("{key}.zip"), &*zip(files));
        let settings =
            self.teacher.upload(&self.root, &[("form", "upload")], &[package]).leads_to();
        eventually(|| !self.teacher.read(&settings).contains("being prepared"));
        self.set(key, &[("release", &hours(-1000))]).is(303);
        self.set(key, rules).is(303);
        self.at(&format!("/assignments/{key}"))
    }

    /// Sends an assignment's settings as they are shown, but for these fields.
    pub fn set(&self, key: &str, rules: Fields<'_>) -> Answer {
        self.teacher.edit(&self.at(&format!("/assignments/{key}/settings")), rules)
    }

    /// Gives an assignment other tests, and waits until they are ready.
    pub fn replace_tests(&self, key: &str, files: Fields<'_>) {
        let tests = self.at(&format!("/assignments/{key}/tests"));
        self.teacher
            .upload(&tests, &[("form", "upload")], &[("package", "new.zip", &zip(files))])
            .is(303);
        eventually(|| !self.teacher.read(&tests).contains("is being prepared"));
    }

    /// Starts a regrade of what is outdated, and returns its preview once that is complete.
    pub fn regrade(&self, key: &str) -> String {
        let path = self.at(&format!("/assignments/{key}/regrade"));
        self.teacher.post(&path, &[("do", "outdated")]).is(303);
        eventually(|| !self.teacher.read(&path).contains("data-poll"));
        self.teacher.read(&path)
    }

    /// Presses `apply` or `cancel` there.
    pub fn decide(&self, key: &str, button: &str) {
        self.teacher
            .edit(&self.at(&format!("/assignments/{key}/regrade")), &[("do", button)])
            .is(303);
    }

    pub fn publish(&self, key: &str) {
        self.teacher
            .post(&self.at(&format!("/assignments/{key}/grades")), &[("do", "publish")])
            .is(303);
    }

    /// The address of staff's page on one student's work.
    pub fn dossier(&self, key: &str, account: &str) -> String {
        self.at(&format!("/assignments/{key}/grades/{}", self.id(account)))
    }

    /// Each file is its name and its contents.
    pub fn send(&self, who: &Session, key: &str, files: &[(&str, &[u8])]) -> Answer {
        let nonce = uuid::Uuid::new_v4().to_string();
        let files = Vec::from_iter(files.iter().map(|&(name, contents)| ("files", name, contents)));
        let fields = [("form", "editor"), ("do", "submit"), ("nonce", &nonce)];
        who.upload(&self.at(&format!("/assignments/{key}")), &fields, &files)
    }

    /// Hands in one Python file, and returns its address once it has been judged.
    #[track_caller]
    pub fn submit(&self, who: &Session, key: &str, code: &str) -> String {
        graded(who, self.send(who, key, &[("sum.py", code.as_bytes())]))
    }

    /// Each student's grades in the order of their names, as `7,,10`.
    pub fn grades(&self) -> Vec<String> {
        let csv = self.teacher.read(&self.at("/gradebook/moodle.csv"));
        csv.lines().skip(1).map(|row| row.splitn(6, ',').last().unwrap().to_owned()).collect()
    }
}

/// The address of a submission that was taken, once it has been judged.
#[track_caller]
pub fn graded(who: &Session, sent: Answer) -> String {
    let address = sent.leads_to();
    eventually(|| !who.read(&address).contains("data-stream"));
    address
}
