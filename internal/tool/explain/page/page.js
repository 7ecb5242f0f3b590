"use strict";
// The user's text reaches the page only through textContent and title.

const byId = (id) => document.getElementById(id);
const index = JSON.parse(byId("index").textContent);
const ROW = 20; // pixels, as in the style sheet

// What is chosen: a function, one of its calls, and one of its values (-1 for none).
let fn = null, call = null, value = -1;
let listedCalls = [];

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function cell(className, text) {
  const made = element("span", className, text);
  made.title = text;
  return made;
}

// Rows draws only the rows that are in view, so the size of a function does not matter.
class Rows {
  constructor(id, makeRow) {
    Object.assign(this, { box: byId(id), inner: element("div", ""), makeRow, count: 0 });
    this.box.append(this.inner);
    this.box.addEventListener("scroll", () => this.draw());
    new ResizeObserver(() => this.draw()).observe(this.box);
  }
  reset(count) {
    this.count = count;
    this.inner.style.cssText = `height: ${count * ROW}px`;
    this.box.scrollTo(0, 0);
  }
  draw() {
    const first = Math.max(0, Math.floor(this.box.scrollTop / ROW) - 10);
    const end = Math.min(this.count, first + Math.ceil(this.box.clientHeight / ROW) + 20);
    const rows = [];
    for (let i = first; i < end; i++) rows.push(this.makeRow(i));
    this.inner.style.paddingTop = `${first * ROW}px`;
    this.inner.replaceChildren(...rows);
  }
  reveal(i) {
    const top = i * ROW - this.box.scrollTop;
    if (i >= 0 && (top < 0 || top + ROW > this.box.clientHeight)) this.box.scrollTop = i * ROW - this.box.clientHeight / 3;
  }
  onArrows(step) {
    this.box.addEventListener("keydown", (event) => {
      const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (by) {
        event.preventDefault();
        step(by);
      }
    });
  }
}

// A name may be quoted or not, and its bytes escaped or not.
function plainName(name) {
  if (name[1] !== '"') return name;
  const bytes = String.fromCharCode(...new TextEncoder().encode(name.slice(2, -1)));
  const text = bytes.replace(/\\(\\|[0-9a-f]{2})/gi, (_, code) => (code === "\\" ? code : String.fromCharCode(parseInt(code, 16))));
  return (/^\d+$/.test(text) ? '%"' : "%") + text;
}

function isLive(pane, v, line) {
  const spans = pane.ranges?.[v] ?? [];
  let low = 0;
  for (let high = spans.length; low < high; ) {
    const middle = (low + high) >> 1;
    if (spans[middle][1] < line) low = middle + 1;
    else high = middle;
  }
  return low < spans.length && spans[low][0] <= line;
}

