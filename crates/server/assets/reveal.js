/* global all, fetchPage, glide, replacePart */
// The closing ceremony, a key press at a time.

/** Marks the cell that is turned over next, and brings its row into view. */
function pointAtNext() {
    const [[controls], [board], [row]] = [all("#controls", HTMLElement), all("#board", HTMLElement), all("#board .own", HTMLTableRowElement)];
    const first = all("#board thead .problem", HTMLTableCellElement)[0]?.cellIndex;
    row?.cells[first + Number(controls.dataset.column)].classList.add("next");
    const distance = row ? row.getBoundingClientRect().top - board.getBoundingClientRect().top - board.clientHeight * 0.7 : -board.scrollTop;
    board.scrollBy({ top: distance, behavior: "smooth" });
}

/** Steps wait for each other, so none is lost however fast they come. */
let lastStep = Promise.resolve();

/** @param {string} direction The id of the link to follow. */
function step(direction) {
    const take = async () => {
        const [link] = all(`#${direction}`, HTMLAnchorElement);
        if (!link) return;
        const { page } = await fetchPage(link.href);
        const [[table], [next]] = [all(".board", HTMLTableElement), all(".board", HTMLTableElement, page)];
        glide(table, () => table.replaceChildren(...next.children));
        history.replaceState(null, "", link.href);
        replacePart(all("#controls", HTMLElement)[0], all("#controls", HTMLElement, page)[0]);
        pointAtNext();
    };
    lastStep = lastStep.then(take).catch(() => location.reload());
}

for (const stage of all("#stage", HTMLElement)) {
    /** @type {Record<string, string | undefined>} */
    const directions = { " ": "next", ArrowRight: "next", PageDown: "next", ArrowLeft: "back", PageUp: "back" };
    document.addEventListener("keydown", (event) => {
        const direction = directions[event.key];
        if (!direction || event.altKey || (event.key === " " && event.target instanceof HTMLButtonElement)) return;
        event.preventDefault();
        step(direction);
    });
    stage.addEventListener("click", (event) => {
        const id = event.target instanceof Element ? event.target.id : "";
        if (id === "full") {
            (document.fullscreenElement ? document.exitFullscreen() : stage.requestFullscreen()).then(pointAtNext);
            all("#board", HTMLElement)[0].focus();
        } else if (id === "next" || id === "back") {
            event.preventDefault();
            step(id);
        }
    });
    pointAtNext();
}
