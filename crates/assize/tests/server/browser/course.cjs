// usage: node course.cjs CHROMIUM SITE
//
// A whole assignment, played in the folder in which `mod.rs` has put its files.

const assert = require("node:assert/strict");
const { readFile } = require("node:fs/promises");
const { play } = require("./play.cjs");

const ROOT = "/courses/algorithms";
const SUM = `${ROOT}/assignments/sum`;
const [RIGHT, WRONG] = ["+", "*"].map((sign) => `def solve(a, b): return a ${sign} b`);
const ZONES = { teacher: "Asia/Kolkata", ada: "America/New_York", bo: "UTC" };

/** So many hours from now, on the teacher's clock. */
const hours = (count) => new Date(Date.now() + (count + 5.5) * 3600_000).toISOString().slice(0, 16);

async function create({ teacher }) {
    await teacher.page.goto("/login?next=/courses");
    await teacher.logIn("head", "its password");
    await teacher.inspect();
    await teacher.field("Name").fill("Algorithms");
    await teacher.send("Make the course");
    await teacher.field("Zips").setInputFiles("sum.zip");
    await teacher.send("Upload");
    await teacher.sees("Draft", "h1");
    await teacher.field("Due").fill("2099-01-15T18:00");
    await teacher.field("Late work until").fill("2099-01-14T18:00");
    await teacher.isRefused(422, () => teacher.send("Save and release now"));
    await teacher.field("Late work until").fill("2099-01-18T18:00");
    for (const [label, value] of [["Points for the tests", "80"], ["Points by hand", "20"], ["Attempts", "3"], ["Students in a team", "2"]]) {
        await teacher.field(label).fill(value);
    }
    await teacher.send("Save and release now");
    await teacher.sees("due 2099-01-15 12:30 UTC");
}

async function enrol({ teacher, ada, bo }) {
    await teacher.follow("People");
    await teacher.field("Or a roster").setInputFiles("roster.csv");
    await teacher.send("Preview");
    await teacher.inspect();
    await teacher.send("Enrol");
    await ada.page.goto("/login");
    await ada.logIn(...(await teacher.page.locator(".slips code").allTextContents()));
    await ada.sees(/15 Jan 2099.*07:30/);
    await ada.inspect();

    await teacher.follow("Go on");
    await teacher.send("Make a join code");
    await teacher.inspect();
    await bo.tour(await teacher.page.getByRole("link", { name: "this link" }).getAttribute("href"));
    for (const [label, value] of [["Full name", "Bo"], ["Name to log in with", "bo"], ["Password", "his password"]]) await bo.field(label).fill(value);
    await bo.send("Join");
    await bo.sees("3 of 3 attempts left");
}

async function handIn(student, code) {
    await student.page.goto(SUM);
    await student.field("Or choose files, or a zip").setInputFiles({ name: "sum.py", mimeType: "text/plain", buffer: Buffer.from(code) });
    await student.send("Submit");
}

async function submit({ ada }) {
    await ada.isRefused(422, () => handIn(ada, "print(4)"));
    await handIn(ada, WRONG);
    await ada.sees("No visible test fails");
    await ada.inspect();
}

async function submitLate({ teacher, ada, bo }) {
    await teacher.page.goto(`${SUM}/settings`);
    await teacher.field("Due").fill(hours(-30));
    await teacher.send("Save");
    await bo.page.goto(SUM);
    await bo.sees("is late, and loses 20%");
    for (const student of [ada, bo]) {
        await handIn(student, RIGHT);
        await student.sees("No visible test fails");
        await student.sees(/1 day \d hours.* late, −20%/);
    }
}

async function extendAndMark({ teacher, ada }) {
    await teacher.tour(`${SUM}/grades`);
    await teacher.follow("Zoë Ada");
    await teacher.page.getByText("Extension", { exact: true }).click();
    await teacher.field("Due").fill(hours(-1));
    await teacher.send("Save the extension");
    await teacher.field("Points by hand").fill("20");
    await teacher.field("Comment").fill("Neatly done");
    await teacher.send("Save");
    await teacher.sees("61.2 of 100");
    await teacher.inspect();
    await ada.tour(SUM);
    await ada.sees("by your extension");
}

async function regrade({ teacher }) {
    await teacher.tour(`${SUM}/statistics`);
    await teacher.sees("solve(7777, 1) returned 7778, expected 7");
    await teacher.tour(`${SUM}/tests`);
    await teacher.field("Zip").setInputFiles("mended.zip");
    await teacher.send("Upload");
    await teacher.sees("Version 2, of");
    await teacher.tour(`${SUM}/regrade`);
    await teacher.send("Regrade those");
    await teacher.sees("3 of 3 graded again. 2 grades would change, and 0 would fall");
    await teacher.inspect();
    await teacher.send("Apply");
}

async function publish({ teacher, ada }) {
    await teacher.follow("Grades");
    await teacher.send("Publish the grades");
    await ada.tour(SUM);
    await ada.sees("90 of 100");
    await ada.sees("Neatly done");
    await ada.follow("Submission 1");
    await ada.sees("solve(6666, 1) returned 6666, expected 6667");
    assert.doesNotMatch(await ada.page.content(), /never-shown/);
}

async function exportGrades({ teacher }) {
    assert.equal(await teacher.save("Download submissions"), "algorithms-sum.zip");
    await teacher.tour(`${ROOT}/gradebook`);
    const rows = (await readFile(await teacher.save("Export for Canvas"), "utf8")).trim().split("\n");
    assert.deepEqual(rows.slice(1), ["Points Possible,,,,,100", "Bo,,,bo,,64", "Zoë Ada,,007,ada@example.org,,90"]);
    await teacher.follow("Zoë Ada");
    await teacher.inspect();
    await teacher.follow("See the course as they do");
    await teacher.inspect();
    await teacher.tour(ROOT, `${ROOT}/audit`, `${ROOT}/settings`);
}

play([create, enrol, submit, submitLate, extendAndMark, regrade, publish, exportGrades], ZONES);