// shorten drops what every statepoint and pointer type repeats. Quoted text is matched first, so that it stays.
function shorten(text) {
  const clutter = /"[^"]*"|(?:(?:tail |notail )?call|invoke) (?:\w+ ){0,2}token \(i64, i32, [^%@]*?\.\.\.\) |call (?:coldcc )?[^%@"]*(?=@llvm\.experimental\.gc\.re)|@llvm\.experimental\.gc\.(\w+)[\w.]*|elementtype\([^%@"]*\) (?=[%@])| addrspace\((\d+)\)/g;
  return text.replace(clutter, (all, intrinsic, space) => (all[0] === '"' ? all : intrinsic ? `@gc.${intrinsic}` : space ? `(${space})` : ""));
}

const chosenBase = () => (value >= 0 && fn.values[value].base !== value ? fn.values[value].base : -1);
const chosenLive = () => call?.live.find((live) => live.value === value);

function nameOf(v, text) {
  const name = cell("name" + (v === value ? " chosen" : v === chosenBase() ? " base" : ""), text);
  name.title = fn.values[v].name;
  name.onclick = (event) => {
    event.stopPropagation();
    chooseValue(v);
  };
  return name;
}

function codeRow(pane, i, usedLine) {
  const text = byId("brief").checked ? shorten(pane.lines[i]) : pane.lines[i];
  const site = pane.calls.get(i);
  const row = element("div", "row", element("span", "number", String(pane.first + i)));
  row.classList.toggle("live", isLive(pane, value, i));
  row.classList.toggle("base-live", isLive(pane, chosenBase(), i));
  row.classList.toggle("use", i === usedLine);
  row.classList.toggle("current", call !== null && i === pane.lineOf(call));
  if (site) {
    row.classList.toggle("site", "id" in site);
    row.onclick = () => getSelection().isCollapsed && chooseCall(site);
  }
  let done = 0;
  for (const token of text.matchAll(/%"[^"]*"|%[-\w$.]+|"[^"]*"/g)) {
    const v = token[0][0] === "%" ? pane.values.get(plainName(token[0])) : undefined;
    if (v !== undefined) {
      row.append(text.slice(done, token.index), nameOf(v, token[0]));
      done = token.index + token[0].length;
    }
  }
  row.append(text.slice(done));
  return row;
}

const before = new Rows("before", (i) => codeRow(fn.before, i, chosenLive()?.usedOn - fn.before.first));
const after = new Rows("after", (i) => codeRow(fn.after, i));

const calls = new Rows("calls", (i) => {
  const listed = listedCalls[i];
  const row = element("div", "row", cell("comment", String(listed.line)), cell("", listed.callee), cell("comment", listed.id ? `${listed.live.length} live` : listed.remark ?? "leaf"));
  row.classList.toggle("leaf", !listed.id && !listed.remark);
  row.classList.toggle("current", listed === call);
  row.onclick = () => chooseCall(listed);
  return row;
});

const lives = new Rows("live", (i) => {
  const live = call.live[i], base = fn.values[live.value].base;
  const row = element("div", "row",
    element("span", "", nameOf(live.value, fn.values[live.value].name)),
    base < 0 || base === live.value ? cell("comment", base < 0 ? "no base" : "a base") : element("span", "comment", "in ", nameOf(base, fn.values[base].name)),
    cell(live.action, live.outcome), cell("", live.why));
  row.classList.toggle("live", live.value === value);
  row.onclick = () => chooseValue(live.value);
  return row;
});

function describeValue() {
  if (value < 0) return [call?.id && call.live.length === 0 ? "No pointer is live here." : "Choose a pointer to light up its base and its live range."];
  const chosen = fn.values[value], base = fn.values[chosenBase()];
  const facts = [
    ["chain", chosen.chain ?? `${chosen.name} (base)`],
    ["live", chosenLive()?.why ?? "not at this call"],
    ["action", chosenLive()?.outcome],
    ["new", chosen.why && `${chosen.name}: ${chosen.why}`],
    ["new", base?.why && `${base.name}: ${base.why}`],
  ];
  return facts.filter(([, text]) => text).map(([key, text]) => element("div", "", element("b", "", key), text));
}

function draw() {
  byId("title").textContent = call?.title ?? "This function has no calls to explain";
  byId("title").title = byId("title").textContent;
  byId("where").textContent = call ? `line ${call.line}${call.where ? ", at " + call.where : ""}` : "";
  byId("where").title = byId("where").textContent;
  byId("pointer").replaceChildren(...describeValue());
  for (const rows of [before, after, calls, lives]) rows.draw();
}

function chooseValue(v) {
  value = v;
  draw();
  lives.reveal(call?.live.indexOf(chosenLive()) ?? -1); // after the text below the list has taken its room
}

function chooseCall(chosen) {
  call = chosen ?? null;
  lives.reset(call?.live.length ?? 0);
  if (call) {
    calls.reveal(listedCalls.indexOf(call));
    before.reveal(fn.before.lineOf(call));
    after.reveal(fn.after.lineOf(call));
  }
  draw();
}

function listCalls() {
  listedCalls = fn.calls.filter((listed) => listed.id || listed.remark || byId("leaves").checked);
  calls.reset(listedCalls.length);
}

function chooseFunction(i, id) {
  fn = JSON.parse(byId(`function-${i}`).textContent);
  value = -1;
  byId("functions").selectedIndex = i;
  fn.before.lineOf = (c) => c.line - fn.before.first;
  fn.after.lineOf = (c) => c.afterLine ?? -1;
  for (const [pane, rows] of [[fn.before, before], [fn.after, after]]) {
    pane.values = new Map((pane.names ?? []).flatMap((names, v) => (names ?? []).map((name) => [plainName(name), v])));
    pane.calls = new Map(fn.calls.map((c) => [pane.lineOf(c), c]));
    rows.reset(pane.lines.length);
  }
  listCalls();
  chooseCall(fn.calls.find((c) => (id ? c.id === id : c.live.length > 0)) ?? fn.calls[0]);
}

// find goes to a statepoint by its id, in decimal or hexadecimal, or to the next function with the text in its name.
function find(text) {
  const id = /^(\d+|0x[0-9a-f]+)$/i.test(text) ? BigInt(text).toString() : undefined;
  const count = index.functions.length, next = byId("functions").selectedIndex + 1;
  const order = index.functions.map((_, i) => (next + i) % count);
  const withID = order.find((i) => index.functions[i].ids.includes(id));
  const named = order.find((i) => index.functions[i].name.toLowerCase().includes(text.toLowerCase()));
  byId("status").textContent = (withID ?? named) === undefined ? "No function or statepoint matches." : "";
  if (withID !== undefined) chooseFunction(withID, id);
  else if (named !== undefined) chooseFunction(named);
}

calls.onArrows((by) => chooseCall(listedCalls[listedCalls.indexOf(call) + by] ?? call));
lives.onArrows((by) => {
  const i = (call?.live.indexOf(chosenLive()) ?? -1) + by;
  if (call?.live[i]) chooseValue(call.live[i].value);
});

document.title = `${index.file} - rs4gc explain`;
byId("file").textContent = index.file;
if (index.functions.length === 0) {
  byId("status").textContent = "No function uses a statepoint collector.";
} else {
  for (const { name, ids } of index.functions) byId("functions").append(new Option(`${name} (${ids.length} safepoint${ids.length === 1 ? "" : "s"})`));
  byId("functions").onchange = (event) => chooseFunction(event.target.selectedIndex);
  byId("find").onkeydown = (event) => event.key === "Enter" && find(event.target.value.trim());
  byId("brief").onchange = draw;
  byId("leaves").onchange = () => {
    listCalls();
    chooseCall(call);
  };
  chooseFunction(Math.max(0, index.functions.findIndex(({ ids }) => ids.length > 0)));
}
