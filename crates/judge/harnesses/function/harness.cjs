// Calls a submission's function or class. `src/function/wire.rs` describes the messages.
//
// Its arguments are the submission's file, the type of whole numbers, and the names of the function or
// the class and its methods.
"use strict";

const fs = require("fs");
const path = require("path");

const [file, wholeNumbers, ...names] = process.argv.splice(2);
const DEEPEST = 40;
/** @type {Record<string, string[]>} */
const LINKS = { k: ["next"], b: ["left", "right"] };

class ListNode {
    constructor(val = 0, next = null) {
        Object.assign(this, { val, next });
    }
}

class TreeNode {
    constructor(val = 0, left = null, right = null) {
        Object.assign(this, { val, left, right });
    }
}

/** @type {Record<string, any>} What the submission defines, by name. */
const defined = { ListNode, TreeNode };

/** @param {Iterator<string>} tokens @returns {any} */
function read(tokens) {
    const token = tokens.next().value;
    const [tag, rest] = [token[0], token.slice(1)];
    switch (tag) {
        case "n": return null;
        case "t": case "f": return tag === "t";
        case "i": return wholeNumbers === "bigint" ? BigInt(rest) : Number(rest);
        case "d": return Number(rest);
        case "s": return Buffer.from(rest, "hex").toString();
        case "m": return new Map(Array.from({ length: Number(rest) }, () => [read(tokens), read(tokens)]));
    }
    const items = Array.from({ length: Number(rest) }, () => read(tokens));
    if (!LINKS[tag]) return items;
    const nodes = items.map(item => item === null ? null : new defined[tag === "k" ? "ListNode" : "TreeNode"](item));
    let next = 1;
    for (const node of nodes.filter(node => node)) {
        for (const name of LINKS[tag]) node[name] = nodes[next++] ?? null;
    }
    return nodes[0];
}

/** @param {string} tag @param {string} words */
function text(tag, words) {
    return tag + Buffer.from(words).toString("hex");
}

/** @param {any} value @param {string[]} out */
function write(value, out, depth = 0) {
    if (value === null || value === undefined) out.push("n");
    else if (typeof value === "boolean") out.push(value ? "t" : "f");
    else if (typeof value === "bigint" || Number.isSafeInteger(value)) out.push(`i${value}`);
    else if (typeof value === "number") out.push(`d${value}`);
    else if (typeof value === "string") out.push(text("s", value));
    else if (depth > DEEPEST) throw new Error("the result is nested too deeply, or contains itself");
    else {
        const [head, items] = parts(value);
        out.push(head);
        for (const item of items) write(item, out, depth + 1);
    }
}

/** @param {any} value @returns {[string, unknown[]]} */
function parts(value) {
    if (Array.isArray(value) || ArrayBuffer.isView(value)) {
        const items = Array.from(/** @type {unknown[]} */ (value));
        return [`a${items.length}`, items];
    }
    if (value instanceof Map) return [`m${value.size}`, [...value].flat()];
    for (const [tag, links] of Object.entries(LINKS)) {
        const isNode = typeof value === "object" && links.every(name => typeof value[name] === "object");
        if (!isNode || !("val" in value)) continue;
        const [nodes, seen] = [[value], new Set()];
        for (const node of nodes) {
            if (!node) continue;
            if (seen.has(node)) return [text("x", "nodes that lead to one of them twice"), []];
            seen.add(node);
            nodes.push(...links.map(name => node[name]));
        }
        return [tag + nodes.length, nodes.map(node => node?.val)];
    }
    if ([null, Object.prototype].includes(Object.getPrototypeOf(value))) {
        return [`m${Object.keys(value).length}`, Object.entries(value).flat()];
    }
    return [text("x", `an object of class ${value.constructor?.name}`), []];
}

/** @param {any} error */
function raised(error) {
    const classes = [];
    for (let one = Object.getPrototypeOf(Object(error)); one; one = Object.getPrototypeOf(one)) {
        classes.push(String(one.constructor.name));
    }
    const message = String(error?.message ?? error);
    if (message === "not implemented") classes.unshift("NotImplementedError");
    else if (classes[0] === "Error") classes.push("*");
    const frames = String(error?.stack).split("\n").filter(line => /^\s+at /.test(line) && line.includes(__dirname));
    for (const frame of frames.filter(line => !line.includes(__filename)).slice(0, 8)) console.error(frame);
    return ["e", `l${classes.length}`, ...classes.map(name => text("s", name)), text("s", message.slice(0, 1000))];
}

/** What is not exported is found too, by running the file with a last line that gathers it. */
async function load() {
    const [whole, name] = [path.join(__dirname, file), names[0]];
    Object.assign(globalThis, defined);
    if (file.endsWith(".mjs")) {
        const exported = await import(require("url").pathToFileURL(whole).href);
        Object.assign(defined, { [name]: exported.default }, exported);
    } else {
        const own = { exports: /** @type {any} */ ({}) };
        const gather = [name, "ListNode", "TreeNode"].map(one => `...typeof ${one} === "function" && { ${one} }`);
        const source = `${fs.readFileSync(whole, "utf8").replace(/^#!/, "//")}\n;return { ${gather} };`;
        const parameters = ["exports", "require", "module", "__filename", "__dirname"];
        const run = require("vm").compileFunction(source, parameters, { filename: whole });
        const found = run(own.exports, require("module").createRequire(whole), own, whole, path.dirname(whole));
        const only = typeof own.exports === "function" ? own.exports : own.exports.default;
        Object.assign(defined, { [name]: only }, found, own.exports);
    }
    if (typeof defined[name] !== "function") throw new ReferenceError(`the submission does not define ${name}`);
}

function* requests() {
    const buffer = Buffer.alloc(1 << 16);
    for (let line = "", count; (count = fs.readSync(0, buffer, 0, buffer.length, null)) > 0;) {
        line += buffer.toString("latin1", 0, count);
        if (buffer[count - 1] === 10) {
            yield line.trimEnd().split(" ");
            line = "";
        }
    }
}

/** @param {string} serial @param {string[]} tokens */
function reply(serial, tokens) {
    fs.writeFileSync(0, `${serial} ${tokens.join(" ")}\n`);
}

async function main() {
    // Standard input is the judge's, and would never end.
    const { readFileSync } = fs;
    const isInput = (/** @type {unknown} */ source) => source === 0 || source === "/dev/stdin";
    Object.assign(fs, { readFileSync: (/** @type {any} */ source, /** @type {any} */ how) => isInput(source) ? "" : readFileSync(source, how) });
    Object.defineProperty(process, "stdin", { get: () => require("stream").Readable.from([]) });
    try {
        await load();
    } catch (error) {
        return reply("0", raised(error));
    }
    reply("0", ["r", "n"]);

    let instance;
    for (const [serial, callee, marks, ...rest] of requests()) {
        let out = ["r"];
        try {
            const tokens = rest.values();
            const values = Array.from(marks.slice(1), () => read(tokens));
            let result;
            if (callee !== "0") result = instance[names[Number(callee)]](...values);
            else if (names.length > 1) instance = new defined[names[0]](...values);
            else result = defined[names[0]](...values);
            if (result instanceof Promise) result = await result;
            write(marks[0] === "r" ? result : null, out);
            values.filter((_, place) => marks[place + 1] === "m").forEach(value => write(value, out));
        } catch (error) {
            out = raised(error);
        }
        reply(serial, out);
    }
}

main().then(() => process.exit());
