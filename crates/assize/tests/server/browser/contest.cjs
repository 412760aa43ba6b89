// usage: node contest.cjs CHROMIUM SITE WORKER_PID
//
// A whole contest, played in the folder in which `mod.rs` has put its files.

const assert = require("node:assert/strict");
const { readFile } = require("node:fs/promises");
const { pathToFileURL } = require("node:url");
const { play } = require("./play.cjs");

const worker = process.argv[4];
const ROOT = "/contests/cup";
const ADDS = "print(sum(map(int, input().split())))";

async function create({ jury }) {
    await jury.tour("/", "/contests/new");
    await jury.isRefused(422, () => jury.logIn("head", "a wrong password"));
    await jury.logIn("head", "its password");
    await jury.inspect();
    await jury.field("Name").fill("Cup");
    await jury.page.getByLabel("A zip").setInputFiles("contest.zip");
    await jury.send("Make the contest");
    await jury.sees("3 problems, ready to judge");
    await jury.inspect();
}

async function enrol({ jury, ants, bees }) {
    await jury.follow("Add teams");
    await jury.field("Or a roster").setInputFiles("roster.csv");
    await jury.send("Add the teams");
    await jury.inspect();
    for (const [team, name] of [[ants, "Ants"], [bees, "Bees"]]) {
        const slip = jury.page.getByRole("listitem").filter({ hasText: name });
        await team.page.goto("/login");
        await team.logIn(...(await slip.locator("code").allTextContents()));
        await team.sees("The problems are secret until the start");
    }
    await jury.follow("Go on");
    await jury.inspect();
    await jury.follow("Ants");
    await jury.inspect();
}

/** The jury is in Kolkata, and the teams in New York. */
async function schedule({ jury, ants }) {
    await jury.tour(`${ROOT}/manage/settings`);
    await jury.field("Start").fill("2099-01-15T18:00");
    await jury.field("Gold medals").fill("1");
    await jury.send("Save");
    await jury.sees("the start to 2099-01-15T12:30:00Z");
    assert.equal(await jury.field("Start").inputValue(), "2099-01-15T18:00");
    await ants.sees(/15 Jan 2099.*07:30/);
    await ants.inspect();
}

async function start({ jury, ants, guest }) {
    await guest.isRefused(404, () => guest.page.goto(`${ROOT}/problems/A`));
    await guest.page.goto(`${ROOT}/scoreboard`);
    await control(jury, "Start now");
    await ants.sees("Time left", "header");
    await ants.sees("Plus");
    await ants.inspect();
}

async function draft({ ants }) {
    const code = ants.field("Code");
    await ants.page.goto(`${ROOT}/problems/C`);
    await ants.field("Language").selectOption("python3");
    assert.match(await code.inputValue(), /def solve/);

    await ants.page.goto(ROOT);
    await ants.follow("Add");
    await ants.page.locator(".statement math").first().waitFor();
    assert.equal(await ants.page.getByAltText("Two heaps").evaluate((figure) => figure.naturalWidth), 40);
    assert.equal(await ants.field("Language").inputValue(), "python3");
    await code.pressSequentially("if 1:\n");
    await code.press("Tab");
    await code.pressSequentially("x = 5\nprint(x)");
    await ants.page.goto(ROOT);
    await ants.follow("Add");
    assert.equal(await code.inputValue(), "if 1:\n    x = 5\n    print(x)");
}

async function tryOut({ ants }) {
    await ants.button("Run on the samples").click();
    await ants.sees("Wrong answer", "#trial");
    await ants.inspect();
    await ants.field("Code").fill(ADDS);
    await ants.button("Run on the samples").click();
    await ants.sees("Passed", "#trial");
    await ants.button("Run on your input").click();
    await ants.field("Your own input").fill("4000 321");
    await ants.button("Run on your input").click();
    await ants.sees("4321", "#trial");
}

/** The worker is held until the page is there, so the verdict can only come to it live. */
async function submitFromTheEditor({ ants, guest }) {
    process.kill(Number(worker), "SIGSTOP");
    await ants.leaveBy(() => ants.field("Code").press("Control+Enter"));
    await ants.sees(/In the queue|Judging/, ".outcome");
    await guest.sees("?", ".board");
    process.kill(Number(worker), "SIGCONT");
    await ants.sees("Accepted", ".outcome");
    await ants.inspect();
    await guest.seesLeader("Ants", 1);
}

