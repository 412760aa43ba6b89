/* global all, adorn, memory, tick, updateBoard */
/* exported fetchPage, replacePart */
// Keeping a page up to date. It fetches itself again, and takes over the parts that are marked `data-live`.

/** How often a page may do so, and how often one that is marked `data-poll` does. */
const [SHORTEST_PAUSE, POLL] = [400, 2000];

/** @type {Map<string, EventSource>} */
const streams = new Map();
/** Each live part as the last refresh brought it. @type {Map<string, string>} */
const sources = new Map();
let [isRefreshing, isStale] = [false, false];

/** @param {RequestInfo} request @param {RequestInit} options */
async function fetchPage(request, options = { headers: { "assize-refresh": "1" } }) {
    const response = await fetch(request, options);
    return { response, page: new DOMParser().parseFromString(await response.text(), "text/html") };
}

/** Whether somebody is filling it in. @param {HTMLElement} part */
function isInUse(part) {
    return part.hasAttribute("data-touched") || part.querySelector(":is(input, select, textarea):focus, [aria-invalid]") !== null;
}

/** Puts a part in the place of the old one, with the same focus and scrolling. @param {HTMLElement} old @param {HTMLElement} part */
function replacePart(old, part) {
    const focus = old.contains(document.activeElement) ? document.activeElement?.id : "";
    const scrolled = all("[id]", HTMLElement, old).concat(old).map((element) => ({ id: element.id, left: element.scrollLeft }));
    adorn(part);
    old.replaceWith(part);
    scrolled.forEach(({ id, left }) => left && document.getElementById(id)?.scrollTo({ left }));
    if (focus) document.getElementById(focus)?.focus({ preventScroll: true });
}

async function refresh() {
    isStale = true;
    if (isRefreshing) return;
    for (isRefreshing = true; isStale && !document.hidden; ) {
        isStale = false;
        const { response, page } = await fetchPage(location.pathname + location.search).catch(() => ({ response: null, page: null }));
        if (!response || response.status === 429 || response.status >= 500) {
            isStale = true;
        } else if (response.ok && !response.redirected) {
            for (const part of all("[data-live]", HTMLElement, page)) {
                const old = document.getElementById(part.id);
                if (old && !isInUse(old) && sources.get(part.id) !== part.outerHTML) {
                    sources.set(part.id, part.outerHTML);
                    replacePart(old, part);
                }
            }
            tick();
            tellNews();
            listen();
        }
        await new Promise((resume) => setTimeout(resume, response?.ok ? SHORTEST_PAUSE : POLL));
    }
    isRefreshing = false;
}

/** @param {string} address */
function openStream(address) {
    const [board] = all("[data-board]", HTMLElement);
    const query = new URLSearchParams(board ? location.search : "");
    if (board) query.set("board", board.dataset.board ?? "");
    const stream = new EventSource(`${address}?${query}`);
    stream.addEventListener("stamp", ({ data }) => {
        if (all("[data-stream]", HTMLElement).some(({ dataset }) => dataset.stream === address && dataset.stamp !== data)) refresh();
    });
    stream.addEventListener("board", ({ data, lastEventId }) => {
        updateBoard(all("table", HTMLTableElement, board)[0], JSON.parse(data));
        board.dataset.board = lastEventId;
    });
    // A browser gives up on a stream that is refused, as it is while a server restarts behind a proxy.
    stream.onerror = () => {
        if (stream.readyState === EventSource.CLOSED && streams.delete(address)) setTimeout(listen, 5 * POLL);
    };
    return stream;
}

/** A browser has only six connections to a server, so a tab that is out of sight gives its own up. */
function listen() {
    const wanted = document.hidden ? [] : all("[data-stream]", HTMLElement).map(({ dataset }) => dataset.stream ?? "");
    for (const [address, stream] of streams) {
        if (!wanted.includes(address) && streams.delete(address)) stream.close();
    }
    wanted.filter((address) => !streams.has(address)).forEach((address) => streams.set(address, openStream(address)));
}

/** Points out what the jury has said since the reader last looked. */
function tellNews() {
    for (const tab of all("[data-news]", HTMLAnchorElement)) {
        const ids = (tab.dataset.news ?? "").split(" ").filter(Boolean);
        if (tab.ariaCurrent) memory.set(tab.pathname, ids.join(" "));
        const read = (memory.get(tab.pathname) ?? "").split(" ");
        const count = tab.ariaCurrent ? 0 : ids.filter((id) => !read.includes(id)).length;
        const link = Object.assign(document.createElement("a"), { href: tab.href });
        link.textContent = count === 1 ? "The jury has a new message" : `The jury has ${count} new messages`;
        const toast = document.getElementById("toast");
        if (toast?.textContent !== (count ? link.textContent : "")) toast?.replaceChildren(count ? link : "");
    }
}

document.addEventListener("input", ({ target }) => target instanceof Element && target.closest("[data-live]")?.setAttribute("data-touched", ""));
document.addEventListener("visibilitychange", () => {
    listen();
    if (isStale) refresh();
});
addEventListener("pagehide", () => streams.forEach((stream, address) => streams.delete(address) && stream.close()));
addEventListener("pageshow", listen);
setInterval(() => document.querySelector("[data-poll]") && refresh(), POLL);
tellNews();
listen();
