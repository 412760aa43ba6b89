// Playing a script's acts in Chromium. Its first two arguments are that browser's path and the site's address.

const { chromium } = require("playwright-core");
const { Visitor } = require("./visitor.cjs");

const [executablePath, site] = process.argv.slice(2);

/** Each act is given the cast: a visitor for each name in `zones`, in that time zone. */
async function play(acts, zones) {
    // A request to another host is seen, but goes nowhere.
    const args = ["--disable-gpu", "--no-proxy-server", `--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE ${new URL(site).hostname}`];
    const [browser, cast] = [await chromium.launch({ executablePath, args }), {}];
    try {
        for (const [name, zone] of Object.entries(zones)) cast[name] = await Visitor.arrive(browser, site, zone);
        for (const act of acts) {
            console.log(`${act.name}, at ${Math.round(process.uptime())} s`);
            await act(cast);
        }
    } finally {
        for (const fault of Object.values(cast).flatMap(({ faults }) => faults)) {
            console.error(fault);
            process.exitCode = 1;
        }
        await browser.close();
    }
}

module.exports = { play };