async function clarify({ jury, ants, bees }) {
    await ants.follow("Clarifications");
    await ants.field("Text").fill("Can <b> be negative?");
    await ants.send("Send");
    await jury.sees("1 unanswered", "header");
    await jury.follow("Clarifications");
    await jury.inspect();
    await jury.follow(/^Answer$/);
    await jury.inspect();
    await jury.field("Answer").fill("It cannot.");

    await ants.field("Text").fill("Half a question");
    await jury.send("Answer everybody");
    await ants.sees("It cannot.");
    assert.equal(await ants.field("Text").inputValue(), "Half a question");
    await ants.inspect();
    await bees.follow("The jury has a new message");
    await bees.sees("Can <b> be negative?");
}

/** The answer to B's test is wrong, so a right solution to it is rejected. */
async function freeze({ jury, bees, guest }) {
    await control(jury, "Freeze now");
    await guest.sees("The scoreboard is frozen");
    for (const [label, verdict] of [["A", "Accepted"], ["B", "Wrong answer"]]) {
        await bees.page.goto(`${ROOT}/problems/${label}`);
        await bees.page.getByLabel("Or choose files").setInputFiles({ name: "sum.py", mimeType: "text/plain", buffer: Buffer.from(ADDS) });
        await bees.send("Submit");
        await bees.sees(verdict, ".outcome");
    }
    await bees.inspect();
    await guest.page.locator(".board .waits").nth(1).waitFor();
    await guest.seesLeader("Ants", 1);
    await guest.inspect();
}

async function rejudge({ jury, bees }) {
    await jury.tour(`${ROOT}/manage/problems`);
    await jury.follow("Plus");
    await jury.field("Zip").setInputFiles("plus.zip");
    await jury.send("Upload");
    await jury.button("Verify again").waitFor();
    await jury.inspect();

    await jury.tour(`${ROOT}/submissions`);
    await jury.field("Problem").selectOption({ label: "B: Plus" });
    await jury.send("Filter");
    await jury.field("Reason").fill("A wrong answer file");
    await jury.send("Rejudge");
    await jury.sees("1 of 1 judged, and 1 with another result");
    await jury.sees("Rank 1: 2 solved");
    await jury.inspect();

    await bees.tour(`${ROOT}/submissions?verdict=rejected`);
    await bees.sees("Wrong answer");
    await jury.send("Apply");
    await bees.sees("No submission matches");
}

async function finalise({ jury, ants }) {
    await jury.tour(`${ROOT}/manage/balloons`);
    await jury.send("Delivered");
    await jury.button("Undo").waitFor();
    await control(jury, "End now");
    await jury.send("Finalise");
    await jury.inspect();
    await ants.sees("Final", "header");
}

async function reveal({ jury, guest }) {
    await jury.tour(`${ROOT}/manage/reveal`);
    await jury.seesLeader("Ants", 1);
    for (const key of ["Space", "ArrowLeft", "ArrowRight", "PageDown"]) await jury.page.keyboard.press(key);
    await jury.sees("These are the results");
    await jury.seesLeader("Bees", 2);
    await guest.page.reload();
    await guest.seesLeader("Ants", 1);
}

async function thaw({ jury, guest }) {
    await control(jury, "Thaw");
    await guest.seesLeader("Bees", 2);
    await guest.sees("These results are final");
    await guest.inspect();

    assert.match(await readFile(await guest.save("CSV"), "utf8"), /\n1,Bees,.*,gold,2,/);
    await guest.tour(pathToFileURL(await guest.save("Save as a page")).href);
    await guest.seesLeader("Bees", 2);
}

async function seeTheRest({ jury, ants, guest }) {
    await jury.send("Open the problems for practice");
    await jury.tour(...["/manage/rejudgings", "/manage/audit", "/submissions/1"].map((path) => ROOT + path));
    await jury.tour("/problems", "/queue", "/accounts?account=team001");
    await jury.send("Open sign-up");
    await ants.tour("/", "/problems/sum", "/submissions", "/languages", "/account");
    await guest.tour("/signup");
}

async function control(jury, button) {
    await jury.page.goto(`${ROOT}/manage`);
    await jury.send(button);
}

const ACTS = [create, enrol, schedule, start, draft, tryOut, submitFromTheEditor, clarify, freeze, rejudge, finalise, reveal, thaw, seeTheRest];
const ZONES = { jury: "Asia/Kolkata", ants: "America/New_York", bees: "America/New_York", guest: "UTC" };

play(ACTS, ZONES);
