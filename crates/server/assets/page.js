/* exported all, adorn, memory, tick */
// What every page gets: times in the reader's zone, the clock, and small conveniences.

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} kind
 * @param {ParentNode} root
 * @returns {T[]}
 */
function all(selector, kind, root = document) {
    return [...root.querySelectorAll(selector)].flatMap((element) => (element instanceof kind ? [element] : []));
}

/** What this browser keeps for this account. It may be full, or switched off. */
const memory = {
    /** @param {string} key */
    get(key) {
        try {
            return localStorage.getItem(`${document.body.dataset.account} ${key}`);
        } catch {
            return null;
        }
    },
    /** @param {string} key @param {string} value */
    set(key, value) {
        try {
            localStorage.setItem(`${document.body.dataset.account} ${key}`, value);
        } catch {
            // Nothing depends on it.
        }
    },
};

/** Prepares a page, or a part of one that has just come. @param {ParentNode} root */
function adorn(root) {
    for (const time of all("time", HTMLTimeElement, root)) {
        const date = new Date(time.dateTime);
        time.textContent = date.toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
        time.title = date.toLocaleString(undefined, { dateStyle: "full", timeStyle: "long" });
    }
    for (const text of all("[data-copy]", HTMLElement, root)) {
        const button = Object.assign(document.createElement("button"), { type: "button", className: "quiet copy" });
        button.textContent = "Copy";
        button.ariaLabel = `Copy ${text.dataset.copy}`;
        button.onclick = async () => {
            // Contest networks often have no TLS, and then there is no clipboard API.
            getSelection()?.selectAllChildren(text);
            await (navigator.clipboard?.writeText(text.textContent ?? "") ?? document.execCommand("copy"));
            getSelection()?.removeAllRanges();
            button.textContent = "Copied";
            setTimeout(() => (button.textContent = "Copy"), 1500);
        };
        text.after(button);
    }
}

/** The server's time less ours: a contestant's machine may have any time on its clock. */
const skew = Date.parse(document.getElementById("clock")?.dataset.now ?? "") - Date.now();

function tick() {
    for (const timer of all("[data-until]", HTMLElement)) {
        const left = Math.max(0, Math.ceil((Date.parse(timer.dataset.until ?? "") - Date.now() - skew) / 1000));
        const [minutes, seconds] = [(left / 60) % 60, left % 60].map((part) => `${Math.floor(part)}`.padStart(2, "0"));
        const [days, hours] = left > 48 * 3600 ? [`${Math.floor(left / 86400)} days `, (left / 3600) % 24] : ["", left / 3600];
        timer.textContent = `${days}${Math.floor(hours)}:${minutes}:${seconds}`;
    }
}

/** Has a field for a moment show the reader's clock, and send how far that is from UTC. @param {HTMLInputElement} field */
function localise(field) {
    const [offset] = all(`[name=${field.name}-offset]`, HTMLInputElement);
    if (field.value) {
        const moment = new Date(Date.parse(`${field.value}Z`) - Number(offset.value) * 60_000);
        field.value = new Date(moment.getTime() - moment.getTimezoneOffset() * 60_000).toISOString().slice(0, 19);
    }
    const note = () => (offset.value = `${field.value ? -new Date(field.value).getTimezoneOffset() : 0}`);
    note();
    field.addEventListener("input", note);
    for (const hint of all(`#${field.id}-notes .hint`, HTMLElement)) {
        hint.textContent = hint.textContent?.replace("UTC", `your time zone, ${Intl.DateTimeFormat().resolvedOptions().timeZone}`) ?? "";
    }
}

document.addEventListener("submit", (event) => {
    const { submitter, target: form } = event;
    const question = submitter?.dataset.confirm;
    if (!(form instanceof HTMLFormElement) || form.ariaBusy || (question && !confirm(question))) {
        event.preventDefault();
    } else if (submitter?.hasAttribute("data-busy")) {
        form.ariaBusy = "true";
    }
});
addEventListener("pageshow", () => all("form", HTMLFormElement).forEach((form) => (form.ariaBusy = null)));
all("[data-print]", HTMLElement).forEach((button) => (button.onclick = () => print()));
all("[type=datetime-local]", HTMLInputElement).forEach(localise);
adorn(document);
setInterval(tick, 250);
// Reloading a page that a form has led to must not send that form again.
history.replaceState(null, "");
