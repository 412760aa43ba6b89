// Somebody at a browser, and what is asked of every page that they see.

const assert = require("node:assert/strict");
const axe = require("axe-core");

const [DESK, PHONE] = [{ width: 1280, height: 800 }, { width: 360, height: 740 }];
/** The rules whose outcome can differ in the dark, and those for which it can on a phone. */
const [OF_COLOUR, OF_WIDTH] = [["color-contrast", "link-in-text-block"], ["scrollable-region-focusable"]];

class Visitor {
    /** What has gone wrong on the pages. It does not stop the contest, so one run finds all of it. */
    faults = [];
    /** The status of a refusal that is about to come, which Chromium logs as an error. */
    #refusal;

    static async arrive(browser, site, timezoneId) {
        const context = await browser.newContext({ baseURL: site, timezoneId, locale: "en-GB", viewport: DESK, reducedMotion: "reduce" });
        context.setDefaultTimeout(60_000);
        return new Visitor(await context.newPage(), site);
    }

    constructor(page, site) {
        this.page = page;
        page.on("dialog", (dialog) => dialog.accept());
        page.on("pageerror", (error) => this.#blame(error.stack));
        page.on("console", (message) => {
            if (message.type() === "error" && !message.text().includes(`status of ${this.#refusal}`)) this.#blame(message.text());
        });
        page.on("request", (request) => {
            const { host } = new URL(request.url());
            if (host && host !== new URL(site).host) this.#blame(`a request to ${request.url()}`);
        });
    }

    #blame(fault) {
        this.faults.push(`${this.page.url()}: ${fault}`);
    }

    field(label) {
        return this.page.getByLabel(label, { exact: true });
    }

    button(name) {
        return this.page.getByRole("button", { name, exact: true });
    }

    /** Does something that leads to another page, and waits until that page's script has run. */
    async leaveBy(action) {
        await Promise.all([this.page.waitForEvent("load"), action()]);
    }

    send(button) {
        return this.leaveBy(() => this.button(button).click());
    }

    follow(name) {
        return this.leaveBy(() => this.page.getByRole("link", { name }).first().click());
    }

    /** Downloads what a link leads to, and returns its file's name. */
    async save(name) {
        const link = this.page.getByRole("link", { name, exact: true });
        const [download] = await Promise.all([this.page.waitForEvent("download"), link.click()]);
        await download.saveAs(download.suggestedFilename());
        return download.suggestedFilename();
    }

    async logIn(name, password) {
        await this.field("Name").fill(name);
        await this.field("Password").fill(password);
        await this.send("Log in");
    }

    /** Waits for a text to be shown. Nothing is loaded for it, so what is not there yet has to come by itself. */
    sees(text, within = "main") {
        return this.page.locator(within).getByText(text).first().waitFor();
    }

    /** Waits until the scoreboard begins with this team, with this many problems solved. */
    seesLeader(team, solved) {
        const first = this.page.locator(".board tbody tr").first().filter({ hasText: team });
        return first.locator(".total", { hasText: `${solved}` }).waitFor();
    }

    /** Does something that is refused, and inspects the page that says so. */
    async isRefused(status, action) {
        this.#refusal = status;
        await action();
        assert.notEqual(await this.page.getByRole("alert").textContent(), "");
        await this.inspect();
        this.#refusal = undefined;
    }

    async tour(...paths) {
        for (const path of paths) {
            await this.page.goto(path);
            await this.inspect();
        }
    }

    /** Checks the page as it is now: in light, in dark, and on a phone. */
    async inspect() {
        const { page } = this;
        if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
        await this.#audit("light");
        await page.emulateMedia({ colorScheme: "dark" });
        await this.#audit("dark", OF_COLOUR);
        await page.emulateMedia({ colorScheme: "light" });

        await page.setViewportSize(PHONE);
        await this.#audit("phone", OF_WIDTH);
        const excess = await page.evaluate(() => document.documentElement.scrollWidth - document.documentElement.clientWidth);
        if (excess > 0) this.#blame(`it is ${excess} pixels too wide for a phone`);
        await page.setViewportSize(DESK);
    }

    async #audit(setting, runOnly) {
        const run = async (options) => (await window.axe.run(options)).violations;
        for (const { id, impact, nodes } of await this.page.evaluate(run, { runOnly, preload: false, resultTypes: ["violations"] })) {
            if (["serious", "critical"].includes(impact)) this.#blame(`${id} (${setting}) at ${nodes[0].html}\n${nodes[0].failureSummary}`);
        }
    }
}

module.exports = { Visitor };
