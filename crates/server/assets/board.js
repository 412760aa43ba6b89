/* exported glide, updateBoard */
// Changing a scoreboard in place, so that rows are seen to move.

/**
 * A team's id, its rank, its medal, and its other cells if those have changed.
 * @typedef {[number, string, string, string | null]} Line
 */

/** Makes a change, and then has each row glide from where it was. @param {HTMLTableElement} table @param {() => void} change */
function glide(table, change) {
    const tops = new Map([...table.tBodies[0].rows].map((row) => [row.id, row.offsetTop]));
    change();
    if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
    for (const row of table.tBodies[0].rows) {
        const distance = (tops.get(row.id) ?? row.offsetTop) - row.offsetTop;
        if (distance) {
            const keyframes = { transform: [`translateY(${distance}px)`, "none"], zIndex: distance > 0 ? [1, 1] : [0, 0] };
            row.animate(keyframes, { duration: 900, easing: "ease-in-out" });
        }
    }
}

/** @param {HTMLTableElement} table @param {[string, Line[], string]} board */
function updateBoard(table, [head, lines, foot]) {
    const rowOf = (/** @type {Line} */ [team, rank, medal, cells]) => {
        const row = table.rows.namedItem(`t${team}`) ?? Object.assign(document.createElement("tr"), { id: `t${team}` });
        if (cells !== null) row.innerHTML = `<td></td>${cells}`;
        Object.assign(row.cells[0], { className: `rank ${medal}`, textContent: rank });
        return row;
    };
    glide(table, () => {
        table.createTHead().innerHTML = head;
        table.tBodies[0].replaceChildren(...lines.map(rowOf));
        table.createTFoot().innerHTML = foot;
    });
    if (lines.length) document.getElementById("no-teams")?.remove();
}
