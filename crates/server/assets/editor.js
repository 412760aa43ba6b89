/* global all, adorn, memory, fetchPage */
// The editor: its draft, its starter code, its keys, and runs that leave the page as it is.

const INDENT = "    ";

/** Keeps a draft of each problem. Starter code is put in only where nothing of the reader's would be lost. @param {HTMLFormElement} form @param {HTMLTextAreaElement} code */
function keepDraft(form, code) {
    const [language] = all("select", HTMLSelectElement, form);
    const starters = new Map(all("[data-starter]", HTMLTemplateElement, form).map((one) => [one.dataset.starter, one.content.textContent ?? ""]));
    const [draft, ownLanguage] = [`draft ${location.pathname}`, `language ${location.pathname}`];
    const start = () => {
        if (!code.value.trim() || [...starters.values()].includes(code.value)) code.value = starters.get(language?.value) ?? "";
    };
    const save = () => {
        memory.set(draft, code.value);
        if (language) [ownLanguage, "language"].forEach((key) => memory.set(key, language.value));
    };
    // A form that has been refused shows what was sent.
    if (!document.querySelector("#notices .bad")) {
        const wanted = memory.get(ownLanguage) ?? memory.get("language");
        if (wanted && language && [...language.options].some(({ value }) => value === wanted)) language.value = wanted;
        code.value = memory.get(draft) ?? code.value;
        start();
    }
    code.addEventListener("input", save);
    language?.addEventListener("change", () => (start(), save()));
}

/** Types as the reader would, so that undo works. @param {string} text */
function type(text) {
    document.execCommand(text ? "insertText" : "delete", false, text);
}

/** @param {HTMLTextAreaElement} code @param {boolean} isBack */
function indent(code, isBack) {
    const { value, selectionStart, selectionEnd } = code;
    if (!isBack && selectionStart === selectionEnd) return type(INDENT);
    const start = value.slice(0, selectionStart).lastIndexOf("\n") + 1;
    const old = value.slice(start, selectionEnd);
    const lines = isBack ? old.replace(/^( {1,4}|\t)/gm, "") : old.replace(/^(?=.)/gm, INDENT);
    if (lines === old) return;
    code.setSelectionRange(start, selectionEnd);
    type(lines);
    if (selectionStart !== selectionEnd) code.setSelectionRange(start, start + lines.length);
}

/** @param {HTMLFormElement} form @param {HTMLTextAreaElement} code */
function takeKeys(form, code) {
    // Tab passes through until something is typed, and after Escape, so the keyboard is never trapped.
    let isEditing = false;
    code.addEventListener("blur", () => (isEditing = false));
    code.addEventListener("pointerup", () => (isEditing = true));
    code.addEventListener("keydown", (event) => {
        if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
            form.requestSubmit(all(".primary", HTMLElement, form)[0]);
        } else if (event.key === "Enter" && !event.isComposing) {
            const before = code.value.slice(0, code.selectionStart);
            type(`\n${before.slice(before.lastIndexOf("\n") + 1).match(/^[ \t]*/)?.[0]}`);
        } else if (event.key === "Tab" && isEditing) {
            indent(code, event.shiftKey);
        } else {
            if (!["Tab", "Shift"].includes(event.key)) isEditing = event.key !== "Escape";
            return;
        }
        event.preventDefault();
    });
}

/** @param {HTMLFormElement} form @param {HTMLButtonElement} button */
async function runInPlace(form, button) {
    const [trial] = all("#trial", HTMLElement);
    const say = (/** @type {string} */ kind, /** @type {string} */ text) => {
        trial.replaceChildren(Object.assign(document.createElement("p"), { className: `notice ${kind}`, textContent: text }));
    };
    say("pending", "Running…");
    form.ariaBusy = "true";
    try {
        const { response, page } = await fetchPage(location.pathname, { method: "POST", body: new FormData(form, button) });
        const result = response.ok && page.getElementById("trial");
        if (result) {
            adorn(result);
            trial.replaceChildren(...result.childNodes);
        } else {
            say("bad", page.querySelector("[role=alert]")?.textContent ?? "This could not be run. Reload the page, and try again.");
        }
    } catch {
        say("bad", "The server could not be reached, or a chosen file has changed since it was chosen.");
    }
    form.ariaBusy = null;
    trial.scrollIntoView({ block: "nearest" });
}

for (const form of all("#editor", HTMLFormElement)) {
    const [code] = all("[name=code]", HTMLTextAreaElement, form);
    keepDraft(form, code);
    takeKeys(form, code);
    form.addEventListener("submit", (event) => {
        const button = event.submitter;
        if (!(button instanceof HTMLButtonElement) || button.value === "submit") return;
        event.preventDefault();
        const [more] = all("details", HTMLDetailsElement, form);
        if (button.value === "input" && !more.open) {
            more.open = true;
            all("[name=input]", HTMLElement, form)[0].focus();
        } else if (!form.ariaBusy) {
            runInPlace(form, button);
        }
    });
}
